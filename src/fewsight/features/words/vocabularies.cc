#include "fewsight/features/words/vocabularies.h"

#include <nlohmann/json.hpp>

#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

class WordHistograms : public Extractor {
 public:
  explicit WordHistograms(Lexicon lexicon) : lexicon_(std::move(lexicon)) {
    for (const auto& [kind, tree] : lexicon_) {
      if (kind->find == nullptr) throw InputError("its words need a network");
      size_ += tree->words();
    }
  }

  Index size() const override { return size_; }
  int least_side() const override { return kWordsLeastSide; }

  void Describe(const Image& image, std::span<float> out) const override {
    std::ranges::fill(out, 0);
    for (const auto& [kind, tree] : lexicon_) {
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
    return {{"kind", "words"}, {"words", SaveLexicon(lexicon_, prefix, arrays)}};
  }

 private:
  Lexicon lexicon_;
  Index size_ = 0;
};

}  // namespace

nlohmann::json SaveLexicon(const Lexicon& lexicon, const std::string& prefix, ModelArrays& arrays) {
  nlohmann::json kinds = nlohmann::json::array();
  for (const auto& [kind, tree] : lexicon) {
    kinds.push_back(kind->name);
    const std::string name = prefix + std::string(kind->name);
    Matrix centres = Matrix::Uninitialised(tree->centres().rows(), kind->width);
    Widen(tree->centres().values(), centres.values());
    arrays.by_name[name + ".centres"] = std::move(centres);
    arrays.PutWhole(name + ".children", std::span(tree->children()));
  }
  return kinds;
}

Lexicon LoadLexicon(const nlohmann::json& saved, const std::string& prefix, const ModelArrays& arrays) {
  Lexicon lexicon;
  for (const std::string name : saved) {
    const WordKind& kind = FindWordKind(name);
    const Matrix& wide = arrays.Get(prefix + name + ".centres", ModelArrays::kAny, kind.width);
    BasicMatrix<std::int8_t> centres(wide.rows(), wide.cols());
    ForEachRow(wide, [&](Index i) { RoundToBytes(wide.row(i), centres.row(i)); });
    std::vector<int> children =
        arrays.GetWhole(prefix + name + ".children", wide.rows(), KMeansTree::kBranches + 1);
    lexicon.push_back({&kind, std::make_shared<KMeansTree>(std::move(centres), std::move(children))});
  }
  return lexicon;
}

std::unique_ptr<Extractor> MakeWordHistograms(Lexicon lexicon) {
  return std::make_unique<WordHistograms>(std::move(lexicon));
}

}  // namespace fewsight
