// A stand-in for PrimeNet and mersenne.ca that speaks the real protocols, for the demo and for tests. It knows nothing
// of sockets: host.h puts it on one. Any thread may call it.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "daemon/net/http_server.h"
#include "daemon/practice/fault.h"
#include "daemon/practice/ledger.h"

namespace gimpsd::practice {

class Server {
 public:
  net::HttpAnswer answer(const net::HttpRequest& request);

  // The website's manual form, into which that user pastes result lines. What it refuses becomes a complaint.
  void paste_results(const std::string& user, const std::string& lines);

  Ledger ledger() const;
  // Lets a test change the server's state: offer work, let it expire, forget a computer and so on.
  void edit(const std::function<void(Ledger&)>& change);

  // Adds a fault. If several match a request, the one that was added first applies.
  void misbehave(Fault fault);
  void behave();

 private:
  std::optional<Fault> fault_for(const std::string& request);

  mutable std::mutex mutex_;
  Ledger ledger_;
  std::vector<Fault> faults_;
};

}  // namespace gimpsd::practice
