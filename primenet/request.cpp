#include "primenet/request.h"

#include <algorithm>
#include <cctype>
#include <stdexcept>

#include "primenet/overloaded.h"
#include "primenet/query.h"
#include "primenet/result.h"

namespace gimpsd::primenet {
namespace {

// The server refuses a text that is too long, or has other characters than letters, digits and the given marks.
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

// Adds a request's own parameters, after those that open every transaction.
struct Writer {
  Query& query;
  std::string_view guid;

  Query& begin(std::string_view transaction) const {
    return query.add("px", "GIMPS").add("v", "0.95").add("t", transaction).add("g", guid);
  }
  void add_mersenne_number(uint32_t exponent, std::string_view constant_name) const {
    query.add("A", 1).add("b", 2).add("n", exponent).add(constant_name, -1);
  }

  void operator()(const RegisterComputer& computer) const {
    std::string processor = as_phrase(computer.processor);
    if (processor.size() < 8) processor += " processor";
    begin("uc").add("hg", computer.hardware_guid).add("wg", "");
    query.add("a", as_phrase(fmt::format("Linux64,{},v{}", program_name, program_version())));
    query.add("c", processor).add("f", "");
    query.add("L1", computer.l1_kib ? computer.l1_kib : 8).add("L2", computer.l2_kib ? computer.l2_kib : 512);
    query.add("np", std::max(computer.cores, 1U)).add("hp", computer.threads_per_core);
    query.add("m", computer.memory_mib).add("s", computer.clock_mhz).add("h", 24).add("r", 1000);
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
    query.add("min", get.min_exponent).add("max", get.max_exponent);
  }

  void operator()(const GetCert& get) const {
    begin("ga").add("c", get.worker).add("cert", std::clamp(get.percent, 1U, 100U));
    if (get.min_exponent > 0) query.add("min", get.min_exponent);
  }

  void operator()(const RecoverWork& recover) const { begin("ga").add("c", recover.worker).add("a", recover.index); }

  void operator()(const RegisterWork& work) const {
    const auto* prp = std::get_if<Prp>(&work.assignment.work);
    if (prp == nullptr) throw std::invalid_argument("only a PRP test can be registered");
    begin("ra").add("c", work.worker).add("w", prp_work_type);
    add_mersenne_number(work.assignment.exponent, "C");  // c is the worker here.
    query.add("sf", prp->bits).add("saved", prp->tests_saved);
  }

  void operator()(const ReportProgress& report) const {
    begin("ap").add("k", report.key).add("c", report.worker);
    if (!report.stage.empty()) query.add("stage", fitted(report.stage, "-", 10));
    query.add("p", fmt::format("{:.4f}", std::clamp(100 * report.progress, 0.0, 99.9999)));  // It objects to 100.
    query.add("d", std::max<int64_t>(report.next_report.count(), 0)).add("e", std::max<int64_t>(report.eta.count(), 0));
    if (report.fft_length > 0) query.add("fftlen", report.fft_length);
  }

  void operator()(const ReportResult& report) const {
    Result result = parse_result(report.line);
    if (report.without_key) result.key.clear();
    begin("ar").add("k", result.key.empty() ? "0" : result.key);
    query.add("m", report.without_key ? to_line(result) : report.line).add("d", 1);
    add_mersenne_number(result.exponent, "c");
    const auto add_outcome = Overloaded{[&](const PrpResult& prp) {
                                          query.add("r", prp.probable_prime ? 151 : 150).add("base", 3).add("gbz", 1);
                                          if (!prp.probable_prime) query.add("rd", prp.res64).add("rt", 1);
                                          if (prp.proof) query.add("pp", prp.proof->power).add("ph", prp.proof->md5);
                                        },
                                        [&](const CertResult& cert) { query.add("r", 200).add("s3", cert.sha3_hash); }};
    std::visit(add_outcome, result.outcome);
    query.add("ec", error_code(result));
    if (result.fft_length > 0) query.add("fftlen", result.fft_length);
  }

  void operator()(const Unreserve& unreserve) const { begin("au").add("k", unreserve.key); }
};

}  // namespace

std::string query(const Request& request, std::string_view guid) {
  Query parameters;
  std::visit(Writer{parameters, guid}, request);
  // The fixed values of a client that GIMPS has given no signing key.
  return parameters.add("ss", 19191919).add("sh", "ABCDABCDABCDABCDABCDABCDABCDABCD").text();
}

}  // namespace gimpsd::primenet
