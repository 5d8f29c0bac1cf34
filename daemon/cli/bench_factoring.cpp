#include "daemon/cli/bench_factoring.h"

#include "daemon/cli/bench_subject.h"
#include "daemon/cli/json_line.h"
#include "daemon/common/log.h"
#include "daemon/job/notice_log.h"
#include "engine/stopwatch.h"
#include "engine/work/trial_factoring/search.h"

namespace gimpsd::cli {

FactoringSpeed time_factoring(const Device& device, Arithmetic arithmetic, uint32_t p, unsigned bits) {
  const factoring::Range range{p, bits - 1, bits};
  factoring::Search search(device, arithmetic, range, {}, job::log_troubles);
  InjectedFault none;
  search.advance(none);  // opens the device and warms it up

  const Stopwatch stopwatch;
  double searched = 0;
  while (!search.is_done() && stopwatch.seconds() < 4) searched += static_cast<double>(search.advance(none));
  if (searched == 0) throw std::invalid_argument(fmt::format("M{} to {} bits is too quick to time", p, bits));
  const double per_second = searched / stopwatch.seconds();
  return {search.method(), per_second, candidates_left(range) / per_second};
}

Exit bench_factoring(const CommonOptions& common, const BenchOptions& options) {
  if (options.iterations || !options.plan.empty() || options.watch) {
    throw std::invalid_argument("--work tf takes none of --iterations, --plan and --watch");
  }
  const BenchSubject subject(common, options);
  const uint32_t p = subject.request.exponent;
  const unsigned bits = options.bits.value_or(77);
  const DeviceInfo& info = subject.device->info();
  const auto [method, per_second, seconds] = time_factoring(*subject.device, subject.request.arithmetic, p, bits);
  const double per_class = seconds / 960;

  if (common.json) {
    print_json({{"device", info.name},
                {"device_id", info.id()},
                {"work", "tf"},
                {"exponent", p},
                {"bits", bits},
                {"method", method},
                {"candidates_per_second", per_second},
                {"seconds_per_class", per_class}});
    return Exit::done;
  }
  print_line(
      fmt::format("M{} from {} to {} bits on {}, with {}", p, bits - 1, bits, log::sanitized(describe(info)), method));
  print_line(fmt::format("{:.3f} s per class, or {} for the level; {:.1f} million candidates a second", per_class,
                         log::duration(seconds), per_second / 1e6));
  return Exit::done;
}

}  // namespace gimpsd::cli
