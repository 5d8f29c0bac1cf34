// Uploads a number to the device, with the host's share of the work done in the background. At full size, loading a
// number and splitting it into digits takes as long as hundreds of squarings on a GPU. So a thread does that ahead of
// time, and the device waits only for the final copy.
#pragma once

#include <functional>
#include <future>
#include <utility>

#include "engine/engine.h"

namespace gimpsd {

// The destructor waits for the thread, so `load` may refer to anything that outlives the Upload.
class Upload {
 public:
  Upload(Engine& engine, std::function<mpz_class()> load)
      : staged_(std::async(std::launch::async, [&engine, load = std::move(load)] { return engine.stage(load()); })) {}

  // Waits for the thread and returns the residue, or rethrows the exception from `load`. Call it only once.
  Residue finish() { return staged_.get()(); }

 private:
  std::future<std::function<Residue()>> staged_;
};

}  // namespace gimpsd
