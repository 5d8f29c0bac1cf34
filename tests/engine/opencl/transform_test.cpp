#include <map>

#include "tests/engine/opencl/against_gmp.h"

using namespace gimpsd;
using namespace gimpsd::opencl;

// Each plan takes seconds to compile, so the list is short, yet it has every radix, depth and variant, and every
// radix of a stage in every position.
TEST_CASE("every kernel agrees with GMP at the least and the most bits per word") {
  const std::string plan = GENERATE("8x72,carry=split,roots=table,exchange=whole",         //
                                    "16x160,carry=32,roots=computed,exchange=halves",      //
                                    "32x2x352,carry=64,roots=mixed,exchange=whole",        //
                                    "8x4x768,carry=split,roots=computed,exchange=halves",  //
                                    "8x8x1664,carry=32,roots=mixed,exchange=whole",        //
                                    "64x3584,carry=split,roots=table,exchange=halves",     //
                                    "128x120,carry=32,roots=computed,exchange=whole,launch=chain",
                                    "8x16x128,carry=64,roots=computed,exchange=halves",  //
                                    "4096x72,carry=32,roots=mixed,exchange=whole");
  const Load load = GENERATE(Load::least, Load::most);
  CAPTURE(plan, load);
  AgainstGmp trial(plan, load);
  trial.check_products();
  trial.check_zero_and_units();
  trial.check_comparisons();
  trial.check_largest_digits();
}

TEST_CASE("a length that is too short says so") {
  const auto engine =
      first_device()->open({.exponent = 26041, .plan = "8x72,roots=table,exchange=whole"});  // 22.61 bits
  Residue x = engine->make(3);
  engine->watch_every_squaring(true);
  engine->square(x, 10);
  CHECK(!engine->take_accuracy().failed);  // The number is still short.
  engine->square(x, 100);
  CHECK(engine->take_accuracy().failed);
}

TEST_CASE("a program is compiled once for all exponents of its plan, and again if the cache spoils it") {
  struct Cache : ProgramCache {
    std::optional<std::string> load(const std::string& key) override {
      return programs.contains(key) ? std::optional(programs[key]) : std::nullopt;
    }
    void store(const std::string& key, std::string_view program) override { programs[key] = program, ++stores; }
    std::map<std::string, std::string> programs;
    int stores = 0;
  };
  const auto cache = std::make_shared<Cache>();
  const auto device = first_device(cache);
  device->open({.exponent = 10007});
  device->open({.exponent = 20011});
  CHECK(cache->stores == 1);
  cache->programs.begin()->second = "not a program";
  device->open({.exponent = 10007});
  CHECK(cache->stores == 2);
  CHECK(cache->programs.size() == 1);
}
