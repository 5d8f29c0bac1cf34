// The last stage of a PRP test on disk: a draft in the job's folder is verified, noted in the file `finished`, and
// only then moved to proofs/. A kill between any two of these steps leads to the same proof.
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

  // The proof that an earlier run made, or else a new one whose power lies between these two.
  std::optional<MadeProof> run(Pacer& pacer, const mpz_class& x_p, unsigned power, unsigned least_power);

  std::filesystem::path path_of(const MadeProof& proof) const;
  // Makes the next run begin anew.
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
