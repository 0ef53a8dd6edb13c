// JSON from outside.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace fewsight {

// Throws an input error that starts with `name` if the text is not JSON, or is nested too deeply.
nlohmann::json ParseJson(std::string_view text, const std::string& name);

}  // namespace fewsight
