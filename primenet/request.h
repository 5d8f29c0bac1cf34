// The requests that a client can make of PrimeNet, as plain values, and the HTTP query that carries each. A request's
// comment gives PrimeNet's two-letter name for the transaction. Workers are numbered from 0.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "primenet/assignment.h"

namespace gimpsd::primenet {

// A test that PrimeNet has assigned gets a proof of at least this power. If the disk has no room for that, it waits.
inline constexpr unsigned least_proof_power = 5;

// `uc` registers the computer. Its texts are cut to the lengths and characters that the server accepts. The reply holds
// a Registration.
struct RegisterComputer {
  std::string hardware_guid;  // 32 hex digits, invented once and kept
  std::string user;
  std::string computer;
  std::string processor;  // If this is a GPU's name, the memory and the clock are the GPU's too.
  unsigned cores = 1;
  unsigned threads_per_core = 0;  // 0: unknown
  uint64_t memory_mib = 0;
  unsigned clock_mhz = 1000;
  unsigned l1_kib = 0;  // 0: unknown
  unsigned l2_kib = 0;
  unsigned l3_kib = 0;
  unsigned hours_a_day = 24;
};

// The options that the server keeps. Only the preference can differ between workers.
struct Options {
  std::optional<unsigned> preference;
  std::optional<unsigned> workers;
  std::optional<unsigned> days_of_work;
  std::optional<uint64_t> memory_mib;  // for P-1 stage 2
  bool operator==(const Options&) const = default;
};

// `po` sets options, or reads them all if none is set. The reply holds ServerOptions.
struct SetOptions {
  std::optional<unsigned> worker;  // Without one, the options are for the whole computer.
  Options options;
  bool reads() const { return options == Options{}; }
};

// `ga` gets an assignment. It also carries GetCert and RecoverWork. The reply holds an Assignment or Unusable.
struct GetWork {
  unsigned worker = 0;
  std::optional<double> disk_gib;  // for proof residues
  std::optional<uint32_t> min_exponent;
  std::optional<uint32_t> max_exponent;
  std::optional<unsigned> min_bits;  // of trial factoring
  std::optional<unsigned> max_bits;
};

struct GetCert {
  unsigned worker = 0;
  unsigned percent = 10;  // the share of each day that may go to CERTs
  uint32_t min_exponent = 50'000'000;
};

// Asks for one of the assignments that the worker already holds, counted from 1. Index 0 asks how many there are, and
// the reply then holds a HeldCount.
struct RecoverWork {
  unsigned worker = 0;
  unsigned index = 0;
};

// `ra` asks for an AID for work that the user chose. The reply holds an IssuedAid.
struct RegisterWork {
  unsigned worker = 0;
  Assignment assignment;
};

// `ap` reports progress, which keeps an assignment from expiring.
struct ReportProgress {
  unsigned worker = 0;
  std::string aid;
  std::string stage;                    // as "PRP", "S2" or "TF77"; empty before the work starts
  double progress = 0;                  // from 0 to 1
  std::chrono::seconds next_report{0};  // from now
  std::chrono::seconds eta{0};          // from now, counting all work queued ahead
  uint64_t fft_length = 0;              // 0: unknown
};

// `ar` reports a result. Every parameter is taken from the result's line, so that the two cannot disagree.
struct ReportResult {
  std::string line;           // the JSON, as in results.json.txt
  bool without_aid = false;   // The AID is left out, since the server does not know it.
  bool more_follows = false;  // Another result will follow under the same AID, which must stay open.
};

// `au` gives an assignment back.
struct Unreserve {
  std::string aid;
};

using Request = std::variant<RegisterComputer, SetOptions, GetWork, GetCert, RecoverWork, RegisterWork, ReportProgress,
                             ReportResult, Unreserve>;

// Returns the part of the URL after the `?`. The GUID is the 32 hex digits that identify this computer.
// Throws std::invalid_argument for what cannot be sent: a damaged result line, or a CERT to register.
std::string query(const Request& request, std::string_view guid);

}  // namespace gimpsd::primenet
