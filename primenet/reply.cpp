#include "primenet/reply.h"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cctype>

#include "primenet/kind.h"
#include "primenet/reply_fields.h"

namespace gimpsd::primenet {
namespace {

using Content = decltype(Reply::content);

constexpr const char* anonymous = "ANONYMOUS";

Assignment read_assignment(const ReplyFields& fields) {
  // These fields must be well formed even in an assignment whose kind makes no use of them.
  fields.aid_and_mersenne_number();
  fields.known_factors_field();
  const unsigned work_type = fields.number("w").value_or(0);
  for (const WorkKind kind : all_kinds()) {
    if (std::optional<Assignment> assignment = descriptor(kind).read_assignment(work_type, fields))
      return *std::move(assignment);
  }
  throw BadAssignment(fmt::format("gimpsd cannot run work of type {}", fields.numeral("w")));
}

// Returns an Assignment, or Unusable if the work cannot be run and must be given back.
Content assignment_in(const ReplyFields& fields) {
  const std::string aid = fields.aid();
  try {
    Assignment assignment = read_assignment(fields);
    if (assignment.exponent > largest_primenet_exponent) return Unusable{aid, "PrimeNet has no such exponents"};
    if (const auto reason = why_not_runnable(assignment)) return Unusable{aid, *reason};
    return assignment;
  } catch (const BadAssignment& error) {
    return Unusable{aid, harmless_line(error.what())};
  }
}

// Reads the name of a user or computer. It will go into results and URLs, so a name that breaks the server's own rules
// is ignored.
std::string name_in(const ReplyFields& fields, const std::string& field) {
  const std::string name = fields.text(field);
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-'; };
  return name.size() <= 20 && std::ranges::all_of(name, allowed) ? name : "";
}

// Extracts the content of a successful reply, which depends on the request.
struct Reader {
  const ReplyFields& fields;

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
    if (fields.number("w") != Cert::work_type) return Unusable{fields.aid(), "it is not the CERT that was asked for"};
    return assignment_in(fields);
  }

  Content operator()(const RecoverWork& recover) const {
    if (recover.index > 0) return assignment_in(fields);
    const auto count = fields.number<uint16_t>("a");
    if (!count) throw MalformedReply("the reply has no count of assignments");
    return HeldCount{*count};
  }

  Content operator()(const RegisterWork&) const {
    return IssuedAid{boost::to_upper_copy(std::string(fields.aid()))};  // An Assignment holds it in upper case.
  }

  Content operator()(const ReportProgress&) const { return {}; }
  Content operator()(const ReportResult&) const { return {}; }
  Content operator()(const Unreserve&) const { return {}; }
};

// Whether the server has registered a named user as ANONYMOUS. That is treated as an error, since weeks of work would
// earn the user no credit.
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
    const ReplyFields fields(body);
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
