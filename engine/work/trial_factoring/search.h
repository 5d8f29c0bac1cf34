// Searches a range of candidates on one device, in strides of about a second.
//
// A stride counts only once the device has accounted for all its candidates, GMP has confirmed its hits, and the device
// has then found a known factor. Otherwise the device is opened again and the stride is repeated. If one method fails
// twice in a row, the search goes on with the device's next method.
#pragma once

#include <memory>
#include <random>
#include <string>

#include "engine/device.h"
#include "engine/factoring/range.h"
#include "engine/work/common/engine_supervisor.h"

namespace gimpsd::factoring {

class Search {
 public:
  Search(const Device& device, Arithmetic arithmetic, Range range, Position start, Notify notify);

  // Runs one stride, and returns how many candidates it covered. Throws DeviceError if the device keeps failing. The
  // iteration of an injected fault is the number of a class.
  uint64_t advance(InjectedFault& fault);

  bool is_done() const { return position_.next_class == classes; }
  const Position& position() const { return position_; }
  std::string method() const { return searcher_ ? searcher_->method() : ""; }

 private:
  void open();
  uint64_t stride(InjectedFault& fault);
  void find_known_factor(uint64_t among);

  const Device& device_;
  SearcherRequest request_;
  Range range_;
  Position position_;
  Notify notify_;
  std::unique_ptr<Searcher> searcher_;
  uint64_t window_length_ = 0;
  std::mt19937_64 random_{std::random_device{}()};
};

// The hits of a search as a result lists them: split where that is cheap, each once, and ascending.
std::vector<mpz_class> factors_to_report(const std::vector<mpz_class>& hits, uint32_t p);

}  // namespace gimpsd::factoring
