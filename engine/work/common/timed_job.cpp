#include "engine/work/common/timed_job.h"

#include <future>
#include <vector>

namespace gimpsd {

mpz_class dense_value(uint32_t p) { return gmp_randclass(gmp_randinit_default).get_z_bits(p); }

void advance_together(std::list<TimedJob>& runners, uint64_t squarings) {
  std::vector<std::future<void>> running;
  running.reserve(runners.size());
  for (TimedJob& runner : runners) {
    running.push_back(std::async(std::launch::async, [&runner, squarings] {
      runner.chain->advance_to(runner.chain->iteration() + squarings, runner.pacer);
      runner.engine->wait();
    }));
  }
  for (std::future<void>& job : running) job.get();
}

}  // namespace gimpsd
