#include "primenet/worktodo.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <ranges>
#include <unordered_set>

#include "primenet/steps.h"

namespace gimpsd::primenet {
namespace {

using Line = Worktodo::Line;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// Files that were joined together have marks in the middle too.
std::string_view content(std::string_view text) {
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

bool is_comment(std::string_view text) {
  return text.empty() || text[0] == '#' || text[0] == ';' || text.starts_with("//") || text.starts_with("\\\\");
}

unsigned parse_section(std::string_view text) {
  std::string plain;
  for (const unsigned char c : text.substr(0, text.find(']'))) {
    if (std::isspace(c) == 0 && c != '#') plain += static_cast<char>(std::tolower(c));
  }
  constexpr std::string_view start = "[worker";
  const char* end = plain.data() + plain.size();
  unsigned number = 0;
  if (!plain.starts_with(start) || std::from_chars(plain.data() + start.size(), end, number).ptr != end || number < 1 ||
      number > Worktodo::most_workers) {
    throw BadAssignment(fmt::format("a section is written [Worker #1] to [Worker #{}]", Worktodo::most_workers));
  }
  return number - 1;
}

// `worker` is that of the section in which the line stands.
Line parse_line(std::string_view text, std::string_view ending, Worktodo::Worker worker) {
  Line line{.text = std::string(text), .ending = std::string(ending), .worker = worker};
  try {
    if (text.size() > Worktodo::most_line_bytes) throw BadAssignment("a line may hold at most 64 KiB");
    text = content(text);
    if (text.starts_with('[')) {
      line.worker = parse_section(text);
      line.kind = Line::Kind::section;
    } else if (!is_comment(text)) {
      line.assignment = parse_assignment(text);
      line.reason = why_not_runnable(*line.assignment).value_or("");
      line.kind = line.reason.empty() ? Line::Kind::runnable : Line::Kind::skipped;
    }
  } catch (const ForeignWork& foreign) {
    line.kind = Line::Kind::skipped;
    line.reason = foreign.what();
  } catch (const BadAssignment& bad) {
    line.kind = Line::Kind::wrong;
    line.reason = bad.what();
  }
  return line;
}

// With a byte order mark, or with every other byte zero.
bool is_utf16(std::string_view text) {
  return text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
         (text.size() >= 4 && (text[0] == 0) != (text[1] == 0) && (text[2] == 0) != (text[3] == 0));
}

void check_count(size_t lines) {
  if (lines > Worktodo::most_lines) throw BadWorktodo("a worktodo file may hold at most 100,000 lines");
}

}  // namespace

void Worktodo::check_size(size_t bytes) {
  if (bytes > most_bytes) throw BadWorktodo("a worktodo file may hold at most 32 MiB");
}

Worktodo::Worktodo(std::string_view text) : has_mark_(text.starts_with(byte_order_mark)) {
  check_size(text.size());
  if (is_utf16(text)) throw BadWorktodo("the file is UTF-16; save it as UTF-8");
  if (has_mark_) text.remove_prefix(byte_order_mark.size());
  Worker worker;
  while (!text.empty()) {
    check_count(lines_.size() + 1);
    const size_t length = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin();
    const std::string_view ending = text.substr(length, text.substr(length).starts_with("\r\n") ? 2 : 1);
    worker = lines_.emplace_back(parse_line(text.substr(0, length), ending, worker)).worker;
    text.remove_prefix(length + ending.size());
  }
}

std::string Worktodo::text() const {
  std::string text(has_mark_ ? byte_order_mark : "");
  for (const Line& line : lines_) text.append(line.text).append(line.ending);
  return text;
}

void Worktodo::add(const Assignment& assignment, Worker worker) {
  append({parse_line(to_line(assignment), "\n", worker)}, worker);
}

void Worktodo::merge(const Worktodo& other) {
  std::unordered_set<std::string_view> present;
  for (const Line& line : lines_) present.insert(line.text);
  std::map<Worker, std::vector<Line>> additions;
  for (const Line& line : other.lines_) {
    if (line.kind == Line::Kind::section || content(line.text).empty() || present.contains(line.text)) continue;
    additions[line.worker].emplace_back(line).ending = "\n";
  }
  for (auto& [worker, lines] : additions) append(std::move(lines), worker);
  check_size(text().size());
}

void Worktodo::append(std::vector<Line> lines, Worker worker) {
  // Blank lines that set off the next section stay next to it.
  const auto in_section = [&](const Line& line) { return line.worker == worker && !content(line.text).empty(); };
  auto place = std::ranges::find_if(lines_ | std::views::reverse, in_section).base();
  if (worker && place == lines_.begin()) {
    lines.insert(lines.begin(), parse_line(fmt::format("[Worker #{}]", *worker + 1), "\n", worker));
    place = lines_.end();
  }
  check_count(lines_.size() + lines.size());
  if (place != lines_.begin() && std::prev(place)->ending.empty()) std::prev(place)->ending = "\n";
  lines_.insert(place, std::make_move_iterator(lines.begin()), std::make_move_iterator(lines.end()));
}

bool Worktodo::remove(const Choice& chosen) {
  return std::erase_if(lines_, [&](const Line& line) { return line.assignment && chosen(*line.assignment); }) > 0;
}

bool Worktodo::set_key(const Choice& chosen, std::string_view key) {
  return rewrite(chosen, [&](const std::string& text) { return with_key(content(text), key); });
}

bool Worktodo::advance(const Choice& chosen, const Result& result) {
  const bool removed = remove([&](const Assignment& line) { return chosen(line) && !what_remains(line, result); });
  const auto rest = [&](const std::string& text) {
    return to_line(what_remains(parse_assignment(content(text)), result).value());
  };
  return rewrite(chosen, rest) || removed;
}

bool Worktodo::comment_out(const Choice& chosen) {
  return rewrite(chosen, [](const std::string& text) { return "# " + text; });
}

bool Worktodo::rewrite(const Choice& chosen, const std::function<std::string(const std::string&)>& new_text) {
  bool any = false;
  for (Line& line : lines_) {
    if (!line.assignment || !chosen(*line.assignment)) continue;
    line = parse_line(new_text(line.text), line.ending, line.worker);
    any = true;
  }
  return any;
}

const Assignment* Worktodo::find(const Choice& chosen) const {
  const auto line = std::ranges::find_if(lines_, [&](const Line& l) { return l.assignment && chosen(*l.assignment); });
  return line == lines_.end() ? nullptr : &*line->assignment;
}

}  // namespace gimpsd::primenet
