#include "daemon/job/checked_stage.h"

#include "daemon/job/disk_journal.h"

namespace gimpsd::job {

Checkpoint run_checked_stage(JobContext& context, Stage stage, const RunSpec& spec, uint64_t products_later,
                             ResidueFiles* residues) {
  context.meter.begin(stage, {spec.end, squarings_to_check(spec.end, spec.start.block), products_later});
  DiskJournal journal({context.paths.folder, context.exponent}, context.meter, context.notify, residues);
  return run_and_save(context, journal, [&] { return run_checked(context.supervisor, context.pacer, journal, spec); });
}

}  // namespace gimpsd::job
