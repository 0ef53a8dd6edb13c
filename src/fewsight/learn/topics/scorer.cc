#include "fewsight/learn/topics/scorer.h"

#include <numeric>

#include "fewsight/base/error.h"
#include "fewsight/learn/topics/parameters.h"
#include "fewsight/math/logistic.h"

namespace fewsight {
namespace {

// The paper weighs histograms that sum to 1. By default roots temper repeated words, and rows get length 1.
void Weigh(SparseMatrix& counts, std::span<const float> idf, bool paper) {
  Require(counts.cols == std::ssize(idf), "a model needs the words that it was learnt on");
  ParallelFor(counts.rows(), 256, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const std::span values = counts.ValuesOf(i);
      const float sum = paper ? std::max(1e-30F, std::reduce(values.begin(), values.end())) : 1;
      if (!paper) SignedRoots(values, values);
      for (Index e = 0; e < std::ssize(values); ++e) values[e] *= idf[counts.ColumnsOf(i)[e]] / sum;
      if (!paper) Normalise(values);
    }
  });
}

float Overlap(const Channel& components, Index a, Index b) {
  if (components.is_dense()) return Dot(components.dense.row(a), components.dense.row(b));
  const SparseMatrix& rows = components.sparse;
  float sum = 0;
  for (Index e = rows.starts[a], f = rows.starts[b]; e < rows.starts[a + 1] && f < rows.starts[b + 1];) {
    if (rows.columns[e] == rows.columns[f]) sum += rows.values[e] * rows.values[f];
    ++(rows.columns[e] < rows.columns[f] ? e : f);
  }
  return sum;
}

}  // namespace

Index TopicScorer::features() const {
  return embedding ? embedding->projection.rows() : parts[0].components.cols();
}

std::vector<Channel> TopicScorer::Prepare(TopicData data) const {
  std::vector<Channel> rows;
  if (data.vectors.cols() > 0) {
    rows.push_back({embedding ? embedding->Embed(data.vectors) : Matrix(data.vectors)});
    NormaliseRows(rows[0].dense);
  }
  Require(rows.size() + data.words.size() == parts.size(),
          "a model needs the features that it was learnt on");
  for (SparseMatrix& counts : data.words) {
    Weigh(counts, parts[rows.size()].idf, paper);
    rows.push_back({.sparse = std::move(counts)});
  }
  return rows;
}

float TopicScorer::Interference(std::span<const RowProbe> probes, Index topic) const {
  float sum = 0;
  for (std::size_t p = 0; p < parts.size(); ++p)
    sum += parts[p].gain[topic] * probes[p].Dot(parts[p].components, topic);
  return FromSum(sum, topic);
}

Matrix TopicScorer::Interferences(std::span<const Channel> rows) const {
  Matrix out(rows[0].rows(), topics());
  ParallelFor(out.rows(), 256, [&](Index begin, Index end) {
    std::vector<RowProbe> probes(rows.begin(), rows.end());
    for (Index i = begin; i < end; ++i) {
      for (RowProbe& probe : probes) probe.MoveTo(i);
      for (Index topic = 0; topic < topics(); ++topic) out(i, topic) = Interference(probes, topic);
    }
  });
  return out;
}

void TopicScorer::Decide(std::span<const RowProbe> probes, std::vector<Membership>& found,
                         bool keep_first) const {
  std::stable_sort(found.begin() + (keep_first ? 1 : 0), found.end(),
                   [](Membership a, Membership b) { return a.interference > b.interference; });
  std::vector<Membership> shown(found.begin(), found.begin() + (keep_first ? 1 : 0));
  for (Membership next : std::span(found).subspan(shown.size())) {
    for (std::size_t p = 0; !paper && p < parts.size() && next.interference > threshold[next.topic]; ++p) {
      const Channel& components = parts[p].components;
      for (const Membership& earlier : shown)
        next.interference -=
            parts[p].gain[next.topic] * std::max(0.0F, probes[p].Dot(components, earlier.topic) *
                                                           Overlap(components, earlier.topic, next.topic));
    }
    const float bar = paper || shown.empty() ? threshold[next.topic]
                                             : std::max(kMembership.min_second, threshold[next.topic]);
    if (next.interference > bar && (paper || std::ssize(shown) < kMembership.max_topics))
      shown.push_back(next);
  }
  found = std::move(shown);
}

float TopicScorer::Confidence(Membership membership) const {
  constexpr Logistic kCurve = {.slope = 3};  // The usual member gets 0.95.
  const float bar = threshold[membership.topic];
  return kCurve((membership.interference - bar) / std::max(0.1F, 1 - bar));
}

TopicAnswers TopicScorer::Place(std::span<const Channel> rows, Progress& progress) const {
  if (!has_contrast) {
    throw InputError(
        "The model saw one subject only, so it cannot tell that from others. Learn it again with other items "
        "beside them, or on photos with the default features.");
  }
  const Index n = rows[0].rows();
  TopicAnswers answers{std::vector<std::vector<Membership>>(n), std::vector<float>(n, 1)};
  std::vector<Targets> targets;
  for (const Part& part : parts) targets.emplace_back(part.components);
  progress.Begin("Placing items", n);
  ParallelFor(n, 128, [&](Index begin, Index end) {
    Matrix sums(end - begin, topics());
    Matrix dots = sums;
    std::vector<RowProbe> probes;
    for (std::size_t p = 0; p < parts.size(); ++p) {
      targets[p].Products(rows[p], begin, dots);
      ScaleColumns(dots, parts[p].gain);
      AddScaled(sums, 1, dots);
      probes.emplace_back(rows[p]);
    }
    for (Index i = begin; i < end; ++i) {
      std::vector<Membership>& found = answers.topics[i];
      for (int topic = 0; topic < topics(); ++topic) {
        const Membership candidate{topic, FromSum(sums(i - begin, topic), topic)};
        if (candidate.interference > threshold[topic] / 2) found.push_back(candidate);
      }
      float nearest = 0;
      for (const Membership& candidate : found) nearest = std::max(nearest, Confidence(candidate));
      for (RowProbe& probe : probes) probe.MoveTo(i);
      Decide(probes, found, /*keep_first=*/false);
      answers.confidence[i] = found.empty() ? 1 - nearest : Confidence(found[0]);
    }
    progress.Advance(end - begin);
  });
  return answers;
}

std::vector<float> InverseFrequencies(const SparseMatrix& counts, float extra) {
  std::vector<Index> holders(counts.cols);
  for (const Index word : counts.columns) ++holders[word];
  std::vector<float> idf;
  for (const Index count : holders)
    idf.push_back(
        count > 0 ? std::log((static_cast<float>(counts.rows()) + extra) / static_cast<float>(count)) : 0);
  return idf;
}

}  // namespace fewsight
