#include "tests/support/virtual_farm.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "daemon/log.h"

using namespace gimpsd;
using namespace std::chrono_literals;
using service::Seconds;

void MemoryFolder::need_room() const {
  if (full) throw std::runtime_error("No space left on device");
}

void MemoryFolder::edit_worktodo(const std::function<bool(Worktodo&)>& change) {
  auto edited = lines ? std::make_shared<Worktodo>(*lines) : std::make_shared<Worktodo>();
  if (!change(*edited)) return;
  need_room();
  lines = edited;
}

void MemoryFolder::save_cert_start(const primenet::Assignment& cert, std::string_view) {
  need_room();
  files.jobs[job::name(cert)].has_cert_start = true;
}

bool MemoryFolder::remove_residues(const primenet::Assignment& assignment) {
  const auto job = files.jobs.find(job::name(assignment));
  if (job != files.jobs.end()) files.free_bytes += std::exchange(job->second.residue_bytes, 0);
  return true;
}

void MemoryFolder::append_result(const ResultRecord& record) {
  need_room();
  results.insert(record.line);
}

void MemoryFolder::retire_job(const ResultRecord& record) {
  const std::string name = job::name(record.assignment);
  files.free_bytes += files.jobs[name].residue_bytes;
  files.jobs.erase(name);
}

VirtualFarm::VirtualFarm(size_t device_count, unsigned seed) : primenet(time, seed), devices(device_count) {
  log::set_level(log::Level::silent);
  setup.settings.primenet.user = setup.computer.user = "ada_example";
  setup.workers = static_cast<unsigned>(device_count);
  setup.machine = "here";
  setup.seed = seed;
  for (unsigned d = 0; d < device_count; ++d) {
    setup.devices.push_back({"device " + std::to_string(d), {std::to_string(d), d}});
    database.save(setup.devices.back().record);
  }
}

VirtualFarm::~VirtualFarm() { log::set_level(log::Level::info); }

void VirtualFarm::write_worktodo(const std::string& text) { folder.lines = std::make_shared<primenet::Worktodo>(text); }

void VirtualFarm::fill_disk(bool full) {
  folder.full = full;
  database.sqlite().run(full ? "PRAGMA query_only = true" : "PRAGMA query_only = false");
}

void VirtualFarm::boot() {
  for (const store::DeviceRecord& record : database.devices()) setup.devices.at(record.worker).record = record;
  // A crash may come between a change and the news of it.
  const auto store_thread = [this](std::function<void()> work, std::function<void()> then) {
    time.in_process(10ms, std::move(work));
    time.in_process(20ms, std::move(then));
  };
  store_.emplace(database, folder);
  service_.emplace(setup, service::Surroundings{[this] { return time.now(); }, *store_, store_thread, *this, primenet});
  keep_ticking();
}

void VirtualFarm::keep_ticking() {
  service_->tick();
  if (!service_->ending()) time.in_process(tick, [this] { keep_ticking(); });
}

void VirtualFarm::crash() {
  time.end_process();
  for (size_t device = 0; device < devices.size(); ++device) {
    if (devices[device].job) leave(device, 10min);
  }
  service_.reset();
}

Seconds VirtualFarm::duration(size_t device) const {
  const primenet::Assignment& work = devices[device].job->assignment;
  const double share = is_cert(work) ? 0.001 : 1;
  return devices[device].per_test * std::pow(work.exponent / 140e6, 2.05) * share;
}

double VirtualFarm::fraction(size_t device, Time at) const {
  const Device& state = devices[device];
  return std::clamp(state.from + (at - state.since) / duration(device), state.from, 1.0);
}

void VirtualFarm::for_this_job(size_t device, Seconds delay, std::function<void()> event) {
  time.in_process(delay, [this, device, run = devices[device].run, event = std::move(event)] {
    if (run == devices[device].run) event();
  });
}

void VirtualFarm::start(const service::Start& order) {
  const size_t device = order.device;
  const auto same_job = [&](const Device& other) { return other.job && other.job->assignment == order.assignment; };
  if (devices[device].job || std::ranges::any_of(devices, same_job)) throw std::logic_error("a double claim");
  starts.push_back(order);
  Device& state = devices[device];
  state.job = order;
  state.since = time.now();
  state.from = folder.files.jobs[job::name(order.assignment)].fraction;
  if (state.fails) {
    return for_this_job(device, 1s, [this, device, kind = *state.fails] {
      leave(device, 1s);
      service_->ended(device, job::Failed{kind, "it is told to"});
    });
  }
  for_this_job(device, 1s, [this, device] { report_progress(device, 4s); });
  for_this_job(device, duration(device) * (1 - state.from), [this, device] { finish(device); });
}

void VirtualFarm::report_progress(size_t device, Seconds again) {
  const primenet::Assignment& work = devices[device].job->assignment;
  const double iterations = is_cert(work) ? 140'000 : work.exponent;
  const double done = fraction(device, time.now());
  service_->progressed(device, {.stage = is_cert(work) ? "CERT" : "PRP",
                                .fraction = done,
                                .us_per_iteration = duration(device) / 1us / iterations,
                                .eta_seconds = duration(device).count() * (1 - done)});
  for_this_job(device, again, [this, device] { report_progress(device, 6 * tick); });
}

void VirtualFarm::finish(size_t device) {
  const service::Start order = *devices[device].job;
  const uint32_t p = order.assignment.exponent;
  primenet::Result result{p, primenet::CertResult{"5A", 140'000}};
  if (!is_cert(order.assignment)) {
    result.outcome = primenet::PrpResult{primes.contains(p), "0123456789abcdef", "", {{order.proof_power, "d4"}}};
    folder.proofs.insert(p);
  }
  result.time = static_cast<std::time_t>(time.now().time_since_epoch().count());
  finished.try_emplace(p, time.now());
  leave(device, 0s);
  service_->ended(device, job::Finished{result});
}

void VirtualFarm::stop(size_t device) {
  for_this_job(device, 3s, [this, device] {
    leave(device, 0s);
    service_->ended(device, job::Interrupted{});
  });
}

void VirtualFarm::leave(size_t device, Seconds unsaved) {
  Device& state = devices[device];
  folder.files.jobs[job::name(state.job->assignment)].fraction = fraction(device, time.now() - unsaved);
  state.busy += std::max(time.now() - unsaved - state.since, Seconds(0));
  state.job.reset();
  ++state.run;
}
