#include "daemon/practice/server.h"

#include <fmt/core.h>

#include <sstream>

#include "daemon/practice/mersenne_ca.h"
#include "daemon/practice/parameters.h"
#include "daemon/practice/pasted_lines.h"
#include "daemon/practice/transactions.h"
#include "daemon/practice/transfers.h"

namespace gimpsd::practice {
namespace {

using Kind = Fault::Kind;
using net::HttpAnswer;
using net::HttpResponse;

constexpr size_t longest_url = 4095;

// PrimeNet labels even its plain-text replies as HTML.
HttpResponse page(std::string body, unsigned status = 200) {
  return {status, {{"content-type", "text/html; charset=UTF-8"}}, std::move(body)};
}

bool is_transaction(const net::HttpRequest& request) { return request.url.starts_with("/v5server/?"); }

// Returns the request's name, as fault.h lists them, or an empty string for a path that is not served.
std::string name_of(const net::HttpRequest& request, const Parameters& parameters) {
  if (request.url.starts_with("/proof_upload/?")) return request.method == "POST" ? "chunk" : "announce";
  if (request.url.starts_with("/proof_get_data/?")) return "cert_start";
  if (!is_transaction(request)) return name_at_mersenne_ca(request);
  std::string name = parameters.optional_text("t");
  if (name != "ga") return name;
  return parameters.has("cert") ? "cert" : parameters.has("a") ? "recover" : "ga";
}

std::optional<HttpAnswer> instead_of_acting(const Fault& fault, bool transaction) {
  using primenet::ServerCode;
  switch (fault.kind) {
    case Kind::code:
      return {{transaction ? page(reply_text(static_cast<ServerCode>(fault.code), "Told to refuse"))
                           : transfer_error(fault.code, "Told to refuse")}};
    case Kind::outage: {
      HttpResponse response = page("<h1>Service Unavailable</h1>", 503);
      if (fault.code != 0) response.headers["retry-after"] = std::to_string(fault.code);
      return {{response}};
    }
    case Kind::hang_up:
      return {{.hang_up_after = 0}};
    case Kind::html:
      return {{page("<html>\n<b>Fatal error</b>: Maximum execution time of 30 seconds exceeded\n</html>\n")}};
    case Kind::huge:
      return {{page(reply_text(ServerCode::ok, std::string(2 << 20, 'x')))}};
    case Kind::nonsense:
      return {{page("\xff\xfe\x1b[2J=\n==END==\n{\"need\":[")}};
    case Kind::say:
      return {{page(fault.text)}};
    default:
      return std::nullopt;
  }
}

HttpAnswer spoiled(HttpAnswer answer, Kind kind) {
  std::string& body = answer.response.body;
  if (kind == Kind::lost_reply) answer.hang_up_after = 0;
  if (kind == Kind::cut_short) answer.hang_up_after = body.size() / 2;
  if (kind == Kind::truncated) body.resize(body.size() / 2);
  if (kind == Kind::slow) answer.bytes_per_second = 1;
  if (kind == Kind::corrupt && !body.empty()) body.back() ^= 1;
  return answer;
}

}  // namespace

HttpAnswer Server::answer(const net::HttpRequest& request) {
  const std::scoped_lock lock(mutex_);
  try {
    const Parameters parameters(request.url);
    const std::string name = name_of(request, parameters);
    if (name.empty()) return {page("<h1>Not Found</h1>", 404)};
    ledger_.requests.push_back(name);
    if (request.url.size() > longest_url) throw std::invalid_argument("the address is too long");
    const std::optional<Fault> fault = fault_for(name);
    if (auto answer = fault ? instead_of_acting(*fault, is_transaction(request)) : std::nullopt) return *answer;

    HttpAnswer answer;
    if (is_transaction(request)) {
      answer.response = page(transact(ledger_, parameters));
    } else if (name.starts_with("ca_")) {
      answer.response = page(answer_as_mersenne_ca(ledger_, request));
    } else if (name == "announce") {
      // PrimeNet names plain http here, however it was reached.
      answer.response = announce_proof(ledger_, parameters, fmt::format("http://{}/", request.headers.at("host")));
    } else if (name == "chunk") {
      const bool half = fault && fault->kind == Kind::half_chunk;
      answer.response = receive_chunk(ledger_, parameters, request, half ? 0.5 : 1);
    } else {
      answer.response = send_cert_start(ledger_, parameters);
    }
    return fault ? spoiled(answer, fault->kind) : answer;
  } catch (const std::invalid_argument& error) {
    ledger_.complaints.emplace_back(error.what());
    return {transfer_error(400, error.what())};
  }
}

void Server::paste_results(const std::string& user, const std::string& lines) {
  const std::scoped_lock lock(mutex_);
  std::istringstream text(lines);
  for (std::string line; std::getline(text, line);) {
    if (const std::string refusal = take_line(ledger_, primenet::Site::primenet, line, user); refusal == sent_before)
      ledger_.complaints.push_back("a pasted result was " + refusal);
  }
}

Ledger Server::ledger() const {
  const std::scoped_lock lock(mutex_);
  return ledger_;
}

void Server::edit(const std::function<void(Ledger&)>& change) {
  const std::scoped_lock lock(mutex_);
  change(ledger_);
}

void Server::misbehave(Fault fault) {
  const std::scoped_lock lock(mutex_);
  faults_.push_back(std::move(fault));
}

void Server::behave() {
  const std::scoped_lock lock(mutex_);
  faults_.clear();
}

std::optional<Fault> Server::fault_for(const std::string& request) {
  for (Fault& fault : faults_) {
    if (fault.times == 0 || (!fault.request.empty() && fault.request != request)) continue;
    if (fault.after > 0) {
      --fault.after;
      continue;
    }
    if (fault.times != Fault::always) --fault.times;
    return fault;
  }
  return std::nullopt;
}

}  // namespace gimpsd::practice
