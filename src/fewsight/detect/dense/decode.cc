#include "fewsight/detect/dense/decode.h"

#include "fewsight/detect/dense/parameters.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

using Sides = std::array<double, 4>;  // Left, top, right and bottom.

Box BoxOf(const Sides& sides) { return {sides[0], sides[1], sides[2] - sides[0], sides[3] - sides[1]}; }

// The box that one cell proposes, in cells.
struct Vote {
  Sides sides{};
  Sides weights{};  // A cell knows best the sides that are near it.
};

Vote VoteOf(const HeadShape& shape, const Matrix& answers, Index cell, int label, const Tile& tile,
            const Box& frame) {
  const auto [y, x] = std::div(cell, kCellsAcross * tile.cols);
  const std::array<float, 4> logs = LogDistances(shape, answers.row(cell), label);
  const Sides limits = {frame.x, frame.y, frame.x + frame.width, frame.y + frame.height};
  Vote vote;
  for (int side = 0; side < 4; ++side) {
    const double distance = std::exp(logs[side]);
    const double at = static_cast<double>(side % 2 == 0 ? x : y) + 0.5 + (side < 2 ? -distance : distance);
    vote.sides[side] = std::clamp(at, limits[side % 2], limits[side % 2 + 2]);
    vote.weights[side] = std::pow(answers(cell, label) / (distance + 1), 2);
  }
  return vote;
}

// Each side is a mean over the proposals that overlap the box.
Box Elect(const Box& box, std::span<const Detection> proposals, std::span<const Vote> votes) {
  Sides sums{};
  Sides weights{};
  for (std::size_t i = 0; i < votes.size(); ++i) {
    if (box.IoU(proposals[i].box) <= kDecoding.nms_iou) continue;
    for (int side = 0; side < 4; ++side) {
      sums[side] += votes[i].weights[side] * votes[i].sides[side];
      weights[side] += votes[i].weights[side];
    }
  }
  for (int side = 0; side < 4; ++side) sums[side] /= weights[side];
  return BoxOf(sums);
}

bool AnswersFor(const Tile& tile, const Box& in_cells) {
  const double size = SizeOf(in_cells) / kCellsAcross;
  const Box core = tile.ToCells(tile.core);
  const double x = in_cells.x + in_cells.width / 2 - core.x;
  const double y = in_cells.y + in_cells.height / 2 - core.y;
  return in_cells.width > 0 && in_cells.height > 0 && size >= tile.min_size && size <= tile.max_size &&
         x >= 0 && x <= core.width && y >= 0 && y <= core.height;
}

float LogOdds(double probability) {
  constexpr double kLeast = 1e-6;
  return static_cast<float>(std::log((probability + kLeast) / (1 - probability + kLeast)));
}

}  // namespace

std::vector<Detection> DecodeTile(const HeadShape& shape, const Matrix& answers, const Tile& tile,
                                  const Box& frame) {
  const Box frame_in_cells = tile.ToCells(frame);
  std::vector<Detection> found;
  for (int label = 0; label < shape.classes; ++label) {
    std::vector<Index> cells;
    std::vector<float> scores;
    for (Index cell = 0; cell < answers.rows(); ++cell) {
      if (!(answers(cell, label) > kDecoding.min_score)) continue;
      cells.push_back(cell);
      scores.push_back(answers(cell, label));
    }
    std::vector<Vote> votes;
    std::vector<Detection> proposals;
    for (const Index i : Largest(scores, kDecoding.max_cells)) {
      votes.push_back(VoteOf(shape, answers, cells[i], label, tile, frame_in_cells));
      proposals.push_back({.box = BoxOf(votes.back().sides), .score = scores[i]});
    }
    for (const Index i : NonMaxSuppression(proposals, kDecoding.nms_iou, kDecoding.max_boxes)) {
      const Box box = Elect(proposals[i].box, proposals, votes);
      if (AnswersFor(tile, box))
        found.push_back(
            {.box = tile.ToPhoto(box).Intersection(frame), .score = proposals[i].score, .label = label});
    }
  }
  return found;
}

// In the order of their left sides, the boxes that can meet one follow it closely.
std::vector<Detection> MergeTiles(std::vector<Detection> found) {
  std::ranges::stable_sort(found, {}, [](const Detection& one) { return std::pair(one.label, one.box.x); });
  std::vector<double> overlaps(found.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Detection& one = found[i];
    for (std::size_t j = i + 1;
         j < found.size() && found[j].label == one.label && found[j].box.x < one.box.x + one.box.width; ++j) {
      double& of_worse = overlaps[found[j].score > one.score ? i : j];
      of_worse = std::max(of_worse, one.box.IoU(found[j].box));
    }
  }
  std::vector<Detection> kept;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const double score = found[i].score * std::exp(-overlaps[i] * overlaps[i] / kDecoding.softness);
    if (score > kDecoding.min_score)
      kept.emplace_back(found[i]).score = LogOdds(score) - LogOdds(kDecoding.even_score);
  }
  std::ranges::stable_sort(kept, {}, [](const Detection& one) { return std::pair(one.label, -one.score); });
  return kept;
}

}  // namespace fewsight
