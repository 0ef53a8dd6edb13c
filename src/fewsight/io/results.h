// results.csv and skipped.csv.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "fewsight/base/records.h"
#include "fewsight/io/file.h"

namespace fewsight {

std::string FormatAnswers(std::span<const Answer> answers);
std::string FormatSkipped(std::span<const Skipped> skipped);

// Any table with ids and labels. Without a guess column, every label counts as the model's answer.
std::vector<Answer> ReadAnswers(const Path& path);

}  // namespace fewsight
