#include "fewsight/learn/bags/faceless.h"

#include <set>

#include "fewsight/math/quantile.h"

namespace fewsight {
namespace {

// Its faces are hardly likelier under it than under any name. A tag that most faces have cannot be much
// likelier, and copies do not hear each other.
std::vector<bool> HaveNothingInCommon(const LeftOutRidge& ridge, const FaceEvidence& evidence,
                                      const Predictions& answers, int tags) {
  const SparseMatrix& candidates = evidence.candidates;
  std::vector<std::vector<float>> ratios(tags);
  for (Index row = 0; row < candidates.rows(); ++row) {
    for (Index e = candidates.starts[row]; e < candidates.starts[row + 1]; ++e) {
      if (candidates.columns[e] == answers.classes[row])
        ratios[answers.classes[row]].push_back(ridge.HasCopies(row) ? HUGE_VALF : evidence.ratios[e]);
    }
  }
  std::vector<bool> verdicts(tags);
  for (int tag = 0; tag < tags; ++tag)
    verdicts[tag] =
        ratios[tag].size() >= 8 && Median(ratios[tag]) < std::min(2.0F, 0.5F / evidence.frequencies[tag]);
  return verdicts;
}

// It has settled on strangers who recur: photos without them have it nearly as often as photos with them.
std::vector<bool> ComeWithoutTheirFaces(const Bags& bags, const LeftOutRidge& ridge,
                                        std::span<const int> likeliest) {
  std::vector<float> shown(bags.tag_count + 1);
  std::vector<float> with(bags.tag_count);
  std::vector<float> without(bags.tag_count);
  float photos = 0;
  for (const Bag& bag : bags.bags) {
    if (likeliest.empty() || bag.rows.empty() ||
        std::ranges::any_of(bag.rows, [&](Index row) { return ridge.HasCopies(row); }))
      continue;
    std::set<int> seen;
    for (const Index row : bag.rows) seen.insert(std::min(likeliest[row], bags.tag_count));
    for (const int tag : seen) ++shown[tag];
    for (const int tag : bag.tags) ++(seen.contains(tag) ? with : without)[tag];
    ++photos;
  }
  std::vector<bool> verdicts(bags.tag_count);
  for (int tag = 0; tag < bags.tag_count; ++tag)
    verdicts[tag] = without[tag] >= std::max(20.0F, with[tag] / 2) &&
                    with[tag] * (photos - shown[tag]) < 2.5F * without[tag] * shown[tag];
  return verdicts;
}

}  // namespace

std::vector<int> FindFaceless(const Bags& bags, const LeftOutRidge& ridge, const FaceEvidence& evidence,
                              const Predictions& answers) {
  const std::vector<bool> unlike = HaveNothingInCommon(ridge, evidence, answers, bags.tag_count);
  const std::vector<bool> unrelated = ComeWithoutTheirFaces(bags, ridge, evidence.likeliest);
  std::vector<int> faceless;
  for (int tag = 0; tag < bags.tag_count; ++tag) {
    if (unlike[tag] || unrelated[tag]) faceless.push_back(tag);
  }
  for (const auto& [row, tag] : bags.given) std::erase(faceless, tag);
  return faceless;
}

}  // namespace fewsight
