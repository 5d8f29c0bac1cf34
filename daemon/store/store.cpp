#include "daemon/store/store.h"

#include <algorithm>
#include <utility>

#include "daemon/job/name.h"
#include "daemon/log.h"
#include "daemon/status/report.h"

namespace gimpsd::store {
namespace {

using primenet::Assignment;
using primenet::has_key;
using primenet::Worktodo;

bool same_job(const Assignment& a, const Assignment& b) {
  return a.exponent == b.exponent && !why_not_runnable(a) && job::name(a) == job::name(b);
}

bool same_work(const Assignment& a, const Assignment& b) {
  return a.exponent == b.exponent && !why_not_runnable(a) && job::last_name(a) == job::last_name(b);
}

std::pair<uint32_t, std::string> mark_of(const Assignment& line) {
  return {line.exponent, line.key.empty() ? job::last_name(line) : line.key};
}

bool is_open(const ResultRecord& record) {
  return record.filing != Filing::filed || record.delivery != Delivery::delivered;
}

}  // namespace

Store::Store(Database& database, Folder& folder)
    : database_(database),
      folder_(folder),
      now_{.worktodo = std::make_shared<Worktodo>(), .survey = std::make_shared<Survey>(), .totals = database.totals()},
      notes_(database.notes()) {
  for (const Assignment& done : database_.finished_assignments()) finished_.insert(mark_of(done));
  read_records();
}

bool Store::attempt(const std::string& what, const std::function<void()>& action) {
  try {
    action();
    if (troubles_.erase(what) > 0) log::info("Able to {} again", what);
    return true;
  } catch (const std::exception& error) {
    const std::string& trouble = now_.troubles.emplace_back(fmt::format("Cannot {}: {}", what, error.what()));
    if (std::exchange(troubles_[what], trouble) != trouble) log::write(log::Level::error, trouble);
    return false;
  }
}

Snapshot Store::look(Depth depth) {
  const auto before = now_.worktodo;
  attempt("read the database", [&] { read_records(); });
  attempt("append to results.json.txt", [&] { append_results(); });
  attempt("clear a finished job away", [&] { file_results(); });
  attempt("remove an uploaded proof", [&] { retire_proofs(); });
  now_.worktodo_readable = attempt("read the work to do", [&] { read_worktodo(); });
  if (now_.worktodo_readable) {
    attempt("merge additions into worktodo.txt", [&] {
      folder_.merge_additions();
      read_worktodo();
    });
    attempt("remove a line that is done", [&] { remove_finished_lines(); });
  }
  attempt("remove the residues of dropped work", [&] { remove_dropped_residues(); });
  if (depth == Depth::survey || now_.worktodo != before) {
    attempt("survey the jobs' files", [&] { now_.survey = std::make_shared<Survey>(folder_.survey(*now_.worktodo)); });
  }
  Snapshot snapshot = now_;
  now_.troubles.clear();
  return snapshot;
}

// Commands such as `resend` write to the database beside the service.
void Store::read_records() {
  const int64_t version = database_.outside_version();
  if (version == outside_version_) return;
  now_.open_results = std::make_shared<std::vector<ResultRecord>>(database_.open_results());
  now_.recent_results = std::make_shared<std::vector<ResultRecord>>(database_.recent_results(status::most_results));
  now_.account = database_.account();
  outside_version_ = version;
}

void Store::read_worktodo() {
  if (auto worktodo = folder_.worktodo()) {
    now_.worktodo = std::move(worktodo);
    worktodo_missing_ = false;
  } else if (!worktodo_missing_) {
    now_.worktodo = std::make_shared<Worktodo>();
    // The server still knows what the file held.
    edit_account([](Account& account) { account.recover_all = !account.guid.empty(); });
    worktodo_missing_ = true;
  }
  if (!now_.account.recover_all) return;
  edit_account([&](Account& account) {
    for (const DeviceRecord& device : database_.devices()) {
      account.to_recover.insert(device.worker);
      account.recover_all = false;
    }
  });
}

// An editor that saves an old copy brings such lines back, and importing a result can end one that is here
// already. Each would cost days. A line without a key may be meant to run again.
void Store::remove_finished_lines() {
  if (now_.worktodo == screened_) return;
  const auto is_done = [&](const Assignment& line) {
    return !line.key.empty() && has_result(line) && !why_not_runnable(line);
  };
  if (const Assignment* line = now_.worktodo->find(is_done)) {
    const std::string name = describe(*line);
    folder_.edit_worktodo([&](Worktodo& worktodo) { return worktodo.remove(is_done); });
    for (const Worktodo::Line& old : now_.worktodo->lines()) {
      if (old.assignment && is_done(*old.assignment)) dropped_.push_back(*old.assignment);
    }
    log::warning("worktodo.txt: removed what has a result under the same key already, such as the {}", name);
    read_worktodo();
  }
  screened_ = now_.worktodo;
}

void Store::remove_dropped_residues() {
  if (dropped_.empty()) return;
  const Assignment& dropped = dropped_.back();
  const bool is_back = now_.worktodo->find([&](const Assignment& line) { return same_job(line, dropped); });
  if (is_back || folder_.remove_residues(dropped)) dropped_.pop_back();
}

void Store::commit(Assignment assignment, primenet::Result result, const std::string& hold, ResultNotes notes) {
  // The job may have been registered, or have lost its key, while it ran.
  const Assignment* line = now_.worktodo->find([&](const Assignment& a) { return a == assignment; });
  if (!line) line = now_.worktodo->find([&](const Assignment& a) { return same_job(a, assignment); });
  if (line) assignment = *line;
  result.key = assignment.key;
  ResultRecord record{.assignment = assignment,
                      .line = to_line(result),
                      .delivery = hold.empty() ? Delivery::to_send : Delivery::held,
                      .detail = hold,
                      .result = result,
                      .notes = std::move(notes)};
  record.id = database_.add(record);
  if (record.ends_assignment()) finished_.insert(mark_of(assignment));
  ++now_.totals.results;
  auto recent = std::make_shared<std::vector<ResultRecord>>(*now_.recent_results);
  recent->insert(recent->begin(), record);
  recent->resize(std::min(recent->size(), status::most_results));
  now_.recent_results = std::move(recent);
  auto records = std::make_shared<std::vector<ResultRecord>>(*now_.open_results);
  records->push_back(std::move(record));
  now_.open_results = std::move(records);
}

// These three keep the list that they walk alive, since saving a record makes a new one.
void Store::append_results() {
  for (const auto records = now_.open_results; const ResultRecord& record : *records) {
    if (record.filing != Filing::committed) continue;
    folder_.append_result(record);
    set_filing(record, Filing::appended);
  }
}

void Store::file_results() {
  for (const auto records = now_.open_results; const ResultRecord& record : *records) {
    if (record.filing != Filing::appended) continue;
    // A line for the same job under another key is another assignment, which needs a result of its own.
    const auto is_done = [&](const Assignment& line) {
      return same_job(line, record.assignment) && (line.key.empty() || line.key == record.assignment.key);
    };
    folder_.edit_worktodo([&](Worktodo& worktodo) { return worktodo.advance(is_done, record.result); });
    folder_.retire_job(record);
    set_filing(record, Filing::filed);
  }
}

void Store::retire_proofs() {
  for (const auto records = now_.open_results; const ResultRecord& record : *records) {
    if (record.delivery != Delivery::uploaded) continue;
    const auto needs_the_file = [&](const ResultRecord& other) {
      return other.delivery < Delivery::uploaded && other.result.exponent == record.result.exponent && other.proof() &&
             other.proof()->power == record.proof()->power &&
             known_factors(other.assignment) == known_factors(record.assignment);
    };
    if (std::ranges::none_of(*records, needs_the_file)) folder_.retire_proof(record);
    set_delivery(record.id, Delivery::delivered, record.detail);
  }
}

void Store::set_filing(ResultRecord record, Filing filing) {
  record.filing = filing;
  save(record);
}

void Store::set_delivery(int64_t id, Delivery delivery, const std::string& detail) {
  const auto found = std::ranges::find(*now_.open_results, id, &ResultRecord::id);
  if (found == now_.open_results->end()) return;
  ResultRecord record = *found;
  if (record.delivery < Delivery::to_upload && delivery == Delivery::to_upload) record.reporter = now_.account.user;
  record.delivery = delivery;
  record.detail = detail;
  const double credited = record.credit.value_or(0);
  if (const auto credit = credit_in(detail)) record.credit = credit;
  save(record);
  now_.totals.credit += record.credit.value_or(0) - credited;
}

std::string Store::release_held() {
  outside_version_ = -1;  // The next look reads the records again.
  return database_.release_held();
}

void Store::save(const ResultRecord& record) {
  database_.save(record);
  auto recent = std::make_shared<std::vector<ResultRecord>>(*now_.recent_results);
  std::ranges::replace(*recent, record.id, record, &ResultRecord::id);
  now_.recent_results = std::move(recent);
  auto records = std::make_shared<std::vector<ResultRecord>>();
  for (const ResultRecord& old : *now_.open_results) {
    if (const ResultRecord& kept = old.id == record.id ? record : old; is_open(kept)) records->push_back(kept);
  }
  now_.open_results = std::move(records);
}

void Store::accept(const Assignment& assignment, unsigned worker) {
  if (give_key(assignment, assignment.key)) return;
  folder_.edit_worktodo([&](Worktodo& worktodo) {
    worktodo.add(assignment, worker);
    return true;
  });
}

bool Store::give_key(const Assignment& assignment, const std::string& key) {
  const auto awaits = [&](const Assignment& line) { return awaits_key(line) && same_work(line, assignment); };
  // A result that was recorded without a key would no longer find its line, and the step would be taken again.
  const auto is_unfiled = [&](const ResultRecord& record) {
    return record.filing != Filing::filed && awaits(record.assignment);
  };
  if (std::ranges::any_of(*now_.open_results, is_unfiled)) {
    append_results();
    file_results();
  }
  bool given = false;
  read_worktodo();
  if (now_.worktodo->find(awaits)) {
    folder_.edit_worktodo([&](Worktodo& worktodo) { return given = worktodo.set_key(awaits, key); });
  }
  return given;
}

bool Store::has_result(const Assignment& line) const { return finished_.contains(mark_of(line)); }

void Store::drop(const Assignment& assignment) {
  folder_.edit_worktodo([&](Worktodo& worktodo) { return worktodo.remove(has_key(assignment.key)); });
  dropped_.push_back(assignment);
}

void Store::give_back(const std::string& key) {
  edit_account([&](Account& account) { account.to_return.insert(key); });
  folder_.edit_worktodo([&](Worktodo& worktodo) { return worktodo.remove(has_key(key)); });
}

void Store::save(const Notes& notes) {
  database_.save(notes, notes_);
  notes_ = notes;
}

void Store::edit_account(const std::function<void(Account&)>& change) {
  Account account = now_.account;
  change(account);
  if (account == now_.account) return;
  database_.save(account);
  now_.account = std::move(account);
}

}  // namespace gimpsd::store
