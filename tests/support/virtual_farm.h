// Simulates a machine with several devices. It runs the real service, store and database on a virtual clock, with
// stand-ins for the devices, the disk and PrimeNet.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "daemon/service/runtime/service.h"
#include "tests/support/virtual_primenet.h"

struct MemoryFolder final : gimpsd::store::Folder {
  using Worktodo = gimpsd::primenet::Worktodo;
  using ResultRecord = gimpsd::store::ResultRecord;

  std::shared_ptr<const Worktodo> lines;
  std::set<std::string> results;
  std::set<uint32_t> proofs;
  gimpsd::store::Survey files{.free_bytes = uint64_t{4} << 40};
  bool full = false;

  std::shared_ptr<const Worktodo> worktodo() override { return lines; }
  void edit_worktodo(const std::function<bool(Worktodo&)>& change) override;
  void merge_additions(const std::function<void(const std::vector<Worktodo::Line>&)>&) override {}
  gimpsd::store::Survey survey(const Worktodo&) override { return files; }
  void save_cert_start(const gimpsd::primenet::Assignment& cert, std::string_view bytes) override;
  bool remove_residues(const gimpsd::primenet::Assignment& assignment) override;
  void remove_abandoned_residues(const Worktodo&) override {}
  void reserve(uint64_t) override {}
  void append_result(const ResultRecord& record) override;
  void retire_job(const ResultRecord& record) override;
  bool protect_proof(const ResultRecord&) override { return false; }
  bool repair_proof(const ResultRecord&) override { return false; }
  void retire_proof(const ResultRecord& record) override { proofs.erase(record.result.exponent); }
  void need_room() const;
};

class VirtualFarm : public gimpsd::service::Workers {
 public:
  using Seconds = gimpsd::service::Seconds;
  using Time = gimpsd::service::Time;

  using Slot = gimpsd::service::Slot;

  static constexpr double gain_by_two = 1.12;  // in work done
  static constexpr double watts = 300;
  static constexpr double stage_1_share = 0.25;  // of P-1

  // The time that such a job takes over that of a test, whatever its bounds or bits.
  static double size_of(gimpsd::primenet::WorkKind kind);

  struct Device {
    Seconds per_test = std::chrono::hours(10);  // at the exponent 140 million. A running job needs set_speed()
    std::optional<gimpsd::job::Failed::Kind> fails;
    bool unfit = false;  // as those failures say
    bool hangs = false;
    bool compiles = false;  // as the driver says
    bool room_for_another = false;
    bool parked = false;  // as its jobs report
    unsigned errors = 0;
    std::optional<double> celsius;  // with which it has sensors
    double share = 1;               // as it is told
    Seconds busy{0};                // with jobs that have left it
  };
  struct Job {
    gimpsd::service::Start order;
    Time started;
    unsigned run = 0;     // tells the events of this job from those of earlier ones
    Time since;           // its speed last changed
    double from = 0;      // its fraction at that time
    Seconds duration{1};  // of all of it, at that speed
  };

  explicit VirtualFarm(size_t device_count, unsigned seed = 1);
  ~VirtualFarm() override;

  // These may be changed before boot().
  gimpsd::service::Setup setup;
  bool webhook_down = false;
  Seconds tick = std::chrono::seconds(20);
  std::set<uint32_t> primes;
  unsigned roundoff_errors = 0;  // of each Lucas-Lehmer test

  VirtualTime time;
  VirtualPrimeNet primenet;
  gimpsd::service::Server* server = &primenet;  // that the service talks to
  MemoryFolder folder;
  gimpsd::store::Database database{":memory:"};
  std::vector<Device> devices;
  std::map<Slot, Job> jobs;
  std::vector<gimpsd::status::Alert> webhook;  // what it has taken
  std::vector<gimpsd::service::Start> starts;
  std::vector<gimpsd::service::Start> self_tests;  // without a job
  std::map<uint32_t, Time> finished;               // by exponent

  void go_offline() { setup.settings.primenet.user.clear(); }
  void write_worktodo(const std::string& text);
  std::string worktodo() const { return folder.lines ? folder.lines->text() : ""; }
  void fill_disk(bool full);
  void boot();
  void crash();
  std::optional<gimpsd::service::Ending> ending() const { return service_->ending(); }
  uint32_t running(size_t device) const;  // the exponent of its first job, or 0
  void set_speed(size_t device, Seconds per_test);
  gimpsd::service::Service& service() { return *service_; }
  gimpsd::control::Reply ask(const gimpsd::control::Command& command);
  std::vector<gimpsd::status::Alert> alerts(gimpsd::status::AlertKind kind) const;  // that stand
  size_t passed_on(gimpsd::status::AlertKind kind) const;

  void start(const gimpsd::service::Start& order) override;
  void stop(Slot slot) override;
  void throttle(size_t device, double share) override { devices[device].share = share; }
  bool is_compiling(size_t device) const override { return devices[device].compiles; }

 private:
  void keep_ticking();
  void self_test(const gimpsd::service::Start& order);
  void for_this_job(Slot slot, Seconds delay, std::function<void()> event);
  void report_progress(Slot slot, Seconds again);
  void finish(Slot slot);
  void leave(Slot slot, Seconds unsaved);
  void share_out(size_t device);
  static double fraction(const Job& job, Time at);

  unsigned runs_ = 0;
  std::optional<gimpsd::store::Store> store_;
  std::optional<gimpsd::service::Service> service_;
};
