// worktodo.txt as a document. The file is the user's, so an edit changes the lines that it is about and no other byte.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "primenet/assignment.h"
#include "primenet/result.h"

namespace gimpsd::primenet {

// The file as a whole is refused: it is UTF-16, or past a limit.
struct BadWorktodo : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

class Worktodo {
 public:
  static constexpr size_t most_bytes = size_t{32} << 20;
  static constexpr size_t most_lines = 100'000;
  static constexpr size_t most_line_bytes = size_t{64} << 10;
  static constexpr unsigned most_workers = 1024;

  // Whose queue a line is in. `[Worker #1]` is worker 0; lines before any section have none.
  using Worker = std::optional<unsigned>;

  struct Line {
    enum class Kind {
      comment,   // or blank
      section,   // [Worker #n]
      runnable,  // has an assignment
      skipped,   // work that gimpsd cannot run, or that is for another program
      wrong,
    };
    Kind kind = Kind::comment;
    std::string text;
    std::string ending;  // empty only for the last line
    Worker worker;
    std::optional<Assignment> assignment;
    std::string reason;  // why it is skipped or wrong
  };

  Worktodo() = default;
  explicit Worktodo(std::string_view text);

  // For refusing a file before it is read.
  static void check_size(size_t bytes);

  std::string text() const;
  const std::vector<Line>& lines() const { return lines_; }

  // Adds to the end of the worker's section, which is made if need be.
  void add(const Assignment& assignment, Worker worker);

  // Adds the other's lines to the same sections here. A line that is here already is left out, so that merging twice
  // is harmless.
  void merge(const Worktodo& other);

  // These act on every line whose assignment is chosen, and say whether there was one.
  using Choice = std::function<bool(const Assignment&)>;
  bool remove(const Choice& chosen);
  bool set_key(const Choice& chosen, std::string_view key);  // "N/A" and "" too
  // Rewrites each to what remains of it after the result, or removes it if nothing does.
  bool advance(const Choice& chosen, const Result& result);
  bool comment_out(const Choice& chosen);

  const Assignment* find(const Choice& chosen) const;

 private:
  void append(std::vector<Line> lines, Worker worker);
  bool rewrite(const Choice& chosen, const std::function<std::string(const std::string&)>& new_text);

  bool has_mark_ = false;  // the file starts with a byte order mark
  std::vector<Line> lines_;
};

inline Worktodo::Choice has_key(std::string key) {
  return [key = std::move(key)](const Assignment& line) { return line.key == key; };
}

}  // namespace gimpsd::primenet
