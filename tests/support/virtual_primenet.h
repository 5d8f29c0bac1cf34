// A simulated PrimeNet on a virtual clock, for tests with full-size assignments that are never really computed. It
// tracks assignments and results, but checks no mathematics.
#pragma once

#include <map>
#include <random>
#include <set>
#include <vector>

#include "daemon/service/servers/server.h"
#include "tests/support/virtual_time.h"

class VirtualPrimeNet final : public gimpsd::service::Server {
 public:
  using Request = gimpsd::primenet::Request;
  using Reply = gimpsd::primenet::Reply;

  struct Lease {
    enum class State { held, expired, unneeded, returned, done };
    gimpsd::primenet::Assignment assignment;
    unsigned worker = 0;
    State state = State::held;
  };
  struct Visit {
    VirtualTime::Time time;
    std::string guid;
    Request request;
  };

  VirtualPrimeNet(VirtualTime& time, unsigned seed) : time_(time), random_(seed) {}

  // How it behaves
  size_t tests_on_offer = 0;
  size_t certs_on_offer = 0;
  bool down = false;
  bool start_values_fail = false;
  double lost_share = 0;  // of requests, and again of replies
  std::function<std::optional<Reply>(const Request&)> overrule;
  std::function<std::optional<gimpsd::primenet::UploadOutcome>()> overrule_upload;

  // What it has seen
  std::map<std::string, Lease> leases;  // by AID
  std::vector<Visit> visits;
  std::set<uint32_t> results;  // exponents, and those of CERTs
  std::set<uint32_t> proofs;
  size_t uploads = 0;
  size_t downloads = 0;

  Lease& lease_of(uint32_t exponent);
  size_t count(Lease::State state) const;

  template <typename Kind>
  std::vector<Kind> requests() const {
    std::vector<Kind> found;
    for (const Visit& visit : visits) {
      if (const auto* request = std::get_if<Kind>(&visit.request)) found.push_back(*request);
    }
    return found;
  }

  void send(const std::string& guid, const Request& request, std::function<void(Reply)> done) override;
  void send_to_mersenne_ca(const std::string&, const std::string&, const gimpsd::mersenne_ca::Request&,
                           std::function<void(gimpsd::mersenne_ca::Reply)>) override {
    throw std::logic_error("only the practice server plays mersenne.ca");
  }
  void upload_proof(const std::string& user, const gimpsd::store::ResultRecord& record,
                    std::function<void(gimpsd::primenet::UploadOutcome)> done) override;
  void download_start(const gimpsd::primenet::Assignment& cert,
                      std::function<void(gimpsd::net::CertStart)> done) override;

 private:
  bool lost() { return down || std::bernoulli_distribution(lost_share)(random_); }
  Reply answer(const Request& request);
  Reply hand_out(size_t& on_offer, const gimpsd::primenet::Work& work, unsigned worker);
  const gimpsd::primenet::Assignment& lease(gimpsd::primenet::Assignment assignment, unsigned worker);
  Reply recover(const gimpsd::primenet::RecoverWork& request) const;
  Reply take_result(const gimpsd::primenet::ReportResult& report);

  VirtualTime& time_;
  std::mt19937 random_;
  uint32_t last_exponent_ = 140'000'000;
};
