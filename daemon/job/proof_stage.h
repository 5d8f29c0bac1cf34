// The proof stage of a PRP test, which connects the engine's prover to the job's files. The proof is first written as a
// draft in the job's folder and verified. Then its power and MD5 are recorded in the file `finished`, and only then is
// it moved to proofs/. If the process is killed between any two of these steps, the next run ends with the same proof.
#pragma once

#include <filesystem>
#include <optional>

#include "daemon/job/meter.h"
#include "daemon/job/residue_files.h"
#include "engine/work/prp/prover.h"

namespace gimpsd::job {

class ProofStage final : private ProofStore {
 public:
  ProofStage(const Paths& paths, EngineSupervisor& supervisor, ResidueFiles& residues, Meter& meter,
             primenet::Factors known_factors)
      : paths_(paths),
        supervisor_(supervisor),
        residues_(residues),
        meter_(meter),
        known_factors_(std::move(known_factors)) {}

  // Returns the proof that an earlier run made, or else a new one with a power from `least_power` to `power`. Returns
  // nothing if no proof is wanted or none can be made.
  std::optional<MadeProof> run(Pacer& pacer, const mpz_class& x_p, unsigned power, unsigned least_power);

  std::filesystem::path path_of(const MadeProof& proof) const;
  // Removes the file `finished`, so that the next run builds the proof again.
  void forget() const { std::filesystem::remove(note()); }

 private:
  bool has(uint64_t point) override { return residues_.has(point); }
  std::optional<mpz_class> load(uint64_t point) override { return residues_.load(point); }
  void store(uint64_t point, const mpz_class& x) override { residues_.store(point, x); }
  std::unique_ptr<std::istream> write_draft(std::string_view proof) override;
  void expect(uint64_t products) override;

  std::filesystem::path draft() const { return paths_.folder / "draft"; }
  std::filesystem::path note() const { return paths_.folder / "finished"; }

  const Paths& paths_;
  EngineSupervisor& supervisor_;
  ResidueFiles& residues_;
  Meter& meter_;
  primenet::Factors known_factors_;
};

}  // namespace gimpsd::job
