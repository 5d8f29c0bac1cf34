#include "engine/work/common/timed_job.h"

#include <future>
#include <vector>

namespace gimpsd {

mpz_class dense_value(uint32_t p) { return gmp_randclass(gmp_randinit_default).get_z_bits(p); }

void advance_together(std::list<TimedJob>& jobs, uint64_t squarings) {
  std::vector<std::future<void>> running;
  running.reserve(jobs.size());
  for (TimedJob& job : jobs) {
    running.push_back(std::async(std::launch::async, [&job, squarings] {
      job.chain->advance_to(job.chain->iteration() + squarings, job.pacer);
      job.engine->wait();
    }));
  }
  for (std::future<void>& finished : running) finished.get();
}

}  // namespace gimpsd
