// A job in a scratch folder, on a device that the test can make go wrong.
#pragma once

#include <algorithm>
#include <mutex>
#include <string>
#include <vector>

#include "daemon/common/files.h"
#include "daemon/common/log.h"
#include "daemon/job/cert_start.h"
#include "daemon/job/job.h"
#include "daemon/job/name.h"
#include "engine/math/numbers.h"
#include "tests/support/catch.h"
#include "tests/support/faulty_device.h"
#include "tests/support/known_answers.h"
#include "tests/support/scratch.h"

struct Trial {
  explicit Trial(const std::string& line = "PRP=10007") : assignment(gimpsd::primenet::parse_assignment(line)) {
    gimpsd::log::set_level(gimpsd::log::Level::silent);
  }

  // The outcome has to be of the given kind.
  template <typename Expected = gimpsd::job::Finished>
  Expected run() {
    stop = {};
    device.squarings = 0;
    const auto alert = [this](const std::string& message) {
      const std::scoped_lock lock(mutex);
      alerts += message + '\n';
    };
    const auto outcome = gimpsd::job::run(assignment, device, options, {on_progress, alert}, stop.get_token());
    const auto* failed = std::get_if<gimpsd::job::Failed>(&outcome);
    INFO((failed != nullptr ? failed->message : alerts));
    REQUIRE(std::holds_alternative<Expected>(outcome));
    return std::get<Expected>(outcome);
  }

  // Leaves a verified checkpoint there.
  void run_to(uint64_t iteration) {
    options.stop_at = iteration;
    CHECK(run<gimpsd::job::Reached>().res64 == gimpsd::low_hex(iterate(assignment.exponent, iteration), 64));
    options.stop_at.reset();
  }

  // Calls the action whenever a squaring gives x_k.
  void at_iteration(uint64_t k, const std::function<void(const FaultyDevice::Product&)>& action) {
    device.after_squaring = [action, x_k = iterate(assignment.exponent, k)](const auto& product) {
      if (product.exact.value(product.x) == x_k) action(product);
    };
  }

  std::filesystem::path folder() const { return scratch / "work" / gimpsd::job::name(assignment); }

  // In the order of their iterations.
  std::vector<std::filesystem::path> files(const std::string& extension) const {
    std::vector<std::filesystem::path> found;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(scratch.path())) {
      if (entry.path().extension() == extension) found.push_back(entry);
    }
    std::ranges::sort(found);
    return found;
  }

  Scratch scratch;
  gimpsd::primenet::Assignment assignment;
  FaultyDevice device;
  gimpsd::job::Options options{.folders = {scratch.path()}, .proof_power = 3};
  std::function<void(const gimpsd::job::Progress&)> on_progress;
  std::stop_source stop;
  std::mutex mutex;
  std::string alerts;
};

inline void flip_byte(const std::filesystem::path& file, size_t at) {
  std::string bytes = gimpsd::read_file(file);
  bytes.at(at) ^= 1;
  gimpsd::replace_file(file, bytes);
}
