#include "fewsight/formats/json.h"

#include "fewsight/base/error.h"
#include "fewsight/base/limits.h"
#include "fewsight/base/os/memory.h"
#include "fewsight/base/text.h"

namespace fewsight {
namespace {

// The parser takes any depth, but copying and comparing its values recurse.
bool IsTooDeep(const nlohmann::json& value, Index depth) {
  return value.is_structured() && (depth == limits::kNesting ||
                                   std::any_of(value.begin(), value.end(), [&](const nlohmann::json& inner) {
                                     return IsTooDeep(inner, depth + 1);
                                   }));
}

}  // namespace

nlohmann::json ParseJson(std::string_view text, const std::string& name) {
  RequireMemory(8.0 * static_cast<double>(text.size()), name);
  try {
    nlohmann::json value = nlohmann::json::parse(text);
    if (IsTooDeep(value, 0))
      throw InputError("{}: is nested more than {} deep. Write it again.", name, limits::kNesting);
    return value;
  } catch (const nlohmann::json::exception& error) {
    const std::string_view what = error.what();
    throw InputError("{}: is not valid JSON: {}. Write it again.", name,
                     EscapeBytes(what.substr(what.find(']') + 2, 200)));
  }
}

}  // namespace fewsight
