#include "daemon/service/runtime.h"

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <csignal>
#include <thread>

#include "daemon/devices.h"
#include "daemon/log.h"
#include "daemon/net/http_client.h"
#include "daemon/service/machine.h"
#include "daemon/service/service.h"
#include "daemon/store/state_folder.h"

namespace gimpsd::service {
namespace {

namespace asio = boost::asio;
namespace fs = std::filesystem;

constexpr std::chrono::seconds time_to_stop{25};  // service managers commonly kill after 30

Setup make_setup(const config::Settings& settings, const std::vector<DeviceChoice>& devices, bool until_idle,
                 store::Database& database) {
  Setup setup{.settings = settings,
              .until_idle = until_idle,
              .computer = describe_computer(settings.primenet, devices.front().device->info()),
              .machine = machine_identity(),
              .seed = std::random_device()()};
  std::vector<std::string> ids;
  for (const DeviceChoice& choice : devices) {
    const DeviceInfo& info = choice.device->info();
    // One card can be present twice, through two drivers.
    ids.push_back(std::ranges::count(ids, info.id()) == 0 ? info.id() : info.id() + "/" + info.number);
  }
  for (const store::DeviceRecord& record : database.enroll(ids)) {
    const DeviceChoice& choice = devices[setup.devices.size()];
    log::info("[Worker #{}] is {}", record.worker + 1, describe(choice.device->info()));
    setup.devices.push_back({"device " + choice.device->info().number, record, choice.settings});
  }
  for (const store::DeviceRecord& record : database.devices())
    setup.workers = std::max(setup.workers, record.worker + 1);
  return setup;
}

net::Background on(asio::thread_pool& thread, asio::io_context& loop) {
  return [&thread, &loop](std::function<void()> work, std::function<void()> then) {
    asio::post(thread, [&loop, work = std::move(work), then = std::move(then)]() mutable {
      work();
      asio::post(loop, std::move(then));
    });
  };
}

class RealServer final : public Server {
 public:
  RealServer(asio::io_context& loop, fs::path state, const config::Settings& settings)
      : state_(std::move(state)),
        http_(net::make_http_client(loop)),
        client_(*http_, on(reader_, loop),
                {settings.primenet.url, settings.primenet.proof_url,
                 static_cast<uint64_t>(std::ceil(settings.proof.upload_mbps * 1e6 / 8))}) {}

  void send(const std::string& guid, const primenet::Request& request,
            std::function<void(primenet::Reply)> done) override {
    client_.send(guid, request, std::move(done));
  }
  void upload_proof(const std::string& user, const store::ResultRecord& record,
                    std::function<void(primenet::UploadOutcome)> done) override {
    client_.upload_proof(proof_path(state_, record), {user, record.result.exponent, record.proof()->md5},
                         std::move(done));
  }
  void download_start(const primenet::Assignment& cert, std::function<void(net::CertStart)> done) override {
    client_.download_cert_start(cert.key, cert.exponent, std::move(done));
  }

 private:
  fs::path state_;
  std::unique_ptr<net::HttpClient> http_;
  asio::thread_pool reader_{1};
  net::PrimeNetClient client_;
};

class Runtime final : public Workers {
 public:
  Runtime(const fs::path& state, const config::Settings& settings, const std::vector<DeviceChoice>& devices,
          bool until_idle)
      : settings_(settings),
        devices_(devices),
        folder_(state, settings),
        database_(state / store::database_name),
        store_(database_, folder_),
        server_(loop_, state, settings),
        threads_(devices.size()) {
    folder_.worktodo();  // Throws if it is refused. Later on, that only leaves the last good one in force.
    const Clock clock = [] { return std::chrono::steady_clock::now(); };
    service_.emplace(make_setup(settings, devices, until_idle, database_),
                     Surroundings{clock, store_, on(store_thread_, loop_), *this, server_});
  }

  Ending run() {
    signals_.async_wait([this](const boost::system::error_code&, int) { shut_down(); });
    tick();
    while (!service_->ending()) loop_.run_one();
    return *service_->ending();
  }

  void start(const Start& order) override {
    const job::Options options{.folders = folder_.folders(),
                               .checkpoint_seconds = settings_.storage.checkpoint_seconds,
                               .proof_power = order.proof_power,
                               .arithmetic = devices_[order.device].arithmetic,
                               .memory_gib = devices_[order.device].settings.memory_gib};
    threads_[order.device] = std::jthread([this, order, options](const std::stop_token& stop) {
      const size_t device = order.device;
      const job::Observer observer{.progress = [&](const job::Progress& progress) {
        asio::post(loop_, [this, device, progress] { service_->progressed(device, progress); });
      }};
      job::Outcome outcome = job::run(order.assignment, *devices_[device].device, options, observer, stop);
      asio::post(loop_, [this, device, outcome = std::move(outcome)] { service_->ended(device, outcome); });
    });
  }

  void stop(size_t device) override { threads_[device].request_stop(); }

 private:
  void tick() {
    service_->tick();
    const Seconds interval(std::clamp(settings_.primenet.retry_seconds, 0.05, 1.0));
    ticker_.expires_after(std::chrono::ceil<std::chrono::milliseconds>(interval));
    ticker_.async_wait([this](const boost::system::error_code&) { tick(); });
  }

  // A thread that hangs in a driver cannot be joined. Leaving without it is as safe as any crash.
  void shut_down() {
    service_->stop();
    deadline_.expires_after(time_to_stop);
    deadline_.async_wait([](const boost::system::error_code&) {
      log::error("A job has not stopped within {} seconds; it will resume from its last checkpoint",
                 time_to_stop.count());
      std::_Exit(EXIT_FAILURE);
    });
  }

  const config::Settings& settings_;
  const std::vector<DeviceChoice>& devices_;
  asio::io_context loop_{1};
  asio::signal_set signals_{loop_, SIGTERM, SIGINT};
  asio::steady_timer ticker_{loop_};
  asio::steady_timer deadline_{loop_};
  store::StateFolder folder_;
  store::Database database_;
  store::Store store_;
  RealServer server_;
  std::optional<Service> service_;
  // Last, so that they end before what they use.
  asio::thread_pool store_thread_{1};
  std::vector<std::jthread> threads_;
};

}  // namespace

bool run(const fs::path& state, const config::Settings& settings, const std::vector<DeviceChoice>& devices,
         bool until_idle) {
  log::info("gimpsd {} starts in {}", primenet::program_version(), state.string());
  const Ending ending = Runtime(state, settings, devices, until_idle).run();
  log::info("Stopped");
  return ending == Ending::done;
}

}  // namespace gimpsd::service
