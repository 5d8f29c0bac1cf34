// worktodo.txt as a document. The file is the user's, so an edit changes the lines that it is about and no other byte.
#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "primenet/assignment.h"
#include "primenet/block_list.h"
#include "primenet/result.h"

namespace gimpsd::primenet {

// The file as a whole is refused, since it is past a limit.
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

  // Of a block of lines.
  struct Summary {
    explicit Summary(const std::vector<Line>& lines);
    std::string text;
    std::vector<uint32_t> exponents;  // ascending
    std::vector<Worker> workers;      // of the lines that are not blank
    size_t certs = 0;
    size_t wrong = 0;
  };
  using Lines = BlockList<Line, Summary>;

  // Picks lines by their assignments. One that names an exponent is quick even in a long file.
  struct Choice {
    template <std::predicate<const Assignment&> Test>
    Choice(Test given) : test(std::move(given)) {}  // NOLINT(google-explicit-constructor)
    Choice(uint32_t p, std::function<bool(const Assignment&)> given) : exponent(p), test(std::move(given)) {}

    bool operator()(const Line& line) const;
    bool may_be_in(const Summary& block) const;

    uint32_t exponent = 0;  // 0: any
    std::function<bool(const Assignment&)> test;
  };

  Worktodo() = default;
  explicit Worktodo(std::string_view text);

  // For refusing a file before it is read.
  static void check_size(size_t bytes);
  // One line by itself, as it would be read in that worker's section.
  static Line line_of(std::string_view text, Worker worker);

  std::string text() const;
  const Lines& lines() const { return lines_; }

  // Reads on after the last line, which must have its ending.
  void append_text(std::string_view text);

  // Adds to the end of the worker's section, which is made if need be.
  void add(const Assignment& assignment, Worker worker);
  // The same, but ahead of the other work in the line's section.
  void add_first(const Line& line);

  // Adds the other's lines to the same sections here, and returns them. A line that is here already is left out, so
  // that merging twice is harmless.
  std::vector<Line> merge(const Worktodo& other);

  // These act on every line whose assignment is chosen, and say whether there was one.
  bool remove(const Choice& chosen);
  bool set_aid(const Choice& chosen, std::string_view aid);  // "N/A" and "" too
  // Rewrites each to what remains of it, or removes it if nothing does.
  bool advance(const Choice& chosen, const std::function<std::optional<Assignment>(const Assignment&)>& remains);
  bool advance(const Choice& chosen, const Result& result);
  bool comment_out(const Choice& chosen);

  const Line* find_line(const Choice& chosen) const;
  const Assignment* find(const Choice& chosen) const;
  const Assignment* find_cert(const Choice& chosen) const;
  // Whether a comment holds nothing but a line of that exponent that would be chosen.
  bool has_commented_out(const Choice& chosen) const;

 private:
  void append(std::vector<Line> lines, Worker worker);
  void insert(size_t block, size_t index, std::vector<Line> lines);
  // A line for which there is no new text is removed.
  bool rewrite(const Choice& chosen, const std::function<std::optional<std::string>(const Line&)>& new_text);

  bool has_mark_ = false;  // the file starts with a byte order mark
  Lines lines_;
};

inline Worktodo::Choice has_aid(std::string aid, uint32_t exponent = 0) {
  return {exponent, [aid = std::move(aid)](const Assignment& line) { return line.aid == aid; }};
}

}  // namespace gimpsd::primenet
