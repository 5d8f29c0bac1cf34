// Preloaded into gimpsd, this kills it at the KILL_AT-th of its steps: the calls by which a change becomes lasting or
// a request goes out. A killed process loses no write, so the syncs themselves are left out, which saves time.
// With DRIVER set to "hangs", "crashes" or "is lost", that befalls an OpenCL driver when it is asked for a context.
// With "is full" it has no memory for any buffer.
#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <string_view>

namespace {

void step() {
  static std::atomic<long> left = std::strtol(std::getenv("KILL_AT"), nullptr, 10);  // NOLINT(concurrency-mt-unsafe)
  if (--left == 0) std::raise(SIGKILL);
}

template <typename... Arguments>
int step_then(const char* name, Arguments... arguments) {
  step();
  return reinterpret_cast<int (*)(Arguments...)>(::dlsym(RTLD_NEXT, name))(arguments...);
}

}  // namespace

// The labels give these the names of the C library's functions without clashing with its declarations.
int on_fsync(int) asm("fsync");
int on_remove(const char* path) asm("remove");
int on_unlink(const char* path) asm("unlink");
int on_connect(int socket, const void* address, unsigned size) asm("connect");
int on_fdatasync(int) asm("fdatasync");
void* on_create_context(void* properties, unsigned count, void* devices, void* notify, void* data,
                        int* error) asm("clCreateContext");
void* on_create_buffer(void*, unsigned long, size_t, void*, int* error) asm("clCreateBuffer");

// Around every rename, and after every append.
int on_fsync(int) {
  step();
  return 0;
}

int on_remove(const char* path) { return step_then("remove", path); }

void* on_create_context(void* properties, unsigned count, void* devices, void* notify, void* data, int* error) {
  const std::string_view habit = std::getenv("DRIVER");  // NOLINT(concurrency-mt-unsafe)
  if (habit == "is full") {
    const auto create = reinterpret_cast<decltype(&on_create_context)>(::dlsym(RTLD_NEXT, "clCreateContext"));
    return create(properties, count, devices, notify, data, error);
  }
  if (habit == "crashes") std::abort();
  if (habit == "hangs") {
    for (;;) ::pause();
  }
  *error = -2;  // CL_DEVICE_NOT_AVAILABLE
  return nullptr;
}

void* on_create_buffer(void*, unsigned long, size_t, void*, int* error) {
  *error = -4;  // CL_MEM_OBJECT_ALLOCATION_FAILURE
  return nullptr;
}

// SQLite commits by unlinking its journal.
int on_unlink(const char* path) {
  const int result = step_then("unlink", path);
  step();
  return result;
}

int on_fdatasync(int) { return 0; }

int on_connect(int socket, const void* address, unsigned size) { return step_then("connect", socket, address, size); }
