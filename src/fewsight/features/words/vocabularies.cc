#include "fewsight/features/words/vocabularies.h"

#include <nlohmann/json.hpp>

#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

class WordHistograms : public Extractor {
 public:
  explicit WordHistograms(Vocabularies vocabularies) : vocabularies_(std::move(vocabularies)) {
    for (const auto& [kind, tree] : vocabularies_) {
      if (kind->find == nullptr) throw InputError("its words need a network");
      size_ += tree->words();
    }
  }

  ExtractorInfo info() const override { return {.size = size_, .min_side = kWordsMinSide}; }

  void Extract(const Image& image, std::span<float> out, TokenGrid* /*tokens*/) const override {
    std::ranges::fill(out, 0);
    for (const auto& [kind, tree] : vocabularies_) {
      const Descriptors found = kind->find(image);
      const std::span counts = out.first(tree->words());
      for (Index i = 0; i < found.size(); ++i)
        counts[tree->Word(found.row(i))] +=
            kind->traits.weight * kind->traits.weight / static_cast<float>(found.size());
      SignedRoots(counts, counts);
      out = out.subspan(counts.size());
    }
  }

  nlohmann::json Save(const std::string& prefix, ModelArrays& arrays) const override {
    return {{"kind", "words"}, {"words", SaveVocabularies(vocabularies_, prefix, arrays)}};
  }

 private:
  Vocabularies vocabularies_;
  Index size_ = 0;
};

}  // namespace

nlohmann::json SaveVocabularies(const Vocabularies& vocabularies, const std::string& prefix,
                                ModelArrays& arrays) {
  nlohmann::json kinds = nlohmann::json::array();
  for (const auto& [kind, tree] : vocabularies) {
    kinds.push_back(kind->name);
    const std::string name = prefix + std::string(kind->name);
    Matrix centres = Matrix::Uninitialised(tree->centres().rows(), tree->centres().cols());
    Widen(tree->centres().values(), centres.values());
    arrays.by_name[name + ".centres"] = std::move(centres);
    arrays.PutWhole(name + ".children", std::span(tree->children()));
  }
  return kinds;
}

Vocabularies LoadVocabularies(const nlohmann::json& saved, const std::string& prefix,
                              const ModelArrays& arrays) {
  Vocabularies vocabularies;
  for (const std::string name : saved) {
    const WordKind& kind = FindWordKind(name);
    const Matrix& wide = arrays.Get(prefix + name + ".centres", ModelArrays::kAny,
                                    kind.find != nullptr ? kind.width : ModelArrays::kAny);
    BasicMatrix<std::int8_t> centres(wide.rows(), wide.cols());
    ForEachRow(wide, [&](Index i) { RoundToBytes(wide.row(i), centres.row(i)); });
    std::vector<int> children =
        arrays.GetWhole(prefix + name + ".children", wide.rows(), KMeansTree::kBranches + 1);
    vocabularies.push_back({&kind, std::make_shared<KMeansTree>(std::move(centres), std::move(children))});
  }
  return vocabularies;
}

std::unique_ptr<Extractor> MakeWordHistograms(Vocabularies vocabularies) {
  return std::make_unique<WordHistograms>(std::move(vocabularies));
}

}  // namespace fewsight
