#include "daemon/common/files.h"

#include <atomic>
#include <thread>

#include "tests/support/catch.h"
#include "tests/support/scratch.h"

using namespace gimpsd;

TEST_CASE("a file is replaced whole, in a folder made for it") {
  const Scratch scratch;
  const auto path = scratch / "new/file";
  replace_file(path, "a long first text");
  replace_file(path, std::string("a\0b", 3));
  CHECK(read_file(path) == std::string("a\0b", 3));
  CHECK(std::distance(std::filesystem::directory_iterator(scratch / "new"), {}) == 1);
}

TEST_CASE("a file that is replaced while it is read gives the old content or the new") {
  const Scratch scratch;
  replace_file(scratch / "short", "PRP=11\n");
  replace_file(scratch / "long", "PRP=1000003\n");
  std::filesystem::create_hard_link(scratch / "short", scratch / "file");
  std::atomic<bool> over = false;
  const std::jthread editor([&] {
    for (int round = 0; round < 4000; ++round) {
      std::filesystem::create_hard_link(scratch / (round % 2 == 0 ? "long" : "short"), scratch / "draft");
      std::filesystem::rename(scratch / "draft", scratch / "file");
    }
    over = true;
  });
  std::string content = "PRP=11\n";
  while (!over && content.ends_with('\n')) content = read_file(scratch / "file");
  CHECK_THAT(content, Catch::Equals("PRP=11\n") || Catch::Equals("PRP=1000003\n"));
}

TEST_CASE("a failure names the file and the cause") {
  const Scratch scratch;
  CHECK_THROWS_WITH(read_file(scratch / "absent"), contains("absent") && contains("No such file"));
}
