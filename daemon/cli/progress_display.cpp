#include "daemon/cli/progress_display.h"

#include <unistd.h>

#include <cstdio>

#include "daemon/log.h"

namespace gimpsd::cli {
using namespace std::chrono_literals;
namespace {

// The cursor goes back to the start, so that the next bar or log line takes this one's place.
void draw(const std::string& line) { std::fputs(fmt::format("\x1b[?7l{}\x1b[K\x1b[?7h\r", line).c_str(), stderr); }

}  // namespace

ProgressDisplay::ProgressDisplay(uint32_t exponent)
    : exponent_(exponent),
      on_terminal_(::isatty(STDERR_FILENO) == 1),
      next_line_(std::chrono::steady_clock::now() + 3s) {}

ProgressDisplay::~ProgressDisplay() {
  if (on_terminal_) draw("");
}

void ProgressDisplay::show(const job::Progress& progress) {
  if (progress.us_per_iteration == 0) return;
  std::string figures = fmt::format("{:.2f}%, {:.1f} us/it, ETA {}", 100 * progress.fraction, progress.us_per_iteration,
                                    log::duration(progress.eta_seconds));
  if (progress.errors > 0) figures += fmt::format(", errors: {}", progress.errors);

  if (on_terminal_) {
    constexpr size_t width = 20;
    const std::string filled(static_cast<size_t>(progress.fraction * width), '#');
    draw(fmt::format("M{} {} [{:.<{}}] {}", exponent_, progress.stage, filled, width, figures));
  } else if (const auto now = std::chrono::steady_clock::now(); now >= next_line_) {
    log::info("M{}: {} {}", exponent_, progress.stage, figures);
    next_line_ = now + 30s;
  }
}

}  // namespace gimpsd::cli
