// The practice server's state: the registered computers, the work on offer, and the results and proofs it has accepted.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "primenet/assignment.h"
#include "primenet/result.h"

namespace gimpsd::practice {

struct Computer {
  std::string user;
  std::string name;
  std::string program;  // as "Linux64,gimpsd,v1.0.0"
  std::string hardware_guid;
  std::vector<unsigned> caches_kib;  // L1, L2 and any L3
  unsigned hours_a_day = 24;
  unsigned workers = 1;
  unsigned days_of_work = 3;
  unsigned preference = 150;
  std::map<unsigned, unsigned> worker_preferences;  // where they differ
  unsigned options_revision = 0;                    // a test raises it to imitate an edit on the website
};

struct Progress {
  std::string stage;
  double percent = 0;
  uint64_t next_report_seconds = 0;
  uint64_t eta_seconds = 0;
};

// A piece of work and who holds it. A task that is given back is on offer again.
struct Task {
  enum class State { offered, held, expired, unneeded, done };

  primenet::Assignment assignment;  // with an AID once it is handed out
  State state = State::offered;
  std::string guid;  // of its holder
  unsigned worker = 0;
  std::vector<Progress> reports;
  std::vector<primenet::Result> results;  // under its AID
  unsigned times_returned = 0;
  std::string cert_start;  // in byte form
  std::string cert_hash;   // the right answer

  bool is_cert() const { return std::holds_alternative<primenet::Cert>(assignment.work); }
};

// The proof that an accepted result announced.
struct Proof {
  enum class State { awaited, invalid, verified };

  uint32_t exponent = 0;
  std::string user;
  std::string md5;
  std::string res64;  // that it must prove
  State state = State::awaited;
  uint64_t size = 0;
  std::string received;  // so far
};

struct Ledger {
  std::map<std::string, Computer> computers;  // by GUID
  std::vector<Task> tasks;                    // handed out in this order
  std::vector<primenet::Result> results;      // each accepted once; a CERT only if its hash is right
  std::vector<Proof> proofs;
  std::vector<std::string> requests;    // the name of each request that arrived, as in fault.h
  std::vector<std::string> complaints;  // the client's mistakes: bad parameters, wrong residues, invalid proofs
  bool certifies_proofs = true;         // each verified proof becomes a CERT on offer

  void offer(const std::string& worktodo_line);
  void offer_test(uint32_t exponent);
  // Offers an invented CERT, as if somebody else had uploaded a proof.
  void offer_cert(uint32_t exponent, uint64_t squarings);

  // Whether the same finding has been accepted before.
  bool has(const primenet::Result& result) const;
  // Accepts a result, and awaits its proof from that user.
  void record(const primenet::Result& result, const std::string& user);

  // Null if no task has the AID.
  Task* task_with(const std::string& aid);
  // Throws std::out_of_range if there is none.
  Task& test_of(uint32_t exponent);
};

}  // namespace gimpsd::practice
