// The store as the event loop sees it: a snapshot to read at once, and changes that happen on the store's thread, in
// the order in which they were asked for. The loop never waits for the disk.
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

  // `what` completes "Cannot ..." in the log. When `then` is told whether the change was made, the view shows it.
  void change(std::string what, Change change, std::function<void(bool)> then = nullptr);

  // Anyone on the loop may write in the notes. They are saved when one of the next two is called.
  store::Notes& notes() { return notes_; }
  void save_notes(std::function<void(bool)> then);
  void save_new_notes(bool retry);  // if they have changed since the last try, or that one failed and is to be retried

  // Takes a new snapshot, for what others have changed.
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
