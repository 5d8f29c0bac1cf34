// Whatever a server says, its words reach the log as one printable line, its work can be written as a line that means
// the same, and an upload stays within its file.
#include "primenet/reply.h"

#include <algorithm>
#include <string>
#include <vector>

#include "primenet/mersenne_ca.h"
#include "primenet/transfer.h"
#include "tests/fuzz/fuzz.h"

using namespace gimpsd::primenet;

namespace {

constexpr uint64_t file_size = 100'000;

bool is_printable(const std::string& text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

void check(const UploadStep& step) {
  if (const auto* outcome = std::get_if<UploadOutcome>(&step)) require(is_printable(outcome->detail));
  if (const auto* send = std::get_if<SendChunk>(&step)) {
    require(send->chunk.size > 0 && send->chunk.size <= file_size &&
            send->chunk.offset <= file_size - send->chunk.size);
  }
}

}  // namespace

void try_input(std::string_view input) {
  static const std::vector<Request> requests{
      RegisterComputer{}, SetOptions{},      GetWork{},
      GetCert{},          RecoverWork{0, 0}, RecoverWork{0, 1},
      ReportProgress{},   Unreserve{},       RegisterWork{0, parse_assignment("PRP=9973")},
      ReportResult{}};
  for (const Request& request : requests) {
    const Reply reply = parse_reply(request, input);
    require(is_printable(describe(reply)));
    if (const auto* work = std::get_if<Assignment>(&reply.content)) require(parse_assignment(to_line(*work)) == *work);
  }
  namespace ca = gimpsd::mersenne_ca;
  for (const ca::Request& request :
       std::vector<ca::Request>{ca::FetchWork{}, ca::ReturnWork{}, ca::ReportResults{{"{}"}}}) {
    const ca::Reply reply = ca::parse_reply(request, input);
    require(is_printable(reply.detail) && std::ranges::all_of(reply.refusals, is_printable));
    for (const Assignment& work : reply.work) require(parse_assignment(to_line(work)) == work);
  }
  check(after_announcement(input, file_size));
  check(after_chunk(input, file_size, {0, 1000}));
}
