#include "engine/math/hash.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <memory>
#include <stdexcept>
#include <vector>

namespace gimpsd {
namespace {

std::vector<unsigned char> digest(const EVP_MD* kind, std::initializer_list<std::string_view> parts) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  const auto check = [&](int status) {
    if (status != 1) throw std::runtime_error(fmt::format("OpenSSL cannot compute {}", EVP_MD_get0_name(kind)));
  };
  std::vector<unsigned char> bytes(EVP_MD_get_size(kind));
  check(EVP_DigestInit(context.get(), kind));
  for (const std::string_view part : parts) check(EVP_DigestUpdate(context.get(), part.data(), part.size()));
  check(EVP_DigestFinal(context.get(), bytes.data(), nullptr));
  return bytes;
}

}  // namespace

std::string sha3(std::initializer_list<std::string_view> parts) {
  const auto bytes = digest(EVP_sha3_256(), parts);
  return {bytes.begin(), bytes.end()};
}

std::string md5_hex(std::string_view bytes) { return fmt::format("{:02x}", fmt::join(digest(EVP_md5(), {bytes}), "")); }

}  // namespace gimpsd
