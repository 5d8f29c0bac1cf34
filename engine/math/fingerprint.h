// Guards a number in the host's memory, from the check that found it right until it is used or read back from a file.
//
// The fingerprint is taken before that check. So a bit that flips earlier fails the check, and one that flips later
// no longer matches the fingerprint. A file's CRC cannot do this, since it is taken only when the file is written.
#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <stdexcept>

namespace gimpsd {

// The host's memory or processor went wrong. The job ends, and its next run starts from what is on disk.
struct HostFault : std::runtime_error {
  HostFault() : std::runtime_error("a number changed in this host's memory; the job goes back to its checkpoint") {}
};

// (2^64 n + position) modulo the prime 2^64 - 59. It takes 10 ms for a number of 150 million bits.
uint64_t fingerprint_of(const mpz_class& n, uint64_t position = 0);

// Throws HostFault unless the number and its position in a run still have this fingerprint.
void require_fingerprint(uint64_t fingerprint, const mpz_class& n, uint64_t position = 0);

// For the last steps towards a result, which no check covers. Throws HostFault if the two answers differ.
template <typename Compute>
auto computed_twice(const Compute& compute) {
  auto answer = compute();
  if (answer != compute()) throw HostFault();
  return answer;
}

}  // namespace gimpsd
