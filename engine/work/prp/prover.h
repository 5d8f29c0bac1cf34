// Making and verifying proofs, although stored residues may be missing or wrong and the device may err.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/work/common/engine_supervisor.h"
#include "engine/work/common/pacer.h"
#include "engine/work/prp/proof_file.h"

namespace gimpsd {

// The x_p that the file proves, reading on from where read_proof_header() stopped. Throws BadProof only if the file is
// to blame, and DeviceError if the device is too unreliable to tell.
mpz_class verify_proof(EngineSupervisor& supervisor, Pacer& pacer, const ProofHeader& header, std::istream& file);

class ProofStore {
 public:
  virtual ~ProofStore() = default;

  // The values at the proof's points. One that fails to load is missing from then on, until it is stored again.
  // Several threads may load at once.
  virtual bool has(uint64_t point) = 0;
  virtual std::optional<mpz_class> load(uint64_t point) = 0;
  virtual void store(uint64_t point, const mpz_class& x) = 0;

  // Writes the proof where it awaits verification, and opens what was written.
  virtual std::unique_ptr<std::istream> write_draft(std::string_view proof) = 0;
  // An attempt begins that will take about so many products.
  virtual void expect(uint64_t products) = 0;
};

struct MadeProof {
  unsigned power = 0;
  std::string md5;
};

// Leaves a verified proof of x_p, of this power or a lower one down to `least_power`, as the store's draft. Nothing if
// none can be made.
std::optional<MadeProof> prove(EngineSupervisor& supervisor, Pacer& pacer, ProofStore& store, const mpz_class& x_p,
                               unsigned power, const std::vector<mpz_class>& known_factors = {},
                               unsigned least_power = 0);

}  // namespace gimpsd
