// Progress bars and messages on standard error.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "fewsight/base/progress.h"
#include "fewsight/formats/options.h"

namespace fewsight {

// What every job takes besides its own options.
struct CallOptions {
  std::optional<int> threads;  // By default one for each core.
  bool quiet = false;
  std::uint64_t unused_seed = 0;  // For a job in which nothing is random.
};

// It follows the job's own.
void VisitOptions(CallOptions& options, OptionVisitor& visitor);

// A terminal gets a bar that is redrawn in place; a log gets a line now and then.
class Console {
 public:
  Console();

  bool quiet = false;  // Only errors.

  Progress::Listener Listener();
  void Say(std::string_view message);
  void Complain(std::string_view message);
  void ClearBar();

  static void PrintAddress(const std::string& address);  // On standard output, at once.

 private:
  using Clock = std::chrono::steady_clock;

  void Show(std::string_view stage, Index done, Index total);

  bool terminal_;
  bool bar_drawn_ = false;
  Clock::time_point stage_began_ = Clock::now();
  Clock::time_point last_shown_ = Clock::now();
};

// As "Describing images [#####---------------]  25%  3 min left".
std::string FormatProgress(std::string_view stage, Index done, Index total, double seconds_spent);

}  // namespace fewsight
