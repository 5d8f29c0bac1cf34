#include "config/text_encoding.h"

#include <unicode/ucnv.h>

#include <stdexcept>
#include <utility>

namespace gimpsd::config {
namespace {

std::string convert(std::string bytes, const std::string& from, const std::string& to) {
  if (from == to) return bytes;
  std::string converted(4 * bytes.size(), '\0');  // The worst case is ASCII to UTF-32.
  UErrorCode status = U_ZERO_ERROR;
  const int32_t size = ucnv_convert(to.c_str(), from.c_str(), converted.data(), static_cast<int32_t>(converted.size()),
                                    bytes.data(), static_cast<int32_t>(bytes.size()), &status);
  if (U_FAILURE(status)) throw std::runtime_error("cannot convert " + from + " to " + to + ": " + u_errorName(status));
  return converted.substr(0, size);
}

}  // namespace

Text decode(std::string bytes) {
  Text text;
  UErrorCode status = U_ZERO_ERROR;
  if (const char* marked =
          ucnv_detectUnicodeSignature(bytes.data(), static_cast<int32_t>(bytes.size()), nullptr, &status))
    text.encoding = marked;
  text.utf8 = convert(std::move(bytes), text.encoding, "UTF-8");
  return text;
}

std::string encode(Text text) { return convert(std::move(text.utf8), "UTF-8", text.encoding); }

}  // namespace gimpsd::config
