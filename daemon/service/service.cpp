#include "daemon/service/service.h"

#include <algorithm>
#include <utility>

#include "daemon/log.h"

namespace gimpsd::service {
namespace {

using Depth = store::Store::Depth;

constexpr Seconds survey_interval = std::chrono::minutes(1);

}  // namespace

Service::Service(Setup setup, const Surroundings& surroundings)
    : setup_(std::move(setup)),
      clock_(surroundings.clock),
      workers_(surroundings.workers),
      clerk_(surroundings.store, surroundings.store_thread, [this] { step(); }),
      scheduler_(setup_),
      journal_(setup_, clock_) {
  const store::Account& account = clerk_.view().account;
  if (!setup_.settings.online()) {
    log::info("Offline, since the settings name no PrimeNet user: working from worktodo.txt");
  } else if (!account.guid.empty() && account.machine != setup_.machine) {
    log::error(
        "This state folder comes from another machine, so gimpsd computes but contacts nobody. Stop it, and run "
        "`gimpsd identity --moved` if the other machine no longer uses the folder, or `gimpsd identity --copied`");
  } else {
    correspondent_.emplace(setup_, scheduler_, clerk_, surroundings.server, clock_, [this] { step(); });
    courier_.emplace(setup_, clerk_, surroundings.server, clock_, [this] { step(); });
  }
  journal_.held(*clerk_.view().open_results);
  result_since_cert_request_ = !std::ranges::all_of(*clerk_.view().open_results, &store::ResultRecord::is_held);
}

void Service::tick() {
  for (Unrecorded& waiting : unrecorded_) waiting.failed = false;
  if (clerk_.busy()) return step();
  const bool survey = clock_() >= next_survey_;
  if (survey) next_survey_ = clock_() + survey_interval;
  clerk_.look(survey ? Depth::survey : Depth::glance);
}

void Service::step() {
  if (ending_) return;
  const store::Snapshot& view = clerk_.view();
  if (std::exchange(journalled_, view.worktodo) != view.worktodo) journal_.read(*view.worktodo);
  scheduler_.update(view);
  if (!stopping_ && correspondent_) talk_to_primenet();
  record_results();
  // A job that has just ended is filed first, so that the next one is given the room that it frees.
  if (!stopping_ && !clerk_.busy()) run_devices();
  consider_ending();
}

void Service::run_devices() {
  for (const Order& order : scheduler_.decide(clock_())) {
    if (const auto* start = std::get_if<Start>(&order)) {
      journal_.started(*start);
      workers_.start(*start);
    } else {
      const Stop& stop = std::get<Stop>(order);
      journal_.stopping(stop, *scheduler_.running(stop.device));
      workers_.stop(stop.device);
    }
  }
}

void Service::talk_to_primenet() {
  correspondent_->step();
  if (correspondent_->stopped()) return;
  courier_->download_next();
  if (!correspondent_->busy()) courier_->upload_next();
}

void Service::progressed(size_t device, const job::Progress& progress) {
  const bool was_measured = scheduler_.cost(device) > 0;
  journal_.progressed(device, *scheduler_.running(device), scheduler_.progressed(device, progress, clock_()));
  if (!was_measured) save_speed(device);
}

void Service::ended(size_t device, const job::Outcome& outcome) {
  const primenet::Assignment assignment = *scheduler_.running(device);
  if (const auto* finished = std::get_if<job::Finished>(&outcome)) {
    journal_.finished(device, assignment, *finished);
    scheduler_.finished(device);
    primenet::Result& result = unrecorded_.emplace_back(Unrecorded{assignment, finished->result}).result;
    result.user = setup_.computer.user;
    result.computer = setup_.settings.online() ? setup_.computer.computer : setup_.settings.primenet.computer;
  } else if (const auto* failed = std::get_if<job::Failed>(&outcome)) {
    journal_.failed(device, assignment, failed->message, scheduler_.failed(device, failed->kind, clock_()));
    if (stopping_) stopping_ = Ending::failed;
  } else {
    scheduler_.interrupted(device);
  }
  save_speed(device);
  clerk_.look(Depth::survey);
  step();
}

void Service::save_speed(size_t device) {
  store::DeviceRecord record = setup_.devices[device].record;
  record.cost = scheduler_.cost(device);
  if (record.cost > 0) clerk_.change("record a device's speed", [record](store::Store& store) { store.save(record); });
}

// Until this succeeds the job's last checkpoint stands in for its result.
void Service::record_results() {
  if (recording_) return;
  const auto next = std::ranges::find_if(unrecorded_, [&](const Unrecorded& waiting) {
    return !waiting.failed && (stopping_ || !correspondent_ || !correspondent_->about_to_register(waiting.assignment));
  });
  if (next == unrecorded_.end()) return;
  recording_ = true;
  const bool hold = setup_.settings.primenet.hold_primes && is_prime(next->result);
  const auto commit = [waiting = *next, hold](store::Store& store) {
    store.commit(waiting.assignment, waiting.result, hold ? "it is a prime, and hold_primes is set" : "");
  };
  clerk_.change("record a result", commit, [this, next, hold](bool made) {
    recording_ = false;
    next->failed = !made;
    if (!made) return;
    if (hold) log::warning("The result for M{} is held until `gimpsd resend`", next->assignment.exponent);
    result_since_cert_request_ = true;
    scheduler_.recorded(next->assignment);
    unrecorded_.erase(next);
  });
}

void Service::stop() {
  log::info("Stopping: every job saves a checkpoint");
  stopping_ = Ending::done;
  for (size_t device = 0; device < setup_.devices.size(); ++device) {
    if (scheduler_.running(device)) workers_.stop(device);
  }
  step();
}

void Service::consider_ending() {
  if (clerk_.busy() || scheduler_.any_running()) return;
  if (stopping_) {
    ending_ = stopping_;
    return;
  }
  if (!scheduler_.idle(clock_()) || (correspondent_ && correspondent_->busy())) return;
  if (!setup_.until_idle) return journal_.idle();

  const auto unfiled = [](const store::ResultRecord& record) { return record.filing != store::Filing::filed; };
  if (std::ranges::any_of(*clerk_.view().open_results, unfiled)) return;
  const bool refused = correspondent_ && correspondent_->stopped();
  if (correspondent_ && !refused) {
    if (!correspondent_->settled() || !courier_->settled()) return;
    // What we have delivered may have put a certification on offer.
    if (std::exchange(result_since_cert_request_, false)) {
      correspondent_->ask_for_cert_again();
      return step();
    }
  }
  journal_.held(*clerk_.view().open_results);
  if (scheduler_.has_work()) log::error("Work is left that no device could run");
  ending_ = refused || scheduler_.has_work() ? Ending::failed : Ending::done;
}

}  // namespace gimpsd::service
