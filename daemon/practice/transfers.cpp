#include "daemon/practice/transfers.h"

#include <fmt/core.h>

#include <algorithm>

#include "daemon/practice/checks.h"
#include "daemon/practice/form.h"
#include "engine/math/hash.h"
#include "engine/work/prp/proof_file.h"

namespace gimpsd::practice {
namespace {

constexpr uint64_t largest_proof = 64 << 20;  // Proofs are kept in memory.

net::HttpResponse json_response(unsigned status, const std::string& members) {
  return {status, {{"content-type", "application/json"}}, '{' + members + '}'};
}

std::string need(const Proof& proof) {
  return fmt::format(R"("need":{{"{}":{}}})", proof.received.size(), proof.size - 1);
}

// Verifies a complete proof. As on PrimeNet, the uploader is not told the verdict.
void judge(Ledger& ledger, Proof& proof) {
  try {
    Task cert = cert_from(proof);
    proof.state = Proof::State::verified;
    if (ledger.certifies_proofs) ledger.tasks.push_back(std::move(cert));
  } catch (const BadProof& error) {
    proof.state = Proof::State::invalid;
    ledger.complaints.push_back(fmt::format("the proof of M{} is invalid: {}", proof.exponent, error.what()));
  }
}

}  // namespace

net::HttpResponse transfer_error(unsigned status, const std::string& description) {
  return json_response(status, fmt::format(R"("error_status":{},"error_description":"{}")", status, description));
}

net::HttpResponse announce_proof(Ledger& ledger, const Parameters& request, const std::string& site) {
  const auto proof = std::ranges::find(ledger.proofs, request.hex128("FileMD5"), &Proof::md5);
  if (proof == ledger.proofs.end() || proof->exponent != request.number("Exponent") ||
      proof->user != request.text("UserID")) {
    return transfer_error(401, "No result of this user announces the proof");
  }
  if (proof->state != Proof::State::awaited) return transfer_error(409, "Proof already uploaded");
  const auto size = request.number<uint64_t>("FileSize", 1);
  if (size > largest_proof) return transfer_error(400, "File too large");
  if (std::exchange(proof->size, size) != size) proof->received.clear();
  return json_response(
      200, fmt::format(R"("URLToUse":"{}proof_upload/?id={}",{})", site, proof - ledger.proofs.begin(), need(*proof)));
}

net::HttpResponse receive_chunk(Ledger& ledger, const Parameters& request, const net::HttpRequest& message,
                                double share) {
  const auto id = request.number<size_t>("id");
  if (id >= ledger.proofs.size()) return transfer_error(400, "Bad proof id");
  Proof& proof = ledger.proofs[id];
  if (proof.state != Proof::State::awaited) return transfer_error(409, "Proof already uploaded");
  if (request.text("FileMD5") != proof.md5) return transfer_error(401, "FileMD5 mismatch");
  const std::string_view data = form_part(message, R"(name="Data")");  // with no file name
  request.expect("DataSize", std::to_string(data.size()));
  request.expect("DataMD5", md5_hex(data));
  const auto offset = request.number<uint64_t>("DataOffset");
  if (offset > proof.received.size() || offset + data.size() > proof.size) {
    return transfer_error(416, "The chunk is outside what is missing");
  }

  proof.received.resize(offset);
  proof.received += data.substr(0, static_cast<size_t>(share * static_cast<double>(data.size())));
  if (proof.received.size() < proof.size) return json_response(200, need(proof));
  if (md5_hex(proof.received) != proof.md5) {
    proof.received.clear();
    return transfer_error(401, "FileMD5 mismatch");
  }
  judge(ledger, proof);
  return json_response(200, R"("FileUploaded":true)");
}

net::HttpResponse send_cert_start(Ledger& ledger, const Parameters& request) {
  const Task* task = ledger.task_with(request.hex128("aid"));
  if (task == nullptr || !task->is_cert() || task->state != Task::State::held) {
    return transfer_error(404, "No such CERT");
  }
  return {200, {{"content-type", "application/octet-stream"}}, md5_hex(task->cert_start) + task->cert_start};
}

}  // namespace gimpsd::practice
