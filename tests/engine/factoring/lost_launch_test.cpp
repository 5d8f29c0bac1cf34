// A driver that silently drops a launch must not cost trial factoring its factor.
#include <dlfcn.h>

#include <random>

#include "engine/opencl/api.h"
#include "engine/opencl/devices.h"
#include "engine/work/trial_factoring/search.h"
#include "tests/support/catch.h"

using namespace gimpsd;

namespace {

uint64_t launches = 0;
uint64_t dropped_launch = 0;  // counting from 1

}  // namespace

// This stands in for the OpenCL loader's function.
cl_int on_launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset, const size_t* size,
                 const size_t* group_size, cl_uint waits, const cl_event* wait_for,
                 cl_event* event) asm("clEnqueueNDRangeKernel");

cl_int on_launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset, const size_t* size,
                 const size_t* group_size, cl_uint waits, const cl_event* wait_for, cl_event* event) {
  static const auto launch = reinterpret_cast<decltype(&on_launch)>(::dlsym(RTLD_NEXT, "clEnqueueNDRangeKernel"));
  if (++launches == dropped_launch) return CL_SUCCESS;
  return launch(queue, kernel, dimensions, offset, size, group_size, waits, wait_for, event);
}

TEST_CASE("a launch that does nothing is noticed, and its stride is repeated") {
  // M67 has the factor 761838257287, of 40 bits.
  constexpr factoring::Range range{67, 39, 40};
  const mpz_class factor("761838257287");
  const auto its_class = static_cast<uint32_t>(mpz_class(factor / (2 * 67) % factoring::classes).get_ui());
  const auto device = opencl::find_devices(nullptr).at(0);
  std::mt19937_64 random(1);
  for (int round = 0; round < 6; ++round) {
    factoring::Position start{.next_class = its_class};
    start.searched = candidates_before(range, start);
    factoring::Search search(*device, Arithmetic::integer, range, start, [](const auto&...) {});
    // The first three launches find the known factor. Each round drops another kernel of the factor's class.
    dropped_launch = launches + 4 + 3 * (random() % 2) + round % 3;
    InjectedFault none;
    while (search.position().next_class == its_class) search.advance(none);
    CHECK(search.position().errors == 1);
    CHECK(search.position().factors == std::vector{factor});
  }
  dropped_launch = 0;
}
