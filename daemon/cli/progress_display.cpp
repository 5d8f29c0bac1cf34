#include "daemon/cli/progress_display.h"

#include <unistd.h>

#include <cstdio>

#include "daemon/common/log.h"

namespace gimpsd::cli {
using namespace std::chrono_literals;

ProgressDisplay::ProgressDisplay(uint32_t exponent) : exponent_(exponent), on_terminal_(::isatty(STDERR_FILENO) == 1) {}

void ProgressDisplay::erase() const {
  if (on_terminal_) std::fputs("\r\x1b[K", stderr);
}

void ProgressDisplay::show(const job::Progress& progress) {
  if (progress.us_per_iteration == 0) return;
  std::string figures = fmt::format("{:.2f}%, {:.1f} us/it, ETA {}", 100 * progress.fraction, progress.us_per_iteration,
                                    log::duration(progress.eta_seconds));
  if (progress.errors > 0) figures += fmt::format(", errors: {}", progress.errors);

  if (on_terminal_) {
    constexpr size_t width = 20;
    const std::string filled(static_cast<size_t>(progress.fraction * width), '#');
    const std::string bar =
        fmt::format("M{} {} [{:.<{}}] {}", exponent_, progress.stage_name(), filled, width, figures);
    // With wrapping off while it is drawn, the bar stays on one line of a narrow terminal.
    std::fputs(fmt::format("\r\x1b[K\x1b[?7l{}\x1b[?7h", bar).c_str(), stderr);
    return;
  }
  const auto now = std::chrono::steady_clock::now();
  if (!next_line_) next_line_ = now + 3s;
  if (now >= *next_line_) {
    log::info("M{}: {} {}", exponent_, progress.stage_name(), figures);
    next_line_ = now + 30s;
  }
}

}  // namespace gimpsd::cli
