#include "fewsight/cli/program.h"

#include <atomic>
#include <cstdio>
#include <filesystem>

#include "fewsight/base/error.h"
#include "fewsight/base/os/address_space.h"
#include "fewsight/base/os/process.h"
#include "fewsight/base/parallel.h"
#include "fewsight/cli/arguments.h"
#include "fewsight/cli/console.h"

namespace fewsight {
namespace {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;
constexpr int kInterrupted = 130;

Console console;
Progress progress(console.Listener());

int Fail(std::string_view message, int status) {
  // Libraries report a lack of memory as anything, such as a module that cannot be loaded.
  const std::string advice = status == kFailed ? AddressSpaceAdvice() : "";
  console.Complain(fmt::format("fewsight: {}{}{}", message, advice.empty() ? "" : "\n", advice));
  return status;
}

}  // namespace

int Main(int argc, const char* const* argv) {
  try {
    ExplainCrashesAtTheLimit(kFailed);
    const std::vector<Command> commands = ListCommands();
    const Invocation invocation = ParseArguments({argv + 1, argv + argc}, commands);
    if (invocation.command == nullptr) return 0;
    console.quiet = invocation.call.quiet;
    TakeOverProcess([] { progress.Cancel(); }, kInterrupted);
    std::string output;
    WithThreads(invocation.call.threads.value_or(0),
                [&] { output = invocation.command->execute(invocation.out, progress); });
    console.ClearBar();
    const bool printed = std::fputs(output.c_str(), stdout) >= 0 && std::fflush(stdout) == 0;
    return printed ? 0 : Fail("standard output cannot be written.", kFailed);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::kInterrupted) return Fail(error.what(), kInterrupted);
    return Fail(error.what(), error.kind() == Error::Kind::kInput ? kBadInput : kFailed);
  } catch (const std::bad_alloc&) {
    return Fail("out of memory. Work on a part of the data, or on a larger machine.", kFailed);
  } catch (const std::filesystem::filesystem_error& error) {
    return Fail(fmt::format("{}: {}.", error.path1().string(), error.code().message()), kFailed);
  } catch (const std::exception& error) {
    return Fail(error.what(), kFailed);
  }
}

}  // namespace fewsight
