#include "daemon/service/monitoring/job_log.h"

#include <algorithm>
#include <utility>

#include "daemon/common/log.h"
#include "daemon/job/kind.h"
#include "daemon/job/name.h"

namespace gimpsd::service {
namespace {

using primenet::Assignment;
using Line = primenet::Worktodo::Line;

constexpr size_t most_lines_reported = 20;
constexpr Seconds longest_silence = std::chrono::minutes(10);

// Calls `say` for the first few chosen records, and logs only the number of the rest.
void list_some(const store::OpenResults& records, const auto& is_chosen, const auto& say) {
  size_t count = 0;
  for (const store::ResultRecord& record : records) {
    if (is_chosen(record) && ++count <= most_lines_reported) say(record);
  }
  if (count > most_lines_reported) log::warning("The same goes for {} more", count - most_lines_reported);
}

}  // namespace

void warn_of_weak_proofs(const config::Settings& settings) {
  const std::optional<unsigned> power = settings.proof.power;
  if (settings.primenet.user.empty() || !power || *power >= primenet::least_proof_power) return;
  log::warning(
      "power = {} in [proof] is below {}: {}", *power, primenet::least_proof_power,
      *power == 0 ? "somebody will have to repeat each PRP test" : "such a proof is costly for others to certify");
}

JobLog::JobLog(const Setup& setup, Clock clock) : setup_(setup), clock_(std::move(clock)) {}

void JobLog::read(const store::Snapshot& store) {
  const auto& worktodo = store.worktodo;
  const auto has_start = [&](const Assignment& cert) {
    const auto files = store.survey->jobs.find(job::name(cert));
    return files != store.survey->jobs.end() && files->second.has_cert_start;
  };
  if (worktodo == read_) return;
  size_t new_lines = 0;
  worktodo->lines().visit_changes_since(read_->lines(), [&](const Line& line, size_t position) {
    const size_t number = position + 1;
    const bool lacks_server = line.kind == Line::Kind::runnable && is_cert(*line.assignment) &&
                              !setup_.settings.online() && !has_start(*line.assignment);
    if (line.reason.empty() && !lacks_server) return;
    if (!reported_lines_.insert(std::hash<std::string>()(line.text)).second || ++new_lines > most_lines_reported)
      return;
    if (lacks_server) {
      log::warning("worktodo.txt:{}: a CERT waits for its start value, from PrimeNet or in M{}.cert", number,
                   line.assignment->exponent);
    } else {
      log::warning("worktodo.txt:{}: kept and skipped: {} ({:.80})", number, line.reason, log::sanitized(line.text));
    }
  });
  if (new_lines > most_lines_reported) {
    log::warning("worktodo.txt: {} more lines are skipped; `gimpsd check` lists them", new_lines - most_lines_reported);
  }
  read_ = worktodo;
}

void JobLog::held(const store::OpenResults& records) const {
  list_some(records, std::mem_fn(&store::ResultRecord::is_held), [](const store::ResultRecord& record) {
    log::warning("The {} of the {} is held until `{}`: {}", record.undelivered_part(), describe(record.assignment),
                 record.release_command(), record.detail);
  });
}

void JobLog::undelivered(const store::OpenResults& records) const {
  list_some(records, std::mem_fn(&store::ResultRecord::is_unsent), [](const store::ResultRecord& record) {
    log::error("The {} of the {} is not delivered{}", record.undelivered_part(), describe_step(record.assignment),
               record.may_be_released() ? ": " + record.detail : "");
  });
}

void JobLog::started(const Start& start) {
  const Assignment& assignment = start.assignment;
  progress_[start] = {};
  if (!start.has_job) return log::info("{}: it has no job, so it is tried with a self-test", label(start.device));
  idle_ = false;
  log::info("{}: starting the {}{}", label(start.device), describe_step(assignment),
            start.beside_another ? ", beside another job" : "");
  if (start.proof_power < start.wanted_power) {
    log::error("M{}: the disk has no room for a proof of power {} within the [storage] settings, so {}",
               assignment.exponent, start.wanted_power,
               start.proof_power ? fmt::format("the power is lowered to {}", start.proof_power) : "it gets no proof");
  }
}

void JobLog::stopping(const Stop& stop, const Assignment& assignment) const {
  log::info("{}: stopping the {} at a checkpoint, {}", label(stop.device), describe(assignment), stop.why());
}

void JobLog::progressed(Slot slot, const Assignment& assignment, const job::Progress& progress) {
  Pace& pace = progress_[slot];
  if (progress.us_per_iteration == 0 || clock_() < pace.next) return;
  pace = {clock_() + pace.interval, std::min(2 * pace.interval, longest_silence)};
  log::info("{}: M{} {} {:.2f}%, {:.1f} us per iteration, {} left{}", label(slot.device), assignment.exponent,
            progress.stage_name(), 100 * progress.fraction, progress.us_per_iteration,
            log::duration(progress.eta_seconds),
            progress.errors ? fmt::format(", {} failed checks", progress.errors) : "");
}

void JobLog::failed(const Start& start, const std::string& why, FailureResponse response) const {
  const size_t device = start.device;
  log::error(
      "{}: the {} failed: {}{}{}{}", label(device), start.has_job ? describe(start.assignment) : "self-test", why,
      start.has_job ? ". Its line and checkpoints are kept" : "",
      response.given_up ? "; it is left to other devices, and tried here again in an hour or more" : "",
      response.backoff > Seconds(0) ? "; the device backs off for " + log::duration(response.backoff.count()) : "");
  if (response.quarantined)
    log::error("{} is quarantined: it gets no new work, and others take its queue", label(device));
}

void JobLog::finished(size_t device, const Assignment& assignment, const job::Finished& finished) const {
  if (is_cert(assignment)) return log::info("{}: the {} is done", label(device), describe(assignment));
  const std::string proof = finished.proof.empty() ? ", no proof" : ", proof in " + finished.proof.string();
  log::info("{}: {}{}", label(device), describe(finished.result), job::job_kind(assignment).makes_proof() ? proof : "");
  if (is_prime(finished.result)) announce_prime(finished);
}

void JobLog::announce_prime(const job::Finished& finished) const {
  const uint32_t exponent = finished.result.exponent;
  const bool probable = summarize(finished.result).verdict == primenet::Verdict::probable_prime;
  log::warning("********** M{} IS {} **********", exponent, probable ? "A PROBABLE PRIME" : "PRIME");
  log::warning(
      "{} Its checkpoints are kept for good in primes/.",
      finished.proof.empty() ? "It has no proof to confirm it." : "Its proof confirms it, and stays in proofs/.");
  if (primenet::is_known_mersenne_prime(exponent)) return log::warning("It is a known Mersenne prime.");
  log::error(
      "It is NOT a known Mersenne prime. Write to GIMPS (mersenne.org), and publish nothing until they verify it.");
}

void JobLog::idle() {
  if (std::exchange(idle_, true)) return;
  log::info("Nothing to run. Lines added to worktodo.txt or worktodo.add start at once");
}

}  // namespace gimpsd::service
