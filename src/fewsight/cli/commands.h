// What the command line can be asked to do, and doing it.
#pragma once

#include "fewsight/cli/console.h"

namespace fewsight {

struct Command {
  const char* name = "";
  const char* summary = "";
  const char* examples = "";
  const char* out_hint = nullptr;  // For -o, unless it only prints.
  const char* out_help = "";
  bool needs_out = true;
  OptionVisitor declared;                                          // They are kept by `execute`.
  std::function<std::string(const Path& out, Progress&)> execute;  // Returns the text for standard output.
};

std::vector<Command> ListCommands();

}  // namespace fewsight
