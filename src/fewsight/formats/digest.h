// SHA-256, in hexadecimal.
#pragma once

#include <string>
#include <string_view>

#include "fewsight/formats/file.h"

namespace fewsight {

std::string Sha256(std::string_view bytes);
std::string Sha256OfFile(const Path& path);

}  // namespace fewsight
