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
  Lexicon lexicon;
  std::vector<SparseMatrix> counts;              // For each kind: rows x words.
  bool one_scene = false;                        // See ShowOneScene.
  std::map<Index, std::vector<Reading>> sample;  // By item, with their words.
};

// Learns the vocabularies of `words.lexicon` that have no tree yet, each with at most `share` of its usual
// size.
void LearnLexicon(const Describer& describer, double share, std::uint64_t seed, CountedWords& words,
                  Progress& progress);

// Fills in the counts, and gives the recipe's rows from the same pass over the pictures. Patch words need a
// recipe of one network that has patches. A shot has the words of its first frame.
Descriptions CountWords(const Describer& describer, CountedWords& words, Progress& progress);

// The words of one row again, with their spots.
Reading FindWords(const Describer& describer, const CountedWords& words, Index item, const Where& where);

}  // namespace fewsight
