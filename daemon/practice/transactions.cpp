#include "daemon/practice/transactions.h"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "daemon/net/primenet_client.h"
#include "daemon/practice/checks.h"
#include "engine/work/numbers.h"

namespace gimpsd::practice {
namespace {

using namespace primenet;
using enum ServerCode;
using State = Task::State;

// Ends a transaction with a code other than 0.
struct Refusal : std::runtime_error {
  Refusal(ServerCode reason, const std::string& detail) : std::runtime_error(detail), code(reason) {}
  ServerCode code;
};

std::string success(const std::string& fields = "") { return reply_text(ok, "SUCCESS", fields); }

std::string assignment_fields(const Task& task) {
  const Assignment& assignment = task.assignment;
  const std::string common =
      fmt::format("g={}\nk={}\nA=1\nb=2\nn={}\nc=-1\n", task.guid, assignment.key, assignment.exponent);
  if (task.is_cert()) return common + fmt::format("w=200\nns={}\n", std::get<Cert>(assignment.work).squarings);
  const auto& prp = std::get<Prp>(assignment.work);
  return common + fmt::format("w=150\nsf={}\nsaved={}\n", prp.bits, prp.tests_saved) +
         (prp.double_check ? "dc=1\n" : "") +
         (prp.base != 0 ? fmt::format("base={}\nrt={}\n", prp.base, prp.residue_type) : "");
}

class Transaction {
 public:
  Transaction(Ledger& ledger, const Parameters& request) : ledger_(ledger), in_(request), guid_(request.hex128("g")) {}

  std::string run() {
    in_.expect("px", "GIMPS");
    if (in_.text("v") != "0.95") throw Refusal(invalid_version, "Only version 0.95 is spoken");
    in_.expect("ss", "19191919");
    in_.expect("sh", "ABCDABCDABCDABCDABCDABCDABCDABCD");
    const std::string name = in_.text("t");
    if (name == "uc") return register_computer();
    if (!ledger_.computers.contains(guid_)) throw Refusal(unregistered_cpu, "No such GUID: " + guid_);
    if (name == "po") return set_options();
    if (name == "ga") return in_.has("a") ? recover() : hand_out();
    if (name == "ra") return register_work();
    if (name == "ap") return note_progress();
    if (name == "ar") return accept_result();
    if (name == "au") return take_back();
    throw Refusal(invalid_transaction, "No such transaction");
  }

 private:
  Computer& computer() { return ledger_.computers.at(guid_); }

  unsigned worker() {
    const unsigned number = in_.number("c");
    if (number >= computer().workers) throw Refusal(cpu_configuration_mismatch, "No such worker");
    return number;
  }

  // The task that the request's key stands for.
  Task& held_task() {
    const std::string key = in_.hex128("k");
    Task* task = ledger_.task_with(key);
    if (task != nullptr && task->state == State::unneeded) throw Refusal(work_no_longer_needed, "Somebody did it");
    if (task == nullptr || task->state != State::held || task->guid != guid_) {
      throw Refusal(invalid_assignment_key, fmt::format("no such assignment key, GUID: {}, key: {}", guid_, key));
    }
    return *task;
  }

  void assign(Task& task) {
    task.worker = worker();
    task.guid = guid_;
    task.state = State::held;
    task.assignment.key = boost::to_upper_copy(net::random_guid());
  }

  std::string register_computer() {
    in_.text("c", 8, 64);
    for (const char* name : {"L1", "L2", "hp", "m", "s"}) in_.number(name);
    in_.number("np", 1U);
    in_.number("h", 1U, 24U);
    in_.number("r", 10U, 4000U);
    const Computer given{in_.text("u", 1, 20), in_.text("cn", 0, 20), in_.text("a", 1, 64), in_.hex128("hg")};
    Computer& known = ledger_.computers.try_emplace(guid_, given).first->second;
    if (known.hardware_guid != given.hardware_guid) throw Refusal(cpu_identity_mismatch, "Other hardware has the GUID");
    known.user = given.user;
    known.name = given.name;
    known.program = given.program;
    return success(fmt::format("g={0}\nu={1}\nun={1}\ncn={2}\nod={3}\n", guid_,
                               known.user == "ANONYMOUS" ? "admin_user_anon" : known.user, known.name,
                               known.options_revision));
  }

  std::string set_options() {
    Computer& known = computer();
    if (in_.has("nw")) known.workers = in_.number("nw", 1U);
    if (in_.has("DaysOfWork")) known.days_of_work = in_.number("DaysOfWork", 1U, 180U);
    if (in_.has("w")) {
      const unsigned preference = in_.number("w");
      if (preference < 150 || preference > 156) throw Refusal(invalid_work_type, "Only PRP tests are on offer");
      if (!in_.has("c")) known.worker_preferences.clear();
      (in_.has("c") ? known.worker_preferences[worker()] : known.preference) = preference;
    }
    if (in_.has("nw") || in_.has("DaysOfWork") || in_.has("w")) return success();
    const bool differs = in_.has("c") && known.worker_preferences.contains(worker());
    return success(fmt::format("w={}\nnw={}\nDaysOfWork={}\nod={}\n",
                               differs ? known.worker_preferences[worker()] : known.preference, known.workers,
                               known.days_of_work, known.options_revision));
  }

  std::string hand_out() {
    worker();
    const bool cert = in_.has("cert") && in_.number("cert", 1U, 100U) > 0;
    if (in_.has("disk")) in_.number<double>("disk");
    const unsigned least = in_.has("min") ? in_.number("min") : 0;
    const unsigned most = in_.has("max") ? in_.number("max") : UINT32_MAX;
    for (Task& task : ledger_.tasks) {
      const uint32_t p = task.assignment.exponent;
      if (task.state != State::offered || task.is_cert() != cert || p < least || p > most) continue;
      assign(task);
      return reply_text(ok, cert ? "Server assigned CERT work." : "Server assigned PRP work.", assignment_fields(task));
    }
    throw Refusal(no_assignment, "No assignment meets the request");
  }

  std::string recover() {
    std::vector<const Task*> held;
    const unsigned number = worker();
    for (const Task& task : ledger_.tasks) {
      if (task.state == State::held && task.guid == guid_ && task.worker == number) held.push_back(&task);
    }
    const unsigned index = in_.number("a");
    if (index > held.size()) throw Refusal(no_assignment, "The worker holds fewer assignments");
    return success(index == 0 ? fmt::format("a={}\n", held.size()) : assignment_fields(*held[index - 1]));
  }

  uint32_t mersenne_exponent(const std::string& constant_name) const {
    in_.expect("A", "1");
    in_.expect("b", "2");
    in_.expect(constant_name, "-1");
    const uint32_t p = in_.number("n", 3U, largest_primenet_exponent);
    if (!is_exponent(p)) throw std::invalid_argument("parameter n is not prime");
    return p;
  }

  std::string register_work() {
    worker();
    if (in_.number("w") != prp_work_type) throw Refusal(invalid_assignment_type, "Only PRP tests can be registered");
    const uint32_t p = mersenne_exponent("C");
    in_.number<double>("sf");
    in_.number<double>("saved");
    const auto same = [&](const Task& task) { return task.assignment.exponent == p && !task.is_cert(); };
    if (std::ranges::none_of(ledger_.tasks, same)) ledger_.offer_test(p);
    Task& task = ledger_.test_of(p);
    if (task.state == State::offered || task.state == State::expired) assign(task);
    if (task.state != State::held || task.guid != guid_) throw Refusal(no_assignment, "The exponent is not free");
    return success(fmt::format("k={}\n", task.assignment.key));
  }

  std::string note_progress() {
    worker();
    const Progress report{in_.text("stage", 0, 10), in_.number("p", 0.0, 99.9999), in_.number<uint64_t>("d"),
                          in_.number<uint64_t>("e")};
    held_task().reports.push_back(report);
    return success();
  }

  std::string take_back() {
    Task& task = held_task();
    task.state = State::offered;
    task.assignment.key.clear();
    ++task.times_returned;
    return success();
  }

  // A result travels twice, as JSON and as parameters, and the two must agree.
  Result agreed_result() const {
    Result result = parse_result(in_.text("m", 1, 1999));
    if (mersenne_exponent("c") != result.exponent) throw std::invalid_argument("parameter n differs from the JSON");
    in_.expect("k", result.key.empty() ? "0" : result.key);
    in_.expect("d", "1");
    in_.expect("ec", error_code(result));
    in_.expect("fftlen", result.fft_length > 0 ? std::to_string(result.fft_length) : "");
    if (const auto* prp = std::get_if<PrpResult>(&result.outcome)) {
      in_.expect("r", prp->probable_prime ? "151" : "150");
      in_.expect("rd", prp->probable_prime ? "" : prp->res64);
      in_.expect("rt", prp->probable_prime ? "" : "1");
      in_.expect("base", "3");
      in_.expect("gbz", "1");
      in_.expect("pp", prp->proof ? std::to_string(prp->proof->power) : "");
      in_.expect("ph", prp->proof ? prp->proof->md5 : "");
    } else {
      in_.expect("r", "200");
      in_.expect("s3", std::get<CertResult>(result.outcome).sha3_hash);
    }
    return result;
  }

  std::string accept_result() {
    const Result result = agreed_result();
    const auto repeats = [&](const Result& old) {
      return old.exponent == result.exponent && old.outcome == result.outcome;
    };
    if (std::ranges::any_of(ledger_.results, repeats)) {
      throw Refusal(no_assignment,
                    fmt::format("This computer has already sent in this result for M{}", result.exponent));
    }
    const auto* prp = std::get_if<PrpResult>(&result.outcome);
    Task* task = result.key.empty() ? nullptr : &held_task();
    if (task != nullptr ? task->assignment.exponent != result.exponent || task->is_cert() == (prp != nullptr) : !prp) {
      throw Refusal(invalid_result_type, "The result is not of the assignment");
    }
    if (prp != nullptr
            ? !is_plausible(result.exponent, *prp)
            : ::strcasecmp(std::get<CertResult>(result.outcome).sha3_hash.c_str(), task->cert_hash.c_str()) != 0) {
      throw Refusal(illegal_residue, fmt::format("The result for M{} is wrong", result.exponent));
    }
    if (task != nullptr) task->state = State::done;
    if (prp != nullptr && prp->proof) {
      ledger_.proofs.push_back({result.exponent, computer().user, prp->proof->md5, prp->res64});
    }
    ledger_.results.push_back(result);
    return reply_text(ok, "CPU credit is 0.0000 GHz-days.");
  }

  Ledger& ledger_;
  const Parameters& in_;
  std::string guid_;
};

}  // namespace

std::string reply_text(ServerCode code, const std::string& detail, const std::string& fields) {
  return fmt::format("pnErrorResult={}\npnErrorDetail={}\n{}==END==\n", static_cast<int>(code), detail, fields);
}

std::string transact(Ledger& ledger, const Parameters& request) {
  try {
    return Transaction(ledger, request).run();
  } catch (const Refusal& refusal) {
    if (refusal.code == illegal_residue) ledger.complaints.emplace_back(refusal.what());
    return reply_text(refusal.code, refusal.what());
  } catch (const std::invalid_argument& error) {
    ledger.complaints.push_back(fmt::format("{}: {}", request.optional_text("t"), error.what()));
    return reply_text(invalid_parameter, error.what());
  }
}

}  // namespace gimpsd::practice
