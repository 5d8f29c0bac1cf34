// The commands, each in a file of its name, with their own options. command_line.cpp lists them.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "daemon/cli/common.h"
#include "daemon/control/command.h"

namespace gimpsd::cli {

struct TestOptions {
  std::string work;
  std::optional<uint64_t> iterations;
  std::optional<unsigned> proof_power;
  std::optional<uint64_t> inject_fault;
  std::string plan;
};
Exit test(const CommonOptions& common, const TestOptions& options);

struct BenchOptions {
  uint64_t exponent = 148'000'003;
  std::optional<uint64_t> iterations;
  std::optional<unsigned> proof_power;
  std::string plan;
  unsigned jobs = 1;
  bool watch = false;
  std::string work = "prp";
  std::optional<unsigned> bits;
};
Exit bench(const CommonOptions& common, const BenchOptions& options);

struct TuneOptions {
  uint32_t exponent = 148'000'003;
  unsigned seconds = 600;
};
Exit tune(const CommonOptions& common, const TuneOptions& options);

Exit verify(const CommonOptions& common, const std::filesystem::path& path);
Exit devices(const CommonOptions& common);
Exit selftest(const CommonOptions& common);
Exit report(const CommonOptions& common, const std::filesystem::path& file);

Exit run(const CommonOptions& common, bool until_idle);
Exit demo(const CommonOptions& common, std::chrono::seconds linger);
Exit init(const CommonOptions& common, const std::string& user);
Exit check(const CommonOptions& common);
Exit show_status(const CommonOptions& common, const std::vector<std::string>& urls);
Exit test_alerts(const CommonOptions& common);

// These are in control.cpp.
Exit order(const CommonOptions& common, control::Verb verb, const std::vector<uint32_t>& exponents = {});
Exit add(const CommonOptions& common, const std::string& typed);
Exit resend(const CommonOptions& common, const std::vector<uint32_t>& exponents);

struct ResultsOptions {
  bool unsent = false;
  bool mark_sent = false;
  bool mersenne_ca = false;
};
Exit results(CommonOptions common, const ResultsOptions& options);
Exit upload(CommonOptions common, const std::vector<std::filesystem::path>& proofs, const std::string& user);

// These two are in import_export.cpp.
Exit import_work(const CommonOptions& common, const std::vector<std::filesystem::path>& folders);
Exit export_work(const CommonOptions& common, const std::filesystem::path& folder);

// Exactly one is given.
struct IdentityOptions {
  bool moved = false;
  bool copied = false;
  std::string guid;
};
Exit identity(const CommonOptions& common, const IdentityOptions& options);

}  // namespace gimpsd::cli
