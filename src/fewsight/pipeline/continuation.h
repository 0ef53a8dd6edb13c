// A step that continues an output folder takes its options, unless they are given.
#pragma once

#include "fewsight/pipeline/source.h"

namespace fewsight {

// `answers` are the step's labels or boxes. It says what it takes.
void TakeOptions(const std::string& command, std::span<const TableSource> answers,
                 const OptionVisitor& declared, const OptionVisitor& defaults, const Source& source,
                 Progress& progress);

template <class Options>
Options Continued(const std::string& command, Options options, std::span<const TableSource> answers,
                  Progress& progress) {
  Options defaults;
  TakeOptions(command, answers, ListOptions(options), ListOptions(defaults), options.input, progress);
  return options;
}

}  // namespace fewsight
