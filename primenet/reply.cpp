// A reply is lines of name=value, ended by ==END==. A line of another form goes on with the value before it.
#include "primenet/reply.h"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cctype>
#include <map>
#include <stdexcept>

#include "primenet/server_text.h"

namespace gimpsd::primenet {
namespace {

using Content = decltype(Reply::content);

constexpr const char* anonymous = "ANONYMOUS";

struct MalformedReply : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Fields {
 public:
  explicit Fields(std::string_view body) {
    if (body.size() > max_reply_bytes) throw MalformedReply("the reply is larger than 1 MiB");
    std::string* last_value = nullptr;
    while (!body.empty()) {
      const std::string_view line = take_line(body);
      if (line == "==END==") return;
      const auto name_end = std::ranges::find_if(line, [](unsigned char c) { return std::isalnum(c) == 0; });
      if (name_end != line.begin() && name_end != line.end() && *name_end == '=') {
        last_value = &(values_[std::string(line.begin(), name_end)] = std::string(name_end + 1, line.end()));
      } else if (last_value != nullptr && !line.empty()) {
        last_value->append("\n").append(line);
      }
    }
    // A number that was cut short would still parse.
    throw MalformedReply(has("pnErrorResult") ? "the reply was cut short" : "the reply is not PrimeNet's");
  }

  bool has(const std::string& name) const { return !text(name).empty(); }

  std::string text(const std::string& name, const std::string& otherwise = "") const {
    const auto found = values_.find(name);
    return found == values_.end() || found->second.empty() ? otherwise : found->second;
  }

  template <typename Number = unsigned>
  std::optional<Number> number(const std::string& name) const {
    return to_number<Number>(text(name));
  }

  std::string aid() const {
    if (!is_hex128(text("k"))) throw MalformedReply("the reply has no valid AID");
    return text("k");
  }

 private:
  static std::string_view take_line(std::string_view& text) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    line.remove_prefix(std::min(line.find_first_not_of(" \r"), line.size()));
    return line.substr(0, line.find_last_not_of(" \r") + 1);
  }

  std::map<std::string, std::string> values_;
};

// The work as a worktodo line, which then has to pass every check that the user's lines do.
std::string work_line(const Fields& fields) {
  const auto field = [&](const std::string& name, const std::string& otherwise = "") {
    std::string value = fields.text(name, otherwise);
    if (!to_number<double>(value)) throw BadAssignment(fmt::format("its field {} is not a number", name));
    return value;
  };
  const std::string number =
      fmt::format("{},{},{},{},{}", fields.aid(), field("A", "1"), field("b", "2"), field("n"), field("c", "-1"));
  const std::string known = fields.has("kf") ? fmt::format(",\"{}\"", fields.text("kf")) : "";
  if (fields.text("kf").find_first_not_of("0123456789,") != std::string::npos) {
    throw BadAssignment("its field kf is not a list of numbers");
  }
  switch (const unsigned type = fields.number("w").value_or(0)) {
    case trial_factoring_work_type:
      return fmt::format("Factor={},{},{},{}{}", fields.aid(), field("n"), field("sf"), field("ef"), known);
    case pminus1_work_type:
      return fmt::format("Pminus1={},{},{}{}", number, field("B1"), field("B2", "0"), known);
    case pfactor_work_type:
      return fmt::format("Pfactor={},{},{}{}", number, field("sf", "0"), field("saved", "1"), known);
    case first_ll_work_type:
    case second_ll_work_type:
      return fmt::format("{}={},{},{},{}", type == first_ll_work_type ? "Test" : "DoubleCheck", fields.aid(),
                         field("n"), field("sf", "99"), field("p1", "1"));
    case prp_work_type:
      if (fields.number("ppm").value_or(1) > 1 || fields.number("ph").value_or(64) != 64) {
        throw BadAssignment("gimpsd makes single proofs with 64-bit hashes, and the server prescribes another form");
      }
      return fmt::format("{}={},{},{},{},{}{}", fields.number("dc").value_or(0) != 0 ? "PRPDC" : "PRP", number,
                         field("sf", "99"), field("saved", "0"), field("base", "0"), field("rt", "0"), known);
    case cert_work_type:
      return fmt::format("Cert={},{}", number, field("ns"));
    default:
      throw BadAssignment(fmt::format("gimpsd cannot run work of type {}", field("w")));
  }
}

Content assignment_in(const Fields& fields) {
  const std::string aid = fields.aid();
  try {
    Assignment assignment = parse_assignment(work_line(fields));
    if (assignment.exponent > largest_primenet_exponent) return Unusable{aid, "PrimeNet has no such exponents"};
    if (const auto reason = why_not_runnable(assignment)) return Unusable{aid, *reason};
    // A proof makes the second test unnecessary, so a factor saves much less than two. 1.3 is mprime's figure.
    if (auto* test = std::get_if<Prp>(&assignment.work); test && test->tests_saved == 2) test->tests_saved = 1.3;
    return assignment;
  } catch (const BadAssignment& error) {
    return Unusable{aid, harmless_line(error.what())};
  }
}

// A user's or computer's name goes into results and addresses, so one that the server could not have taken is left out.
std::string name_in(const Fields& fields, const std::string& field) {
  const std::string name = fields.text(field);
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-'; };
  return name.size() <= 20 && std::ranges::all_of(name, allowed) ? name : "";
}

// Finds in a successful reply what its request was for.
struct Reader {
  const Fields& fields;

  Content operator()(const RegisterComputer&) const {
    if (fields.has("g") && !is_hex128(fields.text("g"))) throw MalformedReply("the reply has a malformed GUID");
    const std::string user = name_in(fields, "u");
    return Registration{fields.text("g"), user == "admin_user_anon" ? anonymous : user, name_in(fields, "cn"),
                        fields.number("od").value_or(0)};
  }

  Content operator()(const SetOptions&) const {
    const Options options{fields.number("w"), fields.number("nw"), fields.number("DaysOfWork"),
                          fields.number<uint64_t>("DayMemory")};
    return ServerOptions{options, fields.number("od")};
  }

  Content operator()(const GetWork&) const { return assignment_in(fields); }

  Content operator()(const GetCert&) const {
    if (fields.number("w") != cert_work_type) return Unusable{fields.aid(), "it is not the CERT that was asked for"};
    return assignment_in(fields);
  }

  Content operator()(const RecoverWork& recover) const {
    if (recover.index > 0) return assignment_in(fields);
    const auto count = fields.number<uint16_t>("a");
    if (!count) throw MalformedReply("the reply has no count of assignments");
    return HeldCount{*count};
  }

  Content operator()(const RegisterWork&) const {
    return IssuedAid{boost::to_upper_copy(std::string(fields.aid()))};  // as an Assignment's
  }

  Content operator()(const ReportProgress&) const { return {}; }
  Content operator()(const ReportResult&) const { return {}; }
  Content operator()(const Unreserve&) const { return {}; }
};

// Weeks of work would earn the user no credit.
bool turns_anonymous(const Request& request, const Content& content) {
  const auto* given = std::get_if<Registration>(&content);
  return given != nullptr && given->user == anonymous &&
         ::strcasecmp(std::get<RegisterComputer>(request).user.c_str(), anonymous) != 0;
}

std::string_view name_of(ServerCode code) {
  using enum ServerCode;
  switch (code) {
      // clang-format off
    case failed_contact:             return "failed contact";
    case ok:                         return "success";
    case server_busy:                return "server busy";
    case invalid_version:            return "invalid version";
    case invalid_transaction:        return "invalid transaction";
    case invalid_parameter:          return "invalid parameter";
    case access_denied:              return "access denied";
    case database_corrupt:           return "server's database corrupt";
    case database_full:              return "server's database full or broken";
    case invalid_user:               return "invalid user";
    case unregistered_cpu:           return "unregistered computer";
    case obsolete_client:            return "obsolete client";
    case stale_cpu_info:             return "stale computer information";
    case cpu_identity_mismatch:      return "computer identity mismatch";
    case cpu_configuration_mismatch: return "computer configuration mismatch";
    case no_assignment:              return "no assignment";
    case invalid_assignment_key:     return "invalid assignment key";
    case invalid_assignment_type:    return "invalid assignment type";
    case invalid_result_type:        return "invalid result type";
    case invalid_work_type:          return "invalid work type";
    case work_no_longer_needed:      return "work no longer needed";
    case illegal_residue:            return "illegal residue";
      // clang-format on
  }
  return "unknown code";
}

}  // namespace

Reply parse_reply(const Request& request, std::string_view body) {
  try {
    const Fields fields(body);
    const auto number = fields.number<int>("pnErrorResult");
    if (!number || *number < 0) throw MalformedReply("the reply has no result code");
    const auto code = static_cast<ServerCode>(*number);
    const std::string detail = harmless_line(fields.text("pnErrorDetail"));
    const Content content = code == ServerCode::ok ? std::visit(Reader{fields}, request) : Content{};
    if (turns_anonymous(request, content)) return {ServerCode::invalid_user, "the server took the user for ANONYMOUS"};
    return {.code = code,
            .detail = detail == "SUCCESS" ? "" : detail,
            .content = content,
            .proof_power = fields.number("pp").value_or(0)};
  } catch (const MalformedReply& malformed) {
    return {ServerCode::failed_contact, malformed.what()};
  }
}

std::string describe(const Reply& reply) {
  std::string text(name_of(reply.code));
  if (reply.code > ServerCode::ok) text += fmt::format(" ({})", static_cast<int>(reply.code));
  return reply.detail.empty() ? text : text + ": " + reply.detail;
}

}  // namespace gimpsd::primenet
