// The dense detector's tuned constants. Sizes are in patches unless they say otherwise, and the size of a box
// is the root of its area.
#pragma once

#include "fewsight/base/index.h"

namespace fewsight {

// How finely the network sees a photo. Time grows a little faster than the number of patches.
struct ResolutionParameters {
  // The choices are few, so that a few more boxes seldom change the tokens, and the cache stays of use.
  int sides[3] = {24, 30, 37};
  int zooms[7] = {1, 2, 3, 4, 6, 8, 12};
  double small_share = 0.25;   // The quantile of a class's sizes that stands for its small objects.
  double comfortable = 3;      // Their size on a whole photo. More gives tighter boxes, in more time.
  double least = 1;            // Smaller ones are worth tiles, which take at least five times as long,
  double on_tiles = 1.25;      // and on those they get this size.
  double max_enlarged = 2;     // Of a photo that is tiled. More shows the network nothing new.
  double overlap = 4;          // Of neighbouring tiles. More gives their edges context, and needs more tiles.
  int max_zoom_step = 4;       // From a level to the next. Higher saves tiles, and leaves sizes between them.
  double largest_on_fine = 8;  // A finer level leaves larger objects to a coarser one, which sees them whole,
  double least_on_coarse = 1.25;  // and that leaves smaller ones to it. The two ranges must overlap.
};
inline constexpr ResolutionParameters kResolution;

// What training sees.
struct ViewParameters {
  double copy_side = 0.8;             // Of a copy, beside its tile. Lower is quicker, and less like the scan.
  Index copied_patches = 200'000;     // Further copies are made up to this total: accuracy for time.
  Index always_copied = 600'000;      // The first copy, which helps most, up to this total.
  Index max_patches = 1'600'000;      // Tiles beyond these are left out, to bound the time.
  Index patches_in_memory = 600'000;  // At 1.5 KB each. Fewer take more rounds, and the early ones fade.
  Index held_out_tiles = 400;         // More give steadier thresholds, in more time.
  double min_visible = 0.4;           // An object with less of it on a tile is neither learnt nor background.
  double handed = 0.3;  // From this agreement on a class faces one way. Lower loses mirror images to chance.
};
inline constexpr ViewParameters kViews;

struct HeadParameters {
  int count = 4;           // Each is fitted without one fold. More see more photos each, and take longer.
  Index width = 64;        // For each patch. Wider fits no better from a hundred photos.
  Index cell_width = 32;   // For each cell, of which there are four times as many.
  float first_logit = -4;  // Nearly all cells are background, so training starts from there.
};
inline constexpr HeadParameters kHeads;

struct StepParameters {
  // Of each head. More follow the boxes more closely, which pays only where there are many.
  Index least = 80;
  double per_view = 2;
  Index usual_most = 350;
  double min_epochs = 1.5;  // On a large collection, steps go on until each patch was seen this often.
  Index patches = 1600;     // In a step. More give a steadier gradient, and fewer steps in the same time.
  Index least_window = 12;  // Small windows give a step more variety, and large ones give objects context.
  Index largest_window = 20;
  double anywhere = 0.3;      // The share of windows that are not put on an object: precision for recall.
  double warm_up = 15;        // Steps in which the rates rise.
  double refit_steps = 0.25;  // On all photos, as a share of those before, and
  double refit_pace = 0.5;    // their rates. More learn the last fold better, and outgrow the calibration.
  float muon_rate = 0.02F;
  float adam_rate = 0.003F;
  float decay = 0.5F;  // Of the weights, times the rate. Higher generalises from fewer boxes, and fits less.
};
inline constexpr StepParameters kSteps;

struct LossParameters {
  double sigma = 0.4;      // Of an object's bell, in half sides. Wider teaches more cells, and joins objects.
  double min_bell = 0.05;  // Below it a cell is background.
  double max_mass = 6;     // In cells. Higher lets large objects outweigh small ones.
  float class_weight = 3;  // Finding objects,
  float box_weight = 2;    // against fitting their sides.
};
inline constexpr LossParameters kLoss;

// From cells to detections.
struct DecodingParameters {
  float min_score = 0.02F;  // Lower adds recall at the very end of the curve, and time.
  Index max_cells = 2500;   // Of a class on a tile, and
  Index max_boxes = 400;    // its detections there. More serve denser crowds, in more time.
  double nms_iou = 0.5;     // Boxes that overlap more are one, and vote. Higher keeps objects that touch.
  double softness = 0.3;    // Of the suppression of the rest. Higher spares neighbours, and more doubles.
  float even_score = 0.3F;  // The score that is taken for an even chance until photos are held out.
};
inline constexpr DecodingParameters kDecoding;

}  // namespace fewsight
