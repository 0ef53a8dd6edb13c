// fewsight score, for the tags of whole photos.
#pragma once

#include "fewsight/base/progress.h"
#include "fewsight/formats/table_source.h"
#include "fewsight/math/metrics.h"

namespace fewsight {

// `truth` is TAGS. Tags that the model does not know are left out, and so are photos that have no others.
RankingScores ScoreRankedTags(const Path& ranked, const TableSource& truth, Progress& progress);

}  // namespace fewsight
