// The command line's grammar and its help.
#pragma once

#include <optional>

#include "fewsight/cli/commands.h"

namespace fewsight {

// Nothing if the help or the version was asked for and has been printed. Bad usage is an input error.
std::optional<Invocation> ParseArguments(std::vector<std::string> words);  // Without the program's name.

}  // namespace fewsight
