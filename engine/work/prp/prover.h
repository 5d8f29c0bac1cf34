// Builds and verifies PRP proofs reliably. It adds error handling to the mathematics of proof.h: missing or damaged
// residues are recomputed or avoided by a lower power, and a new proof is verified before it is accepted.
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

// Verifies a proof whose header read_proof_header() has just read, and returns the x_p that it proves. Throws BadProof
// only if the file is at fault, and DeviceError if the device is too unreliable to decide.
mpz_class verify_proof(EngineSupervisor& supervisor, Pacer& pacer, const ProofHeader& header, std::istream& file);

// The storage that prove() needs: the test's residues, and a place for the new proof.
class ProofStore {
 public:
  virtual ~ProofStore() = default;

  // The residues at the proof's points. After a residue fails to load, has() is false for it until it is stored again.
  // Several threads may call load() at once.
  virtual bool has(uint64_t point) = 0;
  virtual std::optional<mpz_class> load(uint64_t point) = 0;
  virtual void store(uint64_t point, const mpz_class& x) = 0;

  // Writes the proof to a draft file, and opens that file so that the bytes on disk are the ones verified.
  virtual std::unique_ptr<std::istream> write_draft(std::string_view proof) = 0;
  // Announces an attempt that will take about this many products, for progress reports.
  virtual void expect(uint64_t products) = 0;
};

struct MadeProof {
  unsigned power = 0;
  std::string md5;
};

// Builds and verifies a proof of x_p, and leaves it as the store's draft. The proof has the given power if possible,
// and otherwise a lower one down to `least_power`. Returns nullopt if no proof can be made.
std::optional<MadeProof> prove(EngineSupervisor& supervisor, Pacer& pacer, ProofStore& store, const mpz_class& x_p,
                               unsigned power, const std::vector<mpz_class>& known_factors = {},
                               unsigned least_power = 0);

}  // namespace gimpsd
