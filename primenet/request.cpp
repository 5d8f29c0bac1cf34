#include "primenet/request.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "primenet/kind.h"
#include "primenet/query.h"
#include "primenet/result.h"

namespace gimpsd::primenet {
namespace {

// Makes a text acceptable to the server, which limits its length and allows only letters, digits and the given marks.
std::string fitted(std::string_view text, std::string_view marks, size_t longest) {
  std::string fit(text.substr(0, longest));
  const auto refused = [&](unsigned char c) {
    return std::isalnum(c) == 0 && marks.find(static_cast<char>(c)) == marks.npos;
  };
  std::ranges::replace_if(fit, refused, '_');
  return fit;
}
std::string as_name(std::string_view text) { return fitted(text, "._-", 20); }
std::string as_phrase(std::string_view text) { return fitted(text, " _@+,./:()<>=!-", 64); }

std::string six_places(double number) { return fmt::format("{:.6f}", number); }

// Writes the parameters of each request. begin() adds those with which every transaction starts.
struct Writer {
  Query& query;
  std::string_view guid;

  Query& begin(std::string_view transaction) const {
    return query.add("px", "GIMPS").add("v", "0.95").add("t", transaction).add("g", guid);
  }

  void operator()(const RegisterComputer& computer) const {
    std::string processor = as_phrase(computer.processor);
    if (processor.size() < 8) processor += " processor";
    begin("uc").add("hg", computer.hardware_guid).add("wg", "");
    query.add("a", as_phrase(fmt::format("Linux64,{},v{}", program_name, program_version())));
    query.add("c", processor).add("f", "");
    query.add("L1", computer.l1_kib ? computer.l1_kib : 8).add("L2", computer.l2_kib ? computer.l2_kib : 512);
    query.add("L3", unless_zero(computer.l3_kib));
    query.add("np", std::max(computer.cores, 1U)).add("hp", computer.threads_per_core);
    query.add("m", computer.memory_mib).add("s", computer.clock_mhz);
    query.add("h", std::clamp(computer.hours_a_day, 1U, 24U)).add("r", 1000);
    query.add("u", as_name(computer.user));
    if (!computer.computer.empty()) query.add("cn", as_name(computer.computer));
  }

  void operator()(const SetOptions& set) const {
    const Options& options = set.options;
    begin("po").add("c", set.worker).add("w", options.preference).add("nw", options.workers);
    if (options.days_of_work) query.add("DaysOfWork", std::clamp(*options.days_of_work, 1U, 180U));
    query.add("DayMemory", options.memory_mib).add("NightMemory", options.memory_mib);
  }

  void operator()(const GetWork& get) const {
    begin("ga").add("c", get.worker);
    if (get.disk_gib) query.add("disk", six_places(std::max(*get.disk_gib, 0.0)));
    query.add("min", get.min_exponent).add("max", get.max_exponent).add("sf", get.min_bits).add("ef", get.max_bits);
  }

  void operator()(const GetCert& get) const {
    begin("ga").add("c", get.worker).add("cert", std::clamp(get.percent, 1U, 100U));
    if (get.min_exponent > 0) query.add("min", get.min_exponent);
  }

  void operator()(const RecoverWork& recover) const { begin("ga").add("c", recover.worker).add("a", recover.index); }

  void operator()(const RegisterWork& work) const {
    begin("ra").add("c", work.worker);
    descriptor(work.assignment).add_to_registration(query, work.assignment);
  }

  void operator()(const ReportProgress& report) const {
    begin("ap").add("k", report.aid).add("c", report.worker);
    if (!report.stage.empty()) query.add("stage", fitted(report.stage, "-", 10));
    query.add("p", fmt::format("{:.4f}", std::clamp(100 * report.progress, 0.0, 99.9999)));  // 100 is refused.
    query.add("d", std::max<int64_t>(report.next_report.count(), 0)).add("e", std::max<int64_t>(report.eta.count(), 0));
    if (report.fft_length > 0) query.add("fftlen", report.fft_length);
  }

  void operator()(const ReportResult& report) const {
    const Result result = parse_result(report.line);
    begin("ar").add("k", report.without_aid || result.aid.empty() ? "0" : result.aid);
    query.add("m", report.without_aid ? without_aid(report.line) : report.line).add("d", report.more_follows ? 0 : 1);
    descriptor(result).add_to_report(query, result, Json::parse(report.line));
    query.add("fftlen", unless_zero(result.fft_length));
  }

  void operator()(const Unreserve& unreserve) const { begin("au").add("k", unreserve.aid); }
};

}  // namespace

std::string query(const Request& request, std::string_view guid) {
  Query parameters;
  std::visit(Writer{parameters, guid}, request);
  // A client that has no signing key from GIMPS sends these fixed values in place of a salt and a hash.
  return parameters.add("ss", 19191919).add("sh", "ABCDABCDABCDABCDABCDABCDABCDABCD").text();
}

}  // namespace gimpsd::primenet
