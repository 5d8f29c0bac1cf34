// The messages that carry a proof to the server, in chunks, and a CERT's start value from it.
// An upload announces the file, is told which bytes are missing, and sends the first of them until none are. The server
// remembers what it has, so an upload resumes by starting again.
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
    finished,      // the server has the proof; only now may the file go
    back_off,      // try again after backoff()
    unauthorized,  // wrong user, or the result is not reported: try hourly, and alert after a day
    hold,          // the server refuses it: keep the file, and try again after wait_after_refusal()
    damaged,       // the file is missing, or is not the one that the result names
  };
  Step step = Step::back_off;
  std::string detail;  // one harmless line
  std::chrono::seconds retry_after{0};
};

struct SendChunk {
  std::string url;  // where chunks go; named in reply to the announcement only
  ByteRange chunk;
};
struct AnnounceAgain {};  // the server says that it has the proof, which only an announcement confirms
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

// The reply is an MD5 in hex, then the bytes that it is of. After so many failures the CERT is given back.
std::string cert_start_path(std::string_view aid);
inline constexpr unsigned most_cert_downloads = 8;

}  // namespace gimpsd::primenet
