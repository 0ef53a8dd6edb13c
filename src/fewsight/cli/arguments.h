// From the command line's words to a command's options, and the help.
#pragma once

#include "fewsight/cli/commands.h"

namespace fewsight {

struct Invocation {
  const Command* command = nullptr;  // Null if the help or the version was asked for, and has been printed.
  Path out;
  CallOptions call;
};

// `words` are without the program's name. It sets the options of the command. Bad usage is an input error.
Invocation ParseArguments(std::vector<std::string> words, std::span<const Command> commands);

}  // namespace fewsight
