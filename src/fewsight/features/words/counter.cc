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

using Readings = std::vector<Reading>;

class ItemReader {
 public:
  ItemReader(const Describer& describer, const Lexicon& lexicon)
      : describer_(describer),
        lexicon_(lexicon),
        fingerprint_(describer.recipe.Fingerprint()),
        what_(fingerprint_ + " words"),
        least_side_(describer.recipe.least_side()) {
    for (const Vocabulary& vocabulary : lexicon) {
      what_ += fmt::format(" {}", vocabulary.kind->name);
      if (vocabulary.kind->find != nullptr) {
        least_side_ = std::max(least_side_, kWordsLeastSide);
      } else if (patches_ = describer.recipe.Patches(); patches_ == nullptr) {
        throw InputError("The model's words need a network that it does not name. Learn it again.");
      }
    }
  }

  bool has_network() const { return patches_ != nullptr; }
  const std::string& what() const { return what_; }

  // Stack rows are read faster than the cache, unless they need a network.
  std::string Key(Index item, const std::string& what) const {
    return describer_.images.file(item) != nullptr || describer_.recipe.slow() ? describer_.Key(item, what)
                                                                               : "";
  }

  std::optional<Readings> Fetch(const std::string& key) const {
    const std::optional<std::string> bytes = describer_.cache.Get(key);
    return bytes ? UnpackReadings(*bytes) : std::nullopt;
  }

  // Any network must be prepared outside a parallel loop, so a first look says whether one is needed.
  void PrepareFor(std::span<const Index> items, Progress& progress) const {
    if (!describer_.recipe.slow() ||
        std::ranges::all_of(items, [&](Index item) { return describer_.cache.Has(Key(item, what_)); }))
      return;
    patches_ != nullptr ? patches_->Prepare(progress) : describer_.recipe.Prepare(progress);
  }

  Readings Read(Index item, bool keep, const Progress& progress) const {
    const std::string key = Key(item, what_);
    if (std::optional<Readings> kept = Fetch(key)) return std::move(*kept);
    const std::string row_key = describer_.Key(item, fingerprint_);
    Readings readings;
    describer_.ForEachPicture(item, least_side_, progress, [&](const Image& picture, const Where& where) {
      readings.push_back(See(picture, where));
    });
    if (keep && !key.empty()) describer_.cache.Put(key, PackReadings(readings));
    if (has_network() && !describer_.images.is_video(item) && least_side_ == describer_.recipe.least_side()) {
      std::string rows;  // The very numbers that classify would compute.
      for (const Reading& reading : readings)
        rows.append(reinterpret_cast<const char*>(reading.row.data()), reading.row.size() * sizeof(float));
      describer_.cache.Put(row_key, std::move(rows));
    }
    return readings;
  }

  void ToWords(Readings& readings) const {
    for (Reading& reading : readings) {
      for (std::size_t kind = 0; kind < lexicon_.size(); ++kind) {
        Descriptors& found = reading.kinds[kind];
        std::vector<std::int32_t>& words = reading.words.emplace_back(found.size());
        for (Index i = 0; i < found.size(); ++i) words[i] = lexicon_[kind].tree->Word(found.row(i));
        found.values = std::vector<std::int8_t>();
      }
    }
  }

 private:
  Reading See(const Image& picture, const Where& where) const {
    Reading reading{where, std::vector<float>(describer_.recipe.size())};
    std::vector<float> tokens(patches_ != nullptr ? patches_->size() : 0);
    if (patches_ != nullptr) {
      patches_->Describe(picture, tokens);
      std::copy_n(tokens.begin(), reading.row.size(), reading.row.begin());
    } else {
      describer_.recipe.Describe(picture, reading.row);
    }
    for (const auto& [kind, tree] : lexicon_)
      reading.kinds.push_back(kind->find != nullptr
                                  ? kind->find(picture)
                                  : PoolPatches(std::span(tokens).subspan(reading.row.size())));
    return reading;
  }

  const Describer& describer_;
  const Lexicon& lexicon_;
  std::string fingerprint_;
  std::string what_;
  int least_side_;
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

std::string Fingerprint(const Lexicon& lexicon) {
  std::string hashes;
  for (const auto& [kind, tree] : lexicon)
    hashes +=
        Sha256({reinterpret_cast<const char*>(tree->centres().data()), tree->centres().values().size()});
  return hashes;
}

}  // namespace

void LearnLexicon(const Describer& describer, double share, std::uint64_t seed, CountedWords& words,
                  Progress& progress) {
  const ItemReader reader(describer, words.lexicon);
  Random random(seed);
  std::vector<Index> items = random.Sample(describer.images.size(), describer.images.size());
  std::erase_if(items, [&](Index item) { return describer.IsEmpty(item); });
  items.resize(std::min(kSampleItems, std::ssize(items)));
  reader.PrepareFor(items, progress);
  progress.Begin("Sampling images", std::ssize(items));
  std::vector<const Reading*> readings;
  for (Index first = 0; first < std::ssize(items) && std::ssize(readings) < kSampleRows; first += 100) {
    std::vector<Readings> block(std::min<Index>(100, std::ssize(items) - first));
    ParallelEach(std::ssize(block), [&](Index i) {
      ReasonForFailure([&] {
        block[i] = reader.Read(items[first + i], /*keep=*/true, progress);
      });  // CountWords says why.
      progress.Advance();
    });
    for (Index i = 0; i < std::ssize(block); ++i) {
      if (block[i].empty()) continue;
      for (const Reading& reading : words.sample[items[first + i]] = std::move(block[i]))
        readings.push_back(&reading);
    }
  }

  progress.Begin("Learning words", std::ssize(words.lexicon));
  for (std::size_t k = 0; k < words.lexicon.size(); ++k) {
    auto& [kind, tree] = words.lexicon[k];
    std::vector<const Descriptors*> photos;
    std::vector<const std::int8_t*> points;
    for (const Reading* const reading : readings) {
      const Descriptors& found = *photos.emplace_back(&reading->kinds[k]);
      for (Index i = 0; i < found.size(); ++i) points.push_back(found.row(i).data());
    }
    const Index size = std::min(std::lround(share * static_cast<double>(kind->most_words)),
                                std::ssize(points) / kind->descriptors_per_word);
    tree =
        std::make_shared<KMeansTree>(FitKMeansTree(std::move(points), kind->width, size, random, progress));
    if (kind == &kKeypointWords) words.one_scene = ShowOneScene(photos);
    progress.Advance();
  }
}

Descriptions CountWords(const Describer& describer, CountedWords& words, Progress& progress) {
  const ItemReader reader(describer, words.lexicon);
  const Index size = describer.images.size();
  std::vector<Index> unread;
  for (Index item = 0; item < size; ++item) {
    if (!words.sample.contains(item) && !describer.IsEmpty(item)) unread.push_back(item);
  }
  reader.PrepareFor(unread, progress);
  const std::string counted = unread.empty() ? "" : reader.what() + Fingerprint(words.lexicon);
  // A network's few tokens are kept, and serve any vocabulary. Visual descriptors would flood the cache.
  const auto read = [&](Index item) {
    if (const auto found = words.sample.find(item); found != words.sample.end()) {
      reader.ToWords(found->second);
      return found->second;
    }
    const std::string key = reader.has_network() ? "" : reader.Key(item, counted);
    if (std::optional<Readings> kept = reader.Fetch(key)) return std::move(*kept);
    Readings readings = reader.Read(item, reader.has_network(), progress);
    reader.ToWords(readings);
    for (Reading& reading : readings) reading.kinds.clear();
    if (!key.empty()) describer.cache.Put(key, PackReadings(readings));
    return readings;
  };

  Descriptions out;
  std::vector<float> values;
  words.counts.clear();
  for (const Vocabulary& vocabulary : words.lexicon)
    words.counts.push_back({.cols = vocabulary.tree->words()});
  progress.Begin("Describing images", size);
  for (Index first = 0; first < size; first += kBlock) {
    std::vector<Readings> block(std::min(kBlock, size - first));
    std::vector<std::vector<SparseMatrix>> counts(block.size(),
                                                  std::vector<SparseMatrix>(words.lexicon.size()));
    std::vector<std::optional<std::string>> reasons(block.size());
    ParallelEach(std::ssize(block), [&](Index i) {
      if (!describer.IsEmpty(first + i)) reasons[i] = ReasonForFailure([&] { block[i] = read(first + i); });
      for (Reading& reading : block[i]) {
        for (std::size_t kind = 0; kind < reading.words.size(); ++kind)
          AppendCounts(std::move(reading.words[kind]), counts[i][kind]);
      }
      progress.Advance();
    });
    for (Index i = 0; i < std::ssize(block); ++i) {
      if (reasons[i]) out.failures.emplace(first + i, std::move(*reasons[i]));
      for (const Reading& reading : block[i]) {
        values.insert(values.end(), reading.row.begin(), reading.row.end());
        out.item_of_row.push_back(first + i);
        out.where.push_back(reading.where);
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
  describer.cache.Flush();
  out.values = Matrix({values.data(), std::ssize(out.item_of_row), describer.recipe.size()});
  return out;
}

Reading FindWords(const Describer& describer, const CountedWords& words, Index item, const Where& where) {
  const auto sampled = words.sample.find(item);
  Readings readings;
  if (sampled == words.sample.end()) {
    const ItemReader reader(describer, words.lexicon);
    readings = reader.Read(item, /*keep=*/false, Progress());
    reader.ToWords(readings);
  }
  for (const Reading& reading : sampled == words.sample.end() ? readings : sampled->second) {
    if (reading.where == where) return reading;
  }
  throw InputError("it has changed since it was described");
}

}  // namespace fewsight
