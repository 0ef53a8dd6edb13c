// The names that topics get, by which a person's own names can be told from them.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "fewsight/base/text.h"

namespace fewsight {

// All are equally long, so that replacing one in a table never touches another.
inline std::string TopicName(Index topic, Index count) {
  return fmt::format("topic-{:0{}}", topic + 1, std::to_string(count).size());
}

inline bool IsTopicName(std::string_view name) {
  return Lower(name).starts_with("topic-") && ParseCount(name.substr(6));
}

}  // namespace fewsight
