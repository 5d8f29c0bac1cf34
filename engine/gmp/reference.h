// An Engine and a Device that compute with GMP on the host. They are slow but exact, and accept every exponent. They
// serve as the reference in tests, and run the exponents that are too small for an FFT or NTT.
#pragma once

#include <cstdint>
#include <memory>

#include "engine/device.h"

namespace gimpsd::gmp {

std::unique_ptr<Engine> open(uint32_t exponent);
std::shared_ptr<Device> device();

}  // namespace gimpsd::gmp

namespace gimpsd {

inline constexpr uint32_t least_for_a_transform = 10'000;

// Opens the request on the device, or on GMP if the exponent is too small for a transform.
std::unique_ptr<Engine> open_engine(const Device& device, const EngineRequest& request);

}  // namespace gimpsd
