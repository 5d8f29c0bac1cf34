// What the service remembers: worktodo.txt says what is still to do, and these say what was done and delivered.
#pragma once

#include <cstdint>
#include <ctime>
#include <optional>
#include <set>
#include <string>

#include "engine/math/hash.h"
#include "primenet/assignment.h"
#include "primenet/result.h"
#include "primenet/steps.h"
#include "primenet/worktodo.h"

namespace gimpsd::store {

// How far a result has come in the state folder. Each step may be repeated.
enum class Filing {
  committed,  // it is in the database
  appended,   // and in results.json.txt
  filed,      // and its line and its checkpoints are gone
};

// How far it has come on its way to PrimeNet.
enum class Delivery {
  to_send,
  to_send_without_aid,  // the server does not know the AID
  held,                 // until `gimpsd resend`
  to_upload,            // the server has the result, but not yet the proof
  proof_held,           // until `gimpsd resend`
  uploaded,             // only our copy of the proof is left to remove
  delivered,
};

inline constexpr const char* held_as_a_prime = "it is a prime, and hold_primes is set";
inline constexpr const char* held_as_a_copy = "the computer that this folder was copied from delivers it";

// Where a result was finished, and the energy that all its work took.
struct ResultNotes {
  std::string device;  // its id; empty if unknown
  std::optional<double> joules;
};

struct ResultRecord {
  int64_t id = 0;
  primenet::Assignment assignment;
  std::string line;  // as in results.json.txt
  Filing filing = Filing::committed;
  Delivery delivery = Delivery::to_send;
  std::string detail;       // the server's last words on it, or why it is held
  primenet::Result result;  // the line, parsed
  std::string reporter;     // the user under whom the server took it, and who alone may upload its proof
  ResultNotes notes;
  std::optional<double> credit;  // in GHz-days
  unsigned refusals = 0;         // by the server, of the part that is still to deliver
  std::time_t retry_at = 0;      // after the last of those

  const primenet::ProofSummary* proof() const {
    const auto* prp = std::get_if<primenet::PrpResult>(&result.outcome);
    return prp && prp->proof ? &*prp->proof : nullptr;
  }
  bool is_prime() const { return primenet::is_prime(result); }
  bool ends_assignment() const { return !what_remains(assignment, result); }
  bool is_to_send() const { return delivery < Delivery::held; }
  primenet::Site site() const { return primenet::site_of(result.exponent); }
  bool is_held() const { return delivery == Delivery::held || delivery == Delivery::proof_held; }
  bool may_be_released() const { return is_held() || refusals > 0; }
  bool is_unreleased_prime() const { return is_prime() && detail.empty(); }  // One that was held keeps its detail.
  bool is_held_as_a_prime() const { return delivery == Delivery::held && detail == held_as_a_prime; }
  // PrimeNet lacks some of it, and not by the operator's choice.
  bool is_owed() const {
    return delivery < Delivery::uploaded && !is_held_as_a_prime() && !(is_held() && detail == held_as_a_copy);
  }
  // The line as it goes to a server. One that was computed without a user gets these names.
  std::string line_for(const std::string& user, const std::string& computer) const {
    return result.user.empty() && !user.empty() ? primenet::with_names(line, user, computer) : line;
  }
  std::string release_command() const {
    return is_held_as_a_prime() ? "gimpsd resend " + std::to_string(result.exponent) : "gimpsd resend";
  }
  const char* undelivered_part() const { return delivery >= Delivery::to_upload ? "proof" : "result"; }
  // A probable-prime cofactor is a discovery too.
  bool is_discovery() const { return is_prime() || summarize(result).verdict == primenet::Verdict::probable_prime; }
};

// A line of worktodo.txt that the service remembers, since an editor may save an older copy over the file.
struct TrackedLine {
  primenet::Worktodo::Line line;
  bool begun = false;  // so it is put back if it vanishes
  bool again = false;  // the user has added it although its work has a result
};

// Of every result there has been.
struct Totals {
  uint64_t results = 0;
  double credit = 0;
};

// Who we are to PrimeNet, and what is unsettled between us.
struct Account {
  std::string guid;         // empty until the first contact
  std::string former_guid;  // which the server disowned. There is no second replacement
  std::string hardware_guid;
  std::string user;            // as the server spells it
  std::string machine;         // on which it last ran: its machine id and host name
  std::set<std::string> gpus;  // the UUIDs of that machine's
  // Workers for which the server may hold assignments that worktodo.txt lacks. A worker is entered before it asks for
  // work and struck once the answer is on disk, so that no crash or lost reply leaks an assignment.
  std::set<unsigned> to_recover;
  bool recover_all = false;         // the same for every worker, after worktodo.txt or the whole disk was lost
  std::set<std::string> to_return;  // AIDs
  // The same two for mersenne.ca, which takes back only all of a worker's lines at once. Both are of workers.
  std::set<unsigned> to_recover_at_mersenne_ca;
  std::set<unsigned> to_return_to_mersenne_ca;
  unsigned options_revision = 0;  // the server's count of changes to the options, as last seen
  unsigned proof_power = 0;       // that the server prescribes, or 0

  // The hardware GUID follows from the machine, so it is the same again after a lost disk.
  void take_guid(const std::string& new_guid, const std::string& on_machine,
                 const std::set<std::string>& its_gpus = {}) {
    guid = new_guid;
    machine = on_machine;
    gpus = its_gpus;
    hardware_guid = md5_hex(machine);
  }
  bool operator==(const Account&) const = default;
};

struct DeviceRecord {
  std::string id;
  unsigned worker = 0;  // its queue is [Worker #worker+1]
  double cost = 0;      // seconds for an iteration at the exponent p, over p log2 p; 0 until measured
};

}  // namespace gimpsd::store
