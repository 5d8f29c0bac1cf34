// An OpenCL driver that lists whatever platforms and devices a test describes, and lets PoCL do their computing.
//
// GIMPSD_FAKE_ICD names a JSON file, which fake_machine.h writes. It is read once, as real drivers look for cards only
// once. The loader finds a driver's functions through the first word of each object. So PoCL's contexts and programs
// are given a table in which the calls that take a device are ours, and those hand PoCL its own device.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <dlfcn.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <list>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>
#include <string>
#include <thread>
#include <vector>

namespace {

using Json = nlohmann::json;

cl_icd_dispatch own_table;      // of our platforms and devices
cl_icd_dispatch pocl_table;     // as PoCL has it
cl_icd_dispatch patched_table;  // of PoCL's contexts and programs
cl_device_id pocl_device = nullptr;

struct Platform;
struct FakeDevice {
  const cl_icd_dispatch* table = &own_table;
  Platform* platform = nullptr;
  Json spec;
};
struct Platform {
  const cl_icd_dispatch* table = &own_table;
  std::string name;
  std::list<FakeDevice> devices;
};

std::mutex mutex;
std::map<const void*, const FakeDevice*> device_of;  // each context, and each program that was made from source

const FakeDevice* owner(const void* object) {
  const std::scoped_lock lock(mutex);
  return device_of[object];
}

template <typename Object>
Object adopt(Object object, const FakeDevice* device) {
  if (object == nullptr) return object;
  *reinterpret_cast<const cl_icd_dispatch**>(object) = &patched_table;
  const std::scoped_lock lock(mutex);
  device_of[object] = device;
  return object;
}

// Where the answer to a query goes.
struct Reply {
  size_t room;
  void* value;
  size_t* size;

  cl_int bytes(const void* data, size_t count) const {
    if (value != nullptr && room < count) return CL_INVALID_VALUE;
    if (value != nullptr) std::memcpy(value, data, count);
    if (size != nullptr) *size = count;
    return CL_SUCCESS;
  }
  cl_int text(const std::string& text) const { return bytes(text.c_str(), text.size() + 1); }
  template <typename Value>
  cl_int of(const Value& answer) const {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): some answers are handles.
    return bytes(static_cast<const void*>(&answer), sizeof(Value));
  }
};

cl_int platform_info(cl_platform_id platform, cl_platform_info query, size_t room, void* value, size_t* size) {
  const Reply reply{room, value, size};
  if (query == CL_PLATFORM_NAME) return reply.text(reinterpret_cast<Platform*>(platform)->name);
  if (query == CL_PLATFORM_EXTENSIONS) return reply.text("cl_khr_icd");
  return reply.text(query == CL_PLATFORM_VERSION ? "OpenCL 1.2 " : "fake");
}

template <typename Handle, typename Object>
cl_int list(std::list<Object>& objects, cl_uint room, Handle* handles, cl_uint* count) {
  if (count != nullptr) *count = static_cast<cl_uint>(objects.size());
  for (cl_uint i = 0; Object& object : objects) {
    if (i < room) handles[i++] = reinterpret_cast<Handle>(&object);
  }
  return CL_SUCCESS;
}

cl_int device_ids(cl_platform_id platform, cl_device_type /*type*/, cl_uint room, cl_device_id* ids, cl_uint* count) {
  std::list<FakeDevice>& devices = reinterpret_cast<Platform*>(platform)->devices;
  return devices.empty() ? CL_DEVICE_NOT_FOUND : list(devices, room, ids, count);
}

cl_int device_info(cl_device_id id, cl_device_info query, size_t room, void* value, size_t* size) {
  const FakeDevice& device = *reinterpret_cast<FakeDevice*>(id);
  const Json& spec = device.spec;
  const Reply reply{room, value, size};
  // A test gives the answers of extensions as bytes, by the number of the query.
  if (const std::string key = std::to_string(query); spec.contains(key)) {
    const std::vector<cl_uchar> bytes = spec[key];
    return reply.bytes(bytes.data(), bytes.size());
  }
  switch (query) {
    case CL_DEVICE_PLATFORM:
      return reply.of(device.platform);
    case CL_DEVICE_TYPE:
      return reply.of<cl_device_type>(spec.value("is_gpu", true) ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU);
    case CL_DEVICE_NAME:
      return reply.text(spec["name"]);
    case CL_DEVICE_VENDOR:
    case CL_DRIVER_VERSION:
      return reply.text(device.platform->name);
    case CL_DEVICE_VERSION:
      return reply.text(spec.value("version", "OpenCL 1.2 "));
    case CL_DEVICE_EXTENSIONS:
      return reply.text("");
    case CL_DEVICE_VENDOR_ID:
      return reply.of<cl_uint>(spec["vendor_id"]);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
      return reply.of<cl_bool>(spec.value("unified_memory", false) ? CL_TRUE : CL_FALSE);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
      return reply.of<cl_bool>(CL_TRUE);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
      return reply.of<cl_ulong>(spec.value("memory_bytes", cl_ulong{8} << 30));
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
    case CL_DEVICE_LOCAL_MEM_SIZE:
      return reply.of<cl_ulong>(48 << 10);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return reply.of<size_t>(1024);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:
    case CL_DEVICE_MAX_COMPUTE_UNITS:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
      return reply.of<cl_uint>(1);
    case CL_DEVICE_DOUBLE_FP_CONFIG:
      return reply.of<cl_device_fp_config>(CL_FP_FMA);
    default:
      return CL_INVALID_VALUE;
  }
}

// The test's `edits` are triples: in any source that contains the first text, the second is replaced by the third.
// They make a compiler that refuses, miscompiles or slows the chosen kernels.
cl_program program_from_source(cl_context context, cl_uint /*count*/, const char** texts, const size_t* /*lengths*/,
                               cl_int* status) {
  const FakeDevice* device = owner(context);
  std::string source = texts[0];
  for (const auto& [mark, from, to] : device->spec.value("edits", std::vector<std::array<std::string, 3>>{})) {
    const size_t place = source.find(from);
    if (source.find(mark) != std::string::npos && place != std::string::npos) source.replace(place, from.size(), to);
  }
  const char* text = source.c_str();
  return adopt(pocl_table.clCreateProgramWithSource(context, 1, &text, nullptr, status), device);
}

// An edit may also make the compiler end the process, in one of these ways.
void crash_if_asked(cl_program program) {
  size_t size = 0;
  pocl_table.clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, nullptr, &size);
  std::string source(size, '\0');
  pocl_table.clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source.data(), nullptr);
  if (source.find("#pragma exit") != std::string::npos) std::exit(0);  // NOLINT(concurrency-mt-unsafe)
  if (source.find("#pragma abort") != std::string::npos) std::abort();
  if (source.find("#pragma kill") != std::string::npos) std::raise(SIGKILL);
  if (source.find("#pragma fault") != std::string::npos) __builtin_trap();
}

cl_int build(cl_program program, cl_uint /*count*/, const cl_device_id* /*devices*/, const char* options,
             void (*notify)(cl_program, void*), void* data) {
  if (const FakeDevice* device = owner(program)) {
    std::ofstream(device->spec.value("compile_log", ""), std::ios::app) << "compiled\n";
    std::this_thread::sleep_for(std::chrono::duration<double>(device->spec.value("compile_seconds", 0.0)));
  }
  crash_if_asked(program);
  const std::string all = options, known_to_pocl = all.substr(0, all.find(" -O2"));  // The rest are for Rusticl.
  return pocl_table.clBuildProgram(program, 0, nullptr, known_to_pocl.c_str(), notify, data);
}

void load_pocl() {
  void* const library = ::dlopen("libpocl.so.2", RTLD_NOW);
  const auto find = reinterpret_cast<void* (*)(const char*)>(::dlsym(library, "clGetExtensionFunctionAddress"));
  cl_platform_id platform = nullptr;
  reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(find("clIcdGetPlatformIDsKHR"))(1, &platform, nullptr);
  patched_table = pocl_table = **reinterpret_cast<cl_icd_dispatch**>(platform);
  pocl_table.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &pocl_device, nullptr);

  patched_table.clCreateProgramWithSource = program_from_source;
  patched_table.clBuildProgram = build;
  patched_table.clCreateCommandQueue = [](cl_context context, cl_device_id, auto... rest) {
    return pocl_table.clCreateCommandQueue(context, pocl_device, rest...);
  };
  patched_table.clCreateProgramWithBinary = [](cl_context context, cl_uint, const cl_device_id*, auto... rest) {
    return adopt(pocl_table.clCreateProgramWithBinary(context, 1, &pocl_device, rest...), nullptr);
  };
  patched_table.clGetProgramBuildInfo = [](cl_program program, cl_device_id, auto... rest) {
    return pocl_table.clGetProgramBuildInfo(program, pocl_device, rest...);
  };
}

cl_context create_context(const cl_context_properties* /*properties*/, cl_uint /*count*/, const cl_device_id* ids,
                          void (*notify)(const char*, const void*, size_t, void*), void* data, cl_int* status) {
  const auto* device = reinterpret_cast<const FakeDevice*>(ids[0]);
  if (device->spec.contains("context_error")) {
    *status = device->spec["context_error"];
    return nullptr;
  }
  static std::once_flag loaded;
  std::call_once(loaded, load_pocl);
  return adopt(pocl_table.clCreateContext(nullptr, 1, &pocl_device, notify, data, status), device);
}

std::list<Platform> read_platforms() {
  own_table.clGetPlatformInfo = platform_info;
  own_table.clGetDeviceIDs = device_ids;
  own_table.clGetDeviceInfo = device_info;
  own_table.clRetainDevice = own_table.clReleaseDevice = [](cl_device_id) { return CL_SUCCESS; };
  own_table.clCreateContext = create_context;

  std::list<Platform> platforms;
  std::ifstream file(std::getenv("GIMPSD_FAKE_ICD"));  // NOLINT(concurrency-mt-unsafe)
  for (const Json& spec : Json::parse(file)) {
    const std::string name = spec["platform"];
    if (platforms.empty() || platforms.back().name != name) platforms.push_back({.name = name});
    platforms.back().devices.push_back({.platform = &platforms.back(), .spec = spec});
  }
  return platforms;
}

cl_int platform_ids(cl_uint room, cl_platform_id* ids, cl_uint* count) {
  static std::list<Platform> platforms = read_platforms();
  return list(platforms, room, ids, count);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" void* clGetExtensionFunctionAddress(const char* name) {
  if (std::strcmp(name, "clIcdGetPlatformIDsKHR") == 0) return reinterpret_cast<void*>(platform_ids);
  return std::strcmp(name, "clGetPlatformInfo") == 0 ? reinterpret_cast<void*>(platform_info) : nullptr;
}
