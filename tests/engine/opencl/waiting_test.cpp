// How a queue waits. On a GPU that decides the share of a core that a job takes, but a CPU device has no such share to
// measure. So the driver is made to seem slow, and the calls to it are counted.
#include "engine/opencl/queue.h"

#include <dlfcn.h>

#include <chrono>

#include "tests/engine/factoring/first_device.h"
#include "tests/support/catch.h"

using namespace gimpsd::opencl;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

namespace {

Clock::time_point busy_until;
unsigned polls = 0;
unsigned blocking_calls = 0;  // in which NVIDIA's driver would spin

bool busy() { return Clock::now() < busy_until; }

template <typename... Arguments>
cl_int pass_on(const char* name, Arguments... arguments) {
  return reinterpret_cast<cl_int (*)(Arguments...)>(::dlsym(RTLD_NEXT, name))(arguments...);
}

}  // namespace

// These stand in for the OpenCL loader's functions.
cl_int on_event_info(cl_event event, cl_event_info query, size_t size, void* answer,
                     size_t* used) asm("clGetEventInfo");
cl_int on_finish(cl_command_queue queue) asm("clFinish");
cl_int on_wait(cl_uint count, const cl_event* events) asm("clWaitForEvents");

cl_int on_event_info(cl_event event, cl_event_info query, size_t size, void* answer, size_t* used) {
  if (!busy() || query != CL_EVENT_COMMAND_EXECUTION_STATUS) {
    return pass_on("clGetEventInfo", event, query, size, answer, used);
  }
  ++polls;
  *static_cast<cl_int*>(answer) = CL_RUNNING;
  return CL_SUCCESS;
}

cl_int on_finish(cl_command_queue queue) {
  blocking_calls += busy() ? 1 : 0;
  return pass_on("clFinish", queue);
}

cl_int on_wait(cl_uint count, const cl_event* events) {
  blocking_calls += busy() ? 1 : 0;
  return pass_on("clWaitForEvents", count, events);
}

// A busy host only makes the naps longer, and the polls fewer.
TEST_CASE("a queue sleeps while its device works, and leaves the driver no call to spin in") {
  Queue queue(gimpsd::factoring::first_opencl_device());
  const cl::Buffer buffer = queue.allocate(sizeof(cl_int));
  polls = blocking_calls = 0;
  busy_until = Clock::now() + 300ms;
  // One command and its answer, or so many that a driver's own queue would fill, which makes it spin too.
  const int commands = GENERATE(1, 1000);
  for (int i = 1; i <= commands; ++i) queue.fill(buffer, i);
  if (commands != 1) CHECK(!busy());
  CHECK(queue.read<cl_int>(buffer, 1) == std::vector{commands});
  CHECK_FALSE(busy());
  CHECK(polls < 400);  // about one in a millisecond
  CHECK(blocking_calls == 0);
}
