#include "daemon/service/common/async_store.h"

#include <memory>
#include <utility>

namespace gimpsd::service {

using Depth = store::Store::Depth;

AsyncStore::AsyncStore(store::Store& store, net::Background store_thread, std::function<void()> on_snapshot)
    : store_(store),
      store_thread_(std::move(store_thread)),
      on_snapshot_(std::move(on_snapshot)),
      view_(store.take_snapshot(Depth::survey)),
      notes_(store.notes()),
      sent_notes_(notes_) {}

void AsyncStore::change(std::string what, Change change, std::function<void(bool)> then) {
  auto action = [&store = store_, what = std::move(what), change = std::move(change)] {
    return store.attempt(what, [&] { change(store); });
  };
  visit(std::move(action), Depth::survey, std::move(then));
}

void AsyncStore::save_notes(std::function<void(bool)> then) {
  sent_notes_ = notes_;
  notes_failed_ = false;
  change(
      "save the notes on devices and alerts", [notes = notes_](store::Store& store) { store.save(notes); },
      [this, then = std::move(then)](bool made) {
        notes_failed_ = !made;
        if (then) then(made);
      });
}

void AsyncStore::save_new_notes(bool retry) {
  if ((retry && notes_failed_) || notes_ != sent_notes_) save_notes(nullptr);
}

void AsyncStore::take_snapshot(Depth depth) {
  visit([] { return true; }, depth, nullptr);
}

void AsyncStore::visit(std::function<bool()> action, Depth depth, std::function<void(bool)> then) {
  struct Report {
    bool made = false;
    store::Snapshot snapshot;
  };
  const auto report = std::make_shared<Report>();
  ++pending_;
  store_thread_(
      [&store = store_, report, action = std::move(action), depth] {
        report->made = action();
        report->snapshot = store.take_snapshot(depth);
      },
      [this, report, then = std::move(then)] {
        --pending_;
        view_ = std::move(report->snapshot);
        if (then) then(report->made);
        on_snapshot_();
      });
}

}  // namespace gimpsd::service
