#include "daemon/store/outside_delivery.h"

#include <boost/algorithm/string/trim.hpp>
#include <sstream>
#include <unordered_set>

#include "daemon/common/files.h"
#include "daemon/store/proof_files.h"

namespace gimpsd::store {
namespace {

ResultRecord as_sent(ResultRecord record, const std::string& user, const char* detail) {
  const bool has_proof_to_upload = record.proof() && record.site() == primenet::Site::primenet;
  record.delivery = has_proof_to_upload ? Delivery::to_upload : Delivery::delivered;
  record.reporter = record.result.user.empty() ? user : record.result.user;
  record.detail = detail;
  record.refusals = 0;
  return record;
}

}  // namespace

void mark_sent(Database& database, const std::vector<ResultRecord>& records, const std::string& user) {
  database.files().transaction([&] {
    for (const ResultRecord& record : records) database.save(as_sent(record, user, "it was handed in by hand"));
  });
}

void note_what_autoprimenet_sent(Database& database, const std::filesystem::path& state, const std::string& user) {
  std::unordered_set<std::string> sent;
  for (const char* name : {"results_sent.txt", "results_sent-0.txt"}) {
    std::istringstream lines(exists(state / name) ? read_file(state / name) : "");
    for (std::string line; std::getline(lines, line);) sent.insert(boost::trim_copy(line));
  }
  if (sent.empty()) return;
  std::vector<ResultRecord> changed;
  for (ResultRecord& record : database.open_results()) {
    if (record.delivery >= Delivery::uploaded || !sent.contains(record.line)) continue;
    const Delivery before = record.delivery;
    if (before < Delivery::to_upload) record = as_sent(record, user, "AutoPrimeNet has sent it");
    if (record.proof() && !exists(proof_path(state, record))) record.delivery = Delivery::delivered;
    if (record.delivery != before) changed.push_back(record);
  }
  if (changed.empty()) return;
  database.files().transaction([&] {
    for (const ResultRecord& record : changed) database.save(record);
  });
}

}  // namespace gimpsd::store
