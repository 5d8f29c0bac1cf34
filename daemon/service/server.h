// PrimeNet as the service sees it. Each call is one attempt, and `done` is called once, later, on the event loop.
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
  virtual void upload_proof(const std::string& user, const store::ResultRecord& record,
                            std::function<void(primenet::UploadOutcome)> done) = 0;
  virtual void download_start(const primenet::Assignment& cert, std::function<void(net::CertStart)> done) = 0;
};

}  // namespace gimpsd::service
