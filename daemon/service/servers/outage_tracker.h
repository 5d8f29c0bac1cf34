// A Server that forwards every call to another, and records whether PrimeNet answers. The status report and the outage
// alerts are based on that record.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "daemon/service/common/clock.h"
#include "daemon/service/servers/server.h"

namespace gimpsd::service {

class OutageTracker final : public Server {
 public:
  OutageTracker(Server& server, Clock clock, Calendar calendar)
      : server_(server), clock_(std::move(clock)), calendar_(std::move(calendar)) {}

  std::optional<std::time_t> last_answer() const { return last_answer_; }
  std::optional<Time> failing_since() const { return failing_since_; }
  const std::string& last_complaint() const { return last_complaint_; }

  void send(const std::string& guid, const primenet::Request& request,
            std::function<void(primenet::Reply)> done) override {
    server_.send(guid, request, [this, done = std::move(done)](primenet::Reply reply) {
      note(reply);
      done(std::move(reply));
    });
  }
  void send_to_mersenne_ca(const std::string& user, const std::string& guid, const mersenne_ca::Request& request,
                           std::function<void(mersenne_ca::Reply)> done) override {
    server_.send_to_mersenne_ca(user, guid, request, std::move(done));
  }
  void upload_proof(const std::string& user, const store::ResultRecord& record,
                    std::function<void(primenet::UploadOutcome)> done) override {
    server_.upload_proof(user, record, std::move(done));
  }
  void download_start(const primenet::Assignment& cert, std::function<void(net::CertStart)> done) override {
    server_.download_start(cert, std::move(done));
  }

 private:
  void note(const primenet::Reply& reply) {
    using enum primenet::ServerCode;
    if (reply.code != ok) last_complaint_ = describe(reply);
    if (reply.code == failed_contact || reply.code == server_busy || reply.code == database_corrupt ||
        reply.code == database_full) {
      failing_since_ = failing_since_.value_or(clock_());
    } else {
      failing_since_.reset();
      last_answer_ = calendar_().unix_time;
    }
  }

  Server& server_;
  Clock clock_;
  Calendar calendar_;
  std::optional<std::time_t> last_answer_;
  std::optional<Time> failing_since_;
  std::string last_complaint_;
};

}  // namespace gimpsd::service
