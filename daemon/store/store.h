// The database and the state folder, kept in step. A change is committed to the database first; look() then carries
// out in the folder whatever the database says is outstanding, so a crash or a full disk only delays it.
// One thread at a time may use a store.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "daemon/store/database.h"
#include "daemon/store/folder.h"

namespace gimpsd::store {

// The store at one moment. A part that has not changed keeps its pointer, and one that cannot be read keeps its value.
struct Snapshot {
  std::shared_ptr<const primenet::Worktodo> worktodo;
  std::shared_ptr<const std::vector<ResultRecord>> open_results;
  std::shared_ptr<const std::vector<ResultRecord>> recent_results;  // the newest first
  std::shared_ptr<const Survey> survey;
  Totals totals;
  Account account;
  bool worktodo_readable = true;
  std::vector<std::string> troubles;  // what has failed since the last snapshot, each as the log has it
};

class Store {
 public:
  Store(Database& database, Folder& folder);

  // Never throws: each trouble is logged once. The jobs' files are surveyed if that is asked or worktodo.txt changed.
  enum class Depth { glance, survey };
  Snapshot look(Depth depth);

  // Runs one of the changes below, which throw. A failure is logged once for as long as it lasts.
  bool attempt(const std::string& what, const std::function<void()>& action);

  // Records a result under the key that its line has by now. `hold` keeps it from PrimeNet, for the reason given.
  void commit(primenet::Assignment assignment, primenet::Result result, const std::string& hold,
              ResultNotes notes = {});
  void set_delivery(int64_t id, Delivery delivery, const std::string& detail);
  std::string release_held();

  // Queues an assignment from PrimeNet. If the user's own line for the same work awaits a key, that line gets it.
  void accept(const primenet::Assignment& assignment, unsigned worker);
  // Gives the key, or "N/A", to the line that awaits one. False if there is no such line any more.
  bool give_key(const primenet::Assignment& assignment, const std::string& key);

  // Whether a result has ended the line's assignment or, if it has no key, the same work done without one.
  bool has_result(const primenet::Assignment& line) const;

  // Removes the line, and the proof residues once its job has stopped. The checkpoints stay.
  void drop(const primenet::Assignment& assignment);
  // Notes that the key is to be returned to PrimeNet, and removes its line, if any.
  void give_back(const std::string& key);

  void edit_account(const std::function<void(Account&)>& change);
  const Notes& notes() const { return notes_; }
  void save(const Notes& notes);
  Database& database() { return database_; }  // for what no snapshot holds
  Folder& folder() { return folder_; }

 private:
  void read_records();
  void read_worktodo();
  void remove_finished_lines();
  void remove_dropped_residues();
  void append_results();
  void file_results();
  void retire_proofs();
  void set_filing(ResultRecord record, Filing filing);
  void save(const ResultRecord& record);

  Database& database_;
  Folder& folder_;
  Snapshot now_;
  Notes notes_;
  std::set<std::pair<uint32_t, std::string>> finished_;  // the mark of every line that a result has ended
  std::shared_ptr<const primenet::Worktodo> screened_;   // for lines that have one
  std::vector<primenet::Assignment> dropped_;            // that may still have residues
  int64_t outside_version_ = -1;
  bool worktodo_missing_ = false;
  std::map<std::string, std::string> troubles_;  // by what was attempted
};

}  // namespace gimpsd::store
