// What detect says about the detector that it has learnt.
#pragma once

#include "fewsight/detect/detector.h"

namespace fewsight {

// Its AP and counting error on the held-out photos, and for each class that was not learnt, what would help.
void SummariseTraining(const DetectionDataset& dataset, const TrainedDetector& trained, Progress& progress);

}  // namespace fewsight
