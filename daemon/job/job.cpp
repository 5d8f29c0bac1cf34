#include "daemon/job/job.h"

#include <algorithm>
#include <thread>

#include "daemon/job/disk_journal.h"
#include "daemon/job/proof_stage.h"
#include "daemon/log.h"
#include "daemon/sealed_file.h"
#include "engine/work/numbers.h"
#include "engine/work/proof.h"

namespace gimpsd::job {
using primenet::Assignment;
namespace {

struct Unsaved : std::runtime_error {
  using std::runtime_error::runtime_error;
};

Notify to_log_and(const Observer& observer, uint32_t p) {
  return [&observer, p](Concern concern, const std::string& text) {
    const std::string message = fmt::format("M{}: {}", p, text);
    if (observer.before_logging) observer.before_logging();
    log::write(concern == Concern::news ? log::Level::info : log::Level::warning, message);
    if (concern == Concern::alert && observer.alert) observer.alert(message);
  };
}

class Job {
 public:
  Job(const Assignment& assignment, const Device& device, const Options& options, const Observer& observer,
      const std::stop_token& stop)
      : assignment_(assignment),
        options_(options),
        p_(assignment.exponent),
        notify_(to_log_and(observer, p_)),
        paths_(assignment, options.folders),
        lock_(paths_.folder),
        meter_(observer.progress),
        pacer_(stop, [this] { meter_.tick(pacer_.spent()); }),
        rig_(device,
             {.exponent = p_, .arithmetic = options.arithmetic, .plan = options.plan, .memory_gib = options.memory_gib},
             stop, notify_),
        residues_(paths_, p_, notify_),
        journal_({paths_.folder, p_}, residues_, meter_, notify_) {}

  Outcome run() {
    remove_partial_files(paths_);
    try {
      const auto* cert = std::get_if<primenet::Cert>(&assignment_.work);
      return cert != nullptr ? certify(cert->squarings) : test();
    } catch (const Stopped&) {
      if (!journal_.flush()) throw Unsaved("stopped, but the latest work could not be saved");
      return Interrupted{};
    }
  }

 private:
  Outcome test() {
    const unsigned power = proof_power(p_, options_.proof_power);
    const uint64_t end = options_.stop_at.value_or(p_);
    if (end > p_) throw std::invalid_argument(fmt::format("the test of M{0} has only {0} iterations", p_));
    std::vector<uint64_t> points = proof_points(p_, power);
    std::erase_if(points, [this](uint64_t point) { return point == 0 || point == p_; });

    const bool proves = power > 0 && !options_.stop_at;
    const uint64_t later = proves ? products_to_build(power) + products_to_verify(p_, power) : 0;
    const Checkpoint last = square("PRP", 3, end, std::move(points), later);
    if (options_.stop_at) return Reached{end, low_hex(last.chain.x, 64)};

    // The proof's verification also shows that it holds this very x_p, which confirms the result.
    ProofStage stage(paths_, rig_, residues_, meter_);
    const std::optional<MadeProof> proof = stage.run(pacer_, last.chain.x, power);
    if (power > 0 && !proof) check_again(last.chain, stage);
    const mpz_class residue = fermat_residue(last.chain.x, p_);
    primenet::PrpResult found{is_probable_prime(residue, p_, {}), low_hex(residue, 64), low_hex(residue, 2048)};
    if (proof) found.proof = {proof->power, proof->md5};
    return Finished{result(last, found), proof ? stage.path_of(*proof) : ""};
  }

  // When no proof verifies, x_p itself may be what is wrong: the host can have damaged it since its check.
  void check_again(const ChainState& last, const ProofStage& stage) {
    if (rig_.with_engine([&](Engine& engine) { return Chain::check(engine, last, pacer_); })) return;
    stage.forget();
    CheckpointFiles(paths_.folder, p_).set_aside(p_, true);
    throw DeviceError("the last residue is wrong; the next run goes back to the checkpoint before it");
  }

  Outcome certify(uint64_t squarings) {
    if (options_.stop_at) throw std::invalid_argument("only a PRP test can stop at an iteration");
    const Checkpoint last = square("CERT", read_cert_start(assignment_, options_.folders), squarings);
    return Finished{result(last, primenet::CertResult{cert_hash(last.chain.x, p_), squarings})};
  }

  // Returns once start^(2^squarings) is verified and on disk, however long the disk is full.
  Checkpoint square(const char* stage, const mpz_class& start, uint64_t squarings, std::vector<uint64_t> points = {},
                    uint64_t products_later = 0) {
    using namespace std::chrono_literals;
    const uint32_t block = block_size(p_, squarings);
    meter_.begin(stage, {squarings, squarings_to_check(squarings, block), products_later});
    Checkpoint last = run_checked(rig_, pacer_, journal_,
                                  {ChainState::start(start, 0, block), squarings, std::move(points),
                                   options_.checkpoint_seconds, options_.fault_at});
    while (!journal_.flush()) {
      pacer_.stop_if_asked();
      std::this_thread::sleep_for(1s);
      meter_.report();
    }
    return last;
  }

  primenet::Result result(const Checkpoint& last, decltype(primenet::Result::outcome) outcome) const {
    return {.exponent = p_,
            .outcome = std::move(outcome),
            .gerbicz_errors = last.errors,
            .fft_length = last.length,
            .time = std::time(nullptr),
            .key = assignment_.key};
  }

  const Assignment& assignment_;
  const Options& options_;
  uint32_t p_;
  Notify notify_;
  Paths paths_;
  FolderLock lock_;
  Meter meter_;
  Pacer pacer_;
  Rig rig_;
  ResidueFiles residues_;
  DiskJournal journal_;
};

template <typename... Errors>
bool is_any(const std::exception& error) {
  return ((dynamic_cast<const Errors*>(&error) != nullptr) || ...);
}

Failed::Kind kind_of(const std::exception& error) {
  if (is_any<std::invalid_argument, UnknownVersion>(error)) return Failed::Kind::bad_work;
  if (is_any<NoUsablePlan>(error)) return Failed::Kind::no_plan;
  if (is_any<std::filesystem::filesystem_error, Unsaved>(error)) return Failed::Kind::disk;
  if (is_any<InUse>(error)) return Failed::Kind::in_use;
  return Failed::Kind::bad_device;
}

}  // namespace

Outcome run(const Assignment& assignment, const Device& device, const Options& options, const Observer& observer,
            const std::stop_token& stop) {
  if (const auto reason = why_not_runnable(assignment)) return Failed{Failed::Kind::bad_work, *reason};
  try {
    return Job(assignment, device, options, observer, stop).run();
  } catch (const std::exception& error) {
    return Failed{kind_of(error), error.what()};
  }
}

}  // namespace gimpsd::job
