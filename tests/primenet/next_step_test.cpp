// What follows each code, for transactions and for uploads.
#include "primenet/next_step.h"

#include <map>

#include "primenet/transfer.h"
#include "tests/support/catch.h"

using namespace gimpsd::primenet;
using namespace std::chrono_literals;

namespace {

// A capital alerts the user.
NextStep step_of(char letter) {
  using enum Step;
  static const std::map<int, Step> steps{
      {'d', done},      {'b', back_off},       {'r', refresh},           {'g', new_guid},         {'s', stop},
      {'h', hold},      {'n', no_work},        {'v', recover},           {'u', run_unregistered}, {'k', skip},
      {'x', drop_work}, {'a', register_again}, {'z', resend_without_aid}};
  return {steps.at(std::tolower(letter)), std::isupper(letter) != 0};
}

NextStep after(const Request& request, int code, RequestHistory circumstances = {}) {
  return next_step(request, {ServerCode{code}}, circumstances);
}

std::string error(int status) {
  return R"({"error_status":)" + std::to_string(status) + R"(,"error_description":"no\nway","FileUploaded":1})";
}

UploadOutcome::Step ending(const UploadStep& step) { return std::get<UploadOutcome>(step).step; }

}  // namespace

TEST_CASE("every code after every request") {
  const std::vector<Request> columns{RegisterComputer{}, SetOptions{},     GetWork{},      GetCert{},  RecoverWork{},
                                     RegisterWork{},     ReportProgress{}, ReportResult{}, Unreserve{}};
  const std::map<int, std::string> table{
      {-1, "bbvvvbbbb"},  // failed contact
      {0, "ddddddddd"},   // success
      {3, "bbbbbbbbb"},   // server busy
      {4, "SSSSSSSSS"},   // invalid version
      {5, "SSSSSSSSS"},   // invalid transaction
      {7, "HHHHHUHHH"},   // invalid parameter
      {9, "SSHHHHHHH"},   // access denied
      {11, "bbbbbbbbb"},  // database corrupt
      {13, "bbbbbbbbb"},  // database full
      {21, "SSSSSSSSS"},  // invalid user
      {30, "Grrrrrrrr"},  // unregistered CPU
      {31, "SSSSSSSSS"},  // obsolete client
      {32, "brrrrrrrr"},  // stale CPU info
      {33, "GGGGGGGGG"},  // CPU identity mismatch
      {34, "brrrrrrrr"},  // CPU configuration mismatch
      {40, "bbnnnUkdb"},  // no assignment
      {43, "bbnnnbxzd"},  // invalid AID
      {44, "bbnnnUkbb"},  // invalid assignment type
      {45, "bbnnnbkHb"},  // invalid result type
      {46, "HHHHHHHHH"},  // invalid work type
      {47, "bbnnnbxdb"},  // work no longer needed
      {48, "bbnnnbkHb"},  // illegal residue
      {99, "bbnnnbkbb"},  // unknown
  };
  for (const auto& row : table) {
    for (size_t column = 0; column < columns.size(); ++column) {
      CAPTURE(row.first, column);
      CHECK(after(columns[column], row.first) == step_of(row.second.at(column)));
    }
    if (row.first != 99) CHECK_THAT(describe(Reply{ServerCode{row.first}}), !contains("unknown"));
  }
}

TEST_CASE("no remedy is tried twice") {
  CHECK(after(ReportResult{}, 30, {.refreshed = true}) == step_of('G'));
  CHECK(after(ReportResult{}, 30, {.changed_guid = true}) == step_of('r'));
  CHECK(after(ReportResult{}, 30, {.refreshed = true, .changed_guid = true}) == step_of('S'));
  CHECK(after(RegisterComputer{}, 33, {.changed_guid = true}) == step_of('S'));
  CHECK(after(GetWork{}, 32, {.refreshed = true}) == step_of('b'));
  CHECK(after(GetWork{}, 34, {.refreshed = true}) == step_of('b'));
  CHECK(after(ReportResult{.without_aid = true}, 43) == step_of('H'));
}

TEST_CASE("begun work outlives its AID but not its need, and unusable work goes back") {
  CHECK(after(ReportProgress{}, 43, {.work_begun = true}) == step_of('A'));
  CHECK(after(ReportProgress{}, 47, {.work_begun = true}) == step_of('x'));
  CHECK(next_step(GetWork{}, {ServerCode::ok, "", Unusable{}}) == NextStep{Step::give_back, true});
}

TEST_CASE("upload messages match the examples") {
  const ProofIdentity proof{"ada_example", 140000041, "00112233445566778899aabbccddeeff"};
  CHECK(announcement_path(proof, 175000118) ==
        "proof_upload/?UserID=ada_example&Exponent=140000041&FileSize=175000118&FileMD5=" + proof.md5);
  const auto first = std::get<SendChunk>(after_announcement(
      R"({"URLToUse":"http:\/\/www.mersenne.org\/proof_upload\/?example=4711","need":{"0":175000117}})", 175000118));
  CHECK(first.url == "http://www.mersenne.org/proof_upload/?example=4711");
  CHECK(first.chunk == ByteRange{0, 4194304});

  const ChunkMessage message = chunk_message(proof, first.url, 7, "bytes", "XyZ");
  CHECK(message.url == first.url + "&FileMD5=" + proof.md5 + "&DataOffset=7&DataSize=5&DataMD5=XyZ");
  CHECK(message.content_type == "multipart/form-data; boundary=XyZ");
  CHECK(message.body == "--XyZ\r\nContent-Disposition: form-data; name=\"Data\"\r\n\r\nbytes\r\n--XyZ--\r\n");
  CHECK(cert_start_path("A1B2") == "proof_get_data/?aid=A1B2");
}

TEST_CASE("a chunk starts the lowest missing range, and the last absorbs a small remainder") {
  const auto chunk = [](const char* reply) { return std::get<SendChunk>(after_chunk(reply, 175000118, {})).chunk; };
  CHECK(chunk(R"({"need":{"4194304":175000117}})") == ByteRange{4194304, 4194304});
  CHECK(chunk(R"({"need":{"1000":1999,"900":949}})") == ByteRange{900, 50});
  CHECK(chunk(R"({"need":{"1":5242879}})") == ByteRange{1, 5242879});
  CHECK(chunk(R"({"need":{"1":5242880}})") == ByteRange{1, 4194304});
}

TEST_CASE("every error of an upload") {
  using enum UploadOutcome::Step;
  using Table = std::map<int, UploadOutcome::Step>;
  for (const auto& [status, step] :
       Table{{409, finished}, {401, unauthorized}, {400, hold}, {500, back_off}, {507, back_off}, {418, back_off}}) {
    CHECK(ending(after_announcement(error(status), 100)) == step);
  }
  for (const auto& [status, step] : Table{{500, back_off},
                                          {507, back_off},
                                          {400, back_off},
                                          {401, back_off},
                                          {413, hold},
                                          {416, hold},
                                          {418, back_off}}) {
    CHECK(ending(after_chunk(error(status), 100, {})) == step);
  }
  CHECK(std::holds_alternative<AnnounceAgain>(after_chunk(error(409), 100, {})));
  CHECK(ending(after_chunk(R"({"FileUploaded":false})", 100, {})) == finished);
  CHECK(std::get<UploadOutcome>(after_chunk(error(500), 100, {})).detail == "the proof server says 500: no way");
}

TEST_CASE("nonsense never ends an upload, and nor does a lack of progress keep it going") {
  for (const std::string& reply : std::vector<std::string>{
           "", "<html>", "[]", R"("FileUploaded")", R"({"FileUploaded":tr)", R"({"error_status":"x"})",
           R"({"URLToUse":"u","need":{}})", R"({"URLToUse":"u","need":[5]})", R"({"URLToUse":"u","need":{"5":100}})",
           R"({"URLToUse":"u","need":{"9":8}})", R"({"URLToUse":"u","need":{"-1":8}})",
           R"({"URLToUse":"u","need":{"5":-8}})", R"({"URLToUse":7,"need":{"0":99}})", std::string(100000, '[')}) {
    CAPTURE(reply.substr(0, 50));
    CHECK(ending(after_announcement(reply, 100)) == UploadOutcome::Step::back_off);
    CHECK(ending(after_chunk(reply, 100, {0, 50})) == UploadOutcome::Step::back_off);
  }
  CHECK(ending(after_chunk(R"({"need":{"1":99}})", 100, {0, 100})) == UploadOutcome::Step::back_off);
}
