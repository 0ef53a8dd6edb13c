#include "fewsight/cli/console.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "fewsight/base/os/process.h"
#include "fewsight/pipeline/source.h"

namespace fewsight {
namespace {

// A closed standard error is no reason to stop a job.
void Print(const std::string& text) { std::fputs(text.c_str(), stderr); }

std::string FormatDuration(double seconds) {
  if (seconds < 90) return fmt::format("{:.0f} s", std::ceil(seconds));
  return seconds < 90 * 60 ? fmt::format("{:.0f} min", seconds / 60)
                           : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

std::string FormatProgress(std::string_view stage, Index done, Index total, double seconds_spent) {
  constexpr Index kWidth = 20;
  if (total <= 0) return done > 0 ? fmt::format("{}: {}", stage, done) : fmt::format("{}...", stage);
  done = std::min(done, total);
  const Index filled = kWidth * done / total;
  std::string line = fmt::format("{} [{}{}] {:3}%", stage, std::string(filled, '#'),
                                 std::string(kWidth - filled, '-'), 100 * done / total);
  if (done == 0) return line;
  return fmt::format(
      "{}  {} left", line,
      FormatDuration(seconds_spent * static_cast<double>(total - done) / static_cast<double>(done)));
}

void VisitOptions(CallOptions& options, OptionVisitor& visitor) {
  if (std::ranges::count(visitor.options, "seed", &Option::name) == 0)
    VisitSeed(options.unused_seed, visitor);
  visitor.Number("threads", "N", options.threads, kCount, "At most this many; by default one for each core");
  visitor.Flag("quiet", options.quiet, "No progress and no messages but errors").letter = 'q';
}

void Console::PrintAddress(const std::string& address) {
  std::puts(address.c_str());
  std::fflush(stdout);
}

Console::Console() : terminal_(IsTerminal(stderr)) {}

Progress::Listener Console::Listener() {
  return {.advanced = [this](std::string_view stage, Index done, Index total) { Show(stage, done, total); },
          .noted = [this](std::string_view message) { Say(message); }};
}

void Console::Say(std::string_view message) {
  if (!quiet) Complain(message);
}

void Console::Complain(std::string_view message) {
  ClearBar();
  Print(fmt::format("{}\n", message));
}

void Console::ClearBar() {
  if (bar_drawn_) Print("\r\033[K");
  bar_drawn_ = false;
}

void Console::Show(std::string_view stage, Index done, Index total) {
  using namespace std::chrono_literals;
  const Clock::time_point now = Clock::now();
  if (done == 0) stage_began_ = now;
  const bool due = terminal_ ? done == 0 || now - last_shown_ >= 100ms : now - last_shown_ >= 10s;
  if (quiet || !due) return;
  last_shown_ = now;
  const std::string line =
      FormatProgress(stage, done, total, std::chrono::duration<double>(now - stage_began_).count());
  Print(terminal_ ? "\r" + line + "\033[K" : line + "\n");
  bar_drawn_ = terminal_;
}

}  // namespace fewsight
