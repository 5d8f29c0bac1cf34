// What a client can ask of PrimeNet, as values, and the query that carries each. Workers are numbered from 0.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "primenet/assignment.h"

namespace gimpsd::primenet {

// A test that PrimeNet has assigned is not given a weaker proof than this, however short the disk is.
inline constexpr unsigned least_proof_power = 5;

// The server's numbers for the kinds of work that we can run.
enum WorkType : unsigned {
  trial_factoring_work_type = 2,
  pminus1_work_type = 3,
  pfactor_work_type = 4,
  first_ll_work_type = 100,
  second_ll_work_type = 101,
  prp_work_type = 150,
  cert_work_type = 200,
};
unsigned work_type(const Work& work);

// `uc`. Its texts are cut to the lengths and characters that the server takes. The reply holds a Registration.
struct RegisterComputer {
  std::string hardware_guid;  // 32 hex digits, invented once and kept
  std::string user;
  std::string computer;
  std::string processor;  // the GPU's name; then the memory and clock are the GPU's too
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

// `po`. With no option set it reads them all. The reply holds ServerOptions.
struct SetOptions {
  std::optional<unsigned> worker;  // none: the whole computer
  Options options;
  bool reads() const { return options == Options{}; }
};

// `ga`. The reply to this and to the next two holds an Assignment or Unusable.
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
  unsigned percent = 10;  // of each day
  uint32_t min_exponent = 50'000'000;
};

// One of the assignments that the worker holds, from 1. Index 0 asks how many there are, and gets a HeldCount.
struct RecoverWork {
  unsigned worker = 0;
  unsigned index = 0;
};

// `ra`, for work that the user chose. The reply holds an IssuedAid.
struct RegisterWork {
  unsigned worker = 0;
  Assignment assignment;
};

// `ap`.
struct ReportProgress {
  unsigned worker = 0;
  std::string aid;
  std::string stage;                    // as "PRP", "S2" or "TF77"; empty before the work starts
  double progress = 0;                  // from 0 to 1
  std::chrono::seconds next_report{0};  // from now
  std::chrono::seconds eta{0};          // from now, counting all work queued ahead
  uint64_t fft_length = 0;              // 0: unknown
};

// `ar`. Every parameter is drawn from the result's line, so that the two cannot disagree.
struct ReportResult {
  std::string line;           // the JSON, as in results.json.txt
  bool without_aid = false;   // after Step::resend_without_aid
  bool more_follows = false;  // under the same AID, so the assignment stays open
};

// `au`.
struct Unreserve {
  std::string aid;
};

using Request = std::variant<RegisterComputer, SetOptions, GetWork, GetCert, RecoverWork, RegisterWork, ReportProgress,
                             ReportResult, Unreserve>;

// What follows the `?` of the server's address. The GUID is the computer's 32 hex digits.
// Throws std::invalid_argument for what cannot be sent: a damaged result line, or a CERT to register.
std::string query(const Request& request, std::string_view guid);

}  // namespace gimpsd::primenet
