// What deserves an alert, and what the operator is told to do about it. docs/troubleshooting.md has a row for each.
#pragma once

#include <map>
#include <string>

#include "daemon/service/alert_book.h"
#include "daemon/service/scene.h"

namespace gimpsd::service {

class Inspector {
 public:
  Inspector(const Setup& setup, AlertBook& book) : setup_(setup), book_(book) {}

  // Raises all that holds now, and lets the rest end.
  void inspect(const Scene& scene);

  // A quick job can leave the recent results between two inspections, so this is also called for each new one.
  void discoveries(const Scene& scene);

  // What the scene does not show.
  void speed_changed(size_t device, double ratio_of_times);
  void checks_keep_failing(size_t device, size_t count);
  void job_troubled(size_t device, const std::string& message);
  void store_troubled(const std::string& trouble);
  // PrimeNet has turned down a request, and the rest go on. One alert stands for all requests of a kind, for a day or
  // until that same request is accepted.
  void request_refused(size_t kind, const std::string& subject, const std::string& why);
  void request_accepted(size_t kind, const std::string& subject);
  void account_troubled(const std::string& subject, const std::string& message, const std::string& advice);
  void mersenne_ca_failed(Seconds failing_for, const std::string& why, Seconds until_next_try);
  void settings_read(const std::string& refusal) { settings_refusal_ = refusal; }  // empty if they were taken

 private:
  void devices(const Scene& scene);
  void stalls(const Scene& scene);
  void disk(const Scene& scene);
  void held_results(const Scene& scene);
  void primenet(const Scene& scene);
  void mersenne_ca(const Scene& scene);
  void returned_work(const Scene& scene);
  void input(const Scene& scene);
  void about_device(size_t device, const std::string& subject, alerts::Kind kind, alerts::Severity severity,
                    const std::string& predicate, const std::string& advice, Seconds lasts = {});
  std::string subject_of(size_t device, const std::string& subject) const {
    return subject + " " + setup_.devices[device].record.id;
  }

  const Setup& setup_;
  AlertBook& book_;
  std::string settings_refusal_;
  std::map<size_t, std::string> refused_subjects_;  // by the kind of request
};

}  // namespace gimpsd::service
