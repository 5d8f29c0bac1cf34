// The real service, store and database on a virtual clock, with stand-ins for the devices, the disk and PrimeNet.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "daemon/service/service.h"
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
  void merge_additions() override {}
  gimpsd::store::Survey survey(const Worktodo&) override { return files; }
  void save_cert_start(const gimpsd::primenet::Assignment& cert, std::string_view bytes) override;
  bool remove_residues(const gimpsd::primenet::Assignment& assignment) override;
  void append_result(const ResultRecord& record) override;
  void retire_job(const ResultRecord& record) override;
  void retire_proof(const ResultRecord& record) override { proofs.erase(record.result.exponent); }
  void need_room() const;
};

class VirtualFarm final : public gimpsd::service::Workers {
 public:
  using Seconds = gimpsd::service::Seconds;
  using Time = gimpsd::service::Time;

  struct Device {
    Seconds per_test = std::chrono::hours(10);  // at the exponent 140 million
    std::optional<gimpsd::job::Failed::Kind> fails;
    std::optional<gimpsd::service::Start> job;
    Time since;
    double from = 0;  // the job's fraction at that time
    Seconds busy{0};
    unsigned run = 0;  // tells the events of this job from those of earlier ones
  };

  explicit VirtualFarm(size_t device_count, unsigned seed = 1);
  ~VirtualFarm() override;

  // These may be changed before boot().
  gimpsd::service::Setup setup;
  Seconds tick = std::chrono::seconds(20);
  std::set<uint32_t> primes;

  VirtualTime time;
  VirtualPrimeNet primenet;
  MemoryFolder folder;
  gimpsd::store::Database database{":memory:"};
  std::vector<Device> devices;
  std::vector<gimpsd::service::Start> starts;
  std::map<uint32_t, Time> finished;  // by exponent

  void go_offline() { setup.settings.primenet.user.clear(); }
  void write_worktodo(const std::string& text);
  std::string worktodo() const { return folder.lines ? folder.lines->text() : ""; }
  void fill_disk(bool full);
  void boot();
  void crash();
  std::optional<gimpsd::service::Ending> ending() const { return service_->ending(); }
  uint32_t running(size_t device) const { return devices[device].job ? devices[device].job->assignment.exponent : 0; }

  void start(const gimpsd::service::Start& order) override;
  void stop(size_t device) override;

 private:
  void keep_ticking();
  void for_this_job(size_t device, Seconds delay, std::function<void()> event);
  void report_progress(size_t device, Seconds again);
  void finish(size_t device);
  void leave(size_t device, Seconds unsaved);
  Seconds duration(size_t device) const;
  double fraction(size_t device, Time at) const;

  std::optional<gimpsd::store::Store> store_;
  std::optional<gimpsd::service::Service> service_;
};
