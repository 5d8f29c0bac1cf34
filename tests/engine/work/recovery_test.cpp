// How long runs carry on, without the files that tests/daemon/job/ gives them.
#include <utility>

#include "engine/math/numbers.h"
#include "engine/work/common/checked_run.h"
#include "engine/work/lucas_lehmer/lucas_lehmer.h"
#include "tests/engine/exact_engine.h"
#include "tests/support/catch.h"
#include "tests/support/known_answers.h"

using namespace gimpsd;

namespace {

constexpr uint32_t p = 10'007;

// A real device's failure shows not when work is queued, but when it is awaited.
class QueueingDevice final : public Device {
 public:
  std::function<void()> on_waiting;

  const DeviceInfo& info() const override { return info_; }
  std::unique_ptr<Engine> open(const EngineRequest& request) const override {
    return std::make_unique<Queueing>(*this, request.exponent);
  }

 private:
  struct Queueing final : ExactEngine {
    Queueing(const QueueingDevice& of, uint32_t exponent) : ExactEngine(exponent), device(of) {}
    void wait() override { device.on_waiting(); }
    const QueueingDevice& device;
  };

  DeviceInfo info_;
};

// Ends a run that reports far more often than it has iterations, and so is going round in circles.
template <typename State>
struct Impatient final : JournalOf<State> {
  void reached(uint64_t /*iteration*/, unsigned /*errors*/) override {
    if (++reports > 10'000) throw std::logic_error("the run makes no headway");
  }
  unsigned reports = 0;
};

mpz_class lucas(uint64_t k) {
  mpz_class s = 4;
  for (; k > 0; --k) s = (s * s - 2) % mersenne(p);
  return s;
}

}  // namespace

TEST_CASE("a run goes on after the device is lost at the end of a stride") {
  constexpr uint64_t end = 300;
  QueueingDevice device;
  Pacer pacer;
  bool lost = false;
  device.on_waiting = [&] {
    if (pacer.spent() > 50 && !std::exchange(lost, true)) throw DeviceError("lost");
  };
  EngineSupervisor supervisor(device, {p}, {}, [](const auto&...) {});

  SECTION("under Gerbicz's check") {
    Impatient<Checkpoint> journal;
    const Checkpoint last = run_checked(supervisor, pacer, journal, {GerbiczState::start(3, 0, 10), end});
    CHECK(last.chain.x == iterate(p, end));
    CHECK(last.errors == 0);
  }
  SECTION("of Lucas and Lehmer") {
    Impatient<LucasCheckpoint> journal;
    CHECK((run_lucas_lehmer(supervisor, pacer, journal, {.shift = 5, .end = end}).s == lucas(end)));
  }
  CHECK(lost);
}

TEST_CASE("a Lucas-Lehmer test keeps the errors that it counted after its latest state was saved") {
  struct Saved final : JournalOf<LucasCheckpoint> {
    std::optional<LucasCheckpoint> load(bool verified, uint64_t /*at_most*/) override {
      if (verified) return LucasCheckpoint{.iteration = 10, .s = lucas(10), .roundoff_errors = 3};
      return LucasCheckpoint{.iteration = 20, .s = lucas(20), .verified = false, .roundoff_errors = 1};
    }
  } journal;
  const std::shared_ptr<Device> device = gmp::device();
  EngineSupervisor supervisor(*device, {p}, {}, [](const auto&...) {});
  Pacer pacer;
  const LucasCheckpoint last = run_lucas_lehmer(supervisor, pacer, journal, {.end = 30});
  CHECK((last.s == lucas(30)));
  CHECK(last.roundoff_errors == 3);
}
