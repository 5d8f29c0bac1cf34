#include "engine/opencl/planner.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "engine/opencl/capacity.h"

namespace gimpsd::opencl {
namespace {

double bits_per_word(const Plan& plan, uint32_t p) { return static_cast<double>(p) / plan.matrix.length(); }

bool holds(const Plan& plan, uint32_t p) {
  const double bits = bits_per_word(plan, p);
  return least_bits_per_word(plan) <= bits && bits <= most_bits_per_word(plan);
}

uint32_t largest_group(const Matrix& m) { return std::max(m.column_group(), m.row_group()); }

bool fits(const Plan& plan, const DeviceLimits& limits) {
  return largest_group(plan.matrix) <= limits.group_size && plan.local_bytes() <= limits.local_bytes;
}

// A proof of the highest power holds some twenty buffers, of 8 bytes a word.
void check_memory(const Plan& plan, std::optional<double> allowed_gib) {
  const double gib = 170.0 * plan.matrix.length() / 0x1p30;
  if (allowed_gib && gib > *allowed_gib) {
    throw DeviceError(fmt::format("a job takes up to {:.3g} GiB of memory and is allowed {}", gib, *allowed_gib));
  }
}

// The quickest variants that suit the exponent and the device.
Plan default_plan(const Matrix& matrix, uint32_t p, const DeviceLimits& limits) {
  Plan plan{matrix, Carry::bits32, Roots::computed, Exchange::whole};
  if (bits_per_word(plan, p) > most_bits_with_short_carries(matrix)) plan.carry = Carry::bits64;
  if (bits_per_word(plan, p) > most_bits_per_word(plan)) plan.roots = Roots::mixed;
  // A CPU's work-groups are threads, which the system may set aside while their neighbours wait.
  if (!limits.is_gpu || bits_per_word(plan, p) < least_bits_per_word(plan)) plan.carry = Carry::split;
  const uint32_t room = limits.roomy_local_bytes * std::max(largest_group(matrix) / 256, 1U);
  if (!fits(plan, limits) || plan.local_bytes() > room) plan.exchange = Exchange::halves;
  if (limits.is_nvidia) plan.code = Code::vendor;
  // With smaller or larger work-groups, waiting inside a launch is slower than launching each pass.
  const bool chain_pays = matrix.row_group() == 128 || matrix.row_group() == 256;
  if (limits.is_nvidia && plan.can_chain() && chain_pays) plan.launch = Launch::chain;
  return plan;
}

// Ranks the matrices of one length, as timed on an H100: two passes before three, work-groups of equal size or else
// the larger for the rows, and with three passes work-groups of 256.
double cost(const Matrix& m) {
  const double imbalance = std::abs(std::log2(m.row_group()) - std::log2(m.column_group()) - 0.25);
  return (m.depth > 1 ? 100 + 10 * std::abs(std::log2(largest_group(m) / 256.0)) : 0) + imbalance;
}

std::optional<Plan> cheapest(const std::vector<Plan>& plans) {
  const auto best = std::ranges::min_element(plans, {}, [](const Plan& plan) { return cost(plan.matrix); });
  return best == plans.end() ? std::nullopt : std::optional(*best);
}

// The best plan of the shortest length above `longer_than` that holds p.
std::optional<Plan> shortest_plan(uint32_t p, uint64_t longer_than, const DeviceLimits& limits) {
  std::vector<Plan> plans;
  for (const Matrix& matrix : all_matrices()) {
    if (!plans.empty() && matrix.length() > plans.front().matrix.length()) break;
    const Plan plan = default_plan(matrix, p, limits);
    if (matrix.length() > longer_than && holds(plan, p) && fits(plan, limits)) plans.push_back(plan);
  }
  return cheapest(plans);
}

// A variant that cannot apply gives way to the one that always does.
Plan named_variants(const Matrix& matrix, const EngineRequest& request, const DeviceLimits& limits) {
  Plan plan = with_variants(default_plan(matrix, request.exponent, limits), request.plan);
  if (!limits.is_nvidia) plan.code = Code::portable;
  // A GPU needs its maker's instructions to see what other work-groups store during a launch.
  if (!plan.can_chain() || (limits.is_gpu && plan.code != Code::vendor)) plan.launch = Launch::pass;
  return plan;
}

// A named plan may be overloaded by up to a bit a word, which is how its limit is measured.
Plan named_plan(const EngineRequest& request, const DeviceLimits& limits) {
  const uint32_t p = request.exponent;
  std::vector<Plan> plans;
  for (const Matrix& matrix : named_matrices(request.plan)) {
    const Plan plan = named_variants(matrix, request, limits);
    const double bits = bits_per_word(plan, p), least = least_bits_per_word(plan), most = most_bits_per_word(plan);
    if (bits < least || bits > most + 1) {
      throw BadPlan(fmt::format("plan {} holds {:.2f} to {:.2f} bits in a word, and M{} needs {:.2f}", request.plan,
                                least, most, p, bits));
    }
    if (fits(plan, limits)) plans.push_back(plan);
  }
  if (const std::optional<Plan> plan = cheapest(plans)) return *plan;
  throw NoUsablePlan(fmt::format("plan {} needs more than the device's {} work-items or {} KiB of local memory",
                                 request.plan, limits.group_size, limits.local_bytes >> 10));
}

}  // namespace

std::vector<Plan> plans_for(const EngineRequest& request, const DeviceLimits& limits) {
  if (!request.plan.empty()) {
    const Plan plan = named_plan(request, limits);
    if (plan.matrix.length() > request.longer_than) return {plan};
  }
  DeviceLimits cautious;
  cautious.group_size = std::min(cautious.group_size, limits.group_size);
  cautious.local_bytes = std::min(cautious.local_bytes, limits.local_bytes);

  std::vector<Plan> plans;
  uint64_t longer_than = request.longer_than;
  for (int lengths = 0; lengths < 2; ++lengths) {
    const std::optional<Plan> best = shortest_plan(request.exponent, longer_than, limits);
    if (!best) break;
    plans.push_back(*best);
    const std::optional<Plan> fallback = shortest_plan(request.exponent, longer_than, cautious);
    if (fallback && fallback != best) plans.push_back(*fallback);
    longer_than = best->matrix.length();
  }
  if (plans.empty()) {
    throw NoUsablePlan(fmt::format("no transform of more than {} words suits M{} on this device", request.longer_than,
                                   request.exponent));
  }
  return plans;
}

std::unique_ptr<Engine> open_first(const EngineRequest& request, const DeviceLimits& limits,
                                   const std::function<std::unique_ptr<Engine>(const Plan&)>& open) {
  std::string reason;
  for (const Plan& plan : plans_for(request, limits)) {
    try {
      check_memory(plan, request.memory_gib);
      std::unique_ptr<Engine> engine = open(plan);
      if (!reason.empty() && request.on_fallback) request.on_fallback(reason);
      return engine;
    } catch (const DeviceError& error) {
      if (reason.empty()) reason = fmt::format("with {}, {}", to_string(plan), error.what());
    }
  }
  throw NoUsablePlan("no plan works on this device; " + reason);
}

}  // namespace gimpsd::opencl
