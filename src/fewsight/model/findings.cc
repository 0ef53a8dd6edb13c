#include "fewsight/model/findings.h"

namespace fewsight {

Findings ToFindings(const Predictions& predictions, float min_confidence) {
  Findings findings(predictions.classes.size());
  for (Index row = 0; row < std::ssize(findings); ++row) {
    const float confidence = predictions.confidence[row];
    findings[row] = confidence >= min_confidence
                        ? Finding{.row = row, .label = predictions.classes[row], .confidence = confidence}
                        : Finding{.row = row, .confidence = 1 - confidence};
  }
  return findings;
}

Predictions FirstOfEach(const Findings& findings) {
  Predictions first;
  for (const Finding& one : findings) {
    if (one.row < std::ssize(first.classes)) continue;
    first.classes.push_back(one.label);
    first.confidence.push_back(one.confidence);
  }
  return first;
}

MatrixView DenseView(const AnyMatrix& rows, Matrix& room) {
  if (rows.sparse.rows() == 0) return rows.dense;
  RequireMemory(4.0 * static_cast<double>(rows.rows()) * static_cast<double>(rows.cols()),
                "X, as a dense matrix,");
  return room = ToDense(rows.sparse);
}

}  // namespace fewsight
