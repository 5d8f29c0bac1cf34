// The results that are not yet both filed and delivered, oldest first. A machine that works offline collects tens of
// thousands. So they are kept in shared blocks with summaries, which makes it cheap to copy the list, to change one
// record and to find the next to send.
#pragma once

#include <array>
#include <ctime>
#include <functional>
#include <initializer_list>
#include <limits>
#include <vector>

#include "daemon/store/records.h"
#include "primenet/block_list.h"

namespace gimpsd::store {

class OpenResults {
 public:
  using Deliveries = std::initializer_list<Delivery>;
  using Test = std::function<bool(const ResultRecord&)>;

  static bool is_open(const ResultRecord& record) {
    return record.filing != Filing::filed || record.delivery != Delivery::delivered;
  }

  void append(std::vector<ResultRecord> newer) { records_.append(std::move(newer)); }
  // Replaces the record that has the same id, or removes it if it is no longer open.
  void replace(const ResultRecord& record);

  auto begin() const { return records_.begin(); }
  auto end() const { return records_.end(); }
  size_t size() const { return records_.size(); }
  bool empty() const { return records_.empty(); }

  const ResultRecord* with_id(int64_t id) const;
  std::vector<ResultRecord> unfiled() const;

  // These consider only the records that are in one of the given delivery states.
  size_t count(Deliveries deliveries) const;
  const ResultRecord* oldest(Deliveries deliveries, const Test& is_wanted = nullptr) const;
  const ResultRecord* newest(Deliveries deliveries) const;
  // Like oldest(), but skips the records that were refused and whose retry time has not come.
  const ResultRecord* oldest_due(Deliveries deliveries, std::time_t now, const Test& is_wanted) const;

  // These two consider only the results that are still to send to the site, and are not held.
  bool has_any_to_send(primenet::Site site) const;
  const ResultRecord* oldest_due_to_send(primenet::Site site, std::time_t now, const Test& is_wanted) const;

  // Whether any record still needs to upload the file that this record's proof is in.
  bool awaits_upload(const ResultRecord& same_proof) const;

 private:
  struct Summary {
    explicit Summary(const std::vector<ResultRecord>& records);
    size_t count(Deliveries deliveries) const;

    std::array<size_t, static_cast<size_t>(Delivery::delivered) + 1> by_delivery{};
    std::array<size_t, 2> to_send{};  // by site
    size_t unfiled = 0;
    size_t proofs = 0;
    std::time_t earliest_retry = std::numeric_limits<std::time_t>::max();
  };

  size_t block_of(int64_t id) const;

  primenet::BlockList<ResultRecord, Summary> records_;
};

}  // namespace gimpsd::store
