#include "daemon/job/failure.h"

#include <filesystem>
#include <new>

#include "daemon/common/sealed_file.h"
#include "daemon/job/folder.h"
#include "engine/device.h"

namespace gimpsd::job {
namespace {

template <typename... Errors>
bool is_any(const std::exception& error) {
  return ((dynamic_cast<const Errors*>(&error) != nullptr) || ...);
}

Failed::Kind blame(const std::exception& error) {
  if (is_any<std::invalid_argument, UnknownVersion>(error)) return Failed::Kind::bad_work;
  if (is_any<NoUsablePlan>(error)) return Failed::Kind::no_plan;
  if (is_any<std::filesystem::filesystem_error, Unsaved>(error)) return Failed::Kind::disk;
  if (is_any<InUse>(error)) return Failed::Kind::in_use;
  return is_any<DeviceError>(error) ? Failed::Kind::bad_device : Failed::Kind::host;
}

}  // namespace

Failed failure_from(const std::exception& error) {
  return {blame(error), is_any<std::bad_alloc>(error) ? "the host is out of memory" : error.what(),
          is_any<UnfitDevice>(error)};
}

}  // namespace gimpsd::job
