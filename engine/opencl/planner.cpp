#include "engine/opencl/planner.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>
#include <utility>

#include "engine/opencl/capacity.h"

namespace gimpsd::opencl {
namespace {

double bits_per_word(const Plan& plan, uint32_t p) { return static_cast<double>(p) / plan.matrix.length(); }

bool holds(const Plan& plan, uint32_t p) {
  const double bits = bits_per_word(plan, p);
  return plan.has_roots() && least_bits_per_word(plan) <= bits && bits <= most_bits_per_word(plan);
}

uint32_t largest_group(const Plan& plan) { return std::max(plan.matrix.column_group(), plan.row_group()); }

bool fits(const Plan& plan, const DeviceLimits& limits) {
  return largest_group(plan) <= limits.group_size && plan.local_bytes() <= limits.local_bytes;
}

// A proof of the highest power holds some twenty buffers.
void check_memory(const Plan& plan, std::optional<double> allowed_gib) {
  const double gib = 21.25 * plan.point_bytes() / 2 * plan.matrix.length() / 0x1p30;
  if (allowed_gib && gib > *allowed_gib) {
    throw DeviceError(fmt::format("a job takes up to {:.3g} GiB of memory and is allowed {}", gib, *allowed_gib));
  }
}

// The quickest variants that suit the exponent and the device.
Plan default_plan(const Matrix& matrix, Numbers numbers, const EngineRequest& request, const DeviceLimits& limits) {
  const uint32_t p = request.exponent;
  Plan plan{.matrix = matrix, .carry = Carry::bits32, .exchange = Exchange::whole, .numbers = numbers};
  if (bits_per_word(plan, p) > most_bits_with_short_carries(matrix)) plan.carry = Carry::bits64;
  if (numbers == Numbers::integer || bits_per_word(plan, p) > most_bits_per_word(plan)) plan.roots = Roots::mixed;
  // A CPU's work-groups are threads, which the system may set aside while their neighbours wait.
  if (!limits.is_gpu || bits_per_word(plan, p) < least_bits_per_word(plan)) plan.carry = Carry::split;
  const uint32_t room = limits.roomy_local_bytes * std::max(largest_group(plan) / 256, 1U);
  // The integer kernels need the first-level cache that whole points would take.
  const bool wants_cache = numbers == Numbers::integer && limits.is_gpu;
  if (!fits(plan, limits) || plan.local_bytes() > room || wants_cache) plan.exchange = Exchange::halves;
  if (limits.is_nvidia) plan.code = Code::vendor;
  // With smaller or larger work-groups, waiting inside a launch is slower than launching each pass.
  // A second job fills the gaps between launches, and a chain would keep it out.
  // Both integer passes together would not fit the instruction cache.
  const bool chain_pays =
      (plan.row_group() == 128 || plan.row_group() == 256) && !request.beside_another && numbers == Numbers::fp64;
  if (limits.is_nvidia && plan.can_chain() && chain_pays) plan.launch = Launch::chain;
  return plan;
}

// Ranks the matrices of one length, as timed on an H100: two passes before three, and with three passes work-groups of
// 256. FP64 likes work-groups of equal size or else the larger for the rows, and integers a square or tall matrix,
// or a wide one if it has an odd part.
double cost(const Plan& plan) {
  const Matrix& m = plan.matrix;
  const double imbalance =
      plan.numbers == Numbers::fp64
          ? std::abs(std::log2(plan.row_group()) - std::log2(m.column_group()) - 0.25)
          : std::abs(std::log2(m.width) - std::log2(m.height) + (plan.odd_part() > 1 ? -0.25 : 0.25));
  return (m.depth > 1 ? 100 + 10 * std::abs(std::log2(largest_group(plan) / 256.0)) : 0) + imbalance;
}

std::vector<Plan> cheapest_first(std::vector<Plan> plans) {
  std::ranges::stable_sort(plans, {}, cost);
  return plans;
}

// The default plans of the shortest length above `longer_than` that holds the exponent, the best first.
std::vector<Plan> shortest_plans(Numbers numbers, uint64_t longer_than, const EngineRequest& request,
                                 const DeviceLimits& limits) {
  std::vector<Plan> plans;
  for (const Matrix& matrix : all_matrices()) {
    if (!plans.empty() && matrix.length() > plans.front().matrix.length()) break;
    const Plan plan = default_plan(matrix, numbers, request, limits);
    if (matrix.length() > longer_than && holds(plan, request.exponent) && fits(plan, limits)) plans.push_back(plan);
  }
  return cheapest_first(std::move(plans));
}

// A checkpoint recalls a length that was too short, but not for which arithmetic. Its bits per word tell. FP64 never
// takes 23, even overloaded, and with so few no coefficient can outgrow the integers' primes. So such a length says
// nothing of integers, which need about half of it. The shortest lengths serve both, and cost little to pass over.
uint64_t too_short_for(Numbers numbers, const EngineRequest& request) {
  const bool was_fp64 = request.longer_than > 4096 && request.exponent < 23 * request.longer_than;
  return numbers == Numbers::integer && was_fp64 ? 0 : request.longer_than;
}

Numbers first_choice(const EngineRequest& request, const DeviceLimits& limits) {
  if (request.arithmetic != Arithmetic::automatic) {
    return request.arithmetic == Arithmetic::fp64 ? Numbers::fp64 : Numbers::integer;
  }
  const bool takes_fp64 = limits.fp64 == Fp64::strong || (limits.fp64 == Fp64::weak && !request.plan.empty());
  return takes_fp64 ? Numbers::fp64 : Numbers::integer;
}

// A variant that cannot apply gives way to the one that always does.
Plan applicable(Plan plan, const DeviceLimits& limits) {
  if (!limits.is_nvidia) plan.code = Code::portable;
  // A GPU needs its maker's instructions to see what other work-groups store during a launch.
  if (!plan.can_chain() || (limits.is_gpu && plan.code != Code::vendor)) plan.launch = Launch::pass;
  return plan;
}

// A named plan may be overloaded by up to a bit a word, which is how its limit is measured.
Plan named_plan(const EngineRequest& request, const DeviceLimits& limits) {
  const uint32_t p = request.exponent;
  std::vector<Plan> plans;
  const Numbers numbers = with_variants({.numbers = first_choice(request, limits)}, request.plan).numbers;
  for (const Matrix& matrix : named_matrices(request.plan)) {
    const Plan plan = applicable(with_variants(default_plan(matrix, numbers, request, limits), request.plan), limits);
    if (!plan.has_roots()) {
      throw BadPlan(fmt::format("plan {} has a factor 5 or 13 in its length, which the integer arithmetic cannot have",
                                request.plan));
    }
    const double bits = bits_per_word(plan, p), least = least_bits_per_word(plan), most = most_bits_per_word(plan);
    if (bits < least || bits > most + 1) {
      throw BadPlan(fmt::format("plan {} holds {:.2f} to {:.2f} bits in a word, and M{} needs {:.2f}", request.plan,
                                least, most, p, bits));
    }
    if (fits(plan, limits)) plans.push_back(plan);
  }
  if (!plans.empty()) return cheapest_first(std::move(plans)).front();
  throw NoUsablePlan(fmt::format("plan {} needs more than the device's {} work-items or {} KiB of local memory",
                                 request.plan, limits.group_size, limits.local_bytes >> 10));
}

// The plans that differ from this one in a variant that may be quicker.
std::vector<Plan> variations(const Plan& plan, const DeviceLimits& limits) {
  std::vector<Plan> plans;
  for (const char* variant : {",launch=pass", ",launch=chain", ",exchange=whole", ",exchange=halves", ",roots=computed",
                              ",roots=mixed", ",carry=split", ",roots=table"}) {
    const Plan other = applicable(with_variants(plan, variant), limits);
    if (plan.numbers == Numbers::fp64 || other.roots == plan.roots) plans.push_back(other);  // Integers ignore `roots`.
  }
  return plans;
}

void require_arithmetic(const Plan& plan, const DeviceLimits& limits) {
  if (plan.numbers == Numbers::fp64 && limits.fp64 == Fp64::none) {
    throw NoUsablePlan("the device has no double precision; its arithmetic must be auto or integer");
  }
}

}  // namespace

std::vector<Plan> plans_for(const EngineRequest& request, const DeviceLimits& limits) {
  Numbers numbers = first_choice(request, limits);
  if (!request.plan.empty()) {
    const Plan plan = named_plan(request, limits);
    require_arithmetic(plan, limits);
    numbers = plan.numbers;
    if (plan.matrix.length() > too_short_for(numbers, request)) return {plan};
  }
  require_arithmetic({.numbers = numbers}, limits);
  DeviceLimits cautious;
  cautious.group_size = std::min(cautious.group_size, limits.group_size);
  cautious.local_bytes = std::min(cautious.local_bytes, limits.local_bytes);

  std::vector<Plan> plans;
  uint64_t longer_than = too_short_for(numbers, request);
  for (int lengths = 0; lengths < 2; ++lengths) {
    const std::vector<Plan> best = shortest_plans(numbers, longer_than, request, limits);
    if (best.empty()) break;
    plans.push_back(best.front());
    const std::vector<Plan> fallback = shortest_plans(numbers, longer_than, request, cautious);
    if (!fallback.empty() && fallback.front() != best.front()) plans.push_back(fallback.front());
    longer_than = best.front().matrix.length();
  }
  if (plans.empty()) {
    throw NoUsablePlan(fmt::format("no transform of more than {} words suits M{} on this device", request.longer_than,
                                   request.exponent));
  }
  return plans;
}

std::vector<Plan> candidates(const EngineRequest& request, const DeviceLimits& limits) {
  std::vector<Plan> plans;
  const auto offer = [&](const std::vector<Plan>& more, size_t most) {
    for (const Plan& plan : more | std::views::take(most)) {
      if (holds(plan, request.exponent) && fits(plan, limits) && std::ranges::count(plans, plan) == 0)
        plans.push_back(plan);
    }
  };
  const auto shortest = [&](Numbers numbers, uint64_t longer_than = 0) {
    return shortest_plans(numbers, std::max(longer_than, too_short_for(numbers, request)), request, limits);
  };

  const Plan first = plans.emplace_back(plans_for(request, limits).front());
  if (request.arithmetic == Arithmetic::automatic && limits.fp64 != Fp64::none) {
    offer(shortest(first.numbers == Numbers::fp64 ? Numbers::integer : Numbers::fp64), 1);
  }
  const std::vector<Plan> leaders = plans;
  for (const Plan& leader : leaders) {
    offer(shortest(leader.numbers, leader.matrix.length()), 1);
    offer(shortest(leader.numbers), 2);
    offer(variations(leader, limits), SIZE_MAX / 2);
    offer(shortest(leader.numbers), 4);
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
