// Parses and validates the settings file, which is TOML. sections() maps every key to a Reader, a function that checks
// the key's value and stores it in the right member of Settings.
#include "config/settings.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <charconv>
#include <fstream>
#include <functional>
#include <map>
#include <numeric>
#include <ranges>
#include <set>
#include <sstream>
#include <utility>

#include "config/text_encoding.h"

namespace gimpsd::config {
namespace {

constexpr size_t largest_file = size_t{1} << 20;
constexpr uint32_t largest_exponent = uint32_t{1} << 31;

using Reader = std::function<void(const std::string& name, const toml::node& value)>;
using Keys = std::map<std::string, Reader>;

[[noreturn]] void refuse(const toml::source_region& where, std::string_view why) {
  throw BadSettings(fmt::format("{}:{}: {}", *where.path, where.begin.line, why));
}

[[noreturn]] void refuse(std::string_view name, const toml::node& value, std::string_view expected) {
  refuse(value.source(), fmt::format("{} must be {}", name, expected));
}

std::string lower(std::string_view text) { return boost::to_lower_copy(std::string(text)); }

// The text of a string or an integer value. A value of any other type gives "".
std::string spelling(const toml::node& value) {
  return value.is_integer() ? std::to_string(value.value_or(int64_t{0})) : value.value_or(std::string());
}

std::string word(const toml::node& value) { return lower(spelling(value)); }

// The Levenshtein distance, computed one row of the table at a time.
size_t distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (c != b[j - 1])}));
    }
  }
  return row.back();
}

// The key of `valid` that is most like the name, for suggesting a correction.
template <typename Map>
std::string nearest(std::string_view name, const Map& valid) {
  name = name.substr(0, 100);
  return std::ranges::min_element(valid, {}, [&](const auto& entry) { return distance(name, entry.first); })->first;
}

template <typename Number, typename Target>
Reader number(Target& target, Number least, Number most) {
  return [&target, least, most](const std::string& name, const toml::node& value) {
    const auto given = value.is_number() ? value.value<Number>() : std::nullopt;
    if (!given || !(*given >= least && *given <= most)) {
      refuse(name, value,
             fmt::format("a {}number from {} to {}, without quotes", std::is_integral_v<Number> ? "whole " : "", least,
                         most));
    }
    target = Number{*given};
  };
}

Reader exponent(uint32_t& target) { return number<uint32_t>(target, 0, largest_exponent); }

Reader boolean(bool& target) {
  return [&target](const std::string& name, const toml::node& value) {
    if (!value.is_boolean()) refuse(name, value, "true or false, without quotes");
    target = *value.value<bool>();
  };
}

template <typename Target>
Reader text(Target& target, const char* expected, bool (*valid)(std::string_view) = nullptr) {
  return [&target, expected, valid](const std::string& name, const toml::node& value) {
    const auto given = value.value<std::string>();
    const auto is_control = [](unsigned char c) { return std::iscntrl(c) != 0; };
    if (!given || std::ranges::any_of(*given, is_control) || (valid && !valid(*given))) {
      refuse(name, value, fmt::format("{}, in quotes", expected));
    }
    target = *given;
  };
}

bool is_url(std::string_view url) {
  const size_t host = url.starts_with("https://") ? 8 : url.starts_with("http://") ? 7 : url.size();
  return host < url.size() && url[host] != '/' && url.find_first_of(" #") == url.npos;
}

bool is_base_url(std::string_view url) { return is_url(url) && url.find('?') == url.npos; }

Reader address(std::string& target) {
  return text(target, "an https:// or http:// address without a query", is_base_url);
}

Reader address_or_off(std::optional<std::string>& target) {
  return text(target, R"(an https:// or http:// address without a query, or "" for none)",
              [](std::string_view url) { return url.empty() || is_base_url(url); });
}

Reader optional_address(std::string& target) {
  return text(target, "an https:// or http:// address",
              [](std::string_view url) { return url.empty() || is_url(url); });
}

Reader listen(std::string& target) {
  return text(
      target, R"(an address and port such as "127.0.0.1:8719" or "[::]:8719", or "" for none)",
      [](std::string_view given) {
        const size_t colon = given.rfind(':');
        uint16_t port = 0;
        const auto [end, error] = std::from_chars(given.data() + (colon + 1), given.data() + given.size(), port);
        return given.empty() || (colon != given.npos && error == std::errc{} && end == given.data() + given.size());
      });
}

Reader jobs(std::optional<unsigned>& target) {
  return [&target](const std::string& name, const toml::node& value) {
    const std::string given = word(value);
    if (given != "1" && given != "2" && given != "auto") refuse(name, value, R"(1, 2 or "auto")");
    target = given == "auto" ? std::nullopt : std::optional(given == "1" ? 1U : 2U);
  };
}

Reader one_of(std::string& target, std::vector<std::string> choices) {
  return [&target, choices = std::move(choices)](const std::string& name, const toml::node& value) {
    target = lower(value.value_or(""));
    if (std::ranges::count(choices, target) > 0) return;
    refuse(name, value,
           fmt::format(R"("{}" or "{}")", fmt::join(choices.begin(), choices.end() - 1, R"(", ")"), choices.back()));
  };
}

Reader work(unsigned& target) {
  return [&target](const std::string& name, const toml::node& value) {
    // "prp-dc" maps to 155 and not to 151, for which PrimeNet often assigns Lucas-Lehmer tests.
    static const std::map<std::string, unsigned> named{{"prp", 150},    {"record", 152}, {"100m-digit", 153},
                                                       {"prp-dc", 155}, {"ll-dc", 101},  {"cofactor", 160},
                                                       {"p-1", 4},      {"tf", 12}};
    static constexpr std::array<unsigned, 18> runnable{0,   1,   2,   4,   12,  100, 101, 102, 104,
                                                       106, 150, 151, 152, 153, 154, 155, 160, 161};
    const std::string given = word(value);
    const auto code = std::ranges::find(runnable, given, [](unsigned each) { return std::to_string(each); });
    if (code == runnable.end() && !named.contains(given)) {
      refuse(
          name, value,
          fmt::format(R"(work that this version runs: "{}", or PrimeNet's number {}; the nearest is "{}")",
                      fmt::join(std::views::keys(named), R"(", ")"), fmt::join(runnable, ", "), nearest(given, named)));
    }
    target = code != runnable.end() ? *code : named.at(given);
  };
}

// Reads an array of strings or integers. `read` converts one element, and returns nullopt if the element is invalid.
template <typename Item>
Reader list(std::vector<Item>& target, const char* expected, std::optional<Item> (*read)(const std::string&)) {
  return [&target, expected, read](const std::string& name, const toml::node& value) {
    if (!value.is_array()) refuse(name, value, expected);
    target.clear();
    for (const toml::node& node : *value.as_array()) {
      const std::optional<Item> item = read(spelling(node));
      if (!item) refuse(name, node, expected);
      target.push_back(*item);
    }
  };
}

std::optional<std::string> unless_empty(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

// Accepts a host name or address without a port. An IPv6 address must be written without brackets.
std::optional<std::string> host_name(const std::string& text) {
  const bool has_port = std::ranges::count(text, ':') == 1;
  return has_port || text.find_first_of("/[* ") != text.npos ? std::nullopt : unless_empty(lower(text));
}

std::optional<Period> period(const std::string& text) {
  using std::chrono::hours, std::chrono::minutes;
  std::istringstream stream(text);
  const auto time = [&]() -> std::optional<minutes> {
    int hour = -1, minute = -1;
    char colon = 0;
    stream >> hour >> colon >> minute;
    if (!stream || hour < 0 || colon != ':' || minute < 0 || minute > 59) return std::nullopt;
    const minutes since_midnight = hours(hour) + minutes(minute);
    return since_midnight <= hours(24) ? std::optional(since_midnight) : std::nullopt;
  };
  char dash = 0, more = 0;
  const auto from = time();
  stream >> dash;
  const auto to = time();
  if (!from || dash != '-' || !to || from == to || stream >> more) return std::nullopt;
  return Period{*from, *to};
}

Keys queue_keys(DeviceSettings& device) {
  return {{"work", work(device.work)},
          {"days_of_work", number(device.days_of_work, 0.0, 180.0)},
          {"max_assignments", number(device.max_assignments, 0U, 1000U)},
          {"min_exponent", exponent(device.min_exponent)},
          {"max_exponent", exponent(device.max_exponent)},
          {"min_bits", number(device.min_bits, 0U, 95U)},
          {"max_bits", number(device.max_bits, 0U, 95U)},
          {"cert", boolean(device.cert)}};
}

Keys engine_keys(DeviceSettings& device) {
  return {
      {"arithmetic", one_of(device.arithmetic, {"auto", "fp64", "integer"})},
      {"ll_check", one_of(device.ll_check, {"twice", "jacobi"})},
      {"memory_gib", number(device.memory_gib, 0.0, 1e6)},
      {"jobs", jobs(device.jobs)},
      {"max_celsius", number(device.max_celsius, 20.0, 120.0)},
      {"pause_daily", list(device.pause_daily, R"(a list of periods, such as ["07:00-09:00", "22:30-01:00"])", period)},
      {"hang_seconds", number(device.hang_seconds, 1.0, 86400.0)}};
}

std::map<std::string, Keys> sections(Settings& settings) {
  Keys primenet = queue_keys(settings.every_device);
  primenet.insert({{"user", text(settings.primenet.user, name_rule, is_primenet_name)},
                   {"computer", text(settings.primenet.computer, name_rule, is_primenet_name)},
                   {"offline", boolean(settings.primenet.offline)},
                   {"cert_percent", number(settings.primenet.cert_percent, 1U, 100U)},
                   {"cert_min_exponent", exponent(settings.primenet.cert_min_exponent)},
                   {"hold_primes", boolean(settings.primenet.hold_primes)},
                   {"url", address(settings.primenet.url)},
                   {"proof_url", address(settings.primenet.proof_url)},
                   {"mersenne_ca_url", address_or_off(settings.primenet.mersenne_ca_url)},
                   {"retry_seconds", number(settings.primenet.retry_seconds, 0.01, 86400.0)}});
  Keys devices = engine_keys(settings.every_device);
  devices.emplace("use",
                  list(settings.use_devices, R"(a list of devices, such as ["0", "0000:41:00.0"])", unless_empty));
  return {
      {"primenet", primenet},
      {"devices", devices},
      {"device", {}},
      {"proof",
       {{"power", number(settings.proof.power, 0U, 15U)},
        {"archive_dir", text(settings.proof.archive_dir, "a folder")},
        {"upload_mbps", number(settings.proof.upload_mbps, 0.0, 1e6)}}},
      {"storage",
       {{"checkpoint_seconds", number(settings.storage.checkpoint_seconds, 0.01, 604800.0)},
        {"residue_dir", text(settings.storage.residue_dir, "a folder")},
        {"max_gib", number(settings.storage.max_gib, 0.0, 1e6)},
        {"keep_free_gib", number(settings.storage.keep_free_gib, 0.0, 1e6)}}},
      {"alerts",
       {{"webhook", optional_address(settings.alerts.webhook)},
        {"command",
         list(
             settings.alerts.command,
             R"(a list of a program and its arguments, such as ["/usr/local/bin/notify", "gimpsd"]; no shell reads it)",
             unless_empty)},
        {"heartbeat", optional_address(settings.alerts.heartbeat)},
        {"heartbeat_seconds", number(settings.alerts.heartbeat_seconds, 0.1, 86400.0)}}},
      {"status",
       {{"listen", listen(settings.status_listen)},
        {"hosts", list(settings.status_hosts, R"(a list of host names without ports, such as ["gimps.example.org"])",
                       host_name)}}}};
}

// The advice for an unknown name: its proper section if it is a key of another section, or else the nearest valid name.
std::string hint(const std::string& name, const std::string& nearest_here) {
  Settings unused;
  for (const auto& [section, keys] : sections(unused)) {
    if (keys.contains(name)) return fmt::format("it belongs in [{}]", section);
  }
  return fmt::format("the nearest valid name is '{}'", nearest_here);
}

const toml::table& as_section(std::string_view name, const toml::node& node) {
  if (!node.is_table()) refuse(name, node, fmt::format("a section, written [{}]", name));
  return *node.as_table();
}

void read_section(const std::string& section, const toml::node& node, const Keys& keys) {
  std::set<std::string> seen;
  for (const auto& [key, value] : as_section(section, node)) {
    const std::string name = lower(key.str());
    if (!keys.contains(name)) {
      refuse(key.source(),
             fmt::format("unknown key '{:.60}' in [{}]; {}", key.str(), section, hint(name, nearest(name, keys))));
    }
    if (!seen.insert(name).second) refuse(key.source(), fmt::format("{} is set twice", name));
    keys.at(name)(name, value);
  }
}

void check_range(const DeviceSettings& device, const toml::node& section) {
  if (device.max_exponent != 0 && device.min_exponent > device.max_exponent) {
    refuse(section.source(), "min_exponent is above max_exponent");
  }
  if (device.max_bits != 0 && device.min_bits > device.max_bits) refuse(section.source(), "min_bits is above max_bits");
}

void read_device_sections(const toml::node& node, Settings& settings) {
  for (const auto& [selector, section] : as_section("device", node)) {
    if (!section.is_table()) refuse(selector.source(), R"(write [devices] for all devices, or [device."0"] for one)");
    DeviceSettings device = settings.every_device;
    Keys keys = queue_keys(device);
    keys.merge(engine_keys(device));
    read_section(fmt::format("device.\"{:.60}\"", selector.str()), section, keys);
    check_range(device, section);
    settings.device_sections.push_back({std::string(selector.str()), device});
  }
}

// Guards against a stack overflow: each dot in a key nests a table, and toml++ recurses into them without a limit.
void check_dots(std::string_view text, const std::string& file_name) {
  for (size_t line = 1, dots = 0; const char c : text) {
    if (c == '.' && ++dots > 256)
      throw BadSettings(fmt::format("{}:{}: a line may hold at most 256 dots", file_name, line));
    if (c != '\n') continue;
    ++line;
    dots = 0;
  }
}

toml::table parse_toml(std::string_view bytes, const std::string& file_name) {
  if (bytes.size() > largest_file) throw BadSettings(file_name + ": a settings file may hold at most 1 MiB");
  const std::string text = decode(std::string(bytes)).utf8;
  check_dots(text, file_name);
  try {
    return toml::parse(text, std::string_view(file_name));
  } catch (const toml::parse_error& error) {
    throw BadSettings(fmt::format("{}:{}: {}", file_name, error.source().begin.line, error.description()));
  }
}

}  // namespace

bool is_primenet_name(std::string_view name) {
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_'; };
  return name.size() <= 20 && std::ranges::all_of(name, allowed);
}

Settings parse_settings(std::string_view text, const std::string& file_name) {
  const toml::table file = parse_toml(text, file_name);
  Settings settings;
  const auto known = sections(settings);
  // The [device."..."] sections are read last, because they inherit from the other sections.
  const toml::node* devices = nullptr;
  for (const auto& [key, node] : file) {
    const std::string name = lower(key.str());
    if (!known.contains(name)) {
      refuse(key.source(), fmt::format("unknown {} '{:.60}'; {}", node.is_table() ? "section" : "key", key.str(),
                                       hint(name, nearest(name, known))));
    }
    if (name == "device") {
      devices = &node;
    } else {
      read_section(name, node, known.at(name));
      check_range(settings.every_device, node);
    }
  }
  if (devices) read_device_sections(*devices, settings);
  return settings;
}

std::vector<std::string> keep_fixed_settings(Settings& fresh, const Settings& running) {
  std::vector<std::string> names;
  const auto keep = [&](const char* name, auto& value, const auto& running_value) {
    if (std::exchange(value, running_value) != running_value) names.emplace_back(name);
  };
  keep("user", fresh.primenet.user, running.primenet.user);
  keep("computer", fresh.primenet.computer, running.primenet.computer);
  keep("offline", fresh.primenet.offline, running.primenet.offline);
  keep("url", fresh.primenet.url, running.primenet.url);
  keep("proof_url", fresh.primenet.proof_url, running.primenet.proof_url);
  keep("mersenne_ca_url", fresh.primenet.mersenne_ca_url, running.primenet.mersenne_ca_url);
  keep("use", fresh.use_devices, running.use_devices);
  keep("archive_dir", fresh.proof.archive_dir, running.proof.archive_dir);
  keep("upload_mbps", fresh.proof.upload_mbps, running.proof.upload_mbps);
  keep("residue_dir", fresh.storage.residue_dir, running.storage.residue_dir);
  keep("listen", fresh.status_listen, running.status_listen);
  return names;
}

Settings load_settings(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream && errno == ENOENT) return {};
  std::string text(largest_file + 1, '\0');
  stream.read(text.data(), std::ssize(text));
  if (!stream.is_open() || stream.bad()) {
    throw BadSettings(fmt::format("{}: cannot read: {}", file.string(), std::generic_category().message(errno)));
  }
  text.resize(stream.gcount());
  return parse_settings(text, file.string());
}

}  // namespace gimpsd::config
