#include "fewsight/learn/topics/absolute.h"

#include <cmath>

#include "fewsight/math/communities.h"
#include "fewsight/math/product.h"
#include "fewsight/math/quantile.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

// The median cosine between different members.
float Cohesion(MatrixView vectors, std::span<const Index> members) {
  std::vector<Index> some;
  for (Index m = 0; m < std::ssize(members); m += CeilDiv(std::ssize(members), 128))
    some.push_back(members[m]);
  const Matrix rows = Gather(vectors, some);
  const Matrix products = RowProducts(rows, rows);
  std::vector<float> cosines;
  for (Index i = 0; i < rows.rows(); ++i)
    cosines.insert(cosines.end(), products.row(i).begin(), products.row(i).begin() + i);
  return Median(std::move(cosines));
}

// Among few photos, noise units make much of small differences. Groups are one if they differ by little
// beside how the collection's items differ.
void JoinSameThings(MatrixView vectors, const SimilarityGraph& similarity, std::vector<Group>& groups) {
  // Of how the items differ. Higher joins more; the extra fades over this many items.
  constexpr struct {
    float always = 0.15F, extra = 0.4F, items = 120;
  } kLittle;
  const float share =
      kLittle.always + kLittle.extra * std::exp(static_cast<float>(-vectors.rows()) / kLittle.items);
  const float little = share * (1 - Cohesion(vectors, CountUpTo(vectors.rows())));
  Matrix means(std::ssize(groups), vectors.cols());
  const std::vector<int> labels = LabelsOf(groups, vectors.rows());
  for (Index g = 0; g < means.rows(); ++g) {
    for (const Index i : groups[g].members)
      Axpy(1 / static_cast<float>(groups[g].members.size()), vectors.row(i), means.row(g));
  }
  DisjointSets parts(means.rows());
  for (Index g = 0; g < means.rows(); ++g) {
    for (const Index j : similarity.nearest.row(groups[g].members[0])) {
      if (labels[j] >= 0 && 1 - Dot(means.row(g), means.row(labels[j])) < little) parts.Join(g, labels[j]);
    }
  }
  std::vector<Group> joined;
  for (const std::vector<Index>& same : ListMembers(parts.Numbers())) {
    std::vector<Index>& members = joined.emplace_back(std::move(groups[same[0]])).members;
    for (const Index g : std::span(same).subspan(1))
      std::ranges::copy(groups[g].members, std::back_inserter(members));
  }
  groups = std::move(joined);
}

}  // namespace

void FadeUnrelated(MatrixView vectors, const CosineThresholds& cosines, SimilarityGraph& similarity) {
  ForEachRow(similarity.strength, [&](Index i) {
    std::vector<std::pair<float, std::int32_t>> links;
    for (Index k = 0; k < similarity.nearest.cols(); ++k) {
      const std::int32_t j = similarity.nearest(i, k);
      const float share =
          (Dot(vectors.row(i), vectors.row(j)) - cosines.unrelated) / (cosines.related - cosines.unrelated);
      links.emplace_back(
          std::min(similarity.strength(i, k), similarity.strength(i, k) * std::clamp(share, 0.0F, 1.0F)), j);
    }
    std::ranges::sort(links, std::greater());
    for (Index k = 0; k < std::ssize(links); ++k)
      std::tie(similarity.strength(i, k), similarity.nearest(i, k)) = links[k];
  });
}

void JudgeGroups(MatrixView vectors, const CosineThresholds& cosines, const SimilarityGraph& similarity,
                 std::vector<Group>& groups) {
  JoinSameThings(vectors, similarity, groups);
  ParallelEach(std::ssize(groups), [&](Index g) {
    const float cohesion = Cohesion(vectors, groups[g].members);
    groups[g].significant =
        cohesion >= cosines.same_thing ||
        (groups[g].significant && (cohesion >= cosines.related || groups[g].members.size() >= 20));
  });
}

bool ShowOneSubject(MatrixView vectors, const CosineThresholds& cosines) {
  return Cohesion(vectors, CountUpTo(vectors.rows())) >= cosines.one_subject;
}

}  // namespace fewsight
