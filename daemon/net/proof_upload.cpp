// The upload of a proof: primenet/transfer.h decides each step, and this file carries it out.
#include <fmt/core.h>

#include <fstream>
#include <memory>
#include <optional>
#include <utility>

#include "daemon/files.h"
#include "daemon/log.h"
#include "daemon/net/primenet_client.h"
#include "daemon/net/url.h"
#include "engine/work/hash.h"
#include "primenet/overloaded.h"
#include "primenet/server_text.h"

namespace gimpsd::net {
namespace {

namespace fs = std::filesystem;
using namespace primenet;
using Ending = UploadOutcome::Step;

// The server may name plain http for the chunks even when it was reached by https.
std::string chunk_address(const std::string& named, const Url& site) {
  Url url = site.resolve(named);
  url.tls = url.tls || site.tls;
  if (url.host != site.host && !url.host.ends_with(".mersenne.org")) {
    log::warning("The proof server has a proof sent to another host, {}", url.authority);
  }
  return url.text();
}

std::string read_range(const fs::path& path, ByteRange range) {
  std::string bytes(range.size, '\0');
  std::ifstream file(path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(range.offset)).read(bytes.data(), std::ssize(bytes));
  if (!file) throw std::runtime_error("cannot read " + path.string());
  return bytes;
}

// One attempt to upload one proof. The callback that it waits for keeps it alive.
struct Upload : std::enable_shared_from_this<Upload> {
  Upload(HttpClient& client, Background pool, PrimeNetSite place, fs::path path, ProofIdentity identity,
         std::function<void(UploadOutcome)> finish)
      : http(client),
        background(std::move(pool)),
        site(std::move(place)),
        file(std::move(path)),
        proof(std::move(identity)),
        done(std::move(finish)) {}

  HttpClient& http;
  Background background;
  PrimeNetSite site;
  fs::path file;
  ProofIdentity proof;
  std::function<void(UploadOutcome)> done;
  uint64_t file_size = 0;
  std::string chunk_url;
  bool announced_again = false;

  // Goes on with what `work` returns, unless it fails.
  template <typename Work, typename Then>
  void on_disk(const Work& work, const Then& then) {
    struct Shared {
      decltype(work()) value{};
      std::optional<UploadOutcome> failure;
    };
    const auto shared = std::make_shared<Shared>();
    const auto attempt = [shared, work, path = file] {
      try {
        shared->value = work();
      } catch (const std::exception& error) {
        std::error_code unknown;
        const bool gone = !fs::exists(path, unknown) && !unknown;
        shared->failure = {gone ? Ending::hold : Ending::back_off, error.what()};
      }
    };
    background(attempt, [self = shared_from_this(), shared, then] {
      shared->failure ? self->done(*shared->failure) : then(std::move(shared->value));
    });
  }

  // An error's body is read whatever its status.
  void exchange(HttpRequest request, const std::function<UploadStep(std::string_view)>& read) {
    const HttpLimits limits{max_reply_bytes, site.upload_bytes_per_second};
    http.fetch(std::move(request), limits, [self = shared_from_this(), read](const HttpOutcome& outcome) {
      UploadStep step = read(outcome.response.body);
      if (auto* end = std::get_if<UploadOutcome>(&step); end != nullptr && end->step != Ending::finished) {
        const std::string failure = harmless_line(outcome.trouble());
        if (!outcome.failure.empty()) {
          end->detail = failure;
        } else if (!failure.empty()) {
          end->detail += fmt::format(" ({})", failure);
        }
        end->retry_after = outcome.response.retry_after();
      }
      self->take(step);
    });
  }

  void take(const UploadStep& step) {
    const auto act = Overloaded{
        [&](const UploadOutcome& outcome) { done(outcome); },
        [&](const SendChunk& send) { send_chunk(send); },
        [&](AnnounceAgain) {
          const bool twice = std::exchange(announced_again, true);
          twice ? done({Ending::back_off, "the proof server both has the proof and asks for it"}) : announce();
        },
        [&](Rehash) { rehash(); },
    };
    std::visit(act, step);
  }

  void announce() {
    on_disk([path = file] { return fs::file_size(path); },
            [this](uint64_t size) {
              file_size = size;
              exchange({.url = site.proof_url + announcement_path(proof, size)},
                       [size](std::string_view reply) { return after_announcement(reply, size); });
            });
  }

  void send_chunk(const SendChunk& send) {
    try {
      if (!send.url.empty()) chunk_url = chunk_address(send.url, Url::parse(site.proof_url));
    } catch (const std::invalid_argument&) {
      return done({Ending::back_off, "the proof server names a malformed address"});
    }
    const ByteRange chunk = send.chunk;
    const auto prepare = [path = file, identity = proof, url = chunk_url, chunk] {
      const std::string bytes = read_range(path, chunk);
      return chunk_message(identity, url, chunk.offset, bytes, md5_hex(bytes));
    };
    on_disk(prepare, [this, chunk](ChunkMessage message) {
      exchange({"POST", message.url, {{"content-type", message.content_type}}, std::move(message.body)},
               [size = file_size, chunk](std::string_view reply) { return after_chunk(reply, size, chunk); });
    });
  }

  void rehash() {
    on_disk([path = file] { return md5_hex(read_file(path)); },
            [this](const std::string& md5) {
              done(md5 == proof.md5
                       ? UploadOutcome{Ending::back_off, "the proof server doubts the file's MD5, which is right"}
                       : UploadOutcome{Ending::hold, file.string() + " has changed since its result was reported"});
            });
  }
};

}  // namespace

void PrimeNetClient::upload_proof(fs::path file, ProofIdentity proof, std::function<void(UploadOutcome)> done) {
  std::make_shared<Upload>(http_, background_, site_, std::move(file), std::move(proof), std::move(done))->announce();
}

}  // namespace gimpsd::net
