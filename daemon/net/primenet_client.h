// The HTTP client for PrimeNet and mersenne.ca. Each call is one attempt, and the caller decides when to retry. Calls
// are made on the event loop, and each `done` is called once, later, on that loop. Bad replies, bad files and
// unsendable requests come back as outcomes, never as exceptions. The client must live for as long as the loop runs.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "config/settings.h"
#include "daemon/net/http.h"
#include "primenet/mersenne_ca.h"
#include "primenet/reply.h"
#include "primenet/request.h"
#include "primenet/transfer.h"

namespace gimpsd::net {

// Runs `work`, which does not throw, away from the event loop, and then `then` on it.
using Background = std::function<void(std::function<void()> work, std::function<void()> then)>;

struct PrimeNetSite {
  std::string url;                       // for the v5 API's transactions
  std::string proof_url;                 // the base of proof_upload/ and proof_get_data/
  uint64_t upload_bytes_per_second = 0;  // 0: no limit
  std::string mersenne_ca_url;
};

PrimeNetSite site_in(const config::Settings& settings);

struct CertStart {
  std::string failure;  // one line; empty if the value is here
  std::string bytes;    // ceil(p/8) of them, least significant first, with their MD5 checked
  std::chrono::seconds retry_after{0};
};

class PrimeNetClient {
 public:
  PrimeNetClient(HttpClient& http, Background background, const PrimeNetSite& site);

  // A request that cannot be put on the wire is answered as the server would, with ServerCode::invalid_parameter.
  void send(const std::string& guid, primenet::Request request, std::function<void(primenet::Reply)> done);

  void send_to_mersenne_ca(const std::string& user, const std::string& guid, mersenne_ca::Request request,
                           std::function<void(mersenne_ca::Reply)> done);

  // Uploads the parts of the file that the server lacks, reading a chunk at a time in the background. Nothing is sent
  // if the file does not have the proof's MD5. Before each chunk, `progress` is told the share that the server has.
  void upload_proof(std::filesystem::path file, primenet::ProofIdentity proof,
                    std::function<void(primenet::UploadOutcome)> done, std::function<void(double)> progress = nullptr);

  void download_cert_start(const std::string& aid, uint32_t exponent, std::function<void(CertStart)> done);

 private:
  HttpClient& http_;
  Background background_;
  PrimeNetSite site_;
};

// 16 random bytes in hex, for a computer's GUID or its hardware GUID.
std::string random_guid();

}  // namespace gimpsd::net
