// A list that is cheap to copy and to edit however long it is. Queues of trial factoring reach tens of thousands of
// lines, and the service takes a new copy after every job.
//
// The items are kept in small immutable blocks, which copies of the list share, so an edit rebuilds only one block.
// Each block has a summary, which lets a search skip it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <unordered_set>
#include <utility>
#include <vector>

namespace gimpsd::primenet {

// A Summary is constructed from the items of a block.
template <typename Item, typename Summary>
class BlockList {
 public:
  static constexpr size_t block_size = 64;  // at most; no block is empty

  struct Block {
    explicit Block(std::vector<Item> given) : items(std::move(given)), summary(items) {}
    std::vector<Item> items;
    Summary summary;
  };
  using Blocks = std::vector<std::shared_ptr<const Block>>;

  struct Iterator {
    using value_type = Item;
    using difference_type = std::ptrdiff_t;

    const Item& operator*() const { return (*block)->items[index]; }
    const Item* operator->() const { return &**this; }
    Iterator& operator++() {
      if (++index == (*block)->items.size()) *this = {std::next(block), 0};
      return *this;
    }
    Iterator operator++(int) { return std::exchange(*this, ++Iterator(*this)); }
    bool operator==(const Iterator&) const = default;

    Blocks::const_iterator block;
    size_t index = 0;
  };

  Iterator begin() const { return {blocks_.begin()}; }
  Iterator end() const { return {blocks_.end()}; }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const Blocks& blocks() const { return blocks_; }

  const Item& at(size_t position) const {
    for (const auto& block : blocks_) {
      if (position < block->items.size()) return block->items[position];
      position -= block->items.size();
    }
    throw std::out_of_range("the list has no such item");
  }

  // Returns the first item that is wanted, or null. It searches only the blocks whose summaries satisfy `may_hold`.
  const Item* find(const auto& may_hold, const auto& is_wanted) const {
    for (const auto& block : blocks_) {
      if (!may_hold(block->summary)) continue;
      if (const auto item = std::ranges::find_if(block->items, is_wanted); item != block->items.end()) return &*item;
    }
    return nullptr;
  }

  // Calls visit(item, position) for every item that an older copy lacks, and for their neighbours in the same blocks.
  void visit_changes_since(const BlockList& older, const auto& visit) const {
    std::unordered_set<const Block*> known(older.blocks_.size());
    for (const auto& block : older.blocks_) known.insert(block.get());
    for (size_t position = 0; const auto& block : blocks_) {
      if (!known.contains(block.get())) {
        for (size_t i = 0; i < block->items.size(); ++i) visit(block->items[i], position + i);
      }
      position += block->items.size();
    }
  }

  // Replaces one block by any number of items. Earlier blocks keep their indices.
  void replace_block(size_t index, std::vector<Item> items) {
    size_ += items.size();
    auto position = blocks_.begin() + index;
    if (position != blocks_.end()) {
      size_ -= (*position)->items.size();
      position = blocks_.erase(position);
    }
    for (auto from = items.begin(); from != items.end();) {
      const auto to = from + std::min<std::ptrdiff_t>(block_size, items.end() - from);
      std::vector<Item> part(std::make_move_iterator(from), std::make_move_iterator(to));
      position = std::next(blocks_.insert(position, std::make_shared<const Block>(std::move(part))));
      from = to;
    }
  }

  void append(std::vector<Item> items) {
    const bool has_room = !blocks_.empty() && blocks_.back()->items.size() < block_size;
    if (has_room) items.insert(items.begin(), blocks_.back()->items.begin(), blocks_.back()->items.end());
    replace_block(blocks_.size() - has_room, std::move(items));
  }

 private:
  Blocks blocks_;
  size_t size_ = 0;
};

}  // namespace gimpsd::primenet
