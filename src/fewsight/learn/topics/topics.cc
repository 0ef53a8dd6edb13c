#include "fewsight/learn/topics/topics.h"

#include <cmath>

#include "fewsight/learn/topics/absolute.h"
#include "fewsight/learn/topics/broad.h"
#include "fewsight/learn/topics/components.h"
#include "fewsight/learn/topics/parameters.h"
#include "fewsight/math/communities.h"
#include "fewsight/math/quantile.h"

namespace fewsight {
namespace {

// Rows with equal products with random vectors are taken as equal.
UniqueRows FindCopies(const TopicData& data, Random& random) {
  constexpr Index kProducts = 4;
  if (data.words.empty()) return FindUniqueRows(data.vectors);
  Matrix products(data.rows(), kProducts * std::ssize(data.words) + 1);
  for (Index kind = 0; kind < std::ssize(data.words); ++kind) {
    Matrix directions(data.words[kind].cols, kProducts);
    for (float& value : directions.values()) value = static_cast<float>(random.Uniform());
    AddScaled(products.Cols(kind * kProducts, (kind + 1) * kProducts), 1,
              Product(data.words[kind], directions));
  }
  for (Index i = 0; data.vectors.cols() > 0 && i < data.rows(); ++i)
    products.row(i).back() = data.vectors(i, 0);
  return FindUniqueRows(products);
}

// All but the items that are far less like the rest than is usual.
Group Everything(std::span<const Channel> rows) {
  const Index n = rows[0].rows();
  const std::vector<float> mean = rows[0].Mean();
  std::vector<float> like_rest(n);
  for (Index i = 0; i < n; ++i)
    like_rest[i] = std::max(0.0F, rows[0].Dot(i, mean) - 1 / static_cast<float>(n));
  const float min_cosine =
      (rows[0].is_dense() ? kOneSubject.min_like_dense : kOneSubject.min_like_words) * Median(like_rest);
  Group all{.significant = true};
  for (Index i = 0; i < n; ++i) {
    if (like_rest[i] >= min_cosine) all.members.push_back(i);
  }
  return all;
}

// Views of one subject fall into groups too, but few of them, which run into each other.
bool FallsApart(std::span<const Group> groups, Index n) {
  const bool large = n >= kOneSubject.large;
  Index apart = 0;
  Index items = 0;
  for (const Group& group : groups) {
    if (group.leak > (large ? kOneSubject.leak_if_large : kOneSubject.leak)) continue;
    ++apart;
    items += std::ssize(group.members);
  }
  return 2 * items >= n && apart >= (large ? 2 : 6);
}

class Finder {
 public:
  Finder(std::span<const Channel> rows, const TopicOptions& options, Random& random, Progress& progress)
      : rows_(rows), options_(options), random_(random), progress_(progress), traits_(options.traits) {
    if (rows[0].is_dense())
      traits_.insert(traits_.begin(),
                     {.near_copy = options.cosines ? options.cosines->near_copy : kMembership.near_copy});
    traits_.resize(rows.size());
    if (size() < 3) return;
    const Channel white =
        options.cosines ? Channel{LearnEmbedding(rows[0].dense, CountUpTo(size()), Whitening::kHalf, random)
                                      .Embed(rows[0].dense)}
                        : Channel();
    std::vector<WeightedChannel> channels = Channels();
    if (options.cosines) channels[0].rows = &white;
    similarity_ = BuildSimilarityGraph(channels, random, progress);
    if (options.cosines) FadeUnrelated(rows[0].dense, *options.cosines, similarity_);
  }

  Index size() const { return rows_[0].rows(); }

  // Largest first.
  std::vector<Group> Groups(bool& one_subject) {
    std::vector<Group> groups;
    progress_.Begin("Grouping", 0);
    if (options_.topics > 1 && size() < 3) {
      for (Index i = 0; i < size(); ++i) groups.push_back({{i}});
    } else if (options_.topics > 1) {
      groups = DivideIntoGroups(similarity_, std::min(*options_.topics, size()), random_, progress_);
    } else if (!options_.topics && size() >= 3) {
      groups = FindGroups(similarity_, random_, progress_);
      if (options_.cosines) JudgeGroups(rows_[0].dense, *options_.cosines, similarity_, groups);
      std::erase_if(groups, [](const Group& group) { return !group.significant; });
      if (!rows_[0].is_dense()) AddBroadGroups(Channels(), options_.seed, groups, progress_);
    }
    const bool alike = size() == 1 || options_.one_scene ||
                       (options_.cosines && ShowOneSubject(rows_[0].dense, *options_.cosines));
    one_subject = options_.topics ? options_.topics == 1 : alike && !FallsApart(groups, size());
    if (one_subject) return {Everything(rows_)};
    std::ranges::stable_sort(groups, std::greater(), [](const Group& group) { return group.members.size(); });
    return groups;
  }

  std::vector<float> Weights() const {
    std::vector<float> weights;
    for (const WordTraits& traits : traits_) weights.push_back(traits.weight);
    return weights;
  }

  // An item keeps its group's topic, and may show those of its neighbours too.
  TopicAnswers Answer(const TopicScorer& model, std::span<const Group> groups,
                      std::span<const float> held_out, DisjointSets& copies) const {
    TopicAnswers answers{std::vector<std::vector<Membership>>(size()), std::vector<float>(size(), 1)};
    const std::vector<int> labels = LabelsOf(groups, size());
    std::vector<Index> copy_of(size(), -1);
    ParallelFor(size(), 512, [&](Index begin, Index end) {
      std::vector<RowProbe> probes(rows_.begin(), rows_.end());
      for (Index i = begin; i < end; ++i) {
        for (RowProbe& probe : probes) probe.MoveTo(i);
        std::vector<Membership>& found = answers.topics[i];
        if (labels[i] >= 0) found.push_back({labels[i], held_out[i]});
        float nearest = 0;
        for (Index k = 0; k < similarity_.nearest.cols(); ++k) {
          const Index j = similarity_.nearest(i, k);
          if (j < i && copy_of[i] < 0 && k < 4 && IsNearCopy(probes, j)) copy_of[i] = j;
          if (labels[j] < 0 || std::ranges::count(found, labels[j], &Membership::topic) > 0) continue;
          nearest = std::max(nearest, model.Confidence(found.emplace_back(
                                          labels[j], model.Interference(probes, labels[j]))));
        }
        model.Decide(probes, found, /*keep_first=*/labels[i] >= 0);
        if (labels[i] < 0 && nearest < kMembership.clear) found.clear();
        answers.confidence[i] = std::max(0.5F, found.empty() ? 1 - nearest : model.Confidence(found[0]));
      }
    });
    for (Index i = 0; i < size(); ++i) {
      if (copy_of[i] >= 0) copies.Join(i, copy_of[i]);
    }
    return answers;
  }

 private:
  std::vector<WeightedChannel> Channels() const {
    std::vector<WeightedChannel> channels;
    for (std::size_t c = 0; c < rows_.size(); ++c)
      channels.push_back({&rows_[c], traits_[c].weight, traits_[c].min_noise});
    return channels;
  }

  bool IsNearCopy(std::span<const RowProbe> probes, Index other) const {
    for (std::size_t c = 0; c < rows_.size(); ++c) {
      if (probes[c].Dot(rows_[c], other) < traits_[c].near_copy) return false;
    }
    return true;
  }

  std::span<const Channel> rows_;
  const TopicOptions& options_;
  Random& random_;
  Progress& progress_;
  std::vector<WordTraits> traits_;  // For each channel.
  SimilarityGraph similarity_;
};

}  // namespace

// Exact copies count once: three copies of a photo do not make it a topic.
Topics FindTopics(TopicData data, const TopicOptions& options, Progress& progress) {
  Random random(options.seed);
  const UniqueRows unique = FindCopies(data, random);
  const bool has_copies = std::ssize(unique.firsts) < data.rows();
  Topics topics;
  TopicScorer& model = topics.model;
  if (data.vectors.cols() > 0) {
    if (!options.cosines)
      model.embedding = LearnEmbedding(data.vectors, unique.firsts, Whitening::kHalf, random);
    model.parts.emplace_back();
  }
  for (const SparseMatrix& counts : data.words)
    model.parts.push_back({InverseFrequencies(counts, /*extra=*/1)});
  topics.rows = model.Prepare(std::move(data));
  std::vector<Channel> firsts;
  for (Index c = 0; has_copies && c < std::ssize(topics.rows); ++c)
    firsts.push_back(Gather(topics.rows[c], unique.firsts));
  const std::span<const Channel> rows = has_copies ? firsts : topics.rows;

  Finder finder(rows, options, random, progress);
  const std::vector<Group> groups = finder.Groups(topics.one_subject);
  model.has_contrast =
      options.cosines || !topics.one_subject || std::ssize(groups[0].members) + 3 <= finder.size();
  progress.Begin("Describing the topics", 0);
  const std::vector<float> held_out =
      FitComponents(rows, finder.Weights(), groups, options.words.value_or(kMembership.words), random, model);
  DisjointSets copies(finder.size());
  const TopicAnswers answers = finder.Answer(model, groups, held_out, copies);

  const std::vector<int> copy_sets = copies.Numbers();
  std::vector<int> sets;
  for (const Index first : unique.position) {
    topics.answers.topics.push_back(answers.topics[first]);
    topics.answers.confidence.push_back(answers.confidence[first]);
    sets.push_back(copy_sets[first]);
  }
  topics.near_copies = ListMembers(sets);
  std::erase_if(topics.near_copies, [](const std::vector<Index>& set) { return set.size() < 2; });
  return topics;
}

}  // namespace fewsight
