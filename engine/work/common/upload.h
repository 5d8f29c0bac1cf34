// At full size the host takes as long to load a number and cut it into digits as a GPU takes for hundreds of products.
// So a thread of its own does that ahead of time, and the device waits only for the copy.
#pragma once

#include <functional>
#include <future>
#include <utility>

#include "engine/engine.h"

namespace gimpsd {

// The destructor waits for the thread, so `load` may refer to whatever outlives this.
class Upload {
 public:
  Upload(Engine& engine, std::function<mpz_class()> load)
      : staged_(std::async(std::launch::async, [&engine, load = std::move(load)] { return engine.stage(load()); })) {}

  // Once only. Throws what `load` threw.
  Residue finish() { return staged_.get()(); }

 private:
  std::future<std::function<Residue()>> staged_;
};

}  // namespace gimpsd
