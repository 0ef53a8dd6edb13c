// What the environment says about where things are.
#pragma once

#include <cstdlib>
#include <optional>
#include <string>

#include "fewsight/base/os/file.h"

namespace fewsight {

// An empty variable counts as unset.
inline std::optional<std::string> Variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr && *value != 0 ? std::optional<std::string>(value) : std::nullopt;
}

inline Path UserCacheFolder() {
  return Variable("XDG_CACHE_HOME").value_or(Path(Variable("HOME").value_or(".")) / ".cache");
}

inline Path CacheFolder() { return UserCacheFolder() / "fewsight"; }

}  // namespace fewsight
