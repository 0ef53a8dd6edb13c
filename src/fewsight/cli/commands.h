// What the command line can be asked to do, and doing it.
#pragma once

#include <variant>

#include "fewsight/jobs/apply.h"
#include "fewsight/jobs/classify.h"
#include "fewsight/jobs/detect.h"
#include "fewsight/jobs/export.h"
#include "fewsight/jobs/select.h"
#include "fewsight/jobs/suggest.h"
#include "fewsight/jobs/tag.h"
#include "fewsight/jobs/topics.h"
#include "fewsight/review/options.h"

namespace fewsight {

struct FeaturesCommand {
  Source input;
  FeatureOptions features;
};

struct ScoreCommand {
  Path results;
  Path truth;
};

struct InfoCommand {
  Path model;
};

struct CacheCommand {
  bool clear = false;
};

using Command = std::variant<ClassifyOptions, TopicsOptions, TagJobOptions, SelectJobOptions, DetectOptions,
                             SuggestOptions, ApplyOptions, FeaturesCommand, ScoreCommand, InfoCommand,
                             CacheCommand, ReviewOptions, ExportOptions>;

struct Invocation {
  Command command;
  Path out;
  bool json = false;
  int threads = 0;
  bool quiet = false;
};

// Null if the command has none.
Source* SourceOf(Command& command);
FeatureOptions* FeaturesOf(Command& command);

// For the commands that give a run. Nothing is written.
Run RunJob(const Command& command, Progress& progress);

// Returns the text for standard output.
std::string Execute(const Invocation& invocation, Progress& progress);

}  // namespace fewsight
