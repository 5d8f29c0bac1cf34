#include "engine/opencl/factoring_searcher.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <primesieve.hpp>

#include "engine/opencl/program.h"
#include "engine/opencl/queue.h"
#include "engine/stopwatch.h"

namespace gimpsd::factoring {
namespace {

using opencl::create;

// kernels/factoring/sieve.cl. Each count is modulo 2^32.
struct Tally {
  cl_uint hits = 0, misses = 0, sound_strikers = 0;
};

Shape shape_for(const cl::Device& device, const opencl::DeviceLimits& limits, unsigned limbs) {
  if (!limits.is_gpu) return {.limbs = limbs, .lanes = device.getInfo<CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT>()};
  return gpu_shape(limits, limbs);
}

class KernelSearcher final : public Searcher {
 public:
  KernelSearcher(const cl::Device& device, const Shape& shape, opencl::ProgramCache* cache)
      : shape_(shape), queue_(device) {
    std::vector<uint32_t> primes;
    primesieve::generate_n_primes(shape.primes, 13, &primes);
    largest_prime_ = primes.back();
    primes_ = queue_.upload(primes);
    strikers_ = queue_.allocate(primes.size() * sizeof(cl_uint4));
    tally_ = queue_.allocate(sizeof(Tally));
    hits_ = queue_.allocate(most_hits * sizeof(cl_ulong));

    const cl::Program program = opencl::compile(queue_.context(), device, source_for(shape), "", cache);
    const auto load = [&](const char* name) {
      return opencl::Kernel{create<cl::Kernel>("find a kernel", program, name), 0, shape.group_size};
    };
    aim_ = load("aim").with(0, strikers_, primes_);
    check_aim_ = load("check_aim").with(0, strikers_, tally_);
    search_ = load("search").with(0, tally_, hits_, strikers_);
  }

  std::string method() const override {
    return shape_.limbs == pairs ? "pairs of doubles" : fmt::format("{} limbs", shape_.limbs);
  }

  Searched search(const Window& window) override {
    // The sieve would strike a candidate that is one of its own primes, so those few are tested here.
    uint64_t small = 0;
    while (small < window.count && window.at(small) <= largest_prime_) ++small;
    Searched searched = search_plainly(window.part(0, small));

    queue_.fill(tally_, 0);
    strikers_aimed_ = 0;
    for (uint64_t i = small; i < window.count;) i += launch(window.part(i, longest_launch), i);
    const Tally tally = queue_.read<Tally>(tally_, 1).front();
    if (tally.hits > most_hits) throw DeviceError(fmt::format("the device reported {} factors at once", tally.hits));
    if (tally.sound_strikers != strikers_aimed_) throw DeviceError("the device sieved with wrong multiples");
    // The device's count lacks its high bits, so it is compared rather than added.
    const cl_uint missing = static_cast<cl_uint>(window.count - small) - tally.hits - tally.misses;
    searched.covered.count = window.count - missing;
    if (tally.hits == 0) return searched;
    for (const uint64_t i : queue_.read<cl_ulong>(hits_, tally.hits)) searched.hits.push_back(window.at(i));
    return searched;
  }

 private:
  // Returns how many of the window's candidates it has taken on.
  uint64_t launch(Window window, cl_ulong offset) {
    while (shape_.limbs == pairs && window.count > 1 && !suits_pairs(window)) window.count /= 2;
    const auto count = static_cast<cl_uint>(window.count);
    // In a short window, aiming a great prime costs more than it saves.
    const cl_uint primes = std::clamp(std::bit_ceil(count / 256), fewest_primes, shape_.primes);
    for (opencl::Kernel* kernel : {&aim_, &check_aim_}) {
      kernel->groups = primes / shape_.group_size;
      kernel->with(2, cl_ulong{mpz_class(window.first >> 32).get_ui()}, static_cast<cl_uint>(window.first.get_ui()),
                   cl_ulong{window.step()});
    }
    queue_.launch(aim_);

    search_.groups = (window.count + shape_.segment() - 1) / shape_.segment();
    search_.with(3, primes, offset, count);
    queue_.launch(shape_.limbs == pairs ? search_.with(6, pair_task(window))
                                        : search_.with(6, limb_task(window, shape_.limbs)));
    queue_.launch(check_aim_);
    strikers_aimed_ += primes;
    return count;
  }

  Shape shape_;
  uint32_t largest_prime_ = 0;
  opencl::Queue queue_;
  cl::Buffer primes_, strikers_, tally_, hits_;
  opencl::Kernel aim_, search_, check_aim_;
  cl_uint strikers_aimed_ = 0;  // in the present window
};

// In candidates a second. Only the time matters, so the sample may run on past 2^bits.
double speed_of(Searcher& searcher, unsigned bits) {
  Window sample{.exponent = 148'000'003, .first = (mpz_class(1) << (bits - 1)) + 1, .count = 1 << 20};
  double best = 0;
  for (unsigned long_ones = 0; long_ones < 2;) {
    const Stopwatch stopwatch;
    searcher.search(sample);
    const double seconds = stopwatch.seconds();
    best = std::max(best, static_cast<double>(sample.count) / seconds);
    if (seconds > 0.01) {
      ++long_ones;
    } else {
      sample.count *= 2;
    }
  }
  return best;
}

}  // namespace

Shape gpu_shape(const opencl::DeviceLimits& limits, unsigned limbs) {
  const uint32_t bytes = std::min(limits.roomy_local_bytes, 64U << 10);
  // Each prime costs something in every segment, so a longer segment repays a deeper sieve.
  return {.limbs = limbs,
          .group_size = std::bit_floor(std::min(bytes > 32 << 10 ? 512U : 256U, limits.group_size)),
          .words = bytes / 4 - 256,
          .primes = std::bit_floor(4 * bytes),
          .nvidia = limits.is_nvidia};
}

std::unique_ptr<Searcher> open_kernel_searcher(const cl::Device& device, const opencl::DeviceLimits& limits,
                                               unsigned bits, Arithmetic arithmetic, opencl::ProgramCache* cache) {
  const auto open = [&](unsigned limbs) {
    return open_kernel_searcher(device, shape_for(device, limits, limbs), cache);
  };
  const bool has_fp64 = device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() != 0;
  if (arithmetic == Arithmetic::integer || !has_fp64 || bits > most_bits_in_pairs) return open(limbs_for(bits));
  if (arithmetic == Arithmetic::fp64 || !limits.is_gpu) return open(pairs);

  // A GPU does not say how fast its doubles are, which is from as fast as its integers to 32 times slower.
  auto in_pairs = open(pairs), in_limbs = open(limbs_for(bits));
  return std::move(speed_of(*in_pairs, bits) > speed_of(*in_limbs, bits) ? in_pairs : in_limbs);
}

std::unique_ptr<Searcher> open_kernel_searcher(const cl::Device& device, const Shape& shape,
                                               opencl::ProgramCache* cache) {
  return std::make_unique<KernelSearcher>(device, shape, cache);
}

}  // namespace gimpsd::factoring
