#include "daemon/job/meter.h"

#include <algorithm>
#include <utility>

namespace gimpsd::job {

void Meter::begin_chain(std::string stage, uint64_t squarings, uint64_t products_after) {
  progress_.stage = std::move(stage);
  total_ = squarings;
  products_after_ = products_after;
}

void Meter::reached(uint64_t iteration, unsigned errors) {
  progress_.iteration = iteration;
  progress_.errors = errors;
}

void Meter::begin_proof(uint64_t products) {
  begin_chain("proof", products, 0);
  spent_before_proof_ = spent_;
  report();
}

void Meter::tick(uint64_t spent) {
  using namespace std::chrono_literals;
  const Reading now{std::chrono::steady_clock::now(), spent};
  if (std::exchange(spent_, spent) == 0) {
    older_ = newer_ = now;  // The time until the first product went into starting up.
  } else if (now.time - older_.time > 50ms) {
    if (now.time - newer_.time > 30s) older_ = std::exchange(newer_, now);
    const std::chrono::duration<double, std::micro> elapsed = now.time - older_.time;
    progress_.us_per_iteration = elapsed.count() / static_cast<double>(spent - older_.spent);
  }
  report();
}

void Meter::report() {
  const uint64_t done = std::min(total_, spent_before_proof_ ? spent_ - *spent_before_proof_ : progress_.iteration);
  progress_.fraction = static_cast<double>(done) / static_cast<double>(total_);
  progress_.eta_seconds = static_cast<double>(total_ - done + products_after_) * progress_.us_per_iteration / 1e6;
  if (report_) report_(progress_);
}

}  // namespace gimpsd::job
