#include "primenet/transfer.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <optional>

#include "primenet/form.h"
#include "primenet/query.h"
#include "primenet/server_text.h"

namespace gimpsd::primenet {
namespace {

using nlohmann::json;
using enum UploadOutcome::Step;

// The server caps a request at 8 MB and has an unstated minimum, so the last chunk absorbs a small remainder.
constexpr uint64_t chunk_bytes = 4 << 20;
constexpr uint64_t least_remainder = 1 << 20;

UploadOutcome malformed() { return {back_off, "the proof server's reply makes no sense"}; }

// Null unless the reply is an object that has the member.
const json& member(const json& reply, const char* name) {
  static const json absent;
  return reply.contains(name) ? reply[name] : absent;
}

std::string text_of(const json& value) { return value.is_string() ? value.get<std::string>() : ""; }

struct Refusal {
  int64_t status = 0;
  std::string detail;
};

std::optional<Refusal> refusal_in(const json& reply) {
  if (!reply.contains("error_status")) return std::nullopt;
  const json& given = reply["error_status"];
  const int64_t status = given.is_number_integer() ? given.get<int64_t>() : 0;
  return Refusal{status, fmt::format("the proof server says {}: {}", status,
                                     harmless_line(text_of(member(reply, "error_description"))))};
}

// Returns the start of the lowest missing range. The reply lists the ranges as {"first": last}, with both ends
// included.
std::optional<ByteRange> next_chunk(const json& reply, uint64_t file_size) {
  const json& need = member(reply, "need");
  if (!need.is_object()) return std::nullopt;
  std::optional<ByteRange> lowest;
  for (const auto& [offset, value] : need.get_ref<const json::object_t&>()) {
    const auto first = to_number<uint64_t>(offset);
    if (!first || !value.is_number_unsigned()) return std::nullopt;
    const auto last = value.get<uint64_t>();
    if (*first > last || last >= file_size) return std::nullopt;
    if (!lowest || *first < lowest->offset) lowest = {*first, last - *first + 1};
  }
  if (lowest && lowest->size >= chunk_bytes + least_remainder) lowest->size = chunk_bytes;
  return lowest;
}

}  // namespace

std::string announcement_path(const ProofIdentity& proof, uint64_t file_size) {
  Query query;
  query.add("UserID", proof.user).add("Exponent", proof.exponent).add("FileSize", file_size).add("FileMD5", proof.md5);
  return "proof_upload/?" + query.text();
}

UploadStep after_announcement(std::string_view reply, uint64_t file_size) {
  const json fields = json::parse(reply, nullptr, false);
  if (const auto refusal = refusal_in(fields)) {
    switch (refusal->status) {
      case 409:
        return UploadOutcome{finished, refusal->detail};
      case 401:
        return UploadOutcome{unauthorized, refusal->detail};
      case 400:
        return UploadOutcome{hold, refusal->detail};
      default:
        return UploadOutcome{back_off, refusal->detail};
    }
  }
  const auto chunk = next_chunk(fields, file_size);
  const std::string url = text_of(member(fields, "URLToUse"));
  if (!chunk || url.empty()) return malformed();
  return SendChunk{url, *chunk};
}

ChunkMessage chunk_message(const ProofIdentity& proof, std::string_view url, uint64_t offset, std::string_view bytes,
                           std::string_view bytes_md5) {
  Query query;
  query.add("FileMD5", proof.md5).add("DataOffset", offset).add("DataSize", bytes.size()).add("DataMD5", bytes_md5);
  const std::string_view boundary = bytes_md5;  // A chunk cannot contain its own MD5, so that is a safe boundary.
  return {
      .url = fmt::format("{}{}{}", url, url.find('?') == url.npos ? '?' : '&', query.text()),
      .content_type = form_type(boundary),
      .body = form_body(boundary, {{"Data", bytes}}),
  };
}

UploadStep after_chunk(std::string_view reply, uint64_t file_size, ByteRange sent) {
  const json fields = json::parse(reply, nullptr, false);
  if (const auto refusal = refusal_in(fields)) {
    switch (refusal->status) {
      case 409:
        return AnnounceAgain{};
      case 401:
        return UploadOutcome{back_off, "the proof server doubts the file's MD5, which is right"};
      case 413:
      case 416:
        return UploadOutcome{hold, refusal->detail};
      default:
        return UploadOutcome{back_off, refusal->detail};
    }
  }
  if (fields.contains("FileUploaded")) return UploadOutcome{finished};
  const auto chunk = next_chunk(fields, file_size);
  if (!chunk) return malformed();
  // If the server has kept little of the last chunk, going on at once would send the same bytes over and over.
  if (chunk->offset <= sent.offset + sent.size / 4)
    return UploadOutcome{back_off, "the proof server did not keep the last chunk"};
  return SendChunk{.chunk = *chunk};
}

std::string cert_start_path(std::string_view aid) { return "proof_get_data/?" + Query().add("aid", aid).text(); }

}  // namespace gimpsd::primenet
