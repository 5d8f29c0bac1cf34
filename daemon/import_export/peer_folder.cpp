#include "daemon/import_export/peer_folder.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/property_tree/ini_parser.hpp>
#include <cstdlib>
#include <map>
#include <sstream>
#include <stdexcept>
#include <unordered_set>

#include "config/text_encoding.h"
#include "daemon/common/files.h"
#include "daemon/store/worktodo_file.h"
#include "engine/math/numbers.h"
#include "primenet/server_text.h"

namespace gimpsd::import_export {
namespace fs = std::filesystem;
using Tree = boost::property_tree::ptree;
namespace {

constexpr uint64_t most_mib_of_settings = 1;
constexpr uint64_t most_mib_of_results = 128;

bool is_named(const fs::path& file, std::initializer_list<const char*> patterns) {
  return std::ranges::any_of(
      patterns, [&](const char* pattern) { return ::fnmatch(pattern, file.filename().c_str(), FNM_CASEFOLD) == 0; });
}

std::istringstream open_text(const fs::path& file, uint64_t most_mib) {
  if (fs::file_size(file) > most_mib << 20) {
    throw std::invalid_argument(fmt::format("{}: such a file may hold at most {} MiB", file.string(), most_mib));
  }
  std::string text = config::decode(read_file(file)).utf8;
  if (text.find('\0') < 2) {
    throw std::invalid_argument(
        fmt::format("{}: the file is not text, or is UTF-16 without a byte order mark", file.string()));
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return std::istringstream(std::move(text));
}

const Tree& child(const Tree& tree, std::string_view name) {
  static const Tree none;
  const auto found = std::ranges::find_if(tree, [&](const auto& entry) { return boost::iequals(entry.first, name); });
  return found == tree.end() ? none : found->second;
}

Tree read_primenet_section(const fs::path& file) {
  try {
    Tree tree;
    std::istringstream text = open_text(file, most_mib_of_settings);
    boost::property_tree::read_ini(text, tree);
    return child(tree, "PrimeNet");
  } catch (const boost::property_tree::ini_parser_error& error) {
    throw std::invalid_argument(fmt::format("{}:{}: {}", file.string(), error.line(), error.message()));
  }
}

// config.txt holds options as they would stand on the command line.
void read_options(const fs::path& file, PeerFolder& folder) {
  std::istringstream text = open_text(file, most_mib_of_settings);
  for (std::string line; std::getline(text, line);) {
    std::istringstream words(line.substr(0, line.find('#')));
    for (std::string word, before; words >> word; before = word) {
      if (before == "-device" || before == "-d") folder.device = word;
      if (before == "-pci") folder.device = std::ranges::count(word, ':') == 1 ? "0000:" + word : word;
      if (before == "-tmpDir") folder.elsewhere = folder.path / word;
      if (before == "-pool") folder.pool = folder.path / word;
    }
  }
}

void read_work(const fs::path& file, std::vector<WorkLine>& work) {
  using Line = primenet::Worktodo::Line;
  const primenet::Worktodo worktodo = store::read_worktodo(file);
  for (size_t number = 0; const Line& line : worktodo.lines()) {
    ++number;
    if (line.kind == Line::Kind::comment || line.kind == Line::Kind::section) continue;
    work.push_back({fmt::format("{}:{}", file.string(), number), line});
  }
}

std::vector<ResultLine> read_results(const std::vector<fs::path>& files) {
  std::vector<ResultLine> results;
  for (const fs::path& file : files) {
    std::istringstream text = open_text(file, most_mib_of_results);
    std::string line;
    for (size_t number = 1; std::getline(text, line); ++number) {
      boost::trim(line);
      if (!line.empty()) results.push_back({fmt::format("{}:{}", file.string(), number), line});
    }
  }
  return results;
}

// A result is sent if AutoPrimeNet, or gpuowl's own script, has copied its line to a second file.
std::vector<ResultLine> read_results(const std::vector<fs::path>& files, const std::vector<fs::path>& copies) {
  std::unordered_set<std::string> sent;
  for (ResultLine& copy : read_results(copies)) sent.insert(std::move(copy.text));
  std::vector<ResultLine> results = read_results(files);
  for (ResultLine& result : results) result.sent = sent.contains(result.text);
  return results;
}

// The exponent that follows the prefix in a name, or 0.
uint32_t exponent_in(const fs::path& path, std::string_view prefix) {
  const std::string name = path.filename();
  const uint64_t p = name.starts_with(prefix) ? std::strtoull(name.c_str() + prefix.size(), nullptr, 10) : 0;
  return is_exponent(p) ? static_cast<uint32_t>(p) : 0;
}

std::vector<Saves> find_saves(const fs::path& folder) {
  using enum job::SaveFormat;
  std::map<std::pair<uint32_t, job::SaveFormat>, std::vector<fs::path>> found;
  for (const fs::path& entry : fs::directory_iterator(folder)) {
    if (is_named(entry, {"M*.ckp"})) found[{exponent_in(entry, "M"), factoring}].push_back(entry);
    if (is_named(entry, {"M*.cert"})) found[{exponent_in(entry, "M"), cert}].push_back(entry);
    if (!is_named(entry, {"[0-9]*", "ll-*"})) continue;
    for (const fs::path& file : files_in(entry)) {
      if (file.extension() == ".prp") found[{exponent_in(entry, ""), prp}].push_back(file);
      if (file.extension() == ".ll") found[{exponent_in(entry, "ll-"), lucas_lehmer}].push_back(file);
    }
  }
  std::vector<Saves> saves;
  for (auto& [which, files] : found) {
    // The one without a number is PRPLL's unverified save, which is later than the others.
    std::ranges::sort(files, std::greater{},
                      [](const fs::path& file) { return iteration_of(file).value_or(UINT64_MAX); });
    if (which.first != 0) saves.push_back({which.second, which.first, std::move(files)});
  }
  return saves;
}

}  // namespace

std::string to_file(const Identity& identity) {
  return fmt::format("[PrimeNet]\nusername = {}\nComputerID = {}\nComputerGUID = {}\nHardwareGUID = {}\n",
                     identity.user, identity.computer, identity.guid, identity.hardware_guid);
}

PeerFolder::PeerFolder(fs::path folder) : path(std::move(folder)) {
  if (!is_directory(path)) throw std::invalid_argument(fmt::format("{} is not a folder", path.string()));
  const Tree settings = exists(path / identity_name) ? read_primenet_section(path / identity_name) : Tree();
  const auto setting = [&](std::string_view name) { return child(settings, name).data(); };
  if (!setting("username").empty() || !setting("ComputerGUID").empty()) {
    identity = {setting("username"), setting("ComputerID"), setting("ComputerGUID"), setting("HardwareGUID")};
  }

  std::vector<fs::path> result_files, sent_files;
  for (const fs::path& file : files_in(path)) {
    if (is_named(file, {"config.txt"})) {
      read_options(file, *this);
    } else if (is_named(file, {"worktodo.txt", "worktodo-[0-9]*.txt", "certwork*.txt"}) ||
               file.filename() == setting("workfile")) {
      read_work(file, work);
    } else if (is_named(file, {"results_sent*.txt", "sent.txt"})) {
      sent_files.push_back(file);
    } else if (is_named(file, {"results.txt", "results-[0-9]*.txt", "results.json.txt"}) ||
               file.filename() == setting("resultsfile")) {
      result_files.push_back(file);
    }
  }
  for (const fs::path& file : files_in(path)) {  // Additions wait behind the rest.
    if (is_named(file, {"worktodo*.add", "worktodo.add.txt"})) read_work(file, work);
  }
  results = read_results(result_files, sent_files);
  saves = find_saves(path);
  proofs = files_in(path / "proof");
  std::erase_if(proofs, [](const fs::path& file) { return file.extension() != ".proof"; });
}

fs::path PeerFolder::residue_folder(uint32_t p) const {
  const fs::path within = fs::path(std::to_string(p)) / "proof";
  return !elsewhere.empty() && exists(elsewhere / within) ? elsewhere / within : path / within;
}

std::optional<uint64_t> iteration_of(const fs::path& file) {
  const std::string name = file.extension() == ".prp" || file.extension() == ".ll" ? file.stem() : file.filename();
  return primenet::to_number<uint64_t>(std::string_view(name).substr(name.find('-') + 1));
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  if (!is_directory(folder)) return files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.is_regular_file()) files.push_back(entry);
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace gimpsd::import_export
