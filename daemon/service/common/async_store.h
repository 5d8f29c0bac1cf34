// Gives the event loop access to the store without ever waiting for the disk. Reads come from the latest snapshot.
// Changes run on the store's own thread, in the order of their requests, and each ends with a new snapshot.
#pragma once

#include <functional>
#include <string>

#include "daemon/net/primenet_client.h"
#include "daemon/store/store.h"

namespace gimpsd::service {

class AsyncStore {
 public:
  using Change = std::function<void(store::Store&)>;

  // `on_snapshot` is called whenever a new snapshot has arrived.
  AsyncStore(store::Store& store, net::Background store_thread, std::function<void()> on_snapshot);

  const store::Snapshot& view() const { return view_; }
  bool busy() const { return pending_ > 0; }

  // Makes a change on the store's thread. `what` completes "Cannot ..." in the log. `then` is called on the loop with
  // whether the change was made, and by then view() shows it.
  void change(std::string what, Change change, std::function<void(bool)> then = nullptr);

  // Any code on the loop may edit the notes. Its edits reach the disk through save_notes() or save_new_notes().
  store::Notes& notes() { return notes_; }
  void save_notes(std::function<void(bool)> then);
  // Saves the notes if they have changed since the last try, or if that try failed and `retry` is set.
  void save_new_notes(bool retry);

  // Takes a new snapshot, which shows what the user and other programs have changed.
  void take_snapshot(store::Store::Depth depth);

 private:
  void visit(std::function<bool()> action, store::Store::Depth depth, std::function<void(bool)> then);

  store::Store& store_;
  net::Background store_thread_;
  std::function<void()> on_snapshot_;
  store::Snapshot view_;
  store::Notes notes_;
  store::Notes sent_notes_;
  bool notes_failed_ = false;
  unsigned pending_ = 0;
};

}  // namespace gimpsd::service
