// Matching boxes by IoU, and average precision (AP) as Pascal VOC and as COCO define it.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "fewsight/base/image.h"

namespace fewsight {

struct GroundTruthBox {
  Box box;
  int label = 0;           // -1 for a place to ignore for every class.
  bool difficult = false;  // Finding it is neither right nor wrong.
  bool crowd = false;      // Likewise, and any number of boxes may lie inside it.
  bool click = false;      // Only its centre is known.

  bool counts() const { return !difficult && !crowd; }
  bool IsOf(int of_label) const { return label == of_label || label < 0; }
  double IoU(const Box& found) const {
    if (click) {  // From 1 at the centre of the found box, to a half on its edge.
      const double across = std::abs(box.x - found.x + (box.width - found.width) / 2) / found.width;
      const double down = std::abs(box.y - found.y + (box.height - found.height) / 2) / found.height;
      return std::max(0.0, 1 - std::max(across, down));
    }
    return crowd ? box.Intersection(found).area() / found.area() : box.IoU(found);
  }
};

enum class Verdict { kFalse, kRight, kIgnored };

struct Judged {
  float confidence = 0;
  Verdict verdict = Verdict::kFalse;
};

// In VOC a box is right if the true one that it overlaps most is still free. In COCO it takes the best that
// is free.
enum class Protocol { kVoc, kCoco };

// For one class's boxes in one photo, most confident first. `taken` gets, for each true box, whether it was
// found.
std::vector<Verdict> JudgeBoxes(std::span<const Box> found, std::span<const GroundTruthBox> truth, int label,
                                double min_iou, Protocol protocol, std::vector<bool>* taken = nullptr);

struct PrecisionPoint {
  float confidence = 0;
  double recall = 0;
  double precision = 0;

  double f1() const { return recall > 0 ? 2 * recall * precision / (recall + precision) : 0; }
};

// A point for each box that is not ignored, most confident first. Of equal ones, the earlier.
std::vector<PrecisionPoint> PrecisionCurve(std::vector<Judged> judged, Index true_boxes);

// VOC's is over all points, and COCO's over 101 recalls.
double AveragePrecision(std::span<const PrecisionPoint> curve, Protocol protocol);

}  // namespace fewsight
