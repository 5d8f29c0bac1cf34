#include "daemon/service/inspector.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <vector>

#include "daemon/devices.h"

namespace gimpsd::service {
namespace {

using namespace std::chrono_literals;
using alerts::Kind;
using enum alerts::Severity;
using std::chrono::days;
using store::Delivery;

constexpr Seconds stall_after = 1h;
constexpr Seconds outage_after = 6h;
constexpr double gib = 1 << 30;

Seconds age(const store::ResultRecord& record, const Scene& scene) {
  return Seconds(scene.date.unix_time - record.result.time);
}

}  // namespace

void Inspector::inspect(const Scene& scene) {
  devices(scene);
  stalls(scene);
  disk(scene);
  discoveries(scene);
  held_results(scene);
  primenet(scene);
  mersenne_ca(scene);
  returned_work(scene);
  input(scene);
  book_.sweep();
}

void Inspector::about_device(size_t device, const std::string& subject, Kind kind, alerts::Severity severity,
                             const std::string& predicate, const std::string& advice, Seconds lasts) {
  const DeviceSetup& setup = setup_.devices[device];
  book_.raise(subject_of(device, subject),
              {kind, severity, setup.record.id, describe(setup.info) + " " + predicate, advice}, lasts);
}

void Inspector::devices(const Scene& scene) {
  for (const std::string& selector : setup_.absent_devices) {
    book_.raise(
        "absent " + selector,
        {Kind::sick_device, critical, "",
         fmt::format("There is no device \"{}\", so the others work without it", selector),
         "Look at the kernel's log and at `gimpsd devices`. Restart gimpsd once it is back, or take it out of `use`"});
  }
  for (size_t d = 0; d < scene.cards.size(); ++d) {
    const Card& card = scene.cards[d];
    const Health& health = card.health;
    if (card.notes.paused) continue;  // The operator knows.
    if (health.failing() || health.set_aside()) {
      about_device(
          d, "sick", Kind::sick_device, critical, health.trouble(),
          fmt::format(
              "Its work is kept, and other devices may take it. Look at the kernel's log, the driver and the card's "
              "cooling and power. It is tried again by itself, or at once at `gimpsd resume --device {}`",
              setup_.devices[d].info.number));
    } else if (health.host_failing()) {
      about_device(d, "host", Kind::stall, critical, health.trouble(),
                   "The card is not at fault, and its work is kept. Look at the host's memory and disk");
    }
    if (card.thermostat.share() < 0.5) {
      about_device(d, "hot", Kind::hot_device, warning, "works less than half of the time, to stay below max_celsius",
                   "Look at its fans, its dust and the room's air, or lower its power limit");
    }
  }
}

void Inspector::stalls(const Scene& scene) {
  std::vector<std::string> idle;
  for (size_t d = 0; d < scene.cards.size(); ++d) {
    if (scene.now - scene.cards[d].last_advance < stall_after) continue;
    if (scene.scheduler.running(d) == 0) {
      idle.push_back(setup_.devices[d].info.number);
    } else {
      about_device(d, "stuck", Kind::stall, critical, "has a job that has not advanced for an hour",
                   "The log says what the job waits for; most often that is room on the disk");
    }
  }
  if (idle.empty()) return;
  book_.raise(
      "idle",
      {Kind::stall, warning, "",
       fmt::format("Device{} {} had no work for an hour", idle.size() == 1 ? "" : "s",
                   fmt::format("{} {}", fmt::join(idle, ", "), idle.size() == 1 ? "has" : "have")),
       setup_.settings.online()
           ? "The log says what PrimeNet answers and why a job is not run. Another `work` or a wider range may help"
           : "Give it some with `gimpsd add`, or go online. `gimpsd finish` says that this is meant"});
}

void Inspector::disk(const Scene& scene) {
  const char* advice = "Free some space, or change residue_dir, max_gib or keep_free_gib in [storage]";
  const double keep_free = setup_.settings.storage.keep_free_gib;
  if (static_cast<double>(scene.store.survey->free_bytes) < keep_free * gib) {
    book_.raise("disk",
                {Kind::low_disk, warning, "", fmt::format("The disk has less than {} GiB free", keep_free), advice});
  }
  const auto no_room = [&](const std::string& consequence) {
    const std::string message =
        fmt::format("The disk has no room for a proof of power {}, so {}", primenet::least_proof_power, consequence);
    book_.raise("proof room", {Kind::low_disk, warning, "", message, advice});
  };
  const auto lacks_disk = [&](size_t d) {
    return scene.scheduler.running(d) == 0 && scene.scheduler.lacks_disk_for_more(d);
  };
  if (const auto exponent = scene.scheduler.test_waiting_for_disk()) {
    no_room(fmt::format("the test of M{} waits", *exponent));
  } else if (setup_.settings.online() &&
             std::ranges::any_of(std::views::iota(size_t{0}, scene.cards.size()), lacks_disk)) {
    no_room("no more tests are fetched");
  }
  for (const auto& [seat, run] : scene.scheduler.runs()) {
    const Start& order = run.order;
    if (order.proof_power >= order.wanted_power) continue;
    about_device(seat.device, "power", Kind::low_disk, warning,
                 fmt::format("has no room on the disk for a proof of power {}, so M{} gets {}", order.wanted_power,
                             order.assignment.exponent,
                             order.proof_power > 0 ? fmt::format("power {}", order.proof_power) : "no proof"),
                 advice);
  }
}

void Inspector::discoveries(const Scene& scene) {
  for (const store::ResultRecord& record : *scene.store.recent_results) {
    if (!record.is_discovery()) continue;
    const uint32_t p = record.result.exponent;
    const auto raise = [&](const char* subject, Kind kind, days lasts, const char* advice) {
      if (const Seconds left = lasts - age(record, scene); left > 0s) {
        book_.raise(fmt::format("{} {}", subject, p),
                    {kind, news, record.notes.device, describe(record.result), advice}, left);
      }
    };
    if (!record.is_prime()) {
      raise("cofactor", Kind::prime_cofactor, days(60),
            "The number is probably fully factored. Any proof stays in proofs/; GIMPS would like to hear of it");
    } else if (primenet::is_known_mersenne_prime(p)) {
      raise("prime", Kind::known_prime, days(1), "It is a known Mersenne prime, so there is nothing to do");
    } else {
      raise("prime", Kind::prime, days(60),
            "It is NOT a known Mersenne prime. Keep the state folder, write to GIMPS (mersenne.org), and "
            "publish nothing until they have verified it");
    }
  }
}

// The newest stands for them all.
void Inspector::held_results(const Scene& scene) {
  const store::OpenResults& open = *scene.store.open_results;
  const store::ResultRecord* held = open.newest({Delivery::held, Delivery::proof_held});
  if (!held) return;
  const size_t others = open.count({Delivery::held, Delivery::proof_held}) - 1;
  book_.raise(fmt::format("held {}", held->id),
              {Kind::held_result, warning, "",
               fmt::format("The {} of the {} is held{}: {}", held->undelivered_part(), describe_step(held->assignment),
                           others > 0 ? fmt::format(", with {} more", others) : "", held->detail),
               fmt::format("The result is kept. Once the cause is gone, run `{}`", held->release_command())});
}

void Inspector::primenet(const Scene& scene) {
  using State = status::PrimeNetState;
  const auto has_late_result = [&] {
    const store::ResultRecord* oldest =
        scene.store.open_results->oldest({Delivery::to_send, Delivery::to_send_without_key, Delivery::to_upload});
    return oldest && age(*oldest, scene) > days(2);
  };
  const auto failing_since = scene.contact.failing_since();
  const char* advice =
      "Computing goes on and results are kept. Look at the log, the network and whether mersenne.org is up";
  if (scene.primenet == State::suspended) {
    book_.raise("machine", {Kind::account, critical, "",
                            "This state folder comes from another machine, so gimpsd computes but contacts nobody",
                            "Stop it, and run `gimpsd identity --moved` if the other machine no longer uses the "
                            "folder, or `gimpsd identity --copied`"});
  } else if (scene.primenet == State::refused) {
    book_.raise("refused",
                {Kind::account, critical, "", "PrimeNet turns this computer away: " + scene.contact.last_complaint(),
                 "Computing goes on and results are kept. Check `user` in the settings and your account. It is tried "
                 "again daily, and at a reload or a restart"});
  } else if (failing_since && scene.now - *failing_since > outage_after) {
    book_.raise("outage", {Kind::outage, warning, "",
                           "PrimeNet has not answered for six hours: " + scene.contact.last_complaint(), advice});
  } else if (scene.primenet != State::offline && scene.now - scene.started > outage_after && has_late_result()) {
    book_.raise("outage", {Kind::outage, warning, "", "A result or its proof has waited for two days", advice});
  }
}

void Inspector::mersenne_ca(const Scene& scene) {
  constexpr auto site = primenet::Site::mersenne_ca;
  if (!setup_.settings.online() || !setup_.settings.primenet.mersenne_ca().empty()) return;
  if (!scene.store.open_results->has_any_to_send(site) &&
      std::ranges::count(setup_.devices, site, &DeviceSetup::source_of_work) == 0)
    return;
  book_.raise("mersenne.ca off", {Kind::bad_settings, warning, "",
                                  "Exponents from 1000000000 up belong to mersenne.ca, which the settings turn off",
                                  "Their results are kept, and none is fetched. Set mersenne_ca_url, and restart"});
}

void Inspector::mersenne_ca_failed(Seconds failing_for, const std::string& why, Seconds until_next_try) {
  if (failing_for <= outage_after) return;
  book_.raise("mersenne.ca outage",
              {Kind::outage, warning, "", "mersenne.ca has not answered for six hours: " + why,
               "Computing goes on and results are kept. Look at the log, the network and whether mersenne.ca is up"},
              2 * until_next_try + 1h);
}

void Inspector::returned_work(const Scene& scene) {
  if (scene.returned.stopped().empty()) return;
  for (size_t d = 0; d < setup_.devices.size(); ++d) {
    for (const bool cert : {false, true}) {
      const auto stopped = scene.returned.stopped().find({setup_.devices[d].record.worker, cert});
      if (stopped == scene.returned.stopped().end()) continue;
      about_device(d, cert ? "returned certs" : "returned work", Kind::bad_work, warning,
                   fmt::format("asks for no more {}, since it could run none of the last {}: {}",
                               cert ? "certifications" : "work", ReturnedWork::most_in_a_row, stopped->second),
                   cert ? "Other work goes on. Set `cert = false`, or reload to try again"
                        : "Choose another `work` or range of exponents, and reload");
    }
  }
}

void Inspector::request_refused(size_t kind, const std::string& subject, const std::string& why) {
  refused_subjects_[kind] = subject;
  account_troubled(fmt::format("request {}", kind), fmt::format("PrimeNet refuses to {}: {}", subject, why),
                   "All other contact goes on, and this is tried again in a day. If it recurs, check the settings, and "
                   "pass the server's words to the GIMPS administrators");
}

void Inspector::request_accepted(size_t kind, const std::string& subject) {
  if (refused_subjects_[kind] == subject) book_.withdraw(fmt::format("request {}", kind));
}

// It outlasts the wait for the next try, so that a refusal which goes on is one alert.
void Inspector::account_troubled(const std::string& subject, const std::string& message, const std::string& advice) {
  book_.raise(subject, {Kind::account, warning, "", message, advice}, primenet::stopped_wait + 4h);
}

void Inspector::input(const Scene& scene) {
  size_t wrong_lines = 0;
  for (const auto& block : scene.store.worktodo->lines().blocks()) wrong_lines += block->summary.wrong;
  const char* advice = "`gimpsd check` says what is wrong with it";
  if (!scene.store.worktodo_readable) {
    book_.raise(
        "worktodo",
        {Kind::bad_work, critical, "",
         "worktodo.txt cannot be read, so only lines that were read before are run. Results are still delivered",
         advice});
  } else if (wrong_lines > 0) {
    book_.raise("lines",
                {Kind::bad_work, warning, "",
                 fmt::format("worktodo.txt has {} wrong line{}", wrong_lines, wrong_lines == 1 ? "" : "s"), advice});
  }
  if (settings_refusal_.empty()) return;
  book_.raise("settings", {Kind::bad_settings, warning, "",
                           "The settings are refused, and the old ones stay in force: " + settings_refusal_,
                           "Mend the file and reload. Until then gimpsd could not start again"});
}

void Inspector::speed_changed(size_t device, double ratio_of_times) {
  if (ratio_of_times < 0.8) book_.withdraw(subject_of(device, "slow"));
  if (ratio_of_times <= 1) return;
  about_device(device, "slow", Kind::slow_device, warning,
               fmt::format("runs at {:.0f}% of its usual speed", 100 / ratio_of_times),
               "Look for a new driver, a lower power limit, heat, or another program on the GPU", days(3));
}

void Inspector::checks_keep_failing(size_t device, size_t count) {
  about_device(device, "errors", Kind::sick_device, warning, fmt::format("has failed {} checks within a day", count),
               "The work was repeated, but the card is not sound. Lower its clocks, and look at its cooling and power",
               days(1));
}

void Inspector::job_troubled(size_t device, const std::string& message) {
  // A job's message starts with its number and the kind of trouble. What follows may differ each time.
  const std::string kind = message.substr(0, message.find(':', message.find(':') + 1));
  about_device(device, kind, Kind::job, warning, "reports of " + message,
               "The job goes on. If this recurs, see that the disk has room and is sound, and run `gimpsd selftest`",
               days(1));
}

void Inspector::store_troubled(const std::string& trouble) {
  book_.raise("store",
              {Kind::low_disk, critical, "", trouble,
               "Nothing is lost, and it is tried again. See that the state folder has room and may be written"},
              10min);
}

}  // namespace gimpsd::service
