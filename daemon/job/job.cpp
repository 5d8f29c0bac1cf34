#include "daemon/job/job.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "daemon/job/cost.h"
#include "daemon/job/disk_journal.h"
#include "daemon/job/job_context.h"
#include "daemon/job/p_minus_1.h"
#include "daemon/job/proof_stage.h"
#include "daemon/job/trial_factoring.h"
#include "daemon/job/tuning.h"
#include "engine/math/factors.h"
#include "engine/math/numbers.h"
#include "engine/work/common/host_task.h"
#include "engine/work/common/retried_run.h"
#include "engine/work/prp/proof.h"

namespace gimpsd::job {
using primenet::Assignment;
namespace {

uint64_t last_iteration(const JobContext& context, uint64_t iterations) {
  if (context.options.stop_at <= iterations) return context.options.stop_at.value_or(iterations);
  throw std::invalid_argument(fmt::format("the test of M{} has only {} iterations", context.exponent, iterations));
}

primenet::PrpResult verdict_on(const mpz_class& x_p, uint32_t p, const std::vector<mpz_class>& known_factors) {
  const mpz_class residue = fermat_residue(x_p, p);
  return {is_probable_prime(residue, p, known_factors), low_hex(residue, 64), low_hex(residue, 2048)};
}

// A PRP test or a CERT.
class Squarings {
 public:
  explicit Squarings(JobContext& context)
      : context_(context),
        p_(context.exponent),
        residues_(context.paths, p_, context.notify),
        journal_({context.paths.folder, p_}, context.meter, context.notify, &residues_) {}

  Outcome test() {
    const Options& options = context_.options;
    const unsigned power = proof_power(p_, options.proof_power);
    const uint64_t end = last_iteration(context_, p_);
    std::vector<uint64_t> points = proof_points(p_, power);
    std::erase_if(points, [this](uint64_t point) { return point == 0 || point == p_; });

    const bool proves = power > 0 && !options.stop_at;
    const uint64_t later = proves ? products_to_build(power) + products_to_verify(p_, power) : 0;
    const Checkpoint last = square(stage::prp, 3, end, std::move(points), later);
    if (options.stop_at) return Reached{end, low_hex(last.chain.x, 64)};

    ProofStage stage(context_.paths, context_.supervisor, residues_, context_.meter,
                     known_factors(context_.assignment));
    const std::optional<MadeProof> proof = stage.run(context_.pacer, last.chain.x, power, options.least_proof_power);
    // For a cofactor the verdict is a power modulo it, which can take GMP a minute.
    const std::vector<mpz_class> known = from_decimal(known_factors(context_.assignment));
    if (!known.empty()) context_.supervisor.park();
    const auto verdict = [last, p = p_, known] {
      const primenet::PrpResult result = computed_twice([&] { return verdict_on(last.chain.x, p, known); });
      last.require_intact();
      return result;
    };
    try {
      primenet::PrpResult found = await(on_host(verdict), context_.pacer);
      if (proof) found.proof = {proof->power, proof->md5};
      return Finished{context_.result(found, last.errors, last.length), proof ? stage.path_of(*proof) : ""};
    } catch (const HostFault&) {
      if (!proof) stage.forget();  // The damaged residue is what spoilt it.
      throw;
    }
  }

  Outcome certify() {
    const uint64_t squarings = std::get<primenet::Cert>(context_.assignment.work).squarings;
    const Checkpoint last =
        square(stage::cert, read_cert_start(context_.assignment, context_.options.folders), squarings);
    const primenet::CertResult found{computed_twice([&] { return cert_hash(last.chain.x, p_); }), squarings};
    last.require_intact();
    return Finished{context_.result(found, last.errors, last.length)};
  }

 private:
  Checkpoint square(const char* stage, const mpz_class& start, uint64_t squarings, std::vector<uint64_t> points = {},
                    uint64_t products_later = 0) {
    const uint32_t block = block_size(p_, squarings);
    context_.meter.begin(stage, {squarings, squarings_to_check(squarings, block), products_later});
    RunSpec spec{GerbiczState::start(start, 0, block), squarings, std::move(points),
                 context_.options.checkpoint_seconds};
    return run_and_save(context_, journal_,
                        [&] { return run_checked(context_.supervisor, context_.pacer, journal_, spec); });
  }

  JobContext& context_;
  uint32_t p_;
  ResidueFiles residues_;
  DiskJournal journal_;
};

Outcome test_by_lucas_lehmer(JobContext& context) {
  const uint32_t p = context.exponent;
  std::random_device random;
  const LucasSpec spec{std::uniform_int_distribution<uint32_t>(1, p - 1)(random), last_iteration(context, p - 2),
                       context.options.checkpoint_seconds, context.options.lucas_check};
  context.meter.begin(stage::lucas_lehmer,
                      {.squarings = spec.end, .per_iteration = squarings_per_iteration(spec.check)});
  DiskJournalOf<LucasCheckpoint> journal({context.paths.folder, p}, context.meter, context.notify);
  const LucasCheckpoint last = run_and_save(
      context, journal, [&] { return run_lucas_lehmer(context.supervisor, context.pacer, journal, spec); });
  const std::string res64 = low_hex(last.s, 64);
  if (context.options.stop_at) return Reached{spec.end, res64};
  const primenet::LucasLehmerResult found{last.s == 0, res64, last.shift, last.jacobi_errors, last.roundoff_errors};
  last.require_intact();
  return Finished{context.result(found, 0, last.length)};
}

Outcome take_step(JobContext& context) {
  using enum primenet::WorkKind;
  const primenet::WorkKind kind = kind_of(context.assignment);
  if (context.options.stop_at && kind != prp && kind != lucas_lehmer) {
    throw std::invalid_argument("only a PRP test or an LL test can stop at an iteration");
  }
  tune_if_due(context);
  switch (kind) {
    case prp:
      return Squarings(context).test();
    case lucas_lehmer:
      return test_by_lucas_lehmer(context);
    case p_minus_1:
      return Finished{factor_by_p_minus_1(context)};
    case cert:
      return Squarings(context).certify();
    case trial_factoring:
      return Finished{context.result(trial_factor(context, bit_range(context.assignment)))};
  }
  throw std::invalid_argument("this kind of work is unknown");
}

}  // namespace

Outcome run(const Assignment& assignment, const Device& device, const Options& options, const Observer& observer,
            const std::stop_token& stop) {
  if (const auto reason = why_not_runnable(assignment)) return Failed{Failed::Kind::bad_work, *reason};
  try {
    JobContext context(assignment, device, options, observer, stop);
    const Outcome outcome = take_step(context);
    cancel_injected_fault(context.supervisor);
    return outcome;
  } catch (const Stopped&) {
    return Interrupted{};
  } catch (const std::exception& error) {
    return failure_from(error);
  }
}

}  // namespace gimpsd::job
