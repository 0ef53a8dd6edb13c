// Clicks in the place of boxes, for people who only count.
#pragma once

#include "fewsight/detect/dataset.h"

namespace fewsight {

// Makes each click a square around its point, of its class's usual size: that of any boxes that the class
// has, or else one that its clicks leave room for.
void GiveClicksSizes(DetectionDataset& dataset);

}  // namespace fewsight
