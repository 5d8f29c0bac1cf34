// The job of a CERT. It squares the start value that PrimeNet has supplied (see cert_start.h) under the Gerbicz check,
// and reports the hash of the last value.
#include <fmt/core.h>

#include "daemon/job/cert_start.h"
#include "daemon/job/checked_stage.h"
#include "daemon/job/host_memory.h"
#include "daemon/job/kind.h"
#include "engine/math/hash.h"
#include "engine/math/numbers.h"
#include "engine/work/common/host_task.h"
#include "engine/work/common/retried_run.h"

namespace gimpsd::job {
namespace {

using primenet::Assignment;

uint64_t squarings_of(const Assignment& step) { return std::get<primenet::Cert>(step.work).squarings; }

Outcome run_cert(JobContext& context) {
  const uint32_t p = context.exponent;
  const uint64_t squarings = squarings_of(context.assignment);
  const mpz_class start = read_cert_start(context.assignment, context.options.folders);
  const RunSpec spec{
      GerbiczState::start(start, 0, block_size(p, squarings)), squarings, {}, context.options.checkpoint_seconds};
  const Checkpoint last = run_checked_stage(context, Stage::cert, spec);
  const primenet::CertResult found{computed_twice([&] { return cert_hash(last.chain.x, p); }), squarings};
  last.require_intact();
  return Finished{context.result(found, last.errors, last.length)};
}

class CertJob final : public JobKind {
 public:
  Outcome run(JobContext& context) const override { return run_cert(context); }
  Stage first_stage() const override { return Stage::cert; }

  // Two CERTs of one exponent have different start values, so the name depends on the AID. It is hashed because an AID
  // is a credential.
  std::string folder_name(const Assignment& step) const override {
    return fmt::format("cert-{}-{}-{:.8}", step.exponent, squarings_of(step), md5_hex(step.aid));
  }

  double saved_fraction(const Assignment& step, const std::filesystem::path& folder) const override {
    return checkpointed_fraction(folder, effort(step).squarings);
  }

  std::optional<SaveFormat> save_format() const override { return SaveFormat::cert; }

  Effort effort(const Assignment& step) const override {
    return {.squarings = static_cast<double>(squarings_of(step))};
  }

  uint64_t host_bytes(const Assignment& step, DeviceInfo::Kind device, unsigned /*proof_power*/) const override {
    return host_bytes_for_squarings(step.exponent, device);
  }

  bool uses_fft() const override { return true; }
  bool has_stage_2() const override { return false; }
  bool makes_proof() const override { return false; }
  bool can_stop_at_iteration() const override { return false; }
};

}  // namespace

const JobKind& cert_job() {
  static const CertJob kind;
  return kind;
}

}  // namespace gimpsd::job
