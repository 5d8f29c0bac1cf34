#include "tests/support/virtual_primenet.h"

#include <fmt/core.h>
#include <gmpxx.h>

#include <algorithm>

#include "primenet/overloaded.h"

using namespace gimpsd;
using namespace gimpsd::primenet;
using namespace std::chrono_literals;
using State = VirtualPrimeNet::Lease::State;

VirtualPrimeNet::Lease& VirtualPrimeNet::lease_of(uint32_t exponent) {
  for (auto& [aid, lease] : leases) {
    if (lease.assignment.exponent == exponent) return lease;
  }
  throw std::out_of_range("no lease has that exponent");
}

size_t VirtualPrimeNet::count(State state) const {
  return std::ranges::count_if(leases, [&](const auto& lease) { return lease.second.state == state; });
}

void VirtualPrimeNet::send(const std::string& guid, const Request& request, std::function<void(Reply)> done) {
  visits.push_back({time_.now(), guid, request});
  Reply reply;
  if (!lost()) {
    const auto overruled = overrule ? overrule(request) : std::nullopt;
    reply = overruled ? *overruled : answer(request);
  }
  if (lost()) reply = {};
  time_.in_process(300ms, [done = std::move(done), reply] { done(reply); });
}

Reply VirtualPrimeNet::answer(const Request& request) {
  const auto state_of = [&](const std::string& aid) {
    return leases.contains(aid) ? leases[aid].state : State::expired;
  };
  return std::visit(
      Overloaded{
          [](const RegisterComputer& r) { return Reply{ServerCode::ok, "", Registration{"", r.user, r.computer}}; },
          [](const SetOptions&) { return Reply{ServerCode::ok, "", ServerOptions{}}; },
          [&](const GetWork& r) { return hand_out(tests_on_offer, Prp{}, r.worker); },
          [&](const GetCert& r) { return hand_out(certs_on_offer, Cert{140'000}, r.worker); },
          [&](const RecoverWork& r) { return recover(r); },
          [&](const RegisterWork& r) {
            return Reply{ServerCode::ok, "", IssuedAid{lease(r.assignment, r.worker).aid}};
          },
          [&](const ReportProgress& r) {
            const State state = state_of(r.aid);
            if (state == State::unneeded) return Reply{ServerCode::work_no_longer_needed};
            return Reply{state == State::held ? ServerCode::ok : ServerCode::invalid_assignment_key};
          },
          [&](const ReportResult& r) { return take_result(r); },
          [&](const Unreserve& r) {
            if (state_of(r.aid) != State::held) return Reply{ServerCode::invalid_assignment_key};
            leases[r.aid].state = State::returned;
            return Reply{ServerCode::ok};
          }},
      request);
}

Reply VirtualPrimeNet::hand_out(size_t& on_offer, const Work& work, unsigned worker) {
  if (on_offer == 0) return {ServerCode::no_assignment};
  --on_offer;
  mpz_class p = last_exponent_;
  mpz_nextprime(p.get_mpz_t(), p.get_mpz_t());
  last_exponent_ = static_cast<uint32_t>(p.get_ui());
  return {ServerCode::ok, "", lease({last_exponent_, work}, worker)};
}

const Assignment& VirtualPrimeNet::lease(Assignment assignment, unsigned worker) {
  assignment.aid = fmt::format("A{:031X}", leases.size());
  return (leases[assignment.aid] = {assignment, worker}).assignment;
}

Reply VirtualPrimeNet::recover(const RecoverWork& request) const {
  unsigned held = 0;
  for (const auto& [aid, lease] : leases) {
    if (lease.state != State::held || lease.worker != request.worker) continue;
    if (++held == request.index) return {ServerCode::ok, "", lease.assignment};
  }
  return request.index == 0 ? Reply{ServerCode::ok, "", HeldCount{held}} : Reply{ServerCode::no_assignment};
}

Reply VirtualPrimeNet::take_result(const ReportResult& report) {
  const Result result = parse_result(report.line);
  if (results.contains(result.exponent)) return {ServerCode::no_assignment, "already sent"};
  if (!report.without_aid) {
    if (!leases.contains(result.aid) || leases[result.aid].state == State::expired) {
      return {ServerCode::invalid_assignment_key};
    }
    leases[result.aid].state = State::done;
  }
  results.insert(result.exponent);
  return {ServerCode::ok, "CPU credit is 780 GHz-days."};
}

void VirtualPrimeNet::upload_proof(const std::string&, const store::ResultRecord& record,
                                   std::function<void(UploadOutcome)> done) {
  ++uploads;
  UploadOutcome outcome;
  if (const auto overruled = overrule_upload ? overrule_upload() : std::nullopt) {
    outcome = *overruled;
  } else if (!results.contains(record.result.exponent)) {
    outcome.step = UploadOutcome::Step::unauthorized;
  } else if (!lost()) {
    proofs.insert(record.result.exponent);
    if (!lost()) outcome.step = UploadOutcome::Step::finished;
  }
  time_.in_process(1min, [done = std::move(done), outcome] { done(outcome); });
}

void VirtualPrimeNet::download_start(const Assignment&, std::function<void(net::CertStart)> done) {
  ++downloads;
  const net::CertStart start{.failure = start_values_fail || lost() ? "no reply" : ""};
  time_.in_process(5s, [done = std::move(done), start] { done(start); });
}
