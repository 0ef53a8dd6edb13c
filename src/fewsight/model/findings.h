// What a model of any kind is asked, and what it answers.
#pragma once

#include <optional>

#include "fewsight/detect/photo.h"
#include "fewsight/learn/bags/bags.h"
#include "fewsight/math/any_matrix.h"

namespace fewsight {

class TokenCache;

struct Query {
  const AnyMatrix* rows = nullptr;      // For all but a detector,
  const Photo* photo = nullptr;         // which takes this, as row 0.
  std::span<const Bag> bags;            // For a tagger. By default each row is alone.
  std::optional<float> min_confidence;  // By default the model's own threshold, or 0.
  TokenCache* cache = nullptr;          // For a detector, which also works without.
};

struct Finding {
  Index row = 0;
  int label = -1;  // For "none of these". The confidence is then that the best guess is wrong.
  float confidence = 0;
  std::optional<Box> box;
};

// Any number for each row: in the order of the rows, and then most confident first.
using Findings = std::vector<Finding>;

// One for each row. An answer below `min_confidence` becomes "none of these".
Findings ToFindings(const Predictions& predictions, float min_confidence);

// Each row's first, of findings that have at least one for each.
Predictions FirstOfEach(const Findings& findings);

// `room` holds the rows if they are sparse.
MatrixView DenseView(const AnyMatrix& rows, Matrix& room);

}  // namespace fewsight
