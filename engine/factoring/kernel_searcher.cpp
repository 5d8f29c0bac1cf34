#include "engine/factoring/kernel_searcher.h"

#include <fmt/core.h>

#include <bit>
#include <limits>
#include <primesieve.hpp>

#include "engine/opencl/program.h"
#include "engine/opencl/queue.h"
#include "engine/work/stopwatch.h"

namespace gimpsd::factoring {
namespace {

using opencl::create;

Shape shape_for(const cl::Device& device, const opencl::DeviceLimits& limits, unsigned bits) {
  Shape shape{.limbs = limbs_for(bits),
              .fp64 = bits <= most_bits_in_pairs && device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() != 0,
              .nvidia = limits.is_nvidia};
  if (limits.is_gpu) {
    shape.group_size = std::min(shape.group_size, std::bit_floor(limits.group_size));
  } else {
    shape.group_size = 1;
    shape.lanes = device.getInfo<CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT>();
    shape.primes = 1 << 13;
  }
  return shape;
}

class KernelSearcher final : public Searcher {
 public:
  KernelSearcher(const cl::Device& device, const Shape& shape, uint32_t integer_items, opencl::ProgramCache* cache)
      : shape_(shape), integer_items_(integer_items), queue_(device) {
    std::vector<uint32_t> primes;
    primesieve::generate_n_primes(shape.primes, 13, &primes);
    largest_prime_ = primes.back();
    primes_ = queue_.upload(primes);
    strikers_ = queue_.allocate(primes.size() * sizeof(cl_uint4));
    hit_count_ = queue_.allocate(sizeof(cl_uint));
    hits_ = queue_.allocate(most_hits * sizeof(cl_ulong));

    const cl::Program program = opencl::compile(queue_.context(), device, source_for(shape), "", cache);
    aim_ = {create<cl::Kernel>("find a kernel", program, "aim"), 0, shape.group_size};
    search_ = {create<cl::Kernel>("find a kernel", program, "search"), 0, shape.group_size};
    aim_.with(0, strikers_, primes_);
    search_.with(0, hit_count_, hits_, strikers_);
  }

  std::string method() const override {
    const std::string limbs = fmt::format("{} limbs", shape_.limbs);
    return integer_items_ == 0 ? "fp64" : integer_items_ == shape_.group_size ? limbs : "fp64 and " + limbs;
  }

  std::vector<mpz_class> search(const Window& window) override { return search_with(integer_items_, window); }

  bool finds(const Window& window, const mpz_class& factor) override {
    const auto finds_with = [&](uint32_t items) { return std::ranges::count(search_with(items, window), factor) == 1; };
    return finds_with(shape_.group_size) && (integer_items_ == shape_.group_size || finds_with(0));
  }

  // A device says nothing of how fast its doubles are, which is from as fast as its integers to 64 times slower.
  void choose_arithmetic() {
    Window sample{.exponent = 148'000'003, .first = (mpz_class(1) << 76) + 1};
    const auto seconds_with = [&](uint32_t items) {
      const Stopwatch stopwatch;
      search_with(items, sample);
      return stopwatch.seconds();
    };
    sample.count = shape_.segment();
    for (const uint32_t items : {0U, shape_.group_size}) seconds_with(items);  // A driver may compile at this point.
    while (seconds_with(shape_.group_size) < 0.01) sample.count *= 2;
    double least = std::numeric_limits<double>::infinity();
    for (const uint32_t items : {shape_.group_size, shape_.group_size / 2, 0U}) {
      const double seconds = std::min(seconds_with(items), seconds_with(items));
      if (seconds < least) least = seconds, integer_items_ = items;
    }
  }

 private:
  std::vector<mpz_class> search_with(uint32_t integer_items, const Window& window) {
    // The sieve would strike a candidate that is one of its own primes, so those few are tested here.
    uint64_t small = 0;
    while (small < window.count && window.at(small) <= largest_prime_) ++small;
    std::vector<mpz_class> found = search_plainly(window.part(0, small));

    queue_.fill(hit_count_, 0);
    for (uint64_t i = small; i < window.count; i += longest_launch) {
      launch(window.part(i, longest_launch), i, integer_items);
    }
    const uint32_t count = queue_.read<cl_uint>(hit_count_, 1).front();
    if (count > most_hits) throw DeviceError(fmt::format("the device reported {} factors at once", count));
    if (count == 0) return found;
    for (const uint64_t i : queue_.read<cl_ulong>(hits_, count)) found.push_back(window.at(i));
    return found;
  }

  void launch(const Window& window, cl_ulong offset, cl_uint integer_items) {
    const auto count = static_cast<cl_uint>(window.count);
    const LimbTask limbs = limb_task(window, shape_.limbs);
    const std::optional<PairTask> pairs = pair_task(window);
    // Aiming a prime costs more than it saves in a short window.
    const cl_uint primes = std::min(shape_.primes, std::bit_ceil(std::max(count / 256, 1024U)));

    aim_.groups = primes / shape_.group_size;
    queue_.launch(aim_.with(2, limbs));
    search_.groups = (window.count + shape_.segment() - 1) / shape_.segment();
    queue_.launch(search_.with(3, primes, offset, count, pairs ? integer_items : shape_.group_size, limbs,
                               pairs.value_or(PairTask{})));
  }

  Shape shape_;
  uint32_t integer_items_;
  uint32_t largest_prime_ = 0;
  opencl::Queue queue_;
  cl::Buffer primes_, strikers_, hit_count_, hits_;
  opencl::Kernel aim_, search_;
};

}  // namespace

std::unique_ptr<Searcher> open_kernel_searcher(const cl::Device& device, const opencl::DeviceLimits& limits,
                                               unsigned bits, Arithmetic arithmetic, opencl::ProgramCache* cache) {
  Shape shape = shape_for(device, limits, bits);
  if (arithmetic == Arithmetic::integer) shape.fp64 = false;
  auto searcher = std::make_unique<KernelSearcher>(device, shape, shape.fp64 ? 0 : shape.group_size, cache);
  if (shape.fp64 && arithmetic == Arithmetic::automatic) searcher->choose_arithmetic();
  return searcher;
}

std::unique_ptr<Searcher> open_kernel_searcher(const cl::Device& device, const Shape& shape, uint32_t integer_items) {
  return std::make_unique<KernelSearcher>(device, shape, integer_items, nullptr);
}

}  // namespace gimpsd::factoring
