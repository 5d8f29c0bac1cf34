// The service's interface to PrimeNet and mersenne.ca, which the tests replace with a simulation. Each call is one
// attempt, and `done` is called once, later, on the event loop.
#pragma once

#include <functional>
#include <string>

#include "daemon/net/primenet_client.h"
#include "daemon/store/records.h"

namespace gimpsd::service {

class Server {
 public:
  virtual ~Server() = default;
  virtual void send(const std::string& guid, const primenet::Request& request,
                    std::function<void(primenet::Reply)> done) = 0;
  virtual void send_to_mersenne_ca(const std::string& user, const std::string& guid,
                                   const mersenne_ca::Request& request,
                                   std::function<void(mersenne_ca::Reply)> done) = 0;
  virtual void upload_proof(const std::string& user, const store::ResultRecord& record,
                            std::function<void(primenet::UploadOutcome)> done) = 0;
  virtual void download_start(const primenet::Assignment& cert, std::function<void(net::CertStart)> done) = 0;
};

}  // namespace gimpsd::service
