#include "primenet/request.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>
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

template <typename Number>
std::optional<Number> unless_zero(Number number) {
  return number > 0 ? std::optional(number) : std::nullopt;
}

Query& add_mersenne_number(Query& query, uint32_t exponent, std::string_view constant_name = "c") {
  return query.add("A", 1).add("b", 2).add("n", exponent).add(constant_name, -1);
}

// Adds the parameters that repeat a result's line.
struct OutcomeWriter {
  Query& query;
  const Result& result;
  nlohmann::json line;

  // Another program may have used a residue type or a shift, or counted errors, that a Result has no place for.
  std::string stated(const char* name, const std::string& otherwise) const {
    const auto value = line.find(name);
    return value == line.end() ? otherwise : value->is_string() ? value->get<std::string>() : value->dump();
  }

  void add_any_shift() const {
    if (const std::string shift = stated("shift-count", "0"); shift != "0") query.add("sc", shift);
  }
  void add_errors() const { query.add("ec", stated("error-code", error_code(result))); }
  void add_factors(const Factors& factors) const {
    if (!factors.empty()) query.add("f", fmt::to_string(fmt::join(factors, ",")));
  }

  void operator()(const PrpResult& prp) const {
    add_mersenne_number(query, result.exponent).add("r", prp.probable_prime ? 151 : 150).add("base", 3).add("gbz", 1);
    const std::string type = stated("residue-type", std::to_string(residue_type(result)));
    if (!prp.probable_prime) query.add("rd", prp.res64).add("rt", type);
    if (prp.proof) query.add("pp", prp.proof->power).add("ph", prp.proof->md5);
    query.add("nkf", unless_zero(result.known_factors.size()));
    add_any_shift();
    add_errors();
  }

  void operator()(const CertResult& cert) const {
    add_mersenne_number(query, result.exponent).add("r", 200).add("s3", cert.sha3_hash);
    add_any_shift();
    add_errors();
  }

  void operator()(const LucasLehmerResult& test) const {
    query.add("n", result.exponent).add("r", test.prime ? 101 : 100);
    if (!test.prime) query.add("rd", test.res64);
    query.add("sc", test.shift);
    add_errors();
  }

  void operator()(const Pminus1Result& search) const {
    add_mersenne_number(query, result.exponent).add("r", search.factors.empty() ? 5 : 2);
    // Without a factor the server wants both bounds, even if there was no stage 2.
    query.add("B1", search.b1)
        .add("B2", unless_zero(search.factors.empty() ? std::max(search.b1, search.b2) : search.b2));
    add_factors(search.factors);
  }

  void operator()(const TrialFactoringResult& search) const {
    query.add("n", result.exponent).add("r", search.factors.empty() ? 4 : 1).add("sf", search.from_bits);
    if (search.range_complete) query.add("ef", search.to_bits);
    add_factors(search.factors);
  }
};

// Adds a request's own parameters, after those that open every transaction.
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
    const uint32_t p = work.assignment.exponent;
    begin("ra").add("c", work.worker).add("w", work_type(work.assignment.work));
    const auto add_number = [&]() -> Query& { return add_mersenne_number(query, p, "C"); };  // c is the worker here.
    const auto add_terms = Overloaded{
        [&](const Prp& test) { add_number().add("sf", test.bits).add("saved", test.tests_saved); },
        [&](const Pfactor& search) { add_number().add("sf", search.bits).add("saved", search.tests_saved); },
        [&](const Pminus1& search) { add_number().add("B1", search.b1).add("B2", unless_zero(search.b2)); },
        [&](const LucasLehmer& test) { query.add("n", p).add("sf", test.bits).add("p1", test.p_minus_1_done ? 1 : 0); },
        [&](const TrialFactoring& search) {
          query.add("n", p).add("sf", search.from_bits).add("ef", unless_zero(search.to_bits));
        },
        [](const Cert&) { throw std::invalid_argument("a certification cannot be registered"); }};
    std::visit(add_terms, work.assignment.work);
  }

  void operator()(const ReportProgress& report) const {
    begin("ap").add("k", report.aid).add("c", report.worker);
    if (!report.stage.empty()) query.add("stage", fitted(report.stage, "-", 10));
    query.add("p", fmt::format("{:.4f}", std::clamp(100 * report.progress, 0.0, 99.9999)));  // It objects to 100.
    query.add("d", std::max<int64_t>(report.next_report.count(), 0)).add("e", std::max<int64_t>(report.eta.count(), 0));
    if (report.fft_length > 0) query.add("fftlen", report.fft_length);
  }

  void operator()(const ReportResult& report) const {
    const Result result = parse_result(report.line);
    begin("ar").add("k", report.without_aid || result.aid.empty() ? "0" : result.aid);
    query.add("m", report.without_aid ? without_aid(report.line) : report.line).add("d", report.more_follows ? 0 : 1);
    std::visit(OutcomeWriter{query, result, nlohmann::json::parse(report.line)}, result.outcome);
    query.add("fftlen", unless_zero(result.fft_length));
  }

  void operator()(const Unreserve& unreserve) const { begin("au").add("k", unreserve.aid); }
};

}  // namespace

unsigned work_type(const Work& work) {
  const auto of =
      Overloaded{[](const Prp&) { return prp_work_type; },
                 [](const LucasLehmer& test) { return test.double_check ? second_ll_work_type : first_ll_work_type; },
                 [](const Pfactor&) { return pfactor_work_type; },
                 [](const Pminus1&) { return pminus1_work_type; },
                 [](const TrialFactoring&) { return trial_factoring_work_type; },
                 [](const Cert&) { return cert_work_type; }};
  return std::visit(of, work);
}

std::string query(const Request& request, std::string_view guid) {
  Query parameters;
  std::visit(Writer{parameters, guid}, request);
  // The fixed values of a client that GIMPS has given no signing AID.
  return parameters.add("ss", 19191919).add("sh", "ABCDABCDABCDABCDABCDABCDABCDABCD").text();
}

}  // namespace gimpsd::primenet
