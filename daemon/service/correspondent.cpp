#include "daemon/service/correspondent.h"

#include <algorithm>
#include <utility>

#include "daemon/log.h"
#include "daemon/service/refusal.h"
#include "primenet/overloaded.h"

namespace gimpsd::service {
namespace {

using namespace primenet;
using store::Account;
using store::Delivery;
using store::Store;

// The worker for which the server may reserve an assignment in answer.
std::optional<unsigned> reserving_worker(const Request& request) {
  using Worker = std::optional<unsigned>;
  return std::visit(Overloaded{[](const GetWork& r) -> Worker { return r.worker; },
                               [](const GetCert& r) -> Worker { return r.worker; },
                               [](const RegisterWork& r) -> Worker { return r.worker; },
                               [](const auto&) -> Worker { return std::nullopt; }},
                    request);
}

bool is_registration(const Request& request) {
  return std::holds_alternative<RegisterComputer>(request) || std::holds_alternative<SetOptions>(request);
}

Clerk::Change in_account(std::function<void(Account&)> change) {
  return [change = std::move(change)](Store& store) { store.edit_account(change); };
}

void warn_if_overruled(const std::string& option, std::optional<unsigned> theirs, std::optional<unsigned> ours) {
  if (!theirs || !ours || theirs == ours) return;
  log::warning("PrimeNet has {} for {}, and is told {}: the settings file rules over the website", *theirs, option,
               *ours);
}

// The worker is struck only once the change is made, so that a failure leads to a recovery.
Clerk::Change then_settle(Clerk::Change change, unsigned worker) {
  return [change = std::move(change), worker](Store& store) {
    if (change) change(store);
    store.edit_account([&](Account& account) { account.to_recover.erase(worker); });
  };
}

}  // namespace

Correspondent::Correspondent(const Setup& setup, const Scheduler& scheduler, Clerk& clerk, Server& server,
                             ReturnedWork& returned, Inspector& inspector, const Clock& clock, const Calendar& calendar,
                             std::function<void()> wake)
    : setup_(setup),
      clerk_(clerk),
      server_(server),
      returned_(returned),
      inspector_(inspector),
      clock_(clock),
      calendar_(calendar),
      wake_(std::move(wake)),
      retries_(setup, clock),
      agenda_(setup, scheduler, retries_, returned, clock, calendar) {}

// The operator may have mended what the server complained of.
void Correspondent::settings_changed() {
  stopped_until_ = {};
  retries_.resume_all_that_is_put_off();
  agenda_.register_again();
  agenda_.ask_for_work_again();
}

void Correspondent::step() {
  if (busy_ || stopped() || !retries_.open()) return;
  if (auto errand = agenda_.next(clerk_.view())) {
    busy_ = true;
    prepare(std::move(*errand));
  } else {
    refreshed_ = false;
  }
}

bool Correspondent::about_to_register(const Assignment& assignment) const {
  if (!busy_ || failing_) return false;
  return clerk_.view().worktodo->find(
      {assignment.exponent, [&](const Assignment& line) { return awaits_key(line) && line == assignment; }});
}

void Correspondent::prepare(Errand errand) {
  const auto worker = reserving_worker(errand.request);
  const Account& known = clerk_.view().account;
  if (!worker && !known.guid.empty() && !known.hardware_guid.empty()) return send(std::move(errand));
  const auto note = [worker, machine = setup_.machine](Account& account) {
    if (worker) account.to_recover.insert(*worker);
    if (account.guid.empty()) account.take_guid(net::random_guid(), machine.name, machine.gpus);
    if (account.hardware_guid.empty())
      account.take_guid(account.guid, machine.name, machine.gpus);  // Its row was damaged.
  };
  clerk_.change("note a request to PrimeNet", in_account(note), [this, errand = std::move(errand)](bool made) {
    if (made) return send(errand);
    back_off(errand, "the state folder cannot be written");
    busy_ = false;
  });
}

void Correspondent::send(Errand errand) {
  const Account& account = clerk_.view().account;
  if (auto* computer = std::get_if<RegisterComputer>(&errand.request)) computer->hardware_guid = account.hardware_guid;
  server_.send(account.guid, errand.request, [this, errand](const Reply& reply) { answered(errand, reply); });
}

void Correspondent::answered(const Errand& errand, const Reply& reply) {
  const bool changed_guid = !clerk_.view().account.former_guid.empty();
  const auto [step, alert] = next_step(errand.request, reply, {refreshed_, changed_guid, errand.begun});
  if (alert && reply.code != ServerCode::ok) log::error("PrimeNet: cannot {}: {}", errand.subject, describe(reply));

  Change change;
  const bool common = step == Step::back_off || step == Step::recover || step == Step::refresh ||
                      step == Step::new_guid || step == Step::stop;
  if (common) {
    change = follow_common_step(errand, reply, step);
  } else {
    if (std::exchange(failing_, false)) log::info("PrimeNet answers again");
    if (!is_registration(errand.request)) refreshed_ = false;
    if (step == Step::done && !reply.detail.empty() && errand.result_id == 0) log::info("PrimeNet: {}", reply.detail);
    if (step == Step::hold) put_off(errand, reply);
    if (reply.code == ServerCode::ok) inspector_.request_accepted(errand.request.index(), errand.subject);
    change = std::visit([&](const auto& request) { return follow(request, errand, reply, step); }, errand.request);
  }
  const auto worker = reserving_worker(errand.request);
  if (worker && reply.code != ServerCode::failed_contact) change = then_settle(change, *worker);

  const auto conclude = [this, errand, common](bool made) {
    busy_ = false;
    if (common) return;
    if (made) return retries_.succeeded(errand.subject);
    agenda_.recovery_broken_off();
    back_off(errand, "its answer cannot be stored");
  };
  if (change) return clerk_.change("store an answer from PrimeNet", std::move(change), conclude);
  conclude(true);
  wake_();
}

// A result keeps its next try in the store. Unless it was denied, it raises its alert only once it is held.
// A recovery is not repeated at all, and a refused registration stops everything.
void Correspondent::put_off(const Errand& errand, const Reply& reply) {
  const bool is_result = errand.result_id != 0;
  if (std::holds_alternative<RegisterComputer>(errand.request)) return;
  if (!is_result && !std::holds_alternative<RecoverWork>(errand.request))
    retries_.put_off(errand.subject, stopped_wait);
  if (!is_result || reply.code == ServerCode::access_denied)
    inspector_.request_refused(errand.request.index(), errand.subject, describe(reply));
}

Clerk::Change Correspondent::follow_common_step(const Errand& errand, const Reply& reply, Step step) {
  agenda_.recovery_broken_off();
  switch (step) {
    case Step::refresh:
      refreshed_ = true;
      agenda_.register_again();
      return nullptr;
    case Step::new_guid:
      inspector_.account_troubled(
          "new identity", "PrimeNet disowns this computer, which therefore registers anew: " + describe(reply),
          "Earlier assignments may have to be reported without their keys. See on the website that they are credited");
      refreshed_ = true;
      agenda_.register_again();
      return in_account(
          [](Account& account) { account.former_guid = std::exchange(account.guid, net::random_guid()); });
    case Step::stop:
      stop();
      return nullptr;
    default:
      back_off(errand, describe(reply), reply.retry_after);
      return nullptr;
  }
}

void Correspondent::stop() {
  log::error(
      "PrimeNet: no more contact until a try in {}, a reload or a restart. Computing goes on, and results are kept",
      log::duration(Seconds(stopped_wait).count()));
  stopped_until_ = clock_() + stopped_wait;
  agenda_.register_again();
}

void Correspondent::back_off(const Errand& errand, const std::string& why, std::chrono::seconds retry_after) {
  failing_ = true;
  refreshed_ = false;
  const Seconds wait = retries_.failed(errand.subject, retry_after);
  log::warning("PrimeNet: cannot {}: {}. Next try in {}", errand.subject, why, log::duration(wait.count()));
}

Clerk::Change Correspondent::follow(const RegisterComputer&, const Errand&, const Reply& reply, Step step) {
  if (step != Step::done) {  // Nothing else can be done without it.
    stop();
    return nullptr;
  }
  const auto& given = std::get<Registration>(reply.content);
  agenda_.registered(given.options_revision > clerk_.view().account.options_revision);
  const std::string user = given.user.empty() ? setup_.computer.user : given.user;
  log::info("PrimeNet knows this computer as {}, of the user {}",
            given.computer.empty() ? setup_.computer.computer : given.computer, user);
  return in_account([given, user](Account& account) {
    if (!given.guid.empty()) account.guid = given.guid;
    account.options_revision = given.options_revision;
    account.user = user;
  });
}

Clerk::Change Correspondent::follow(const SetOptions& request, const Errand&, const Reply& reply, Step step) {
  agenda_.options_sent();
  if (step != Step::done || !request.reads()) return nullptr;
  const auto& [theirs, revision] = std::get<ServerOptions>(reply.content);
  if (!request.worker)
    warn_if_overruled("days_of_work", theirs.days_of_work, options(setup_).front().options.days_of_work);
  for (const DeviceSetup& device : setup_.devices) {
    if (device.record.worker != request.worker) continue;
    warn_if_overruled("the work of " + device.label, theirs.preference, device.settings.work);
  }
  if (!revision) return nullptr;
  return in_account([number = *revision](Account& account) { account.options_revision = number; });
}

Clerk::Change Correspondent::follow(const GetWork& request, const Errand& errand, const Reply& reply, Step step) {
  agenda_.asked_for_work(request.worker);
  count_fetched({request.worker, false}, reply);
  Change change = take_assignment(reply, request.worker);
  if (step == Step::no_work) log::info("PrimeNet: cannot {}: {}. Next try in an hour", errand.subject, describe(reply));
  if (step != Step::hold && (step != Step::done || !change)) retries_.put_off(errand.subject, no_work_wait);
  return change;
}

Clerk::Change Correspondent::follow(const GetCert& request, const Errand&, const Reply& reply, Step) {
  agenda_.asked_for_cert();
  count_fetched({request.worker, true}, reply);
  return take_assignment(reply, request.worker);
}

Clerk::Change Correspondent::follow(const RecoverWork& request, const Errand& errand, const Reply& reply, Step) {
  bool complete = true;
  if (reply.code != ServerCode::ok) {  // Insisting would leave the worker without work for good.
    log::warning("PrimeNet: cannot {}: {}. Going on without", errand.subject, describe(reply));
    agenda_.recovery_broken_off();
  } else if (const auto* held = std::get_if<HeldCount>(&reply.content)) {
    complete = held->count == 0;
    if (!complete) agenda_.recovery_counted(request.worker, held->count);
  } else {
    complete = agenda_.recovery_advanced();
  }
  Change change = take_assignment(reply, request.worker);
  // If the reply to its registration was lost, the user's own line may have been finished without the key.
  if (const auto* found = std::get_if<Assignment>(&reply.content); change && found && !is_cert(*found)) {
    change = [take = change, work = *found](Store& store) {
      Assignment keyless = work;
      keyless.key.clear();
      if (store.has_result(keyless)) return store.give_back(work.key);
      // Commenting its line out is how the user stops an assignment.
      const auto lines = store.folder().worktodo();
      if (!lines || !lines->has_commented_out(has_key(work.key, work.exponent))) take(store);
    };
  }
  return complete ? then_settle(change, request.worker) : change;
}

void Correspondent::count_fetched(ReturnedWork::Source source, const Reply& reply) {
  if (const auto* assignment = std::get_if<Assignment>(&reply.content)) returned_.fetched(source, assignment->key);
  if (const auto* unusable = std::get_if<Unusable>(&reply.content)) {
    returned_.fetched(source, unusable->key);
    returned_.returned(unusable->key, unusable->reason);
  }
}

Clerk::Change Correspondent::take_assignment(const Reply& reply, unsigned worker) {
  if (const auto* unusable = std::get_if<Unusable>(&reply.content); unusable && !knows(unusable->key)) {
    log::error("PrimeNet: giving back assignment {}: {}", unusable->key, unusable->reason);
    return [key = unusable->key](Store& store) { store.give_back(key); };
  }
  const auto* assignment = std::get_if<Assignment>(&reply.content);
  if (!assignment || knows(assignment->key, assignment->exponent)) return nullptr;
  log::info("PrimeNet: worker #{} has the {}", worker + 1, describe(*assignment));
  return [assignment = *assignment, worker, power = reply.proof_power](Store& store) {
    if (std::holds_alternative<Prp>(assignment.work)) {
      store.edit_account([&](Account& account) { account.proof_power = power; });
    }
    store.accept(assignment, worker);
  };
}

// The server also lists assignments that are done but whose results it has not accepted.
bool Correspondent::knows(const std::string& key, uint32_t exponent) const {
  const store::Snapshot& store = clerk_.view();
  return store.worktodo->find(has_key(key, exponent)) || store.account.to_return.contains(key) ||
         std::ranges::any_of(*store.open_results, [&](const auto& record) { return record.assignment.key == key; });
}

Clerk::Change Correspondent::follow(const RegisterWork&, const Errand& errand, const Reply& reply, Step step) {
  if (step == Step::hold) return nullptr;
  if (step == Step::run_unregistered) {
    log::warning("The {} is marked N/A, and runs without an assignment", describe(errand.assignment));
    return [assignment = errand.assignment](Store& store) { store.give_key(assignment, "N/A"); };
  }
  log::info("PrimeNet: the {} is registered", describe(errand.assignment));
  return [assignment = errand.assignment, key = std::get<IssuedKey>(reply.content).key](Store& store) {
    if (!store.give_key(assignment, key)) store.give_back(key);
  };
}

Clerk::Change Correspondent::follow(const ReportProgress&, const Errand& errand, const Reply& reply, Step step) {
  const Assignment& assignment = errand.assignment;
  if (step == Step::drop_work || (step == Step::register_again && is_cert(assignment))) {
    log::warning("PrimeNet: the {} is dropped: {}", describe(assignment), describe(reply));
    return [assignment](Store& store) { store.drop(assignment); };
  }
  if (step == Step::register_again) {
    inspector_.account_troubled(
        "lost assignment",
        fmt::format("The {} has lost its assignment, but is begun and will be finished", describe(assignment)),
        "It may have expired. If this recurs, lower days_of_work");
    // Once only, in case the server keeps issuing keys that it then disowns.
    const char* key = registered_again_.insert(assignment.exponent).second ? "" : "N/A";
    return [assignment, key](Store& store) { store.replace_key(assignment, key); };
  }
  if (step == Step::skip) {
    log::warning("PrimeNet: cannot {}: {}", errand.subject, describe(reply));
    retries_.put_off(errand.subject, no_work_wait);
  } else if (step == Step::done) {
    agenda_.reported(errand);
  }
  return nullptr;
}

Clerk::Change Correspondent::follow(const ReportResult&, const Errand& errand, const Reply& reply, Step step) {
  const std::string name = describe_step(errand.assignment);
  const std::string detail = reply.code == ServerCode::ok ? reply.detail : describe(reply);
  const store::ResultRecord* record = clerk_.view().open_results->with_id(errand.result_id);
  if (!record) return nullptr;
  Delivery delivery = Delivery::to_send_without_key;
  if (step == Step::done) {
    log::info("PrimeNet has the result of the {}{}{}", name, detail.empty() ? "" : ": ", detail);
    delivery = record->proof() ? Delivery::to_upload : Delivery::delivered;
  } else if (step == Step::resend_without_key) {
    log::warning("PrimeNet does not know the key of the {}; its result goes again without", name);
  } else if (reply.code == ServerCode::access_denied) {  // This says nothing against the result, so it is never held.
    const std::time_t retry_at = calendar_().unix_time + std::chrono::seconds(stopped_wait).count();
    return [id = record->id, detail, retry_at](Store& store) { store.set_refused(id, detail, retry_at); };
  } else {
    return after_refusal(setup_, {*record}, detail, calendar_());
  }
  return [id = errand.result_id, delivery, detail](Store& store) { store.set_delivery(id, delivery, detail); };
}

Clerk::Change Correspondent::follow(const Unreserve& request, const Errand& errand, const Reply&, Step step) {
  if (step != Step::done) return nullptr;
  if (!errand.assignment.key.empty()) {  // It is surplus. Its line may have been the user's own, so it is not erased.
    log::warning("PrimeNet: the {} {}, so it is given back and its line commented out", describe(errand.assignment),
                 errand.cannot_run ? "runs on no device here" : "would not start in time");
    if (errand.cannot_run) returned_.returned(request.key, "no device here runs the " + describe(errand.assignment));
    agenda_.gave_back_work();
    return [line = has_key(request.key, errand.assignment.exponent)](Store& store) {
      store.folder().edit_worktodo([&](Worktodo& worktodo) { return worktodo.comment_out(line); });
    };
  }
  return in_account([key = request.key](Account& account) { account.to_return.erase(key); });
}

}  // namespace gimpsd::service
