#include "engine/opencl/planner.h"

#include <algorithm>
#include <random>

#include "engine/gmp/reference.h"
#include "engine/opencl/fallback.h"
#include "engine/opencl/fields/all_fields.h"
#include "engine/opencl/plan_text.h"
#include "engine/opencl/transform/capacity.h"
#include "engine/opencl/transform/irrational_base.h"
#include "tests/support/catch.h"

using namespace gimpsd;
using namespace gimpsd::opencl;

namespace {
const DeviceLimits h100{true, Vendor::nvidia, 1024, 128 << 10, 64 << 10},
    modest{true, Vendor::other, 256, 32 << 10, 16 << 10};
}

TEST_CASE("neighbouring lengths are at most an eighth apart") {
  uint64_t last = all_matrices().front().length();
  for (const Matrix& matrix : all_matrices()) {
    REQUIRE(8 * uint64_t{matrix.length()} <= 9 * last);
    last = matrix.length();
  }
}

TEST_CASE("every exponent has plans that hold it and fit the device") {
  const DeviceLimits limits = GENERATE(as<DeviceLimits>{}, h100, modest, DeviceLimits{});
  const Arithmetic arithmetic = GENERATE(Arithmetic::fp64, Arithmetic::integer);
  for (uint64_t step = 10'007; step < uint64_t{1} << 32; step += step / 23) {
    const auto p = static_cast<uint32_t>(std::min<uint64_t>(step, 2'147'483'647));
    for (const Plan& plan : plans_for({.exponent = p, .arithmetic = arithmetic}, limits)) {
      CAPTURE(p, to_string(plan));
      const double bits = static_cast<double>(p) / plan.matrix.length();
      REQUIRE(plan.field->traits.arithmetic == arithmetic);
      REQUIRE(plan.has_roots());
      REQUIRE(bits <= most_bits_per_word(plan));
      REQUIRE(bits >= least_bits_per_word(plan));
      REQUIRE(plan.local_bytes() <= limits.local_bytes);
      REQUIRE(std::max(plan.row_group(), plan.matrix.column_group()) <= limits.group_size);
      if (p % 8 == 0) REQUIRE(plans_for({.exponent = p, .plan = to_string(plan)}, limits) == std::vector{plan});
    }
  }
}

TEST_CASE("a device without FP64 gets only integer plans, and one with little tries them first") {
  const auto is_integer = [](const Plan& plan) { return plan.field == &integer_field(); };
  const EngineRequest request{.exponent = 148'000'003};
  DeviceLimits limits = modest;
  CHECK(std::ranges::none_of(plans_for(request, limits), is_integer));
  CHECK(std::ranges::any_of(candidates(request, limits), is_integer));

  limits.fp64 = Fp64::weak;
  CHECK(std::ranges::all_of(plans_for(request, limits), is_integer));
  CHECK(!std::ranges::all_of(candidates(request, limits), is_integer));

  limits.fp64 = Fp64::none;
  CHECK(std::ranges::all_of(plans_for(request, limits), is_integer));
  CHECK(std::ranges::all_of(candidates(request, limits), is_integer));
  CHECK_THROWS_AS(plans_for({.exponent = request.exponent, .plan = "8M,arithmetic=fp64"}, limits), NoUsablePlan);
}

TEST_CASE("integers take half the length, have no factor 5 or 13, and are not held to what was too short for FP64") {
  const auto length = [](uint32_t p, const std::string& plan = "", const TooShort& too_short = {}) {
    const EngineRequest request{.exponent = p, .arithmetic = Arithmetic::integer, .plan = plan, .too_short = too_short};
    return plans_for(request, h100).front().matrix.length();
  };
  CHECK(length(148'000'003) == 4 << 20);
  CHECK(length(171'900'019) == 9 << 19);
  CHECK(length(148'000'003, "", {{"integer", 4 << 20}}) == 9 << 19);
  CHECK(length(148'000'003, "", {{"fp64", 8 << 20}}) == 4 << 20);
  CHECK(length(148'000'003, "", {{"fp64", 9 << 20}}) == 4 << 20);  // FP64's second try, with under 16 bits in a word
  for (const char* plan : {"5M", "6.5M", "7.5M"}) CHECK_THROWS_WITH(length(148'000'003, plan), contains("5 or 13"));
}

TEST_CASE("each family of cards gets the variants that suit it, and the tuner the others") {
  const EngineRequest request{.exponent = 148'000'003, .arithmetic = Arithmetic::integer};
  const DeviceLimits turing{true, Vendor::nvidia, 1024, 48 << 10, 31 << 10},
      radeon{true, Vendor::amd, 256, 64 << 10, 32 << 10};
  CHECK(2 * (plans_for(request, turing).front().local_bytes() + 4) <= 64 << 10);

  const Plan for_radeon = plans_for(request, radeon).front();
  CHECK(for_radeon.code == Code::vendor);
  CHECK(for_radeon.exchange == Exchange::halves);
  CHECK(for_radeon.start == Start::together);
  const std::vector<Plan> timed = candidates({.exponent = request.exponent}, radeon);
  CHECK(std::ranges::count(timed, Start::staggered, &Plan::start) > 0);
  CHECK(std::ranges::count(timed, Code::portable, &Plan::code) > 0);
  CHECK(std::ranges::count(timed, Launch::chain, &Plan::launch) == 0);
}

TEST_CASE("a plan is named by its length or its matrix, and gives way once it has proved too short") {
  const auto length = [](const std::string& plan, uint64_t longer_than = 0) {
    return plans_for({.exponent = 136'279'841, .plan = plan, .too_short = {{"fp64", longer_than}}}, h100)
        .front()
        .matrix.length();
  };
  for (const char* plan : {"", "7.5M", "7680k", "7864320", "2048x1920", "1024X2X1920,Carry=64"}) {
    CHECK(length(plan) == 7'864'320);
    CHECK(length(plan, 7'864'320) == 8'388'608);
  }
  CHECK_THROWS_AS(length("7.7M"), BadPlan);
  CHECK_THROWS_WITH(length("8M,carry=48"), contains("carry=48") && contains("carry=64"));
  CHECK_THROWS_WITH(length("4M"), contains("needs 32.49"));
  CHECK_THROWS_AS(length("", 1 << 28), NoUsablePlan);
}

TEST_CASE("a plan that does not compile gives way to the next, and the last to one plain message") {
  std::string told;
  const EngineRequest request{.exponent = 148'000'003, .on_fallback = [&](const std::string& why) { told += why; }};
  std::vector<Plan> tried;
  const auto open_if = [&](auto works) {
    return open_first(request, h100, [&](const Plan& plan) {
      if (!works(tried.emplace_back(plan))) throw DeviceError("it does not compile");
      return gmp::open(521);
    });
  };
  CHECK(open_if([](const Plan& plan) { return plan.code == Code::portable; }) != nullptr);
  REQUIRE(tried.size() == 2);
  CHECK_THAT(told, contains(to_string(tried[0])) && contains("does not compile"));
  CHECK(tried[1].matrix.length() == tried[0].matrix.length());
  CHECK(tried[1].carry == Carry::split);
  CHECK_THROWS_WITH(open_if([](const Plan&) { return false; }),
                    contains("no plan works") && contains("does not compile"));
}

TEST_CASE("digits of any size give their sum modulo M") {
  const IrrationalBase base{GENERATE(4703U, 10'007U, 24'989U), 1152};
  const mpz_class m = (mpz_class(1) << base.p) - 1;
  std::mt19937 random(base.p);
  for (const int spare_bits : {0, 0, 9, 20, 31}) {
    std::vector<int32_t> digits(base.length);
    mpz_class sum;
    for (uint32_t word = 0; word < base.length; ++word) {
      digits[word] = static_cast<int32_t>(random()) >> spare_bits;
      sum += mpz_class(digits[word]) << (word * base.p + base.length - 1) / base.length;
    }
    sum = (sum % m + m) % m;
    CHECK(base.number(digits) == sum);
    CHECK(base.number(base.digits<int32_t>(sum)) == sum);
  }
}
