#include "fewsight/features/words/counter.h"

#include <mutex>
#include <nlohmann/json.hpp>

#include "fewsight/base/parallel.h"
#include "fewsight/features/cached_pass.h"
#include "fewsight/features/words/one_scene.h"
#include "fewsight/formats/digest.h"

namespace fewsight {
namespace {

constexpr Index kSampleItems = 800;
constexpr Index kSampleRows = 1000;
constexpr Index kSampleBlock = 100;
constexpr Index kBlock = 512;  // Items whose words are held as lists before they become counts.

using ItemFeatures = std::vector<LocalFeatures>;

class ItemReader {
 public:
  ItemReader(const CollectionExtractor& extractor, const Vocabularies& vocabularies)
      : extractor_(extractor),
        vocabularies_(vocabularies),
        fingerprint_(extractor.pipeline.Fingerprint()),
        what_(fingerprint_ + " words"),
        min_side_(extractor.pipeline.info().min_side) {
    for (const Vocabulary& vocabulary : vocabularies) {
      what_ += fmt::format(" {}", vocabulary.kind->name);
      if (vocabulary.kind->find != nullptr) {
        min_side_ = std::max(min_side_, kWordsMinSide);
        continue;
      }
      const Index width = extractor.pipeline.info().token_width;
      has_network_ = true;
      if (width == 0 || (vocabulary.tree && vocabulary.tree->centres().cols() != width)) {
        throw InputError("The model's words need a network that it does not name. Learn it again.");
      }
    }
  }

  bool has_network() const { return has_network_; }
  const std::string& what() const { return what_; }

  ItemFeatures Read(Index item, const Progress& progress) const {
    const std::optional<std::string> bytes = extractor_.cache.Get(extractor_.Key(item, what_));
    if (std::optional<ItemFeatures> kept = bytes ? UnpackLocalFeatures(*bytes) : std::nullopt)
      return std::move(*kept);
    const std::string row_key = extractor_.Key(item, fingerprint_);
    ItemFeatures locals;
    extractor_.ForEachPicture(item, min_side_, progress, [&](const Image& picture, const Where& where) {
      locals.push_back(See(picture, where));
    });

    if (has_network() && !extractor_.images.is_video(item) &&
        min_side_ == extractor_.pipeline.info().min_side) {
      std::string rows;  // The very numbers that classify would compute.
      for (const LocalFeatures& local : locals)
        rows.append(reinterpret_cast<const char*>(local.row.data()), local.row.size() * sizeof(float));
      extractor_.cache.Put(row_key, std::move(rows));
    }
    return locals;
  }

  void ToWords(ItemFeatures& locals) const {
    for (LocalFeatures& local : locals) {
      for (std::size_t kind = 0; kind < vocabularies_.size(); ++kind) {
        Descriptors& found = local.kinds[kind];
        std::vector<std::int32_t>& words = local.words.emplace_back(found.size());
        for (Index i = 0; i < found.size(); ++i) words[i] = vocabularies_[kind].tree->Word(found.row(i));
        found.values = std::vector<std::int8_t>();
      }
    }
  }

 private:
  LocalFeatures See(const Image& picture, const Where& where) const {
    LocalFeatures local{where, std::vector<float>(extractor_.pipeline.size())};
    TokenGrid tokens;
    extractor_.pipeline.Extract(picture, local.row, has_network_ ? &tokens : nullptr);
    for (const auto& [kind, tree] : vocabularies_)
      local.kinds.push_back(kind->find != nullptr ? kind->find(picture) : PoolPatches(tokens));
    return local;
  }

  const CollectionExtractor& extractor_;
  const Vocabularies& vocabularies_;
  std::string fingerprint_;
  std::string what_;
  int min_side_;
  bool has_network_ = false;
};

bool Restore(const std::string& bytes, ItemFeatures& locals) {
  std::optional<ItemFeatures> kept = UnpackLocalFeatures(bytes);
  if (kept) locals = std::move(*kept);
  return kept.has_value();
}

void AppendCounts(std::vector<std::int32_t> words, SparseMatrix& counts) {
  std::ranges::sort(words);
  for (auto first = words.begin(); first != words.end();) {
    const auto end = std::find_if(first, words.end(), [&](std::int32_t word) { return word != *first; });
    counts.Add(*first, static_cast<float>(end - first));
    first = end;
  }
  counts.EndRow();
}

std::string HashOf(const Vocabularies& vocabularies) {
  std::string hashes;
  for (const auto& [kind, tree] : vocabularies)
    hashes +=
        Sha256({reinterpret_cast<const char*>(tree->centres().data()), tree->centres().values().size()});
  return hashes;
}

}  // namespace

void LearnVocabularies(const CollectionExtractor& extractor, double share, std::uint64_t seed,
                       CountedWords& words, Progress& progress) {
  const ItemReader reader(extractor, words.vocabularies);
  Random random(seed);
  std::vector<Index> items = random.Sample(extractor.images.size(), extractor.images.size());
  std::erase_if(items, [&](Index item) { return extractor.IsEmpty(item); });
  items.resize(std::min(kSampleItems, std::ssize(items)));
  std::map<Index, ItemFeatures>& sample = words.sample;
  CachedPass pass(
      extractor, "Sampling images", std::ssize(items),
      {.key = [&](Index item) { return extractor.Key(item, reader.what()); },
       .restore = [&](Index item, const std::string& bytes) { return Restore(bytes, sample.at(item)); },
       .compute =
           [&](Index item) { return PackLocalFeatures(sample.at(item) = reader.Read(item, progress)); },
       .tokens = reader.has_network()});
  std::vector<const LocalFeatures*> locals;
  for (Index first = 0; first < std::ssize(items) && std::ssize(locals) < kSampleRows;
       first += kSampleBlock) {
    const std::span block =
        std::span(items).subspan(first, std::min(kSampleBlock, std::ssize(items) - first));
    for (const Index item : block) sample[item];
    pass.Run(block, progress);
    for (const Index item : block) {
      for (const LocalFeatures& local : sample[item]) locals.push_back(&local);
      if (sample[item].empty()) sample.erase(item);  // CountWords says why.
    }
  }

  progress.Begin("Learning words", std::ssize(words.vocabularies));
  for (std::size_t k = 0; k < words.vocabularies.size(); ++k) {
    auto& [kind, tree] = words.vocabularies[k];
    std::vector<const Descriptors*> photos;
    std::vector<const std::int8_t*> points;
    for (const LocalFeatures* const local : locals) {
      const Descriptors& found = *photos.emplace_back(&local->kinds[k]);
      for (Index i = 0; i < found.size(); ++i) points.push_back(found.row(i).data());
    }
    const Index size = std::min(std::lround(share * static_cast<double>(kind->max_words)),
                                std::ssize(points) / kind->descriptors_per_word);
    tree = std::make_shared<KMeansTree>(FitKMeansTree(
        std::move(points), kind->find != nullptr ? kind->width : extractor.pipeline.info().token_width, size,
        random, progress));
    if (kind == &kKeypointWords) words.one_scene = ShowOneScene(photos);
    progress.Advance();
  }
}

Descriptions CountWords(const CollectionExtractor& extractor, CountedWords& words, Progress& progress) {
  const ItemReader reader(extractor, words.vocabularies);
  const Index size = extractor.images.size();
  std::vector<Index> unread;
  for (Index item = 0; item < size; ++item) {
    if (!words.sample.contains(item) && !extractor.IsEmpty(item)) unread.push_back(item);
  }
  // A network's few tokens are kept, and serve any vocabulary. Visual descriptors would flood the cache, so
  // only their words are kept.
  const bool tokens = reader.has_network();
  const std::string what = reader.what() + (tokens || unread.empty() ? "" : HashOf(words.vocabularies));
  std::vector<ItemFeatures> block(kBlock);  // Item i is at i % kBlock.
  const auto restore = [&](Index item, const std::string& bytes) {
    const bool whole = Restore(bytes, block[item % kBlock]);
    if (tokens) reader.ToWords(block[item % kBlock]);
    return whole;
  };
  const auto compute = [&](Index item) {
    ItemFeatures& locals = block[item % kBlock] = reader.Read(item, progress);
    const std::string descriptors = tokens ? PackLocalFeatures(locals) : "";
    reader.ToWords(locals);
    for (LocalFeatures& local : locals) local.kinds.clear();
    return tokens ? descriptors : PackLocalFeatures(locals);
  };
  CachedPass pass(extractor, "Describing images", std::ssize(unread),
                  {.key = [&](Index item) { return extractor.Key(item, what); },
                   .restore = restore,
                   .compute = compute,
                   .tokens = tokens});

  Descriptions out;
  std::vector<float> values;
  words.counts.clear();
  for (const Vocabulary& vocabulary : words.vocabularies)
    words.counts.push_back({.cols = vocabulary.tree->words()});

  for (Index first = 0; first < size; first += kBlock) {
    block.assign(std::min(kBlock, size - first), {});
    pass.Run({std::ranges::lower_bound(unread, first), std::ranges::lower_bound(unread, first + kBlock)},
             progress);
    std::vector<std::vector<SparseMatrix>> counts(block.size(),
                                                  std::vector<SparseMatrix>(words.vocabularies.size()));

    ParallelEach(std::ssize(block), [&](Index i) {
      if (const auto sampled = words.sample.find(first + i); sampled != words.sample.end()) {
        reader.ToWords(sampled->second);
        block[i] = sampled->second;
      }
      for (LocalFeatures& local : block[i]) {
        for (std::size_t kind = 0; kind < local.words.size(); ++kind)
          AppendCounts(std::move(local.words[kind]), counts[i][kind]);
      }
    });
    for (Index i = 0; i < std::ssize(block); ++i) {
      for (const LocalFeatures& local : block[i]) {
        values.insert(values.end(), local.row.begin(), local.row.end());
        out.item_of_row.push_back(first + i);
        out.where.push_back(local.where);
      }
      for (std::size_t kind = 0; kind < words.counts.size(); ++kind)
        words.counts[kind].Append(counts[i][kind], 0, counts[i][kind].rows());
    }
    // Growing by doubling would take twice the memory.
    for (SparseMatrix& all : std::span(words.counts).first(first == 0 ? words.counts.size() : 0)) {
      const Index expected = all.entries() * size / std::ssize(block) * 9 / 8;
      all.columns.reserve(expected);
      all.values.reserve(expected);
    }
  }
  out.failures = std::move(pass.failures);
  out.values = Matrix({values.data(), std::ssize(out.item_of_row), extractor.pipeline.size()});
  return out;
}

LocalFeatures FindWords(const CollectionExtractor& extractor, const CountedWords& words, Index item,
                        const Where& where) {
  const auto sampled = words.sample.find(item);
  ItemFeatures locals;
  if (sampled == words.sample.end()) {
    const ItemReader reader(extractor, words.vocabularies);
    locals = reader.Read(item, Progress());
    reader.ToWords(locals);
  }
  for (const LocalFeatures& local : sampled == words.sample.end() ? locals : sampled->second) {
    if (local.where == where) return local;
  }
  throw InputError("it has changed since it was described");
}

}  // namespace fewsight
