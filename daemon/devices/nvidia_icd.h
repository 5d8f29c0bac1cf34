// Containers often have NVIDIA's OpenCL library without the ICD file that tells the OpenCL loader of it. On such a
// machine, this object points the loader at a copy of the system's ICD files with that one added, while it exists.
#pragma once

#include <filesystem>

namespace gimpsd {

class NvidiaIcd {
 public:
  NvidiaIcd();
  NvidiaIcd(const NvidiaIcd&) = delete;
  NvidiaIcd& operator=(const NvidiaIcd&) = delete;
  ~NvidiaIcd();

 private:
  std::filesystem::path folder_;  // empty if nothing had to be done
};

}  // namespace gimpsd
