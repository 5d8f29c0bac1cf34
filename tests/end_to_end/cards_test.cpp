// How the real executable finds cards under made-up drivers.
#include "daemon/devices/machine.h"
#include "tests/end_to_end/fake_machine.h"

using namespace gimpsd;
using namespace fake;
using Words = std::vector<std::string>;

namespace {

constexpr int out_of_host_memory = -6;  // what ROCm says of a chip that it does not support

Words defaults(const Json& devices) {
  Words numbers;
  for (const Json& device : devices) {
    if (device["default"] == true) numbers.push_back(device["number"]);
  }
  return numbers;
}

// A Radeon under three drivers, beside Intel's integrated GPU.
struct Desktop : FakeMachine {
  Desktop() {
    plug("0000:00:02.0", intel, "i915");
    plug("0000:03:00.0", amd, "amdgpu");
    list({clover(), rusticl(3), intel_integrated(), rocm(3)});
  }

  Words selected(const Words& selectors) const {
    Words command{"devices", "--json"}, numbers;
    for (const std::string& selector : selectors) command.push_back("--device=" + selector);
    for (const Json& device : Json::parse(call(command).out)) numbers.push_back(device["number"]);
    return numbers;
  }
};

}  // namespace

TEST_CASE_METHOD(Desktop, "a card is taken once, under its maker's driver, and the others keep their numbers") {
  const Json listed = devices();
  CHECK(defaults(listed) == Words{"3"});
  CHECK(listed[3]["id"] == "0000:03:00.0");
  CHECK(listed[3]["name"] == "Radeon RX 7900 (gfx1100)");
  CHECK(listed[1]["duplicate_of"] == "3");
  CHECK_THAT(call({"devices"}).out, contains("only OpenCL 1.1") && contains("same card as device 3") &&
                                        contains("has a discrete card") && !contains("no usable OpenCL driver"));
  CHECK(selected({"03:00.0"}) == Words{"3"});
  CHECK(selected({"1"}) == Words{"1"});
  CHECK(selected({"0", "1", "2", "3"}) == Words{"3", "2"});
  const Ended with_clover = call({"run", "--device", "0"});
  CHECK(with_clover.code == 3);
  CHECK_THAT(with_clover.err, contains("only OpenCL 1.1"));
}

TEST_CASE_METHOD(Desktop, "the next driver serves if the best one does not work") {
  const Json fault =
      GENERATE(Json{{"context_error", out_of_host_memory}}, Json::parse(R"({"edits": [["", "own +=", "own -="]]})"));
  list({with(rocm(3), fault), rusticl(3)});
  const Json listed = devices();
  CHECK(defaults(listed) == Words{"1"});
  CHECK_THAT(listed[0]["unusable"], contains("cannot run a trivial kernel"));
}

TEST_CASE_METHOD(Desktop, "an integrated GPU is used by default only if it is the only one, and with bounded memory") {
  list({intel_integrated()});
  const Ended waiting = call({"run"});
  CHECK(waiting.code == 3);
  CHECK_THAT(waiting.err, contains("0000:03:00.0 has no usable OpenCL driver") && contains("instead, use --device 0"));
  unplug("0000:03:00.0");
  const Json listed = devices();
  CHECK(defaults(listed) == Words{"0"});
  CHECK(listed[0]["memory_bytes"] == host_memory_bytes() / 4);
}

TEST_CASE_METHOD(FakeMachine, "an AMD APU is known by its sensors, even if its driver does not call it integrated") {
  plug("0000:03:00.0", amd, "amdgpu");
  plug("0000:c5:00.0", amd, "amdgpu");
  put("0000:c5:00.0", "hwmon/hwmon3/in1_label", "vddnb\n");
  list({rocm(0xc5, "gfx90c", "AMD Radeon Graphics"), rocm(3)});
  CHECK(defaults(devices()) == Words{"1"});
}

TEST_CASE_METHOD(FakeMachine, "the bus supplies the PCI domain, and cards that it cannot tell apart are all kept") {
  plug("0001:03:00.0", amd, "amdgpu");
  plug("0002:00:00.0", amd, "amdgpu");
  plug("0003:00:00.0", amd, "amdgpu");
  list({rocm(3), rocm(0), rocm(0), old_nvidia(7)});
  const Json listed = devices();
  CHECK(defaults(listed) == Words{"0", "1", "2", "3"});
  Words ids;
  for (const Json& device : listed) ids.push_back(device["id"]);
  CHECK(ids == Words{"0001:03:00.0", "1", "2", "0000:07:00.0", "gmp"});
}

TEST_CASE_METHOD(FakeMachine, "without a GPU, the message names each card on the bus and what it needs") {
  CHECK_THAT(call({"run"}).err, contains("no GPU found") && contains("shows no GPU") && contains("--device gmp"));
  plug("0000:01:00.0", nvidia, "nouveau");
  plug("0000:02:00.0", nvidia, "vfio-pci");
  plug("0000:03:00.0", amd, "amdgpu");
  plug("0000:04:00.0", intel, "xe");
  plug("0000:05:00.0", amd, "");
  plug("0000:06:00.0", 0x1a03, "ast");  // a server's management controller
  list({clover()});
  const Ended ended = call({"run"});
  CHECK(ended.code == 3);
  for (const char* part : {"[10de:744c] at 0000:01:00.0", "nvidia-driver", "virtual machine", "intel-opencl-icd",
                           "RUSTICL_ENABLE=iris", "firmware-amd-graphics", "0000:03:00.0", "only OpenCL 1.1"}) {
    CHECK_THAT(ended.err, contains(part));
  }
  CHECK_THAT(ended.err, !contains("0000:06:00.0"));

  const Ended reported = call({"report", dir / "report.json"});
  CHECK(reported.code == 3);
  CHECK(Json::parse(text("report.json"))["cards_without_driver"].size() == 5);
  CHECK_THAT(text("report.json"), contains("nouveau") && !contains("0000:"));
  CHECK(call({"report", dir.path()}).code == 2);
}
