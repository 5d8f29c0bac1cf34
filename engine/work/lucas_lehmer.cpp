#include "engine/work/lucas_lehmer.h"

#include "engine/work/numbers.h"

namespace gimpsd {

bool passes_jacobi_check(const mpz_class& s, uint32_t p) {
  return mpz_jacobi(mpz_class(s - 2).get_mpz_t(), mersenne(p).get_mpz_t()) == -1;
}

}  // namespace gimpsd
