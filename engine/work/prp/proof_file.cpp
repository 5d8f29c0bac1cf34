#include "engine/work/prp/proof_file.h"

#include <fmt/core.h>

#include <charconv>
#include <istream>
#include <sstream>

#include "engine/math/numbers.h"

namespace gimpsd {
namespace {

// Reads the next line, which must start with the label, and returns the rest of it.
std::string read_field(std::istream& file, std::string_view label) {
  constexpr size_t longest_line = size_t{64} * 1024;
  std::string line(longest_line, '\0');
  if (!file.getline(line.data(), longest_line).good() || !line.starts_with(label)) {
    throw BadProof(fmt::format("the header has no line \"{}\" where a PRP proof in base 3 has it", label));
  }
  return line.substr(label.size(), file.gcount() - 1 - label.size());
}

unsigned number(std::string_view text, std::string_view name, unsigned least, unsigned most) {
  unsigned value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc{} && end == text.end() && value >= least && value <= most) return value;
  throw BadProof(least == most ? fmt::format("{} is not {}", name, least)
                               : fmt::format("{} is not a number from {} to {}", name, least, most));
}

// The hash chain does not cover the header, so the factors have to be checked here.
std::vector<mpz_class> read_factors(std::istream& list, uint32_t p) {
  std::vector<mpz_class> factors;
  mpz_class product = 1;
  for (std::string text; std::getline(list, text, '/');) {
    mpz_class& factor = factors.emplace_back();
    if (factor.set_str(text, 10) != 0 || factor <= 1) throw BadProof("a known factor is not a number above 1");
    product *= factor;
  }
  mpz_class power;
  mpz_powm_ui(power.get_mpz_t(), mpz_class(2).get_mpz_t(), p, product.get_mpz_t());
  if (!factors.empty() && (power != 1 || mpz_sizeinbase(product.get_mpz_t(), 2) >= p)) {
    throw BadProof(fmt::format("the known factors are not a proper divisor of M{}", p));
  }
  return factors;
}

}  // namespace

std::string ProofHeader::text() const {
  std::string lines =
      fmt::format("PRP PROOF\nVERSION=2\nHASHSIZE={}\nPOWER={}\nNUMBER=M{}", hash_bits, power, exponent);
  for (const mpz_class& factor : known_factors) lines += '/' + factor.get_str();
  return lines + '\n';
}

uint64_t ProofHeader::file_size() const { return text().size() + (power + 1) * byte_size(exponent); }

ProofHeader read_proof_header(std::istream& file) {
  ProofHeader header;
  read_field(file, "PRP PROOF");
  number(read_field(file, "VERSION="), "VERSION", 2, 2);
  header.hash_bits = number(read_field(file, "HASHSIZE="), "HASHSIZE", 32, 64);
  header.power = number(read_field(file, "POWER="), "POWER", 1, max_proof_power);

  std::istringstream list(read_field(file, "NUMBER=M"));
  std::string exponent;
  std::getline(list, exponent, '/');
  header.exponent = number(exponent, "the exponent", 3, 1U << 31);
  if (!is_exponent(header.exponent)) throw BadProof("the exponent is not prime");
  header.known_factors = read_factors(list, header.exponent);

  const std::streamoff body = file.tellg();
  if (body != std::ssize(header.text())) throw BadProof("the header has stray characters");
  const uint64_t size = file.seekg(0, std::ios::end).tellg();
  if (size != header.file_size()) {
    throw BadProof(fmt::format("the file has {} bytes, but its header calls for {}", size, header.file_size()));
  }
  file.seekg(body);
  return header;
}

std::string read_proof_residue(std::istream& file, uint32_t p) {
  std::string bytes(byte_size(p), '\0');
  if (!file.read(bytes.data(), std::ssize(bytes))) throw BadProof("the file cannot be read to its end");
  const mpz_class x = from_bytes(bytes);
  if (x == 0) throw BadProof("a residue is zero");
  if (x >= mersenne(p)) throw BadProof("a residue is not reduced");
  return bytes;
}

}  // namespace gimpsd
