#include "daemon/store/open_results.h"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

namespace gimpsd::store {
namespace {

bool is_at(const ResultRecord& record, OpenResults::Deliveries deliveries) {
  return std::ranges::count(deliveries, record.delivery) > 0;
}

}  // namespace

OpenResults::Summary::Summary(const std::vector<ResultRecord>& records) {
  for (const ResultRecord& record : records) {
    ++by_delivery.at(static_cast<size_t>(record.delivery));
    to_send.at(static_cast<size_t>(record.site())) += record.is_to_send();
    unfiled += record.filing != Filing::filed;
    proofs += record.proof() != nullptr;
    if (!record.is_held()) earliest_retry = std::min(earliest_retry, record.retry_at);
  }
}

size_t OpenResults::Summary::count(Deliveries deliveries) const {
  size_t sum = 0;
  for (const Delivery delivery : deliveries) sum += by_delivery.at(static_cast<size_t>(delivery));
  return sum;
}

// Returns the block that would hold the id, or the number of blocks if the id is higher than all.
size_t OpenResults::block_of(int64_t id) const {
  const auto last_id = [](const auto& block) { return block->items.back().id; };
  return std::ranges::lower_bound(records_.blocks(), id, {}, last_id) - records_.blocks().begin();
}

void OpenResults::replace(const ResultRecord& record) {
  if (!with_id(record.id)) return;
  const size_t block = block_of(record.id);
  std::vector<ResultRecord> records = records_.blocks()[block]->items;
  std::ranges::replace(records, record.id, record, &ResultRecord::id);
  std::erase_if(records, std::not_fn(is_open));
  records_.replace_block(block, std::move(records));
}

const ResultRecord* OpenResults::with_id(int64_t id) const {
  const size_t block = block_of(id);
  if (block == records_.blocks().size()) return nullptr;
  const std::vector<ResultRecord>& records = records_.blocks()[block]->items;
  const auto found = std::ranges::find(records, id, &ResultRecord::id);
  return found == records.end() ? nullptr : &*found;
}

std::vector<ResultRecord> OpenResults::unfiled() const {
  std::vector<ResultRecord> found;
  for (const auto& block : records_.blocks()) {
    if (block->summary.unfiled == 0) continue;
    std::ranges::copy_if(block->items, std::back_inserter(found),
                         [](const ResultRecord& record) { return record.filing != Filing::filed; });
  }
  return found;
}

size_t OpenResults::count(Deliveries deliveries) const {
  size_t sum = 0;
  for (const auto& block : records_.blocks()) sum += block->summary.count(deliveries);
  return sum;
}

const ResultRecord* OpenResults::oldest(Deliveries deliveries, const Test& is_wanted) const {
  return records_.find(
      [&](const Summary& block) { return block.count(deliveries) > 0; },
      [&](const ResultRecord& record) { return is_at(record, deliveries) && (!is_wanted || is_wanted(record)); });
}

const ResultRecord* OpenResults::newest(Deliveries deliveries) const {
  for (const auto& block : std::views::reverse(records_.blocks())) {
    if (block->summary.count(deliveries) == 0) continue;
    return &*std::find_if(block->items.rbegin(), block->items.rend(),
                          [&](const ResultRecord& record) { return is_at(record, deliveries); });
  }
  return nullptr;
}

const ResultRecord* OpenResults::oldest_due(Deliveries deliveries, std::time_t now, const Test& is_wanted) const {
  return records_.find([&](const Summary& block) { return block.earliest_retry <= now && block.count(deliveries) > 0; },
                       [&](const ResultRecord& record) {
                         return record.retry_at <= now && is_at(record, deliveries) && is_wanted(record);
                       });
}

bool OpenResults::has_any_to_send(primenet::Site site) const {
  return oldest_due_to_send(site, std::numeric_limits<std::time_t>::max(), [](const ResultRecord&) { return true; }) !=
         nullptr;
}

const ResultRecord* OpenResults::oldest_due_to_send(primenet::Site site, std::time_t now, const Test& is_wanted) const {
  return records_.find(
      [&](const Summary& block) {
        return block.earliest_retry <= now && block.to_send.at(static_cast<size_t>(site)) > 0;
      },
      [&](const ResultRecord& record) {
        return record.retry_at <= now && record.is_to_send() && record.site() == site && is_wanted(record);
      });
}

bool OpenResults::awaits_upload(const ResultRecord& same_proof) const {
  return records_.find([](const Summary& block) { return block.proofs > 0; },
                       [&](const ResultRecord& other) {
                         return other.delivery < Delivery::uploaded &&
                                other.result.exponent == same_proof.result.exponent && other.proof() &&
                                other.proof()->power == same_proof.proof()->power &&
                                known_factors(other.assignment) == known_factors(same_proof.assignment);
                       }) != nullptr;
}

}  // namespace gimpsd::store
