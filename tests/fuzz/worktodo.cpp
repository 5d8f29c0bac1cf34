// worktodo.txt keeps every byte, and each assignment survives being written, and being given an AID.
#include "primenet/worktodo.h"

#include <string>

#include "tests/fuzz/fuzz.h"

using namespace gimpsd::primenet;

void try_input(std::string_view input) {
  try {
    Worktodo worktodo(input);
    require(worktodo.text() == input);
    const Worktodo before = worktodo;
    const std::string aid(32, 'A');
    worktodo.set_aid([](const Assignment&) { return true; }, aid);
    for (size_t i = 0; i < before.lines().size(); ++i) {
      std::optional<Assignment> assignment = before.lines().at(i).assignment;
      if (!assignment) continue;
      require(parse_assignment(to_line(*assignment)) == *assignment);
      require(!describe(*assignment).empty());
      assignment->aid = aid;
      assignment->never_register = false;
      require(worktodo.lines().at(i).assignment == assignment);
    }
  } catch (const BadWorktodo&) {
    return;
  }
}
