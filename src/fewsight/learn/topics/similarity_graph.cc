#include "fewsight/learn/topics/similarity_graph.h"

#include <cmath>
#include <numeric>
#include <optional>

#include "fewsight/math/neighbours.h"
#include "fewsight/math/pca.h"
#include "fewsight/math/product.h"
#include "fewsight/math/quantile.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

constexpr Index kExactRows = 4096;
constexpr Index kNoiseReferences = 256;    // Items that each is compared with, to learn its noise,
constexpr Index kSketchReferences = 1024;  // and to place it in the sketch.
constexpr Index kSketchAxes = 128;
constexpr Index kBlock = 64;

// For each item, its usual similarity to others, and one over the root of the spread around that.
struct NoiseLevels {
  std::vector<float> middle;
  std::vector<float> gain;

  float Standardise(float value, Index i, Index j) const {
    return (value - (middle[i] + middle[j]) / 2) * gain[i] * gain[j];
  }
};

std::pair<float, float> MiddleAndSpread(std::span<float> values) {
  const auto at = [&](double share) { return std::lround(share * static_cast<double>(values.size() - 1)); };
  float middle = Quantile(values, 0.5);
  const auto select = [&](double share, double below) {
    std::nth_element(values.begin(), values.begin() + at(share), values.begin() + at(below));
    return values[at(share)];
  };
  const float low = select(0.35, 0.5);
  const float lowest = select(0.05, 0.35);
  for (float& value : values) value = std::abs(value - middle);
  const float root_mean_square = std::sqrt(Dot(values, values) / static_cast<float>(values.size()));
  float spread = 1.4826F * Quantile(values, 0.5);
  // Where half of the others are related, only the least alike tell the noise. The factors are a Gaussian's.
  if (const float of_low = (low - lowest) / 1.26F; spread > 2 * of_low && lowest < 0) {
    spread = 2 * of_low;
    middle = std::min(middle, low + 0.385F * spread);
  }
  return {middle, std::max(spread, 0.15F * root_mean_square) + 1e-6F};
}

// Each channel's cosine after centring, in its own noise units; then their sum, in its noise units.
class Comparison {
 public:
  Comparison(std::span<const WeightedChannel> channels, std::span<const Index> references, Progress& progress)
      : channels_(channels), size_(channels[0].rows->rows()) {
    for (const WeightedChannel& kind : channels) kinds_.push_back(Centre(*kind.rows));
    const std::vector<Targets> targets = Aim(references);
    Matrix sums(size_, std::ssize(references));
    Matrix cosines = Matrix::Uninitialised(size_, sums.cols());
    progress.Begin("Measuring the noise", std::ssize(channels));
    for (std::size_t c = 0; c < channels.size(); ++c) {
      Kind& kind = kinds_[c];
      ParallelFor(size_, kBlock, [&](Index begin, Index end) {
        targets[c].Products(*channels[c].rows, begin, cosines.Rows(begin, end));
        for (Index i = begin; i < end; ++i) {
          for (Index r = 0; r < sums.cols(); ++r)
            cosines(i, r) = kind.Cosine(cosines(i, r), i, references[r]);
        }
      });
      // Sharing one word by chance is no more than noise.
      const auto words = static_cast<float>(channels[c].rows->sparse.entries()) / static_cast<float>(size_);
      kind.noise = Measure(cosines, references,
                           std::max(channels[c].min_noise, words > 0 ? std::min(0.05F, 1 / words) : 0));
      ForEachRow(sums, [&](Index i) {
        for (Index r = 0; r < sums.cols(); ++r)
          sums(i, r) += channels[c].weight * kind.noise.Standardise(cosines(i, r), i, references[r]);
      });
      progress.Advance();
    }
    if (channels.size() > 1) joint_ = Measure(sums, references, 0);
  }

  Index size() const { return size_; }
  std::span<const WeightedChannel> channels() const { return channels_; }

  std::vector<Targets> Aim(std::span<const Index> rows) const {
    std::vector<Targets> targets;
    for (const WeightedChannel& kind : channels_) targets.emplace_back(Gather(*kind.rows, rows));
    return targets;
  }

  // From dot(channel), the dot product of their rows in each.
  template <class DotOf>
  float Strength(Index i, Index j, const DotOf& dot) const {
    float sum = 0;
    for (std::size_t c = 0; c < kinds_.size(); ++c)
      sum += channels_[c].weight * kinds_[c].noise.Standardise(kinds_[c].Cosine(dot(c), i, j), i, j);
    return kinds_.size() > 1 ? joint_.Standardise(sum, i, j) : sum;
  }

  // Of some items with the `rows` that `targets` were aimed at. With `broad`, without each item's own
  // scaling.
  Matrix Profiles(Index begin, Index end, std::span<const Index> rows, std::span<const Targets> targets,
                  bool broad) const {
    std::vector<Matrix> dots;
    for (std::size_t c = 0; c < kinds_.size(); ++c) {
      dots.push_back(Matrix::Uninitialised(end - begin, std::ssize(rows)));
      targets[c].Products(*channels_[c].rows, begin, dots[c]);
    }
    Matrix out(end - begin, std::ssize(rows));
    for (Index i = 0; i < out.rows(); ++i) {
      for (Index r = 0; r < out.cols(); ++r) {
        const auto dot = [&](std::size_t c) { return dots[c](i, r); };
        if (!broad) out(i, r) = Strength(begin + i, rows[r], dot);
        for (std::size_t c = 0; broad && c < kinds_.size(); ++c)
          out(i, r) +=
              channels_[c].weight * kinds_[c].usual_gain() * kinds_[c].Cosine(dot(c), begin + i, rows[r]);
      }
    }
    return out;
  }

 private:
  struct Noise : NoiseLevels {
    float usual_spread = 1;
  };

  struct Kind {
    std::vector<float> along_mean;  // Less half the mean's square.
    std::vector<float> inverse_length;
    Noise noise;

    float Cosine(float dot, Index i, Index j) const {
      return (dot - along_mean[i] - along_mean[j]) * inverse_length[i] * inverse_length[j];
    }
    float usual_gain() const { return 1 / noise.usual_spread; }
  };

  static Kind Centre(const Channel& rows) {
    const std::vector<float> mean = rows.Mean();
    const float square = Dot(mean, mean);
    Kind kind{std::vector<float>(rows.rows()), std::vector<float>(rows.rows())};
    ParallelFor(rows.rows(), 1024, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        const std::span<const float> values = rows.ValuesOf(i);
        kind.along_mean[i] = rows.Dot(i, mean) - square / 2;
        const float length = Dot(values, values) - 2 * kind.along_mean[i];
        // An item without words is like nothing, not like the other empty ones.
        kind.inverse_length[i] = Dot(values, values) > 0 && length > 1e-6F ? 1 / std::sqrt(length) : 0;
      }
    });
    return kind;
  }

  Noise Measure(MatrixView profiles, std::span<const Index> references, float min_noise) const {
    Noise noise{{std::vector<float>(size_), std::vector<float>(size_)}};
    ParallelFor(size_, kBlock, [&](Index begin, Index end) {
      std::vector<float> values;
      for (Index i = begin; i < end; ++i) {
        values.clear();
        for (Index r = 0; r < profiles.cols(); ++r) {
          if (references[r] != i) values.push_back(profiles(i, r));
        }
        std::tie(noise.middle[i], noise.gain[i]) = MiddleAndSpread(values);
      }
    });
    noise.usual_spread = std::max(min_noise, Median(noise.gain));
    for (float& gain : noise.gain) gain = 1 / std::sqrt(std::max({gain, min_noise, noise.usual_spread / 4}));
    return noise;
  }

  std::span<const WeightedChannel> channels_;
  Index size_;
  std::vector<Kind> kinds_;
  Noise joint_;
};

// Kernel PCA through the references (Nystrom).
Matrix Sketch(const Comparison& comparison, std::span<const Index> references, Random& random) {
  const Channel& first = *comparison.channels()[0].rows;
  Matrix sketch;
  if (first.is_dense()) {
    sketch = first.dense;
    const std::vector<float> mean = first.Mean();
    ForEachRow(sketch, [&](Index i) { Axpy(-1, mean, sketch.row(i)); });
  } else {
    const std::vector<Targets> targets = comparison.Aim(references);
    const auto profiles = [&](Index begin, Index end) {
      Matrix rows = comparison.Profiles(begin, end, references, targets, /*broad=*/true);
      for (Index r = 0; std::ssize(references) < comparison.size() && r < rows.cols(); ++r) {
        if (references[r] < begin || references[r] >= end) continue;
        const std::span own =
            rows.row(references[r] - begin);  // Its similarity to itself would set it apart.
        own[r] = 0;
        own[r] = std::ranges::max(own);
      }
      return rows;
    };
    const Index blocks = CeilDiv(comparison.size(), kBlock);
    const Index stride = CeilDiv(blocks * kBlock, 4 * kSketchReferences);
    const auto block = [&](Index b) {
      return profiles(b * kBlock, std::min(comparison.size(), (b + 1) * kBlock));
    };
    const std::vector<Matrix> sample = ParallelMap(blocks, stride, [&](Index b, Index) { return block(b); });
    Eigensystem axes = PrincipalAxes(Stack(sample), kSketchAxes, random);
    for (float& value : axes.values) value = std::pow(value, -0.25F);
    ScaleColumns(axes.vectors, axes.values);
    sketch = Matrix(comparison.size(), std::max<Index>(1, axes.vectors.cols()));
    ParallelEach(blocks, [&](Index b) {
      const Matrix rows = b % stride == 0 ? sample[b / stride] : block(b);
      MultiplyBlock(rows, Layout::kAsIs, axes.vectors, Layout::kAsIs,
                    sketch.Rows(b * kBlock, b * kBlock + rows.rows()).Cols(0, axes.vectors.cols()));
    });
  }
  NormaliseRows(sketch);
  return sketch;
}

void Record(const Shortlist& list, Index item, std::span<const Index> names, SimilarityGraph& out) {
  for (Index k = 0; k < out.nearest.cols(); ++k) {
    out.nearest(item, k) = static_cast<std::int32_t>(names[list.items[k + 1]]);
    out.strength(item, k) = list.scores[k + 1];
  }
}

void CompareAll(const Comparison& comparison, SimilarityGraph& out, Progress& progress) {
  std::vector<Index> all = CountUpTo(comparison.size());
  const std::vector<Targets> targets = comparison.Aim(all);
  progress.Begin("Comparing items", comparison.size());
  ParallelFor(comparison.size(), kBlock, [&](Index begin, Index end) {
    Matrix strengths = comparison.Profiles(begin, end, all, targets, /*broad=*/false);
    for (Index i = begin; i < end; ++i) {
      strengths(i - begin, i) = -HUGE_VALF;
      Shortlist list;
      Offer(strengths.row(i - begin), 0, list);
      Record(list, i, all, out);
    }
    progress.Advance(end - begin);
  });
}

// The items that share most of an item's rarest words.
class RareWords {
 public:
  explicit RareWords(const SparseMatrix& words) : words_(words), holders_(Transposed(words)) {}

  // `sums` is zero for each item, before and after.
  void Suggest(Index item, std::span<float> sums, std::vector<Index>& candidates) const {
    constexpr Index kVisitsPerWord = 32;
    std::vector<std::pair<Index, Index>> by_rarity;
    for (Index e = words_.starts[item]; e < words_.starts[item + 1]; ++e)
      by_rarity.emplace_back(std::ssize(holders_.ColumnsOf(words_.columns[e])), e);
    std::ranges::sort(by_rarity);
    std::vector<Index> met;
    Index visits = kVisitsPerWord * std::max<Index>(64, std::ssize(by_rarity));
    for (const auto& [count, e] : by_rarity) {
      visits -= count;
      if (visits < 0) break;
      holders_.ForEachIn(words_.columns[e], [&, value = words_.values[e]](Index other, float theirs) {
        if (sums[other] == 0) met.push_back(other);
        sums[other] += value * theirs;
      });
    }
    std::vector<float> scores;
    for (const Index other : met) scores.push_back(std::exchange(sums[other], 0.0F));
    Shortlist list;
    Offer(scores, 0, list);
    for (Index k = 1; k <= std::min(Shortlist::kLength, std::ssize(met)); ++k)
      candidates.push_back(met[list.items[k]]);
  }

 private:
  const SparseMatrix& words_;
  SparseMatrix holders_;
};

// Adds to each item's links the best of the items that suggest(place, scratch, candidates) names, where the
// item is order[place]. The scratch has a zero for each item.
template <class Suggest>
void Improve(const Comparison& comparison, std::span<const Index> order, bool has_links,
             const Suggest& suggest, SimilarityGraph& out, Progress& progress) {
  ParallelFor(comparison.size(), std::max<Index>(512, comparison.size() / 256), [&](Index begin, Index end) {
    std::vector<RowProbe> probes;
    for (const WeightedChannel& kind : comparison.channels()) probes.emplace_back(*kind.rows);
    std::vector<float> scratch(comparison.size());
    std::vector<Index> candidates;
    std::vector<float> strengths;
    for (Index place = begin; place < end; ++place) {
      const Index i = order[place];
      const Index known = has_links ? out.nearest.cols() : 0;
      candidates.clear();
      suggest(place, scratch, candidates);
      std::ranges::sort(candidates);
      candidates.erase(std::ranges::unique(candidates).begin(), candidates.end());
      std::erase_if(candidates, [&](Index j) {
        return j == i || Find(out.nearest.row(i).first(known), static_cast<std::int32_t>(j)) >= 0;
      });
      for (RowProbe& probe : probes) probe.MoveTo(i);
      strengths.clear();
      for (const Index j : candidates)
        strengths.push_back(comparison.Strength(
            i, j, [&](std::size_t c) { return probes[c].Dot(*comparison.channels()[c].rows, j); }));
      std::copy_n(out.nearest.row(i).begin(), known, std::back_inserter(candidates));
      std::copy_n(out.strength.row(i).begin(), known, std::back_inserter(strengths));
      Shortlist list;
      Offer(strengths, 0, list);
      Record(list, i, candidates, out);
    }
    progress.Advance(end - begin);
  });
}

// Each item's few best links, in both directions.
SparseMatrix BestLinks(const SimilarityGraph& similarity) {
  constexpr Index kBest = 3;
  std::vector<SparseEntry> entries;
  for (std::int32_t i = 0; i < similarity.nearest.rows(); ++i) {
    for (const std::int32_t j : similarity.nearest.row(i).first(kBest))
      entries.insert(entries.end(), {{i, j, 1}, {j, i, 1}});
  }
  return FromEntries(similarity.nearest.rows(), similarity.nearest.rows(), entries);
}

// The second pass tries the neighbours' neighbours, which completes small groups that the cells cut apart.
void CompareCandidates(const Comparison& comparison, SimilarityGraph& out, Random& random,
                       Progress& progress) {
  const Cells cells = SplitIntoCells(out.sketch, random);
  const Neighbours near =
      NeighboursInCells(Gather(out.sketch, cells.order), cells.starts, kMaxNeighbours, progress);
  std::optional<RareWords> rare;
  if (const Channel& first = *comparison.channels()[0].rows; !first.is_dense()) rare.emplace(first.sparse);
  progress.Begin("Comparing items", 2 * comparison.size());
  const auto nearby = [&](Index place, std::span<float> scratch, std::vector<Index>& candidates) {
    for (const Index other : near.index.row(place)) candidates.push_back(cells.order[other]);
    if (rare) rare->Suggest(cells.order[place], scratch, candidates);
  };
  Improve(comparison, cells.order, /*has_links=*/false, nearby, out, progress);
  const SparseMatrix best = BestLinks(out);
  const auto some = [&](Index i) {
    return best.ColumnsOf(i).first(std::min<std::size_t>(8, best.ColumnsOf(i).size()));
  };
  const auto onward = [&](Index place, std::span<float>, std::vector<Index>& candidates) {
    for (const Index j : some(cells.order[place])) {
      candidates.push_back(j);
      std::ranges::copy(some(j), std::back_inserter(candidates));
    }
  };
  Improve(comparison, cells.order, /*has_links=*/true, onward, out, progress);
}

}  // namespace

SimilarityGraph BuildSimilarityGraph(std::span<const WeightedChannel> channels, Random& random,
                                     Progress& progress) {
  const Index n = channels[0].rows->rows();
  const std::vector<Index> references = random.Sample(n, kSketchReferences);
  const Comparison comparison(
      channels, std::span(references).first(n <= kSketchReferences ? n : kNoiseReferences), progress);
  const Index links = std::min(kMaxNeighbours, n - 1);
  SimilarityGraph similarity{{n, links}, {n, links}, Sketch(comparison, references, random)};
  if (n <= kExactRows) {
    CompareAll(comparison, similarity, progress);
  } else {
    CompareCandidates(comparison, similarity, random, progress);
  }
  return similarity;
}

}  // namespace fewsight
