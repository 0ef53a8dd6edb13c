// Counting the words of a whole collection. Memory holds the descriptors of a sample only.
#pragma once

#include <map>
#include <vector>

#include "fewsight/features/collection_extractor.h"
#include "fewsight/features/words/local_features.h"
#include "fewsight/features/words/vocabularies.h"
#include "fewsight/math/sparse.h"

namespace fewsight {

struct CountedWords {
  Vocabularies vocabularies;
  std::vector<SparseMatrix> counts;                    // For each kind: rows x words.
  bool one_scene = false;                              // See ShowOneScene.
  std::map<Index, std::vector<LocalFeatures>> sample;  // By item, with their words.
};

// Learns the vocabularies of `words.lexicon` that have no tree yet, each with at most `share` of its usual
// size.
void LearnVocabularies(const CollectionExtractor& extractor, double share, std::uint64_t seed,
                       CountedWords& words, Progress& progress);

// Fills in the counts, and gives the pipeline's rows from the same pass over the pictures. Patch words need a
// pipeline of one network that has patches. A shot has the words of its first frame.
Descriptions CountWords(const CollectionExtractor& extractor, CountedWords& words, Progress& progress);

// The words of one row again, with their spots.
LocalFeatures FindWords(const CollectionExtractor& extractor, const CountedWords& words, Index item,
                        const Where& where);

}  // namespace fewsight
