#include "daemon/devices/devices.h"

#include <dlfcn.h>

#include <cstring>

#include "daemon/common/files.h"
#include "daemon/common/log.h"
#include "daemon/devices/identifiers.h"
#include "daemon/devices/program_cache.h"
#include "daemon/job/job.h"
#include "engine/gmp/reference.h"
#include "engine/opencl/api.h"
#include "tests/support/catch.h"
#include "tests/support/scratch.h"

using namespace gimpsd;

namespace {

struct Listed : Device {
  explicit Listed(DeviceInfo info) : listed(std::move(info)) {}
  const DeviceInfo& info() const override { return listed; }
  std::unique_ptr<Engine> open(const EngineRequest& /*request*/) const override { return nullptr; }
  DeviceInfo listed;
};

const std::string uuid = "5c1e0a7b-31d2-4f6e-9a80-77b4c2d9e013";
const std::shared_ptr<Device> cpu = std::make_shared<Listed>(DeviceInfo{DeviceInfo::Kind::cpu, "0"});
const std::shared_ptr<Device> bare = std::make_shared<Listed>(DeviceInfo{DeviceInfo::Kind::gpu, "1"});
const std::shared_ptr<Device> card = std::make_shared<Listed>(
    DeviceInfo{.kind = DeviceInfo::Kind::gpu, .number = "2", .pci = "0000:4a:00.0", .uuid = uuid});
const Devices present{cpu, bare, card, gmp::device()};

bool hide_fp64 = false;

}  // namespace

// Stands in for the OpenCL loader's function, so that a real device can deny having double precision.
int get_device_info(cl_device_id device, cl_device_info query, size_t size, void* answer,
                    size_t* used) asm("clGetDeviceInfo");
int get_device_info(cl_device_id device, cl_device_info query, size_t size, void* answer, size_t* used) {
  const auto real = reinterpret_cast<decltype(&get_device_info)>(::dlsym(RTLD_NEXT, "clGetDeviceInfo"));
  const int status = real(device, query, size, answer, used);
  if (hide_fp64 && query == CL_DEVICE_DOUBLE_FP_CONFIG && answer != nullptr) std::memset(answer, 0, size);
  return status;
}

TEST_CASE("a device without FP64 gets integer plans, and one plain message if FP64 is demanded") {
  log::set_level(log::Level::silent);
  const Scratch state;
  hide_fp64 = true;
  const std::shared_ptr<Device> device = opencl::find_devices(nullptr).at(0);
  const std::vector<std::string> plans = device->plans({.exponent = 11213});
  const job::Outcome outcome = job::run(primenet::parse_assignment("PRP=11213"), *device,
                                        {.folders = {state.path()}, .arithmetic = Arithmetic::fp64}, {}, {});
  hide_fp64 = false;
  CHECK(!plans.empty());
  for (const std::string& plan : plans) CHECK_THAT(plan, contains("arithmetic=integer"));
  CHECK(std::get<job::Failed>(outcome).kind == job::Failed::Kind::no_plan);
  CHECK_THAT(std::get<job::Failed>(outcome).message, contains("no double precision"));
}

TEST_CASE("a device answers to each of its names, as other tools spell them") {
  const std::vector<std::string> names{"2", "0000:4a:00.0", "4A:00.0", "00000000:4A:00.0", uuid, "GPU-" + uuid};
  for (const std::string& name : names) CHECK(choose_among(present, {name}, WithoutGpu::refuse) == Devices{card});
  CHECK(choose_among(present, names, WithoutGpu::refuse) == Devices{card});
  CHECK(choose_among(present, {"GMP", "0"}, WithoutGpu::refuse) == Devices{present.back(), cpu});
  for (const std::string name : {"", "3", "gpu-", "0000", "4a"}) {
    CHECK_THROWS_AS(choose_among(present, {name}, WithoutGpu::use_cpu), NoDevice);
  }
}

TEST_CASE("the default is every GPU, and a CPU only where that is allowed") {
  log::set_level(log::Level::silent);
  CHECK(choose_among(present, {}, WithoutGpu::use_cpu) == Devices{bare, card});
  CHECK(choose_among({cpu, gmp::device()}, {}, WithoutGpu::use_cpu) == Devices{cpu});
  CHECK_THROWS_WITH(choose_among({cpu, gmp::device()}, {}, WithoutGpu::refuse), contains("--device 0"));
  CHECK_THROWS_AS(choose_among({gmp::device()}, {}, WithoutGpu::use_cpu), NoDevice);
}

TEST_CASE("paths, UUIDs, addresses and names are removed from text that is to be shared") {
  const std::string log = "/home/ada/.cache/x.cl:3: error on GPU-" + uuid + " at 0000:4A:00.0 of rack.3 (ada), radar";
  CHECK(without_identifiers(log, {"ada", "rack.3", ""}) ==
        "<removed>:3: error on GPU-<removed> at <removed> of <removed> (<removed>), radar");
  CHECK(without_identifiers("2048x2048,carry=32 with driver 535.104.05", {"ada"}) ==
        "2048x2048,carry=32 with driver 535.104.05");
}

TEST_CASE("the cache gives back only intact programs, and never throws") {
  log::set_level(log::Level::silent);
  const Scratch scratch;
  DiskProgramCache cache(scratch / "programs");
  CHECK_FALSE(cache.load("ab12"));
  cache.store("ab12", "code");
  CHECK(cache.load("ab12") == "code");
  CHECK(read_file(scratch / "programs/ab12") == "gimpsd program 1\ncodea6f8a7e0");
  replace_file(scratch / "programs/ab12", "gimpsd program 1\ncadea6f8a7e0");
  CHECK_FALSE(cache.load("ab12"));

  DiskProgramCache blocked(scratch / "programs/ab12");
  CHECK_NOTHROW(blocked.store("cd34", "code"));
  CHECK_FALSE(blocked.load("cd34"));
}
