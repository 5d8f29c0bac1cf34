#include "engine/opencl/transform/irrational_base.h"

#include "engine/math/numbers.h"

namespace gimpsd::opencl {
namespace {

static_assert(GMP_NUMB_BITS == 64);

// The widths of the words in turn, without a division for each.
class Widths {
 public:
  explicit Widths(const IrrationalBase& base)
      : length_(base.length), little_width_(base.p / base.length), step_(base.p % base.length) {}
  uint32_t next() {
    const bool is_big = fraction_ < step_;
    fraction_ += (is_big ? length_ : 0) - step_;
    return little_width_ + (is_big ? 1 : 0);
  }

 private:
  uint32_t length_, little_width_, step_, fraction_ = 0;
};

uint64_t mask(uint32_t bits) { return (uint64_t{1} << bits) - 1; }

}  // namespace

// Balances the digits: a word whose top bit is set becomes negative, and the next word gets 1 more. The last word gives
// its 1 to the first, because 2^p = 1.
template <typename Digit>
std::vector<Digit> IrrationalBase::digits(const mpz_class& x) const {
  std::vector<Digit> result(length);
  Widths widths(*this);
  Digit borrowed = mpz_tstbit(x.get_mpz_t(), p - 1);
  for (uint32_t bit = 0; Digit& digit : result) {
    const uint32_t width = widths.next();
    const uint64_t low = mpz_getlimbn(x.get_mpz_t(), bit / 64), high = mpz_getlimbn(x.get_mpz_t(), bit / 64 + 1);
    const auto bits = static_cast<Digit>((low >> bit % 64 | high << 1 << (63 - bit % 64)) & mask(width));
    const Digit top = bits >> (width - 1);
    digit = bits - (top << width) + borrowed;
    borrowed = top;
    bit += width;
  }
  return result;
}

template <typename Digit>
mpz_class IrrationalBase::number(const std::vector<Digit>& digits) const {
  mpz_class x;
  const mp_size_t size = p / 64 + 1;
  mp_limb_t* limbs = mpz_limbs_write(x.get_mpz_t(), size);
  Widths widths(*this);
  int64_t carry = 0;
  uint64_t limb = 0;
  for (uint32_t filled = 0; const Digit digit : digits) {
    const uint32_t width = widths.next();
    const uint64_t bits = (carry + digit) & mask(width);
    carry = (carry + digit) >> width;
    limb |= bits << filled;
    filled += width;
    if (filled >= 64) {
      *limbs++ = limb;
      filled -= 64;
      limb = bits >> (width - filled);
    }
  }
  *limbs = limb;
  mpz_limbs_finish(x.get_mpz_t(), size);
  x += carry;
  return reduced(std::move(x), p);
}

template std::vector<int32_t> IrrationalBase::digits(const mpz_class&) const;
template std::vector<int64_t> IrrationalBase::digits(const mpz_class&) const;
template mpz_class IrrationalBase::number(const std::vector<int32_t>&) const;
template mpz_class IrrationalBase::number(const std::vector<int64_t>&) const;

}  // namespace gimpsd::opencl
