// `gimpsd results`: result lines for the website's form. Only lines go to standard output, so that it can be pasted.
//
// The service may finish more work between the printing and the marking. So the database remembers which results were
// printed, and only those are marked as sent.
#include <algorithm>

#include "daemon/cli/commands.h"
#include "daemon/cli/restore_ownership.h"
#include "daemon/cli/running_service.h"
#include "daemon/common/log.h"
#include "daemon/devices/machine.h"
#include "daemon/store/outside_delivery.h"
#include "daemon/store/proof_files.h"

namespace gimpsd::cli {
namespace {

using primenet::Site;
using store::Delivery;
using store::ResultRecord;

bool is_unsent(const ResultRecord& record) { return record.delivery < Delivery::to_upload && record.is_unsent(); }

void print_unsent(store::Database& database, const config::PrimeNetSettings& settings, Site site) {
  const std::string computer = describe_computer(settings, {}).computer;
  std::set<int64_t> listed;
  size_t for_the_other_site = 0;
  for (const ResultRecord& record : database.open_results()) {
    const bool is_withheld = record.is_held_as_a_prime() || (settings.hold_primes && record.is_unreleased_prime());
    if (is_withheld) log::warning("The prime M{0} is left out until `gimpsd resend {0}`", record.result.exponent);
    if (is_withheld || !is_unsent(record)) continue;
    if (record.site() != site) {
      ++for_the_other_site;
      continue;
    }
    const std::string line = record.line_for(settings.user, computer);
    print_line(record.delivery == Delivery::to_send_without_aid ? primenet::without_aid(line) : line);
    listed.insert(record.id);
  }
  database.save_listed_results(site, listed);
  if (listed.empty()) log::info("No result is unsent for {}", site == Site::primenet ? "PrimeNet" : "mersenne.ca");
  if (for_the_other_site == 0) return;
  log::warning("Unsent results for {}: {}",
               site == Site::primenet ? "mersenne.ca, which --mersenne-ca prints" : "PrimeNet", for_the_other_site);
}

void mark_listed(store::Database& database, const std::filesystem::path& state, const std::string& user, Site site) {
  const std::set<int64_t> listed = database.listed_results(site);
  std::vector<ResultRecord> records = database.open_results();
  std::erase_if(records, [&](const ResultRecord& record) { return !is_unsent(record) || record.site() != site; });
  const size_t unprinted =
      std::erase_if(records, [&](const ResultRecord& record) { return !listed.contains(record.id); });
  if (records.empty() && unprinted > 0)
    throw std::invalid_argument(
        "only results that --unsent has printed are marked; give it first, or with --mark-sent");
  store::mark_sent(database, records, user);
  log::info("Marked as sent: {}{}", records.size(), unprinted > 0 ? fmt::format(". Still unsent: {}", unprinted) : "");
  for (const ResultRecord& record : records) {
    if (record.proof() && site == Site::primenet)
      log::info("A proof is still to send: `gimpsd upload {}`", store::proof_path(state, record).string());
  }
}

}  // namespace

Exit results(CommonOptions common, const ResultsOptions& options) {
  common.dir = folder_of_service(common);
  if (!store::has_database(common.dir))
    throw std::invalid_argument(fmt::format("the service has never run in {}", common.dir.string()));
  const config::PrimeNetSettings settings = read_settings(common).primenet;
  const RestoreOwnership keeper(common.dir);
  store::Database database(common.dir / store::database_name);
  const Site site = options.mersenne_ca ? Site::mersenne_ca : Site::primenet;
  if (!options.unsent && !options.mark_sent) {
    database.for_each_result([&](const ResultRecord& record) {
      if (!options.mersenne_ca || record.site() == site) print_line(record.line);
    });
    return Exit::done;
  }
  store::note_what_autoprimenet_sent(database, common.dir, settings.user);
  if (options.unsent) print_unsent(database, settings, site);
  if (options.mark_sent) mark_listed(database, common.dir, settings.user, site);
  return Exit::done;
}

}  // namespace gimpsd::cli
