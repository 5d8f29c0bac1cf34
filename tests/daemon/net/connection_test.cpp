// Connecting to a host that has several addresses.
#include "daemon/net/connection.h"
// After the above, which brings what Asio's coroutines need.
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <list>

#include "tests/support/catch.h"

using namespace gimpsd::net;
using namespace std::chrono_literals;
using asio::ip::tcp;

namespace {

struct Addresses {
  Addresses() {
    // A listener whose backlog is full drops whatever comes, as an address without a route does.
    silent.listen(0);
    filler.connect(silent.local_endpoint());
  }

  // Why it fails, or nothing.
  std::string connect(std::vector<tcp::endpoint> addresses, std::chrono::milliseconds patience) {
    Connection connection(tcp::socket(loop), patience);
    std::optional<std::string> failure;
    asio::co_spawn(loop, connection.connect(std::move(addresses)), [&](const std::exception_ptr& error) {
      try {
        failure = "";
        if (error) std::rethrow_exception(error);
      } catch (const std::exception& thrown) {
        failure = thrown.what();
      }
    });
    while (!failure) loop.run_one();
    return *failure;
  }

  asio::io_context loop;
  tcp::endpoint any_port{asio::ip::address_v4::loopback(), 0};
  tcp::acceptor live{loop, any_port};
  tcp::acceptor silent{loop, any_port};
  tcp::socket refusing{loop, any_port};
  tcp::socket filler{loop};
};

}  // namespace

TEST_CASE_METHOD(Addresses, "when an address is silent or refuses, the next is tried") {
  CHECK(connect({silent.local_endpoint(), refusing.local_endpoint(), live.local_endpoint()}, 100s).empty());
  live.non_blocking(true);
  CHECK_NOTHROW(live.accept());
}

TEST_CASE_METHOD(Addresses, "when no address answers, the failure says how") {
  const bool is_silent = GENERATE(true, false);
  const tcp::endpoint first = is_silent ? silent.local_endpoint() : refusing.local_endpoint();
  CHECK_THAT(connect({first, refusing.local_endpoint()}, is_silent ? 400ms : 100s),
             contains(is_silent ? "timed out" : "refused"));
}
