// Notices that a server keeps handing out work that gimpsd cannot run. The same request would bring more of the same,
// so after three such assignments in a row a worker stops asking for that kind, until a reload or a restart.
#pragma once

#include <algorithm>
#include <compare>
#include <deque>
#include <map>
#include <string>

namespace gimpsd::service {

class ReturnedWork {
 public:
  static constexpr int most_in_a_row = 3;

  struct Source {
    unsigned worker = 0;
    bool cert = false;
    auto operator<=>(const Source&) const = default;  // NOLINT(modernize-use-nullptr)
  };

  // `name` is the assignment's AID, or any other text that identifies it.
  void fetched(Source source, const std::string& name) {
    std::deque<Fetched>& latest = fetched_[source];
    latest.push_back({name});
    if (latest.size() > longest_queue) latest.pop_front();
  }

  // Records that an assignment was given back. Later ones may have been fetched by then, since it shows only when a
  // device tries it that it is too large. So "in a row" refers to the order of fetching.
  void returned(const std::string& name, const std::string& reason) {
    for (auto& [source, latest] : fetched_) {
      const auto found = std::ranges::find(latest.rbegin(), latest.rend(), name, &Fetched::name);
      if (found == latest.rend()) continue;
      found->returned = true;
      if (!std::ranges::search_n(latest, most_in_a_row, true, {}, &Fetched::returned).empty())
        stopped_[source] = reason;
    }
  }

  // The sources that are no longer asked for work, each with the reason for its last return.
  const std::map<Source, std::string>& stopped() const { return stopped_; }

 private:
  static constexpr size_t longest_queue = 1000;

  struct Fetched {
    std::string name;
    bool returned = false;
  };

  std::map<Source, std::deque<Fetched>> fetched_;  // the oldest first
  std::map<Source, std::string> stopped_;
};

}  // namespace gimpsd::service
