// Something that can compute: an OpenCL device, or GMP on the host.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "engine/arithmetic.h"
#include "engine/engine.h"

namespace gimpsd {

struct DeviceInfo {
  enum class Kind { gpu, cpu, gmp };
  Kind kind = Kind::gmp;
  std::string number;  // its position among the OpenCL devices, from "0"; or "gmp"
  std::string name;
  std::string vendor;
  std::string driver;
  std::string pci;   // as 0000:41:00.0; empty if unknown
  std::string uuid;  // in lower case with dashes; empty if unknown
  uint64_t memory_bytes = 0;
  unsigned clock_mhz = 0;  // 0 if unknown
  bool has_fp64 = false;
  uint64_t local_memory_bytes = 0;  // of one work-group
  uint64_t cache_bytes = 0;         // in front of its global memory

  // The name that best follows the card when devices change order.
  const std::string& id() const { return !uuid.empty() ? uuid : !pci.empty() ? pci : number; }
};

struct EngineRequest {
  uint32_t exponent = 0;
  Arithmetic arithmetic = Arithmetic::automatic;
  std::string plan;                  // empty: the best that the device can run
  TooShort too_short;                // the plan must be longer
  std::optional<double> memory_gib;  // the most that a job, with its proof, may take of the device
  std::function<void(const std::string& why)> on_fallback;  // told, if set, that the best plan did not work
  bool beside_another = false;                              // it will share the device with a second job
};

// The request's plan is malformed, or cannot hold its exponent.
struct BadPlan : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

// No plan for the request works on this device. The message says why, in one line.
struct NoUsablePlan : DeviceError {
  using DeviceError::DeviceError;
};

// There are plans that suit the device, but it cannot start any: it has no memory free, its driver does not compile
// them, or it gets their first product wrong. That is a fault of the device and not of the request.
struct UnfitDevice : NoUsablePlan {
  using NoUsablePlan::NoUsablePlan;
};

namespace factoring {
class Searcher;
}

// What timings have shown about running a second job on the device beside the one that a request describes.
struct Sharing {
  bool room_for_another = false;            // two jobs together get more done than one
  bool has_other_plan_when_shared = false;  // the fastest plan for one job is not the fastest for two
};

class Device {
 public:
  virtual ~Device() = default;
  virtual const DeviceInfo& info() const = 0;
  // Any thread may open an engine at any time.
  virtual std::unique_ptr<Engine> open(const EngineRequest& request) const = 0;
  // The plans that are worth timing for a request that names none, the likeliest first. The first is open()'s own.
  virtual std::vector<std::string> plans(const EngineRequest& /*request*/) const { return {}; }
  // The same for trial factoring, with candidates below 2^bits. A device without kernels for it uses GMP.
  virtual std::unique_ptr<factoring::Searcher> open_searcher(unsigned bits, Arithmetic arithmetic) const;
  virtual Sharing sharing(const EngineRequest& /*request*/) const { return {}; }
};

}  // namespace gimpsd
