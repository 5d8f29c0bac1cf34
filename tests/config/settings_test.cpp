#include "config/settings.h"

#include <sstream>

#include "tests/support/catch.h"
#include "tests/support/scratch.h"

using namespace gimpsd::config;

namespace {

Settings parse(const std::string& text) { return parse_settings(text, "gimpsd.toml"); }

}  // namespace

TEST_CASE("the example is valid, and so is each setting that it suggests") {
  CHECK_FALSE(parse(example_settings("")).online());
  CHECK(parse(example_settings("ada_example")).primenet.user == "ada_example");

  std::string uncommented;
  std::istringstream example(example_settings(""));
  for (std::string line; std::getline(example, line);) {
    uncommented += (line.starts_with('#') && !line.starts_with("# ") ? line.substr(1) : line) + "\n";
  }
  const Settings suggested = parse(uncommented);
  const Settings defaults;
  CHECK(suggested.every_device == defaults.every_device);
  CHECK(suggested.primenet.url == defaults.primenet.url);
  CHECK(suggested.storage.checkpoint_seconds == defaults.storage.checkpoint_seconds);
  CHECK(suggested.use_devices == std::vector<std::string>{"0", "0000:41:00.0"});
  CHECK(suggested.device_sections.at(0).settings.memory_gib == 4);
  CHECK(suggested.proof.power == 10U);
  CHECK(suggested.storage.max_gib == 100);
}

TEST_CASE("a stand-in for PrimeNet turns mersenne.ca off, unless that has an address of its own") {
  const auto address = [](const std::string& keys) { return parse("[primenet]\n" + keys).primenet.mersenne_ca(); };
  CHECK(address("") == "https://www.mersenne.ca/");
  CHECK(address("url = 'http://localhost:1/'").empty());
  CHECK(address("url = 'http://localhost:1/'\nmersenne_ca_url = 'http://localhost:2/'") == "http://localhost:2/");
  CHECK(address("mersenne_ca_url = ''").empty());
  CHECK_THROWS_WITH(address("mersenne_ca_url = 'mersenne.ca'"), contains("gimpsd.toml:2: mersenne_ca_url must be"));
}

TEST_CASE("settings in UTF-16 read like any others") {
  const std::u16string text = u"\uFEFF# caf\u00E9\r\n[primenet]\r\nuser = 'ada'\r\n";
  CHECK(parse({reinterpret_cast<const char*>(text.data()), 2 * text.size()}).primenet.user == "ada");
}

TEST_CASE("the status server's hosts are names without ports") {
  CHECK(parse("[status]\nhosts = ['Rack3.example.org', 'fd00::1']").status_hosts ==
        std::vector<std::string>{"rack3.example.org", "fd00::1"});
  for (const std::string wrong : {"rack3:8719", "http://rack3", "*", ""})
    CHECK_THROWS_WITH(parse("[status]\nhosts = ['" + wrong + "']"), contains("gimpsd.toml:2: hosts must be"));
}

TEST_CASE("a device's section is laid over the common settings, wherever it stands") {
  const Settings settings = parse(R"(
    [device.1]
    work = 155
    cert = false
    memory_gib = 2
    [primenet]
    work = "record"
    days_of_work = 0.5
    [devices]
    arithmetic = "fp64")");
  REQUIRE(settings.device_sections.size() == 1);
  CHECK(settings.device_sections[0].selector == "1");
  CHECK(settings.device_sections[0].settings ==
        DeviceSettings{.work = 155, .days_of_work = 0.5, .cert = false, .arithmetic = "fp64", .memory_gib = 2});
  CHECK(settings.every_device == DeviceSettings{.work = 152, .days_of_work = 0.5, .arithmetic = "fp64"});
}

TEST_CASE("settings as Windows saves them, in any letter case, read like clean ones") {
  const Settings settings = parse("\xEF\xBB\xBF# caf\xC3\xA9\r\n[PrimeNet]\r\n  User=\"Ada\" \r\nWORK = \"PRP-DC\"");
  CHECK(settings.primenet.user == "Ada");
  CHECK(settings.every_device.work == 155);
}

TEST_CASE("a mistake is refused with its file, its line and what would be right") {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"[primenet]\ndays_of_wrok = 3", "the nearest valid name is 'days_of_work'"},
      {"\n[storeage]", "the nearest valid name is 'storage'"},
      {"\nuser = 'ada'", "belongs in [primenet]"},
      {"[storage]\npower = 9", "belongs in [proof]"},
      {"\nproof = 9", "[proof]"},
      {"[device]\nuse = ['0']", "[devices]"},
      {"[device.0]\nwrk = 'prp'", "'work'"},
      {"[primenet]\nwork = 'prp-d'", "the nearest is \"prp-dc\""},
      {"[primenet]\nwork = 'ecm'", "this version"},
      {"[primenet]\nwork = 4294967446", "this version"},  // 2^32 + 150
      {"[primenet]\nuser = 'ada example'", "letters"},
      {"[primenet]\nuser = ada", ""},
      {"[primenet]\ncert = 'yes'", "true or false"},
      {"[primenet]\ndays_of_work = nan", "from 0 to 180"},
      {"[primenet]\ndays_of_work = '3'", "from 0 to 180"},
      {"[primenet]\nmax_assignments = -1", "from 0 to 1000"},
      {"[primenet]\nurl = 'ftp://127.0.0.1/'", "https://"},
      {"\n[primenet]\nmin_exponent = 9\nmax_exponent = 5", "above max_exponent"},
      {"\n[primenet]\nmin_bits = 77\nmax_bits = 76", "above max_bits"},
      {"[proof]\npower = 9.5", "whole number"},
      {"[proof]\npower = true", "whole number"},
      {"[devices]\nuse = '0'", "a list"},
      {"[devices]\nll_check = 'none'", R"("twice" or "jacobi")"},
      {"[devices]\narithmetic = 'fp32'", "\"fp64\""},
      {"[devices]\njobs = 3", "1, 2 or \"auto\""},
      {"[devices]\npause_daily = ['16:00-25:00']", "a list of periods"},
      {"[devices]\npause_daily = ['4pm-8pm']", "a list of periods"},
      {"[devices]\npause_daily = ['16:00-16:00']", "a list of periods"},
      {"[alerts]\ncommand = 'mail root'", "no shell"},
      {"[alerts]\nwebhook = 'example.org'", "https://"},
      {"[status]\nlisten = '8719'", "address and port"},
      {"[status]\nlisten = '127.0.0.1:65536'", "address and port"},
      {"[storage]\nresidue_dir = \"a\\nb\"", "a folder"}};
  for (const auto& [text, advice] : mistakes) {
    CAPTURE(text);
    CHECK_THROWS_WITH(parse(text), contains("gimpsd.toml:2: ") && contains(advice));
  }
  CHECK_THROWS_WITH(parse("[proof]\npower = 9\nPower = 8"), contains("twice"));
  CHECK_THROWS_WITH(parse(std::string((1 << 20) + 1, '\n')), contains("1 MiB"));
}

TEST_CASE("a key nested deeply enough to exhaust the stack is refused") {
  std::string key = "a";
  while (key.size() < 1'000'000) key += ".a";
  CHECK_THROWS_WITH(parse("# ...\n" + key + " = 1"), contains("gimpsd.toml:2: a line may hold at most 256 dots"));
}

TEST_CASE("a device's timetable and number of jobs replace the common ones") {
  using namespace std::chrono_literals;
  const Settings settings = parse(R"(
    [devices]
    jobs = 2
    pause_daily = ["7:00 - 09:30", "22:00-01:00"]
    [device.1]
    jobs = "Auto"
    pause_daily = [])");
  CHECK(settings.every_device.jobs == 2U);
  CHECK(settings.every_device.pause_daily == std::vector<Period>{{7h, 9h + 30min}, {22h, 1h}});
  CHECK(settings.device_sections.at(0).settings == DeviceSettings{});
}

TEST_CASE("each kind of work is asked for by its name or its number") {
  const auto [given, code] = GENERATE(table<std::string, unsigned>(
      {{"'ll-dc'", 101}, {"'cofactor'", 160}, {"'P-1'", 4}, {"'tf'", 12}, {"161", 161}, {"0", 0}}));
  CHECK(parse("[primenet]\nwork = " + given).every_device.work == code);
}

TEST_CASE("a reload keeps the settings that only a restart can change, and names them") {
  Settings fresh = parse("[primenet]\nuser = 'grace'\ndays_of_work = 5\n[status]\nlisten = ''");
  CHECK(keep_fixed_settings(fresh, parse("[primenet]\nuser = 'ada'")) == std::vector<std::string>{"user", "listen"});
  CHECK(fresh.primenet.user == "ada");
  CHECK(fresh.every_device.days_of_work == 5);
}

TEST_CASE("an absent file gives the defaults, but an unreadable one is refused") {
  const Scratch scratch;
  CHECK_FALSE(load_settings(scratch / "absent.toml").online());
  CHECK_THROWS_AS(load_settings(scratch.path()), BadSettings);
}
