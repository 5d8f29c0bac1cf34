// The upload of a proof: primenet/transfer.h decides each step, and this file carries it out.
#include <fmt/core.h>
#include <zlib.h>

#include <boost/algorithm/string/predicate.hpp>
#include <fstream>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "daemon/common/files.h"
#include "daemon/common/log.h"
#include "daemon/net/primenet_client.h"
#include "daemon/net/url.h"
#include "engine/math/hash.h"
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

// The file is not the one that the result names.
struct Damaged : std::runtime_error {
  explicit Damaged(const fs::path& file)
      : std::runtime_error(file.string() + " is damaged: it does not match its result's MD5") {}
};

// A proof file whose MD5 has been verified. It is too large to keep in memory during a slow upload, so each chunk is
// read again from disk. A CRC of each piece is kept, to detect damage that occurs in the meantime.
class CheckedFile {
 public:
  CheckedFile(fs::path path, const std::string& md5) : path_(std::move(path)) {
    const std::string bytes = read_file(path_);
    size_ = bytes.size();
    for (uint64_t start = 0; start < size_; start += piece_bytes) crcs_.push_back(crc_of_piece(bytes, start));
    if (!boost::iequals(md5_hex(bytes), md5)) throw Damaged(path_);
  }

  uint64_t size() const { return size_; }

  std::string read(ByteRange range) const {
    const uint64_t start = range.offset / piece_bytes * piece_bytes;
    const uint64_t end = std::min((range.offset + range.size + piece_bytes - 1) / piece_bytes * piece_bytes, size_);
    std::string bytes(end - start, '\0');
    std::ifstream file(path_, std::ios::binary);
    file.seekg(static_cast<std::streamoff>(start)).read(bytes.data(), std::ssize(bytes));
    if (!file) throw std::runtime_error("cannot read " + path_.string());
    for (uint64_t at = 0; at < bytes.size(); at += piece_bytes) {
      if (crc_of_piece(bytes, at) != crcs_.at((start + at) / piece_bytes)) throw Damaged(path_);
    }
    return bytes.substr(range.offset - start, range.size);
  }

 private:
  static constexpr uint64_t piece_bytes = 64 << 10;

  static uLong crc_of_piece(std::string_view bytes, uint64_t start) {
    const std::string_view piece = bytes.substr(start, piece_bytes);
    return ::crc32_z(0, reinterpret_cast<const Bytef*>(piece.data()), piece.size());
  }

  fs::path path_;
  uint64_t size_ = 0;
  std::vector<uLong> crcs_;
};

// One attempt to upload one proof. The pending callback holds a shared_ptr that keeps this object alive.
struct Upload : std::enable_shared_from_this<Upload> {
  Upload(HttpClient& client, Background pool, PrimeNetSite servers, fs::path path, ProofIdentity identity,
         std::function<void(UploadOutcome)> finish)
      : http(client),
        background(std::move(pool)),
        site(std::move(servers)),
        file(std::move(path)),
        proof(std::move(identity)),
        done(std::move(finish)) {}

  HttpClient& http;
  Background background;
  PrimeNetSite site;
  fs::path file;
  ProofIdentity proof;
  std::function<void(UploadOutcome)> done;
  std::function<void(double)> progress;
  std::shared_ptr<const CheckedFile> checked;
  std::string chunk_url;
  bool announced_again = false;

  // Runs `work` in the background, and passes its value to `then` on the loop. If `work` throws, the upload ends.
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
      } catch (const Damaged& error) {
        shared->failure = {Ending::damaged, error.what()};
      } catch (const std::exception& error) {
        std::error_code unknown;
        const bool gone = !fs::exists(path, unknown) && !unknown;
        shared->failure = {gone ? Ending::damaged : Ending::back_off, error.what()};
      }
    };
    background(attempt, [self = shared_from_this(), shared, then] {
      shared->failure ? self->done(*shared->failure) : then(std::move(shared->value));
    });
  }

  // Sends a request and acts on the reply. The body is parsed whatever the HTTP status, since it describes any error.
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
    };
    std::visit(act, step);
  }

  void start() {
    on_disk([path = file, md5 = proof.md5] { return std::make_shared<const CheckedFile>(path, md5); },
            [this](std::shared_ptr<const CheckedFile> found) {
              checked = std::move(found);
              announce();
            });
  }

  void announce() {
    exchange({.url = site.proof_url + announcement_path(proof, checked->size())},
             [size = checked->size()](std::string_view reply) { return after_announcement(reply, size); });
  }

  void send_chunk(const SendChunk& send) {
    try {
      if (!send.url.empty()) chunk_url = chunk_address(send.url, Url::parse(site.proof_url));
    } catch (const std::invalid_argument&) {
      return done({Ending::back_off, "the proof server names a malformed address"});
    }
    const ByteRange chunk = send.chunk;
    if (progress) progress(static_cast<double>(chunk.offset) / static_cast<double>(checked->size()));
    const auto prepare = [source = checked, identity = proof, url = chunk_url, chunk] {
      const std::string bytes = source->read(chunk);
      return chunk_message(identity, url, chunk.offset, bytes, md5_hex(bytes));
    };
    on_disk(prepare, [this, chunk](ChunkMessage message) {
      exchange({"POST", message.url, {{"content-type", message.content_type}}, std::move(message.body)},
               [size = checked->size(), chunk](std::string_view reply) { return after_chunk(reply, size, chunk); });
    });
  }
};

}  // namespace

void PrimeNetClient::upload_proof(fs::path file, ProofIdentity proof, std::function<void(UploadOutcome)> done,
                                  std::function<void(double)> progress) {
  const auto upload =
      std::make_shared<Upload>(http_, background_, site_, std::move(file), std::move(proof), std::move(done));
  upload->progress = std::move(progress);
  upload->start();
}

}  // namespace gimpsd::net
