// The choices that every layer knows, with their names in options and in files.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace fewsight {

enum class Method { kDefault, kPaper };  // Our best, or the published one.
inline constexpr std::string_view kMethodNames[] = {"default", "paper"};
inline std::string NameOf(Method method) { return std::string(kMethodNames[static_cast<int>(method)]); }

enum class ModelKind { kClassifier, kTopics, kTagger, kDetector };
inline constexpr std::string_view kModelKindNames[] = {"classifier", "topics", "tagger", "detector"};
inline std::string NameOf(ModelKind kind) { return std::string(kModelKindNames[static_cast<int>(kind)]); }

// `names` are in the order of the enum's values.
template <class Enum>
std::optional<Enum> FindNamed(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

}  // namespace fewsight
