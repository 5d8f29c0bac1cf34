// A virtual farm that talks to the practice server through the real client, so that days pass in a moment and every
// message is still checked on the wire. Its proofs have no files, so they count as uploaded at once.
#pragma once

#include "daemon/net/url.h"
#include "daemon/practice/server.h"
#include "tests/daemon/service/scenario.h"

namespace scenario {

class PracticeFarm : public VirtualFarm, service::Server, net::HttpClient {
 public:
  using Ledger = practice::Ledger;

  explicit PracticeFarm(size_t count = 1) : VirtualFarm(count) { server = this; }

  void offer(const std::vector<std::string>& lines) {
    practice.edit([&](Ledger& known) {
      for (const std::string& line : lines) known.offer(line);
    });
  }
  void reload() {
    config::Settings settings = setup.settings;
    settings.every_device = setup.devices.front().settings;
    service().reload([&] { return settings; });
  }

  Ledger ledger() const { return practice.ledger(); }
  long requests(const std::string& name) const { return std::ranges::count(ledger().requests, name); }

  practice::Server practice;

 private:
  void fetch(net::HttpRequest request, net::HttpLimits, std::function<void(net::HttpOutcome)> done) override {
    request.url = net::Url::parse(request.url).target;
    const net::HttpAnswer answer = practice.answer(request);
    const net::HttpOutcome outcome{answer.hang_up_after < SIZE_MAX ? "it hung up" : "", answer.response};
    time.in_process(300ms, [done = std::move(done), outcome] { done(outcome); });
  }

  void send(const std::string& guid, const primenet::Request& request,
            std::function<void(primenet::Reply)> done) override {
    client_.send(guid, request, std::move(done));
  }
  void send_to_mersenne_ca(const std::string& user, const std::string& guid, const mersenne_ca::Request& request,
                           std::function<void(mersenne_ca::Reply)> done) override {
    client_.send_to_mersenne_ca(user, guid, request, std::move(done));
  }
  void upload_proof(const std::string&, const store::ResultRecord&,
                    std::function<void(primenet::UploadOutcome)> done) override {
    time.in_process(1s, [done = std::move(done)] { done({primenet::UploadOutcome::Step::finished}); });
  }
  void download_start(const primenet::Assignment& cert, std::function<void(net::CertStart)> done) override {
    client_.download_cert_start(cert.aid, cert.exponent, std::move(done));
  }

  net::PrimeNetClient client_{*this,
                              [this](const std::function<void()>& work, std::function<void()> then) {
                                work();
                                time.in_process(1ms, std::move(then));
                              },
                              {"http://practice/v5server/", "http://practice/", 0, "http://practice/"}};
};

}  // namespace scenario
