// The job of a PRP test. It squares 3 p times under the Gerbicz check and stores residues on the way, then builds and
// verifies the proof from them, and last derives the verdict from the final residue. Its folder holds the checkpoints,
// the residues and the files of proof_stage.h.
#include <fmt/core.h>

#include "daemon/job/checked_stage.h"
#include "daemon/job/host_memory.h"
#include "daemon/job/kind.h"
#include "daemon/job/name.h"
#include "daemon/job/proof_stage.h"
#include "engine/math/factors.h"
#include "engine/math/numbers.h"
#include "engine/work/common/host_task.h"
#include "engine/work/common/retried_run.h"
#include "engine/work/prp/proof.h"

namespace gimpsd::job {
namespace {

using primenet::Assignment;

primenet::PrpResult verdict_on(const mpz_class& x_p, uint32_t p, const std::vector<mpz_class>& known_factors) {
  const mpz_class residue = fermat_residue(x_p, p);
  return {is_probable_prime(residue, p, known_factors), low_hex(residue, 64), low_hex(residue, 2048)};
}

Checkpoint run_squarings(JobContext& context, unsigned power, ResidueFiles& residues) {
  const uint32_t p = context.exponent;
  const uint64_t end = context.last_iteration(p);
  std::vector<uint64_t> points = proof_points(p, power);
  std::erase_if(points, [p](uint64_t point) { return point == 0 || point == p; });
  const RunSpec spec{GerbiczState::start(3, 0, block_size(p, end)), end, std::move(points),
                     context.options.checkpoint_seconds};

  const bool proves = power > 0 && !context.options.stop_at;
  const uint64_t products_of_proof = proves ? products_to_build(power) + products_to_verify(p, power) : 0;
  return run_checked_stage(context, Stage::prp, spec, products_of_proof, &residues);
}

Outcome run_test(JobContext& context) {
  const uint32_t p = context.exponent;
  const Options& options = context.options;
  const unsigned power = proof_power(p, options.proof_power);
  ResidueFiles residues(context.paths, p, context.notify);
  const Checkpoint last = run_squarings(context, power, residues);
  if (options.stop_at) return Reached{*options.stop_at, low_hex(last.chain.x, 64)};

  ProofStage stage(context.paths, context.supervisor, residues, context.meter, known_factors(context.assignment));
  const std::optional<MadeProof> proof = stage.run(context.pacer, last.chain.x, power, options.least_proof_power);
  // The verdict on a cofactor needs a modular power that can take GMP a minute, so the device is freed meanwhile.
  const std::vector<mpz_class> known = from_decimal(known_factors(context.assignment));
  if (!known.empty()) context.supervisor.park();
  const auto verdict = [last, p, known] {
    const primenet::PrpResult result = computed_twice([&] { return verdict_on(last.chain.x, p, known); });
    last.require_intact();
    return result;
  };
  try {
    primenet::PrpResult found = await(on_host(verdict), context.pacer);
    if (proof) found.proof = {proof->power, proof->md5};
    return Finished{context.result(found, last.errors, last.length), proof ? stage.path_of(*proof) : ""};
  } catch (const HostFault&) {
    // The final residue was damaged in the host's memory. That may be why the proof failed, so the next run tries
    // again.
    if (!proof) stage.forget();
    throw;
  }
}

class PrpJob final : public JobKind {
 public:
  Outcome run(JobContext& context) const override { return run_test(context); }
  Stage first_stage() const override { return Stage::prp; }

  std::string folder_name(const Assignment& step) const override {
    return fmt::format("prp-{}{}", step.exponent, cofactor_suffix(step));
  }

  double saved_fraction(const Assignment& step, const std::filesystem::path& folder) const override {
    return checkpointed_fraction(folder, effort(step).squarings);
  }

  std::optional<SaveFormat> save_format() const override { return SaveFormat::prp; }

  Effort effort(const Assignment& step) const override { return {.squarings = 1.0 * step.exponent}; }

  // A proof is held twice while it is verified, together with the residues that are read ahead.
  uint64_t host_bytes(const Assignment& step, DeviceInfo::Kind device, unsigned power) const override {
    const uint64_t for_the_proof = 2 * power + 12 + (device == DeviceInfo::Kind::cpu ? 30 : 0);
    return host_bytes_for_squarings(step.exponent, device, power > 0 ? for_the_proof : 0);
  }

  bool uses_fft() const override { return true; }
  bool has_stage_2() const override { return false; }
  bool makes_proof() const override { return true; }
  bool can_stop_at_iteration() const override { return true; }
};

}  // namespace

const JobKind& prp_job() {
  static const PrpJob kind;
  return kind;
}

}  // namespace gimpsd::job
