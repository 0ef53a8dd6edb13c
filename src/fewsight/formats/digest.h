// Hashes. SHA-256 is in hexadecimal.
#pragma once

#include <string>
#include <string_view>

#include "fewsight/formats/file.h"

namespace fewsight {

std::string Sha256(std::string_view bytes);
std::string Sha256OfFile(const Path& path);

// The CRC-32 and the Adler-32 of the pieces, one after another. Many times as fast as SHA-256.
std::uint64_t WideChecksum(std::span<const std::string_view> pieces);

}  // namespace fewsight
