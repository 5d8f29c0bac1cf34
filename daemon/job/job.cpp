#include "daemon/job/job.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "daemon/job/cost.h"
#include "daemon/job/disk_journal.h"
#include "daemon/job/p_minus_1.h"
#include "daemon/job/proof_stage.h"
#include "daemon/job/trial_factoring.h"
#include "daemon/job/tuning.h"
#include "daemon/job/workplace.h"
#include "engine/work/factors.h"
#include "engine/work/host_task.h"
#include "engine/work/numbers.h"
#include "engine/work/proof.h"
#include "engine/work/retried_run.h"

namespace gimpsd::job {
using primenet::Assignment;
namespace {

uint64_t last_iteration(const Workplace& place, uint64_t iterations) {
  if (place.options.stop_at <= iterations) return place.options.stop_at.value_or(iterations);
  throw std::invalid_argument(fmt::format("the test of M{} has only {} iterations", place.exponent, iterations));
}

primenet::PrpResult verdict_on(const mpz_class& x_p, uint32_t p, const std::vector<mpz_class>& known_factors) {
  const mpz_class residue = fermat_residue(x_p, p);
  return {is_probable_prime(residue, p, known_factors), low_hex(residue, 64), low_hex(residue, 2048)};
}

// A PRP test or a CERT.
class Squarings {
 public:
  explicit Squarings(Workplace& place)
      : place_(place),
        p_(place.exponent),
        residues_(place.paths, p_, place.notify),
        journal_({place.paths.folder, p_}, place.meter, place.notify, &residues_) {}

  Outcome test() {
    const Options& options = place_.options;
    const unsigned power = proof_power(p_, options.proof_power);
    const uint64_t end = last_iteration(place_, p_);
    std::vector<uint64_t> points = proof_points(p_, power);
    std::erase_if(points, [this](uint64_t point) { return point == 0 || point == p_; });

    const bool proves = power > 0 && !options.stop_at;
    const uint64_t later = proves ? products_to_build(power) + products_to_verify(p_, power) : 0;
    const Checkpoint last = square(stage::prp, 3, end, std::move(points), later);
    if (options.stop_at) return Reached{end, low_hex(last.chain.x, 64)};

    ProofStage stage(place_.paths, place_.rig, residues_, place_.meter, known_factors(place_.assignment));
    const std::optional<MadeProof> proof = stage.run(place_.pacer, last.chain.x, power, options.least_proof_power);
    // For a cofactor the verdict is a power modulo it, which can take GMP a minute.
    const std::vector<mpz_class> known = from_decimal(known_factors(place_.assignment));
    if (!known.empty()) place_.rig.park();
    const auto verdict = [last, p = p_, known] {
      const primenet::PrpResult result = computed_twice([&] { return verdict_on(last.chain.x, p, known); });
      last.require_intact();
      return result;
    };
    try {
      primenet::PrpResult found = await(on_host(verdict), place_.pacer);
      if (proof) found.proof = {proof->power, proof->md5};
      return Finished{place_.result(found, last.errors, last.length), proof ? stage.path_of(*proof) : ""};
    } catch (const HostFault&) {
      if (!proof) stage.forget();  // The damaged residue is what spoilt it.
      throw;
    }
  }

  Outcome certify() {
    const uint64_t squarings = std::get<primenet::Cert>(place_.assignment.work).squarings;
    const Checkpoint last = square(stage::cert, read_cert_start(place_.assignment, place_.options.folders), squarings);
    const primenet::CertResult found{computed_twice([&] { return cert_hash(last.chain.x, p_); }), squarings};
    last.require_intact();
    return Finished{place_.result(found, last.errors, last.length)};
  }

 private:
  Checkpoint square(const char* stage, const mpz_class& start, uint64_t squarings, std::vector<uint64_t> points = {},
                    uint64_t products_later = 0) {
    const uint32_t block = block_size(p_, squarings);
    place_.meter.begin(stage, {squarings, squarings_to_check(squarings, block), products_later});
    Course course{ChainState::start(start, 0, block), squarings, std::move(points), place_.options.checkpoint_seconds};
    return run_and_save(place_, journal_, [&] { return run_checked(place_.rig, place_.pacer, journal_, course); });
  }

  Workplace& place_;
  uint32_t p_;
  ResidueFiles residues_;
  DiskJournal journal_;
};

Outcome test_by_lucas_lehmer(Workplace& place) {
  const uint32_t p = place.exponent;
  std::random_device random;
  const LucasCourse course{std::uniform_int_distribution<uint32_t>(1, p - 1)(random), last_iteration(place, p - 2),
                           place.options.checkpoint_seconds, place.options.lucas_check};
  place.meter.begin(stage::lucas_lehmer,
                    {.squarings = course.end, .per_iteration = squarings_per_iteration(course.check)});
  DiskJournalOf<LucasCheckpoint> journal({place.paths.folder, p}, place.meter, place.notify);
  const LucasCheckpoint last =
      run_and_save(place, journal, [&] { return run_lucas_lehmer(place.rig, place.pacer, journal, course); });
  const std::string res64 = low_hex(last.s, 64);
  if (place.options.stop_at) return Reached{course.end, res64};
  const primenet::LucasLehmerResult found{last.s == 0, res64, last.shift, last.jacobi_errors, last.roundoff_errors};
  last.require_intact();
  return Finished{place.result(found, 0, last.length)};
}

Outcome take_step(Workplace& place) {
  using enum primenet::WorkKind;
  const primenet::WorkKind kind = kind_of(place.assignment);
  if (place.options.stop_at && kind != prp && kind != lucas_lehmer) {
    throw std::invalid_argument("only a PRP test or an LL test can stop at an iteration");
  }
  tune_if_due(place);
  switch (kind) {
    case prp:
      return Squarings(place).test();
    case lucas_lehmer:
      return test_by_lucas_lehmer(place);
    case p_minus_1:
      return Finished{factor_by_p_minus_1(place)};
    case cert:
      return Squarings(place).certify();
    case trial_factoring:
      return Finished{place.result(trial_factor(place, bit_range(place.assignment)))};
  }
  throw std::invalid_argument("this kind of work is unknown");
}

}  // namespace

Outcome run(const Assignment& assignment, const Device& device, const Options& options, const Observer& observer,
            const std::stop_token& stop) {
  if (const auto reason = why_not_runnable(assignment)) return Failed{Failed::Kind::bad_work, *reason};
  try {
    Workplace place(assignment, device, options, observer, stop);
    const Outcome outcome = take_step(place);
    cancel_injected_fault(place.rig);
    return outcome;
  } catch (const Stopped&) {
    return Interrupted{};
  } catch (const std::exception& error) {
    return failure_from(error);
  }
}

}  // namespace gimpsd::job
