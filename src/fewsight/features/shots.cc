#include "fewsight/features/shots.h"

#include <cmath>
#include <numeric>

#include "fewsight/image/resample.h"
#include "fewsight/image/video.h"
#include "fewsight/math/kernels.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

constexpr Index kLooksPerSecond = 4;

}  // namespace

bool CutFinder::StartsShot(const Image& frame) {
  constexpr float kMinChange = 0.35F;  // Of the pictures' own contrast.
  constexpr float kMinJump = 2.2F;
  const Image before = std::exchange(previous_, Resample(frame, {12, 12, 3}));
  if (before.pixels.empty()) return true;
  const auto distance = [](const std::vector<float>& a, const std::vector<float>& b) {
    return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0F, std::plus(),
                                 [](float x, float y) { return std::abs(x - y); }) /
           static_cast<float>(a.size());
  };
  const auto contrast = [&](const std::vector<float>& a) {
    return distance(
        a, std::vector<float>(a.size(), std::reduce(a.begin(), a.end()) / static_cast<float>(a.size())));
  };
  const float change = distance(before.pixels, previous_.pixels) /
                       (0.03F + contrast(before.pixels) + contrast(previous_.pixels));
  const bool cut = change > kMinChange && change > kMinJump * usual_change_;
  // A cut raises the bar a little, so that a camera which keeps swinging does not cut at every look.
  usual_change_ = std::lerp(usual_change_, change, cut ? 0.25F : 0.5F);
  return cut;
}

void ForEachFrame(const Path& path, int min_side, std::optional<double> frame_rate, const Progress& progress,
                  const std::function<void(Image, std::optional<float>)>& visit) {
  const double rate = frame_rate.value_or(kLooksPerSecond);
  VideoReader reader(path, rate, min_side);
  CutFinder cuts;
  for (Index look = 0, start = 0; std::optional<Image> frame = reader.Next(); ++look) {
    progress.ThrowIfCancelled();
    if (frame_rate || cuts.StartsShot(*frame)) start = look;
    if ((look - start) % kLooksPerSecond != 0) continue;
    visit(std::move(*frame),
          look == start ? std::optional(static_cast<float>(static_cast<double>(look) / rate)) : std::nullopt);
  }
}

Matrix DescribeVideo(const Path& path, const FeaturePipeline& pipeline, std::optional<double> frame_rate,
                     const Progress& progress) {
  const Index width = pipeline.size();
  std::vector<Matrix> rows;
  std::vector<float> counts;
  std::vector<std::pair<Index, Image>> waiting;  // Frames, each with its row.
  const auto describe_waiting = [&] {
    Matrix values(std::ssize(waiting), width);
    ParallelEach(values.rows(), [&](Index i) { pipeline.Extract(waiting[i].second, values.row(i)); });
    for (Index i = 0; i < values.rows(); ++i) {
      Axpy(1, values.row(i), rows[waiting[i].first].row(0).first(width));
      ++counts[waiting[i].first];
    }
    waiting.clear();
  };

  ForEachFrame(path, pipeline.info().min_side, frame_rate, progress,
               [&](Image frame, std::optional<float> start) {
                 if (start) {
                   rows.emplace_back(1, width + 1)(0, width) = *start;
                   counts.push_back(0);
                 }
                 waiting.emplace_back(std::ssize(rows) - 1, std::move(frame));
                 if (std::ssize(waiting) >= 2 * Index{ThreadCount()}) describe_waiting();
               });
  describe_waiting();
  for (std::size_t i = 0; i < rows.size(); ++i) Scale(rows[i].Cols(0, width), 1 / counts[i]);
  return Stack(rows);
}

}  // namespace fewsight
