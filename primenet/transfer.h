// The messages that upload a proof to the server, and that download the start value of a CERT.
//
// An upload announces the file, and the server replies with the byte ranges that it lacks. We send a chunk of the first
// range, get the remaining ranges in reply, and so on until none is left. The server remembers what it has, so an
// interrupted upload resumes by announcing the file again.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

namespace gimpsd::primenet {

struct ProofIdentity {
  std::string user;  // who reported the result
  uint32_t exponent = 0;
  std::string md5;  // of the whole file in lower-case hex, as in the result
};

struct ByteRange {
  uint64_t offset = 0;
  uint64_t size = 0;
  bool operator==(const ByteRange&) const = default;
};

// How an attempt to upload ends.
struct UploadOutcome {
  enum class Step {
    finished,      // The server has the proof. Only now may our copy be removed.
    back_off,      // Try again after a back-off.
    unauthorized,  // The user is wrong, or the result is not yet reported. Try hourly, and alert after a day.
    hold,          // The server refuses the proof. Keep the file, and offer it again as after any refusal.
    damaged,       // The file is missing, or is not the one that the result names.
  };
  Step step = Step::back_off;
  std::string detail;  // one printable line
  std::chrono::seconds retry_after{0};
};

struct SendChunk {
  std::string url;  // where chunks go; only the reply to the announcement names it
  ByteRange chunk;
};
// In reply to a chunk the server says that it has the proof already. That is trusted only in reply to an announcement.
struct AnnounceAgain {};
using UploadStep = std::variant<UploadOutcome, SendChunk, AnnounceAgain>;

// Paths are relative to the proof server's address.
std::string announcement_path(const ProofIdentity& proof, uint64_t file_size);
UploadStep after_announcement(std::string_view reply, uint64_t file_size);

struct ChunkMessage {
  std::string url;
  std::string content_type;
  std::string body;
};
ChunkMessage chunk_message(const ProofIdentity& proof, std::string_view url, uint64_t offset, std::string_view bytes,
                           std::string_view bytes_md5);
UploadStep after_chunk(std::string_view reply, uint64_t file_size, ByteRange sent);

// The reply consists of the start value's MD5 in hex, followed by its bytes.
std::string cert_start_path(std::string_view aid);
// After so many failed downloads the CERT is given back.
inline constexpr unsigned most_cert_downloads = 8;

}  // namespace gimpsd::primenet
