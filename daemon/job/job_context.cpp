#include "daemon/job/job_context.h"

#include <chrono>
#include <thread>
#include <utility>

#include "daemon/job/cost.h"
#include "daemon/job/host_memory.h"
#include "daemon/job/kind.h"
#include "daemon/job/notice_log.h"

namespace gimpsd::job {
namespace {

Notify to_log_and(const Observer& observer, uint32_t p) {
  return [&observer, p](NoticeLevel level, const std::string& text) {
    const std::string message = fmt::format("M{}: {}", p, text);
    if (observer.before_logging) observer.before_logging();
    log_all(level, message);
    if (level == NoticeLevel::alert && observer.alert) observer.alert(message);
  };
}

uint64_t spare_bytes_beside(const primenet::Assignment& work, const Device& device, const Options& options) {
  const unsigned power = options.stop_at ? 0 : proof_power(work.exponent, options.proof_power);
  return require_host_memory(job_kind(work).host_bytes(work, device.info().kind, power), tightest_memory_limit());
}

}  // namespace

JobContext::JobContext(const primenet::Assignment& work, const Device& on, const Options& with,
                       const Observer& observer, std::stop_token stop_token)
    : assignment(work),
      exponent(work.exponent),
      device(on),
      options(with),
      stop(std::move(stop_token)),
      notify(to_log_and(observer, exponent)),
      spare_host_bytes(spare_bytes_beside(work, device, options)),
      paths(work, options.folders),
      meter([this](const Progress& progress) { report(progress); }),
      pacer(stop, [this] { meter.tick(pacer.spent()); }),
      supervisor(device,
                 {.exponent = exponent,
                  .arithmetic = options.arithmetic,
                  .plan = options.plan,
                  .memory_gib = options.memory_gib,
                  .beside_another = options.beside_another},
                 stop, notify),
      observer_(observer),
      lock_(paths.folder) {
  supervisor.fault() = InjectedFault(options.fault_at, options.fault_seed);
  remove_partial_files(paths);
}

void JobContext::report(Progress progress) const {
  progress.room_for_another = progress.room_for_another || supervisor.room_for_another();
  progress.parked = supervisor.parked();
  progress.has_other_plan_when_shared = supervisor.has_other_plan_when_shared();
  if (observer_.progress) observer_.progress(progress);
}

void JobContext::keep_trying(const std::function<bool()>& flush) {
  while (!flush()) {
    if (stop.stop_requested()) {
      if (!options.stop_waits_for_disk) throw Unsaved();
      supervisor.park();
    }
    std::this_thread::sleep_for(std::chrono::seconds(1));
    meter.report();
  }
}

uint64_t JobContext::last_iteration(uint64_t iterations) const {
  if (options.stop_at <= iterations) return options.stop_at.value_or(iterations);
  throw std::invalid_argument(fmt::format("the test of M{} has only {} iterations", exponent, iterations));
}

primenet::Result JobContext::result(primenet::WorkResult outcome, unsigned errors, uint64_t length) {
  return {.exponent = exponent,
          .outcome = std::move(outcome),
          .gerbicz_errors = errors,
          .fft_length = length,
          .time = std::time(nullptr),
          .aid = assignment.aid,
          .known_factors = known_factors(assignment),
          .fft_type = std::string(arithmetic_named(supervisor.arithmetic_of(length)).fft_type)};
}

}  // namespace gimpsd::job
