#include "daemon/sensors/sensor.h"

#include <chrono>
#include <thread>

#include "daemon/common/files.h"
#include "tests/support/catch.h"
#include "tests/support/scratch.h"

using namespace gimpsd;
using namespace gimpsd::sensors;

TEST_CASE("an NVIDIA card is found by its UUID, or else by its PCI address") {
  const Sources sources{.nvml = GIMPSD_BUILD_DIR "/tests/libfake_nvml.so"};
  const auto read = [](const std::string& pci, const std::string& uuid, const Sources& from) {
    return sensor_of({.vendor = "NVIDIA Corporation", .pci = pci, .uuid = uuid}, from)();
  };
  const Reading first = read("0000:c1:00.0", "5c1e0a7b-31d2-4f6e-9a80-77b4c2d9e013", sources);
  CHECK(first.temperature_celsius == 63.0);
  CHECK(first.power_watts == 412.5);
  const Reading second = read("0000:c1:00.0", "", sources);
  CHECK(second.temperature_celsius == 48.0);
  CHECK_FALSE(second.power_watts);
  CHECK_FALSE(read("0000:99:00.0", "", sources).temperature_celsius);
  CHECK_FALSE(read("0000:41:00.0", "", {.nvml = "libabsent.so.1"}).temperature_celsius);
}

TEST_CASE("other cards are read from hwmon files") {
  const Scratch pci;
  const auto write = [&](const std::string& name, const std::string& text) {
    replace_file(pci / "0000:03:00.0/hwmon/hwmon7" / name, text);
  };
  const Sensor sensor = sensor_of({.pci = "0000:03:00.0"}, {.pci_devices = pci.path()});
  CHECK_FALSE(sensor().temperature_celsius);

  SECTION("AMD's driver gives the power") {
    write("temp1_input", "61500\n");
    write("temp2_input", "80000\n");
    write("power1_average", "");  // as while the card sleeps
    write("power1_input", "212000000\n");
    CHECK(sensor().temperature_celsius == 61.5);
    CHECK(sensor().power_watts == 212.0);
  }
  SECTION("Intel's counts energy") {
    write("temp2_input", "55000\n");
    write("energy1_input", "7000000000\n");
    const auto began = std::chrono::steady_clock::now();
    CHECK_FALSE(sensor().power_watts);
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    write("energy1_input", "7015000000\n");
    const Reading reading = sensor();
    CHECK(reading.temperature_celsius == 55.0);
    CHECK(reading.power_watts <= 15 / 0.1);
    CHECK(reading.power_watts >= 15 / std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
    write("energy1_input", "5\n");
    CHECK_FALSE(sensor().power_watts);
  }
}
