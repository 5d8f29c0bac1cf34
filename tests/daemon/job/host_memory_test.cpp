// A job that is too large for the host's memory is refused, with the name of the limit.
#include "daemon/job/host_memory.h"

#include <sys/resource.h>

#include "daemon/common/files.h"
#include "tests/support/catch.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

using namespace gimpsd;
using namespace gimpsd::job;

TEST_CASE("the tightest control group above the process is the limit, in either version") {
  const Scratch root;
  const bool is_version_2 = GENERATE(true, false);
  const std::filesystem::path groups = root / "sys/fs/cgroup" / (is_version_2 ? "" : "memory");
  const std::string file = is_version_2 ? "memory.max" : "memory.limit_in_bytes";
  replace_file(root / "proc/self/cgroup", is_version_2 ? "0::/a/b:c\n" : "5:cpu:/x\n4:memory:/a/b:c\n");
  replace_file(groups / "a/b:c" / file, is_version_2 ? "max\n" : "9223372036854771712\n");
  replace_file(groups / "a" / file, "536870912\n");
  replace_file(groups / "x" / file, "1024\n");
  const MemoryLimit limit = tightest_memory_limit(root.path());
  CHECK(limit.bytes == 512 << 20);
  CHECK_THROWS_WITH(require_host_memory(512 << 20, limit), contains(file) && contains("is 512 MiB"));
}

// The sanitizers need far more address space than this. They are built with clang.
#ifndef __clang__
TEST_CASE("under a limit on address space, a job that fits runs, and one that does not is refused") {
  const auto [line, fits] = GENERATE(table<std::string, bool>({{"Pminus1=1,2,1307,-1,1000,30000", true},
                                                               {"Pminus1=1,2,1307,-1,1000000000,1", false},
                                                               {"PRP=1000000007", false}}));
  const Scratch state;
  rlimit usual{};
  ::getrlimit(RLIMIT_AS, &usual);
  const rlimit tight{1536 << 20, usual.rlim_max};
  ::setrlimit(RLIMIT_AS, &tight);
  Process test({"test", line, "--device", "gmp", "--dir", state.path()});
  ::setrlimit(RLIMIT_AS, &usual);
  const Ended ended = test.wait();
  CHECK(ended.code == (fits ? 0 : 2));
  CHECK(contains("(ulimit -v) is 1536 MiB").match(ended.err) != fits);
}
#endif
