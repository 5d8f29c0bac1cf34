#include "daemon/net/primenet_client.h"

#include <fmt/core.h>
#include <strings.h>

#include <cmath>
#include <memory>
#include <random>
#include <utility>

#include "engine/math/hash.h"
#include "engine/math/numbers.h"
#include "primenet/server_text.h"

namespace gimpsd::net {
namespace {

using namespace primenet;

constexpr size_t md5_digits = 32;

std::string as_folder(const std::string& url) { return url.ends_with('/') ? url : url + '/'; }

CertStart checked_cert_start(std::string body, uint32_t exponent) {
  const size_t expected = md5_digits + byte_size(exponent);
  if (body.size() != expected) return {fmt::format("the reply has {} bytes, not {}", body.size(), expected)};
  const std::string md5 = md5_hex(std::string_view(body).substr(md5_digits));
  if (::strncasecmp(md5.c_str(), body.c_str(), md5_digits) != 0) return {"the start value does not match its MD5"};
  return {.bytes = std::move(body.erase(0, md5_digits))};
}

}  // namespace

PrimeNetSite site_in(const config::Settings& settings) {
  return {settings.primenet.url, settings.primenet.proof_url,
          static_cast<uint64_t>(std::ceil(settings.proof.upload_mbps * 1e6 / 8)), settings.primenet.mersenne_ca()};
}

PrimeNetClient::PrimeNetClient(HttpClient& http, Background background, const PrimeNetSite& site)
    : http_(http),
      background_(std::move(background)),
      site_{as_folder(site.url), as_folder(site.proof_url), site.upload_bytes_per_second,
            as_folder(site.mersenne_ca_url)} {}

void PrimeNetClient::send(const std::string& guid, Request request, std::function<void(Reply)> done) {
  HttpRequest message{.headers = {{"cache-control", "no-cache"}}};
  try {
    message.url = site_.url + '?' + query(request, guid);
  } catch (const std::invalid_argument& error) {
    const Reply refusal{ServerCode::invalid_parameter, harmless_line(error.what())};
    return background_([] {}, [done = std::move(done), refusal] { done(refusal); });
  }
  http_.fetch(std::move(message), {max_reply_bytes},
              [request = std::move(request), done = std::move(done)](const HttpOutcome& outcome) {
                const std::string failure = harmless_line(outcome.trouble());
                Reply reply = failure.empty() ? parse_reply(request, outcome.response.body) : Reply{.detail = failure};
                reply.retry_after = outcome.response.retry_after();
                done(std::move(reply));
              });
}

void PrimeNetClient::send_to_mersenne_ca(const std::string& user, const std::string& guid, mersenne_ca::Request request,
                                         std::function<void(mersenne_ca::Reply)> done) {
  auto [path, content_type, body] = message_for(request, user, guid);
  const HttpLimits limits{max_reply_bytes + 2 * body.size()};  // The reply may repeat every result.
  http_.fetch({"POST", site_.mersenne_ca_url + path, {{"content-type", content_type}}, std::move(body)}, limits,
              [request = std::move(request), done = std::move(done)](const HttpOutcome& outcome) {
                mersenne_ca::Reply reply{.failure = harmless_line(outcome.trouble())};
                if (reply.failure.empty()) reply = mersenne_ca::parse_reply(request, outcome.response.body);
                reply.retry_after = outcome.response.retry_after();
                done(std::move(reply));
              });
}

void PrimeNetClient::download_cert_start(const std::string& aid, uint32_t exponent,
                                         std::function<void(CertStart)> done) {
  http_.fetch({.url = site_.proof_url + cert_start_path(aid)}, {md5_digits + byte_size(exponent)},
              [this, exponent, done = std::move(done)](HttpOutcome outcome) {
                if (const std::string failure = harmless_line(outcome.trouble()); !failure.empty()) {
                  return done({.failure = failure, .retry_after = outcome.response.retry_after()});
                }
                const auto start = std::make_shared<CertStart>(CertStart{.bytes = std::move(outcome.response.body)});
                background_([start, exponent] { *start = checked_cert_start(std::move(start->bytes), exponent); },
                            [start, done] { done(std::move(*start)); });
              });
}

std::string random_guid() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

}  // namespace gimpsd::net
