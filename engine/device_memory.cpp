#include "engine/device_memory.h"

#include <fmt/core.h>

#include <algorithm>

namespace gimpsd {
namespace {

constexpr double gib = 1 << 30;

// Both counts include the engine's tables and spare buffers.
constexpr double buffers_of_a_job = 21.25;     // at its peak, which is while it builds a proof of the highest power
constexpr double buffers_beside_stage_2 = 16;  // that P-1 holds apart from the precomputed powers

// All that a job may take while it is in stage 2.
double stage_2_bytes(const DeviceInfo& device, const MemoryBudget& budget) {
  const bool is_gpu = device.kind == DeviceInfo::Kind::gpu;
  const auto total = static_cast<double>(device.memory_bytes);
  // Any other device uses the host's memory, which other programs need too.
  double bytes = is_gpu ? MemoryBudget::share_of_a_gpu / (budget.shared ? 2 : 1) * total : gib / 2;
  if (budget.allowed_gib) bytes = *budget.allowed_gib * gib;
  if (total > 0) bytes = std::min(bytes, 0.95 * total);
  if (!is_gpu || device.integrated) bytes = std::min(bytes, static_cast<double>(budget.spare_host_bytes) / 2);
  return bytes;
}

}  // namespace

void require_device_memory(uint64_t buffer_bytes, std::optional<double> allowed_gib) {
  const double needed_gib = buffers_of_a_job * static_cast<double>(buffer_bytes) / gib;
  if (allowed_gib && needed_gib > *allowed_gib) {
    throw DeviceError(
        fmt::format("a job takes up to {:.3g} GiB of memory and is allowed {}", needed_gib, *allowed_gib));
  }
}

size_t stage_2_buffers(const Method& method, const DeviceInfo& device, MemoryBudget budget) {
  budget.shared |= method.room_for_another;
  const auto buffer_bytes = static_cast<double>(std::max(method.multiplier_bytes, 8 * method.length));
  return static_cast<size_t>(std::max(stage_2_bytes(device, budget) / buffer_bytes - buffers_beside_stage_2, 1.0));
}

// The FP64 FFT keeps about 18 bits in a word of 8 bytes. The NTT packs its bits more tightly.
double expected_device_bytes(uint32_t exponent, bool has_stage_2, const DeviceInfo& device,
                             const MemoryBudget& budget) {
  const double bytes = buffers_of_a_job * 8 * exponent / 18;
  return has_stage_2 ? std::max(bytes, stage_2_bytes(device, budget)) : bytes;
}

}  // namespace gimpsd
