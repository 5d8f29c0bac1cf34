// The real service on two PoCL devices, while the server misbehaves, the user edits worktodo.txt and the disk fills.
// In the first half it is also killed at random. In the second, one process lives on and must not grow.
// scripts/test-more runs this, with SOAK_SECONDS and, as SOAK_DISK, a small file system.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <fstream>
#include <map>
#include <optional>
#include <random>
#include <span>
#include <sstream>
#include <thread>
#include <vector>

#include "daemon/common/files.h"
#include "daemon/common/user_folders.h"
#include "daemon/practice/host.h"
#include "engine/math/numbers.h"
#include "engine/stopwatch.h"
#include "tests/support/catch.h"
#include "tests/support/process.h"

using namespace gimpsd;
namespace fs = std::filesystem;
using practice::Fault;
using practice::Ledger;
using practice::Task;

namespace {

struct Usage {
  long kib = 0;
  long threads = 0;
  long files = 0;
};

Usage usage_of(const Process& process) {
  const fs::path proc = fmt::format("/proc/{}", process.id());
  Usage usage{.files = std::distance(fs::directory_iterator(proc / "fd"), {})};
  std::ifstream status(proc / "status");
  for (std::string word; status >> word;) {
    if (word == "VmRSS:") status >> usage.kib;
    if (word == "Threads:") status >> usage.threads;
  }
  return usage;
}

// Jobs come and go, so it is the floor between them that shows a leak.
long floor_of(std::span<const Usage> samples, long Usage::* figure) {
  return std::ranges::min(samples, {}, figure).*figure;
}

// A user's line may be done before it is registered, so its result can lack an AID. The flag marks a CERT.
using Work = std::pair<uint32_t, bool>;

Work work_of(const primenet::Result& result) {
  return {result.exponent, std::holds_alternative<primenet::CertResult>(result.outcome)};
}

class Soak {
 public:
  explicit Soak(fs::path disk) : disk_(std::move(disk)) {
    replace_file(
        state_ / "gimpsd.toml",
        fmt::format("[primenet]\nuser = 'soak'\nurl = '{}'\nproof_url = '{}'\nretry_seconds = 0.2\n"
                    "max_exponent = 20000\ncert_min_exponent = 0\n[devices]\nuse = ['0', '1']\n[status]\nlisten = ''\n"
                    "[storage]\ncheckpoint_seconds = 1\nkeep_free_gib = 0\n",
                    host_.url(), host_.proof_url()));
    append_file(state_ / "worktodo.txt", "");
    start({"run"});
  }

  void pass_a_second(bool with_kills) {
    std::this_thread::sleep_for(std::chrono::milliseconds(500 + random_() % 1000));
    if (!service_->running()) FAIL("the service ended by itself:\n" << service_->err());
    if (one_in(4)) misbehave();
    if (exists(filler_)) {
      if (one_in(4)) fs::remove(filler_);
    } else if (one_in(12)) {
      add_work(with_kills);
      std::this_thread::sleep_for(std::chrono::milliseconds(random_() % 3000));  // for the trouble to meet a job
      if (with_kills && one_in(2)) kill_and_restart();
      if (one_in(3)) fill_the_disk();
    } else if (with_kills && one_in(20)) {
      kill_and_restart();
    }
  }

  Usage usage() const { return usage_of(*service_); }

  void finish() {
    fs::remove(filler_);
    server_.behave();
    service_->signal(SIGTERM);
    CHECK(service_->wait().code == 0);
    log_ += service_->err();
    start({"run", "--until-idle"});
    const Ended ended = service_->wait();
    INFO(ended.err);
    REQUIRE(ended.code == 0);
    log_ += ended.err;
    replace_file(GIMPSD_BUILD_DIR "/soak.log", log_);
    fmt::print("{} tests, {} kills, {} full disks, {} bad replies ordered\n", exponents_.size(), kills_, fills_,
               faults_);
  }

  void check_one_result_each() const {
    const Ledger ledger = server_.ledger();
    CAPTURE(ledger.complaints);
    CHECK(ledger.complaints.empty());
    std::map<Work, int> accepted, recorded;
    std::vector<uint32_t> tested;
    for (const primenet::Result& result : ledger.results) {
      ++accepted[work_of(result)];
      if (std::holds_alternative<primenet::PrpResult>(result.outcome)) tested.push_back(result.exponent);
    }
    std::istringstream lines(read_file(state_ / "results.json.txt"));
    for (std::string line; std::getline(lines, line);) ++recorded[work_of(primenet::parse_result(line))];
    for (const Task& task : ledger.tasks) {
      INFO(describe(task.assignment));
      CHECK(accepted[Work(task.assignment.exponent, task.is_cert())] == 1);
    }
    std::ranges::sort(tested);
    CHECK(tested == exponents_);
    CHECK(recorded.size() == accepted.size());
    for (const auto& [work, count] : accepted) {
      CAPTURE(work.first, work.second);
      CHECK(count == 1);
      CHECK(recorded[work] == 1);
    }
    CHECK_THAT(read_file(state_ / "worktodo.txt"), !contains("="));
    CHECK(is_empty(state_ / "work"));
    fmt::print("{} assignments, {} results accepted\n", ledger.tasks.size(), ledger.results.size());
  }

  // Only a test that starts on a full disk may go without, and the log must say so.
  void check_one_proof_each() const {
    const Ledger ledger = server_.ledger();
    long proved = 0;
    for (const primenet::Result& result : ledger.results) {
      const auto* test = std::get_if<primenet::PrpResult>(&result.outcome);
      if (!test) continue;
      CAPTURE(result.exponent);
      const std::string excuse = fmt::format("M{}: the disk has no room for a proof", result.exponent);
      if (!test->proof) CHECK(log_.find(excuse) != std::string::npos);
      if (test->proof) ++proved;
    }
    CHECK(std::ranges::count(ledger.proofs, practice::Proof::State::verified, &practice::Proof::state) == proved);
    fmt::print("{} tests with a proof\n", proved);
  }

 private:
  bool one_in(unsigned count) { return random_() % count == 0; }

  void start(std::vector<std::string> words) {
    words.insert(words.end(), {"--dir", state_});
    service_.emplace(words, std::vector<std::string>{"POCL_DEVICES=pthread pthread", "no_proxy=*"});
  }

  // While the service is down, an editor may save the file in its own way without undoing anything.
  void kill_and_restart() {
    service_->signal(SIGKILL);
    log_ += service_->wait().err;
    ++kills_;
    std::istringstream lines(read_file(state_ / "worktodo.txt"));
    std::string text;
    for (std::string line; std::getline(lines, line);) text += line + (line.ends_with('\r') ? "\n" : "\r\n");
    replace_file(state_ / "worktodo.txt", text);
    start({"run"});
  }

  // A service that has been told of no work asks again only after an hour, or a restart.
  void add_work(bool server_too) {
    uint32_t p = exponents_.empty() ? 12'000 : exponents_.back() + 1;
    while (!is_exponent(p)) ++p;
    exponents_.push_back(p);
    if (server_too && one_in(2)) return server_.edit([p](Ledger& ledger) { ledger.offer_test(p); });
    append_file(state_ / (one_in(2) ? "worktodo.txt" : "worktodo.add"), fmt::format("prp = 1,2,{},-1\r\n", p));
  }

  void misbehave() {
    using enum Fault::Kind;
    constexpr std::array kinds{outage, hang_up, html, huge, nonsense, lost_reply, cut_short, truncated};
    constexpr std::array requests{"", "uc", "ga", "recover", "ra", "ap", "ar", "announce", "chunk", "cert_start"};
    if (one_in(10)) server_.behave();  // or orders for rare requests would pile up
    server_.misbehave({kinds.at(random_() % kinds.size()), requests.at(random_() % requests.size())});
    ++faults_;
  }

  void fill_the_disk() {
    std::ofstream(filler_) << std::string(fs::space(disk_).capacity, 'x');
    ++fills_;
  }

  fs::path disk_;
  fs::path state_ = disk_ / "state";
  fs::path filler_ = disk_ / "filler";
  std::mt19937 random_{Catch::rngSeed()};
  practice::Server server_;
  practice::Host host_{server_};
  std::optional<Process> service_;
  std::string log_;  // of the processes that have ended
  std::vector<uint32_t> exponents_;
  unsigned kills_ = 0;
  unsigned fills_ = 0;
  unsigned faults_ = 0;
};

}  // namespace

TEST_CASE("under every trouble, each assignment gets one result and the service does not grow") {
  const fs::path disk = environment("SOAK_DISK");
  REQUIRE(fs::space(disk).capacity <= 64 << 20);  // Never fill a real disk.
  const double seconds = std::stod(environment("SOAK_SECONDS"));

  Soak soak(disk);
  const Stopwatch clock;
  while (clock.seconds() < seconds / 2) soak.pass_a_second(true);
  std::vector<Usage> samples;
  while (clock.seconds() < seconds) {
    soak.pass_a_second(false);
    samples.push_back(soak.usage());
  }
  soak.finish();
  soak.check_one_result_each();
  soak.check_one_proof_each();

  // The first third is for caches and pools to fill.
  const size_t third = samples.size() / 3;
  REQUIRE(third > 0);
  const auto early = std::span(samples).subspan(third, third), late = std::span(samples).last(third);
  const auto check_flat = [&](const char* name, long Usage::* figure, long slack) {
    fmt::print("{}: {}, then {}\n", name, floor_of(early, figure), floor_of(late, figure));
    CHECK(floor_of(late, figure) <= floor_of(early, figure) + slack);
  };
  check_flat("KiB of memory", &Usage::kib, floor_of(early, &Usage::kib) / 20);
  check_flat("threads", &Usage::threads, 0);
  check_flat("open files", &Usage::files, 0);
}
