// Which of some people a caption names.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fewsight/base/index.h"

namespace fewsight {

// Letter case, accents, hyphens and possessives do not matter. A name may be listed as "Surname, Given", and
// a caption may leave out middle names, or give only the surname, wherever just one person fits.
class NameFinder {
 public:
  explicit NameFinder(std::span<const std::string> names);

  const std::vector<std::string>& names() const { return names_; }

  // As they were listed, each once.
  std::vector<std::string> Find(std::string_view caption) const;

 private:
  enum class Form { kFull, kShort, kSurname };
  struct Meaning {
    Form form = Form::kFull;
    Index name = 0;  // -1 if several fit.
  };

  std::vector<std::string> names_;
  std::map<std::string, Meaning> meanings_;  // By plain words with blanks between them.
  Index longest_ = 0;                        // In words.
};

}  // namespace fewsight
