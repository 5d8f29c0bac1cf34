// The PrimeNet client and the practice server, against each other over loopback sockets.
#include "daemon/net/primenet_client.h"

#include <algorithm>
#include <boost/asio/post.hpp>

#include "engine/gmp/reference.h"
#include "engine/math/hash.h"
#include "engine/math/numbers.h"
#include "engine/work/prp/proof.h"
#include "tests/daemon/net/loopback.h"
#include "tests/support/catch.h"

using namespace gimpsd;
using namespace gimpsd::primenet;
using namespace std::chrono_literals;
using practice::Fault;
using practice::Ledger;
using Ending = UploadOutcome::Step;
using Kind = Fault::Kind;

namespace {

mpz_class squared(mpz_class x, uint64_t times, uint32_t p) {
  for (uint64_t i = 0; i < times; ++i) x = x * x % mersenne(p);
  return x;
}

std::string proof_of(uint32_t p) {
  Pacer pacer;
  return build_proof(*gmp::open(p), {p, 3}, [p](uint64_t k) { return squared(3, k, p); }, pacer);
}

// A registered client, and a server with M523 on offer.
struct Session {
  explicit Session(bool tls = false) : host(server, tls ? std::optional(trusted.identity) : std::nullopt) {
    server.edit([](Ledger& ledger) { ledger.offer_test(523); });
    REQUIRE(send(RegisterComputer{net::random_guid(), "ada", "attic", "GMP"}).code == ServerCode::ok);
  }

  Reply send(const Request& request) {
    return loop.await<Reply>([&](const auto& done) { client.send(guid, request, done); });
  }
  Assignment fetch(const Request& request = GetWork{}) { return std::get<Assignment>(send(request).content); }

  // Reports the test of M523 with this as its proof.
  Reply report(const std::string& proof, const std::string& aid = "") {
    replace_file(file, proof);
    md5 = md5_hex(proof);
    const std::string res64 = low_hex(squared(3, 523, 523) * inverse_of_9() % mersenne(523), 64);
    return send(
        ReportResult{to_line({.exponent = 523, .outcome = PrpResult{false, res64, "", {{3, md5}}}, .aid = aid})});
  }
  static mpz_class inverse_of_9() {
    mpz_class inverse = 9;
    mpz_invert(inverse.get_mpz_t(), inverse.get_mpz_t(), mersenne(523).get_mpz_t());
    return inverse;
  }

  UploadOutcome upload() {
    return loop.await<UploadOutcome>([&](const auto& done) { client.upload_proof(file, {"ada", 523, md5}, done); });
  }
  net::CertStart download(const std::string& aid, uint32_t p) {
    return loop.await<net::CertStart>([&](const auto& done) { client.download_cert_start(aid, p, done); });
  }
  long count(const std::string& request) const { return std::ranges::count(server.ledger().requests, request); }

  Trusted trusted;
  practice::Server server;
  practice::Host host;
  Loop loop;
  net::PrimeNetClient client{*loop.http,
                             [this](const std::function<void()>& work, const std::function<void()>& then) {
                               boost::asio::post(loop.context, work);
                               boost::asio::post(loop.context, then);
                             },
                             {host.url(), host.proof_url()}};
  std::string guid = net::random_guid();
  std::filesystem::path file = trusted.scratch / "523-3.proof";
  std::string md5;
};

}  // namespace

TEST_CASE("work that is given back is offered again, unless its result has come without the AID") {
  Session session;
  CHECK(session.send(Unreserve{session.fetch().aid}).code == ServerCode::ok);
  const Assignment again = session.fetch();
  CHECK(session.report(proof_of(523)).code == ServerCode::ok);
  CHECK(session.send(Unreserve{again.aid}).code == ServerCode::ok);
  CHECK(session.send(GetWork{}).code == ServerCode::no_assignment);
}

TEST_CASE("an assignment goes all the way, plain and over TLS") {
  Session session(GENERATE(false, true));
  CHECK(session.send(SetOptions{.options = {150, 2, 1}}).code == ServerCode::ok);
  CHECK(std::get<ServerOptions>(session.send(SetOptions{}).content).options == Options{150, 2, 1});

  const Assignment test = session.fetch(GetWork{1, 10});
  CHECK(test.exponent == 523);
  CHECK(session.send(GetWork{}).code == ServerCode::no_assignment);
  CHECK(session.send(ReportProgress{1, test.aid, "PRP", 0.5, 1h, 2h}).code == ServerCode::ok);
  CHECK(session.server.ledger().test_of(523).reports.at(0).eta_seconds == 7200);

  const std::string proof = proof_of(523);
  CHECK_THAT(session.report(proof, test.aid).detail, contains("credit"));
  CHECK(session.md5 == "cdb957ea49dadce8313ab9b935605e21");  // as other programs make it
  CHECK(session.report(proof, test.aid).code == ServerCode::no_assignment);
  // The server names plain http for the chunks, which over TLS works only because the client holds it to https.
  CHECK(session.upload().step == Ending::finished);
  CHECK(session.upload().step == Ending::finished);
  CHECK(session.count("chunk") == 1);

  CHECK(session.send(GetCert{}).code == ServerCode::no_assignment);
  const Assignment cert = session.fetch(GetCert{.min_exponent = 0});
  CHECK(std::get<Cert>(cert.work).squarings == 66);
  const mpz_class start = from_bytes(session.download(cert.aid, 523).bytes);
  const auto certify = [&](uint64_t squarings) {
    const CertResult outcome{cert_hash(squared(start, squarings, 523), 523), 66};
    return session.send(ReportResult{to_line({.exponent = 523, .outcome = outcome, .aid = cert.aid})}).code;
  };
  CHECK(session.server.ledger().complaints.empty());
  CHECK(certify(65) == ServerCode::illegal_residue);
  CHECK(certify(66) == ServerCode::ok);
  CHECK(session.server.ledger().results.size() == 2);
}

TEST_CASE("work is recovered after a lost reply, given back, registered and expired") {
  Session session;
  session.server.misbehave({Kind::lost_reply, "ga"});
  CHECK(session.send(GetWork{}).code == ServerCode::failed_contact);
  CHECK(std::get<HeldCount>(session.send(RecoverWork{}).content).count == 1);
  const Assignment recovered = session.fetch(RecoverWork{0, 1});
  CHECK(session.send(Unreserve{recovered.aid}).code == ServerCode::ok);
  CHECK(session.send(Unreserve{recovered.aid}).code == ServerCode::invalid_assignment_key);
  CHECK(session.send(GetWork{1}).code == ServerCode::cpu_configuration_mismatch);

  const std::string aid = std::get<IssuedAid>(session.send(RegisterWork{0, {523, Prp{}}}).content).aid;
  session.server.edit([](Ledger& ledger) { ledger.test_of(523).state = practice::Task::State::unneeded; });
  CHECK(session.send(ReportProgress{0, aid}).code == ServerCode::work_no_longer_needed);
  session.server.edit([](Ledger& ledger) { ledger.test_of(523).state = practice::Task::State::expired; });
  const Reply refusal = session.report("a proof", aid);
  CHECK(refusal.code == ServerCode::invalid_assignment_key);
  CHECK_THAT(refusal.detail, !contains(aid) && !contains(session.guid));
  CHECK(session.report("a proof").code == ServerCode::ok);

  session.guid = net::random_guid();
  CHECK(session.send(GetWork{}).code == ServerCode::unregistered_cpu);
}

TEST_CASE("the practice server sees through a wrong residue and a wrong proof") {
  Session session;
  CHECK(session.send(ReportResult{to_line({523, PrpResult{false, "0123456789abcdef"}})}).code ==
        ServerCode::illegal_residue);
  std::string proof = proof_of(523);
  proof[200] ^= 1;
  session.report(proof);
  CHECK(session.upload().step == Ending::finished);
  const Ledger ledger = session.server.ledger();
  CHECK(ledger.proofs.at(0).state == practice::Proof::State::invalid);
  CHECK(ledger.complaints.size() == 2);
  CHECK(ledger.tasks.size() == 1);
}

TEST_CASE("no bad reply is taken for a good one, by any call") {
  Session session;
  session.server.edit([](Ledger& ledger) { ledger.offer_cert(523, 10); });
  const Assignment cert = session.fetch(GetCert{.min_exponent = 0});
  session.report(proof_of(523));
  for (const Kind kind : {Kind::outage, Kind::hang_up, Kind::html, Kind::huge, Kind::nonsense, Kind::lost_reply,
                          Kind::cut_short, Kind::truncated}) {
    CAPTURE(kind);
    session.server.misbehave({kind, "", 3});
    const Reply reply = session.send(ReportProgress{0, cert.aid});
    CHECK(reply.code == ServerCode::failed_contact);
    CHECK_FALSE(reply.detail.empty());
    CHECK(session.upload().step == Ending::back_off);
    CHECK_FALSE(session.download(cert.aid, 523).failure.empty());
  }
  session.server.misbehave({Kind::corrupt});
  CHECK_THAT(session.download(cert.aid, 523).failure, contains("MD5"));

  session.server.misbehave({.kind = Kind::outage, .times = 3, .code = 120});
  CHECK(session.send(GetWork{}).retry_after == 120s);
  CHECK(session.upload().retry_after == 120s);
  CHECK(session.download(cert.aid, 523).retry_after == 120s);

  CHECK(session.send(ReportResult{"a damaged line"}).code == ServerCode::invalid_parameter);
}

TEST_CASE("a CERT's start value is checked against its MD5 in either case") {
  Session session;
  const std::string bytes = "\xdd\xa2\xfa\xe8\xe0\xed\x99\x60\x3d\x45\x4b\x01";
  session.server.misbehave({.kind = Kind::say, .text = "CFB3EFE7866E9C2BFEAD161341417e65" + bytes});
  CHECK(session.download(session.guid, 89).bytes == bytes);
}

TEST_CASE("a large upload resumes where each failure left it") {
  Session session(true);
  std::string proof(13 << 20, '\0');
  for (size_t i = 0; i < proof.size(); i += 1001) proof[i] = static_cast<char>(i);
  session.report(proof);
  const auto received = [&] { return session.server.ledger().proofs.at(0).received.size(); };

  session.server.misbehave({.kind = Kind::hang_up, .request = "chunk", .after = 1});
  CHECK(session.upload().step == Ending::back_off);
  CHECK(received() == 4 << 20);
  session.server.misbehave({Kind::lost_reply, "chunk"});
  CHECK(session.upload().step == Ending::back_off);
  CHECK(received() == 8 << 20);
  session.server.misbehave({Kind::half_chunk, "chunk"});
  CHECK(session.upload().step == Ending::finished);
  CHECK((session.server.ledger().proofs.at(0).received == proof));
  CHECK(session.count("chunk") == 5);
}

TEST_CASE("an upload ends only when the server has the proof") {
  Session session;
  const std::string proof = proof_of(523);
  replace_file(session.file, proof);
  session.md5 = md5_hex(proof);
  CHECK(session.upload().step == Ending::unauthorized);
  session.report(proof);

  SECTION("a chunk's 409 is confirmed by announcing again") {
    session.server.misbehave({Kind::code, "chunk", 2, 409});
    CHECK(session.upload().step == Ending::back_off);
  }
  SECTION("a doubted MD5 is waited out") {
    session.server.misbehave({Kind::code, "chunk", 1, 401});
    CHECK(session.upload().step == Ending::back_off);
  }
  SECTION("a damaged file is not even announced") {
    const long announced = session.count("announce");
    replace_file(session.file, proof + "damage");
    CHECK(session.upload().step == Ending::damaged);
    CHECK(session.count("announce") == announced);
  }
  SECTION("a file that is damaged after its check is not sent") {
    std::optional<UploadOutcome> outcome;
    session.client.upload_proof(session.file, {"ada", 523, session.md5}, [&](const auto& given) { outcome = given; });
    session.loop.context.restart();
    session.loop.context.run_one();  // the check
    replace_file(session.file, "X" + proof.substr(1));
    session.loop.context.run();
    CHECK(outcome.value().step == Ending::damaged);
    CHECK(session.count("announce") == 2);
    CHECK(session.count("chunk") == 0);
  }
  SECTION("a missing file counts as damaged") {
    std::filesystem::remove(session.file);
    const UploadOutcome outcome = session.upload();
    CHECK(outcome.step == Ending::damaged);
    CHECK_THAT(outcome.detail, contains("523-3.proof"));
  }
  SECTION("a senseless address is refused") {
    session.server.misbehave({.kind = Kind::say, .text = R"({"URLToUse":"http://a\r\nb/","need":{"0":9}})"});
    CHECK_THAT(session.upload().detail, contains("malformed address"));
  }
  replace_file(session.file, proof);
  CHECK(session.upload().step == Ending::finished);
  CHECK(session.server.ledger().proofs.at(0).state == practice::Proof::State::verified);
}
