#include "daemon/service/scheduling/disk_budget.h"

#include <algorithm>

#include "daemon/job/cost.h"

namespace gimpsd::service {
namespace {

uint64_t bytes(double gib) { return static_cast<uint64_t>(gib * (1 << 30)); }
uint64_t minus(uint64_t a, uint64_t b) { return a - std::min(a, b); }

uint64_t needed(uint32_t exponent, unsigned power) {
  const job::DiskNeed need = job::disk_needed(exponent, power);
  return need.residues + need.state;
}

}  // namespace

uint64_t DiskBudget::capacity(const store::Survey& survey) const {
  uint64_t room = survey.free_bytes;
  for (const auto& [name, files] : survey.jobs) room += files.residue_bytes;
  room = minus(room, bytes(storage_.keep_free_gib));
  return storage_.max_gib ? std::min(room, bytes(*storage_.max_gib)) : room;
}

unsigned DiskBudget::power_that_fits(const std::string& job, uint32_t exponent, unsigned wanted,
                                     const store::Survey& survey, size_t sharers) const {
  std::map<std::string, uint64_t> held = reserved_;
  for (const auto& [name, files] : survey.jobs) held[name] = std::max(held[name], files.residue_bytes);
  uint64_t room = capacity(survey);
  const uint64_t share = room / std::max<size_t>(sharers, 1);
  for (const auto& [name, amount] : held) room = minus(room, name == job ? 0 : amount);
  // A test that resumes keeps at least the room that it fills already.
  const uint64_t allowed = std::max(std::min(room, share), held[job]);

  unsigned power = wanted;
  while (power > 0 && needed(exponent, power) > allowed) --power;
  return power;
}

void DiskBudget::reserve(const std::string& job, uint32_t exponent, unsigned power) {
  reserved_[job] = needed(exponent, power);
}

}  // namespace gimpsd::service
