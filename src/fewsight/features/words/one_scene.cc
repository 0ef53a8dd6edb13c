#include "fewsight/features/words/one_scene.h"

#include "fewsight/math/communities.h"
#include "fewsight/math/product.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

constexpr Index kPhotos = 20;
constexpr Index kKeypoints = 320;

// Mutual nearest neighbours that pass Lowe's ratio test.
Index CountMatches(MatrixView a, MatrixView b) {
  constexpr float kRatio = 0.75F;
  if (std::min(a.rows(), b.rows()) < 2) return 0;
  Matrix cosines = Matrix::Uninitialised(a.rows(), b.rows());
  MultiplyBlock(a, Layout::kAsIs, b, Layout::kTransposed, cosines);
  Index matches = 0;
  for (Index i = 0; i < a.rows(); ++i) {
    const TopTwo top = FindTopTwo(cosines.row(i));
    bool matched = 1 - cosines(i, top.best) < kRatio * kRatio * (1 - cosines(i, top.second));
    for (Index other = 0; matched && other < a.rows(); ++other)
      matched = cosines(other, top.best) <= cosines(i, top.best);
    matches += matched ? 1 : 0;
  }
  return matches;
}

}  // namespace

bool ShowOneScene(std::span<const Descriptors* const> photos) {
  constexpr Index kMinMatches = 16;
  const Index count = std::min(kPhotos, std::ssize(photos));
  std::vector<Matrix> rows;
  for (const Descriptors* const photo : photos.first(count)) {
    Matrix& own = rows.emplace_back(std::min(kKeypoints, photo->size()), photo->width);
    Widen(std::span(photo->values).first(own.values().size()), own.values());
    NormaliseRows(own);
  }
  const std::vector<Index> matches = ParallelMap(count * count, 1, [&](Index pair, Index) {
    return pair / count < pair % count ? CountMatches(rows[pair / count], rows[pair % count]) : 0;
  });
  DisjointSets parts(count);
  for (Index pair = 0; pair < count * count; ++pair) {
    if (matches[pair] >= kMinMatches) parts.Join(pair / count, pair % count);
  }
  return std::ranges::any_of(ListMembers(parts.Numbers()), [&](const std::vector<Index>& part) {
    return 3 * std::ssize(part) >= 2 * count;
  });
}

}  // namespace fewsight
