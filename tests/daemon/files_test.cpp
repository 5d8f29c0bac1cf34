#include "daemon/files.h"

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

TEST_CASE("a failure names the file and the cause") {
  const Scratch scratch;
  CHECK_THROWS_WITH(read_file(scratch / "absent"), contains("absent") && contains("No such file"));
}
