#include "fewsight/features/words/counter.h"

#include <mutex>
#include <nlohmann/json.hpp>

#include "fewsight/base/parallel.h"
#include "fewsight/features/words/one_scene.h"
#include "fewsight/formats/digest.h"

namespace fewsight {
namespace {

constexpr Index kSampleItems = 800;
constexpr Index kSampleRows = 1000;
constexpr Index kBlock = 512;  // Items whose words are held as lists before they become counts.

using ItemFeatures = std::vector<LocalFeatures>;

class ItemReader {
 public:
  ItemReader(const CollectionExtractor& extractor, const Vocabularies& vocabularies)
      : extractor_(extractor),
        vocabularies_(vocabularies),
        fingerprint_(extractor.pipeline.Fingerprint()),
        what_(fingerprint_ + " words"),
        min_side_(extractor.pipeline.min_side()) {
    for (const Vocabulary& vocabulary : vocabularies) {
      what_ += fmt::format(" {}", vocabulary.kind->name);
      if (vocabulary.kind->find != nullptr) {
        min_side_ = std::max(min_side_, kWordsMinSide);
      } else if (patches_ = extractor.pipeline.Patches(); patches_ == nullptr) {
        throw InputError("The model's words need a network that it does not name. Learn it again.");
      }
    }
  }

  bool has_network() const { return patches_ != nullptr; }
  const std::string& what() const { return what_; }

  // Stack rows are read faster than the cache, unless they need a network.
  std::string Key(Index item, const std::string& what) const {
    return extractor_.images.file(item) != nullptr || extractor_.pipeline.slow() ? extractor_.Key(item, what)
                                                                                 : "";
  }

  std::optional<ItemFeatures> Fetch(const std::string& key) const {
    const std::optional<std::string> bytes = extractor_.cache.Get(key);
    return bytes ? UnpackLocalFeatures(*bytes) : std::nullopt;
  }

  // Any network must be prepared outside a parallel loop, so a first look says whether one is needed.
  void PrepareFor(std::span<const Index> items, Progress& progress) const {
    if (!extractor_.pipeline.slow() ||
        std::ranges::all_of(items, [&](Index item) { return extractor_.cache.Has(Key(item, what_)); }))
      return;
    patches_ != nullptr ? patches_->Prepare(progress) : extractor_.pipeline.Prepare(progress);
  }

  ItemFeatures Read(Index item, bool keep, const Progress& progress) const {
    const std::string key = Key(item, what_);
    if (std::optional<ItemFeatures> kept = Fetch(key)) return std::move(*kept);
    const std::string row_key = extractor_.Key(item, fingerprint_);
    ItemFeatures locals;
    extractor_.ForEachPicture(item, min_side_, progress, [&](const Image& picture, const Where& where) {
      locals.push_back(See(picture, where));
    });
    if (keep && !key.empty()) extractor_.cache.Put(key, PackLocalFeatures(locals));
    if (has_network() && !extractor_.images.is_video(item) && min_side_ == extractor_.pipeline.min_side()) {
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
    std::vector<float> tokens(patches_ != nullptr ? patches_->size() : 0);
    if (patches_ != nullptr) {
      patches_->Describe(picture, tokens);
      std::copy_n(tokens.begin(), local.row.size(), local.row.begin());
    } else {
      extractor_.pipeline.Describe(picture, local.row);
    }
    for (const auto& [kind, tree] : vocabularies_)
      local.kinds.push_back(kind->find != nullptr ? kind->find(picture)
                                                  : PoolPatches(std::span(tokens).subspan(local.row.size())));
    return local;
  }

  const CollectionExtractor& extractor_;
  const Vocabularies& vocabularies_;
  std::string fingerprint_;
  std::string what_;
  int min_side_;
  std::shared_ptr<Extractor> patches_;
};

void AppendCounts(std::vector<std::int32_t> words, SparseMatrix& counts) {
  std::ranges::sort(words);
  for (auto first = words.begin(); first != words.end();) {
    const auto end = std::find_if(first, words.end(), [&](std::int32_t word) { return word != *first; });
    counts.Add(*first, static_cast<float>(end - first));
    first = end;
  }
  counts.EndRow();
}

std::string Fingerprint(const Vocabularies& vocabularies) {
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
  reader.PrepareFor(items, progress);
  progress.Begin("Sampling images", std::ssize(items));
  std::vector<const LocalFeatures*> locals;
  for (Index first = 0; first < std::ssize(items) && std::ssize(locals) < kSampleRows; first += 100) {
    std::vector<ItemFeatures> block(std::min<Index>(100, std::ssize(items) - first));
    ParallelEach(std::ssize(block), [&](Index i) {
      ReasonForFailure([&] {
        block[i] = reader.Read(items[first + i], /*keep=*/true, progress);
      });  // CountWords says why.
      progress.Advance();
    });
    for (Index i = 0; i < std::ssize(block); ++i) {
      if (block[i].empty()) continue;
      for (const LocalFeatures& local : words.sample[items[first + i]] = std::move(block[i]))
        locals.push_back(&local);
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
    tree =
        std::make_shared<KMeansTree>(FitKMeansTree(std::move(points), kind->width, size, random, progress));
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
  reader.PrepareFor(unread, progress);
  const std::string counted = unread.empty() ? "" : reader.what() + Fingerprint(words.vocabularies);
  // A network's few tokens are kept, and serve any vocabulary. Visual descriptors would flood the cache.
  const auto read = [&](Index item) {
    if (const auto found = words.sample.find(item); found != words.sample.end()) {
      reader.ToWords(found->second);
      return found->second;
    }
    const std::string key = reader.has_network() ? "" : reader.Key(item, counted);
    if (std::optional<ItemFeatures> kept = reader.Fetch(key)) return std::move(*kept);
    ItemFeatures locals = reader.Read(item, reader.has_network(), progress);
    reader.ToWords(locals);
    for (LocalFeatures& local : locals) local.kinds.clear();
    if (!key.empty()) extractor.cache.Put(key, PackLocalFeatures(locals));
    return locals;
  };

  Descriptions out;
  std::vector<float> values;
  words.counts.clear();
  for (const Vocabulary& vocabulary : words.vocabularies)
    words.counts.push_back({.cols = vocabulary.tree->words()});
  progress.Begin("Describing images", size);
  for (Index first = 0; first < size; first += kBlock) {
    std::vector<ItemFeatures> block(std::min(kBlock, size - first));
    std::vector<std::vector<SparseMatrix>> counts(block.size(),
                                                  std::vector<SparseMatrix>(words.vocabularies.size()));
    std::vector<std::optional<std::string>> reasons(block.size());
    ParallelEach(std::ssize(block), [&](Index i) {
      if (!extractor.IsEmpty(first + i)) reasons[i] = ReasonForFailure([&] { block[i] = read(first + i); });
      for (LocalFeatures& local : block[i]) {
        for (std::size_t kind = 0; kind < local.words.size(); ++kind)
          AppendCounts(std::move(local.words[kind]), counts[i][kind]);
      }
      progress.Advance();
    });
    for (Index i = 0; i < std::ssize(block); ++i) {
      if (reasons[i]) out.failures.emplace(first + i, std::move(*reasons[i]));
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
  extractor.cache.Flush();
  out.values = Matrix({values.data(), std::ssize(out.item_of_row), extractor.pipeline.size()});
  return out;
}

LocalFeatures FindWords(const CollectionExtractor& extractor, const CountedWords& words, Index item,
                        const Where& where) {
  const auto sampled = words.sample.find(item);
  ItemFeatures locals;
  if (sampled == words.sample.end()) {
    const ItemReader reader(extractor, words.vocabularies);
    locals = reader.Read(item, /*keep=*/false, Progress());
    reader.ToWords(locals);
  }
  for (const LocalFeatures& local : sampled == words.sample.end() ? locals : sampled->second) {
    if (local.where == where) return local;
  }
  throw InputError("it has changed since it was described");
}

}  // namespace fewsight
