// What reading and writing XMP share. Only those include it.
#pragma once

#include <exempi/xmp.h>
#include <exempi/xmpconsts.h>

#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "fewsight/formats/file.h"

namespace fewsight {

inline constexpr const char* kIptcExtension = "http://iptc.org/std/Iptc4xmpExt/2008-02-29/";
inline constexpr const char* kRegions = "http://www.metadataworkinggroup.com/schemas/regions/";
inline constexpr const char* kOwnSchema = "urn:fewsight:xmp:1/";
// Our schema lists the names that an export added. Those in this array are a person's answers, and the others
// guesses.
inline constexpr const char* kConfirmed = "Confirmed";

template <class Pointer, class Free>
auto Own(Pointer pointer, Free free) {
  return std::unique_ptr<std::remove_pointer_t<Pointer>, Free>(pointer, free);
}
using Packet = decltype(Own(XmpPtr(), &xmp_free));

void StartExempi();  // Before any other call.

// NAME.jpg.xmp and NAME.xmp, as far as they exist.
std::vector<Path> FindSidecars(const Path& photo);
Packet ReadSidecar(const Path& sidecar);

std::optional<std::string> Property(XmpPtr packet, const char* schema, const std::string& path);

// Of each item of an array, its own value or that of a `field`; empty where it has none.
std::vector<std::string> ArrayValues(XmpPtr packet, const char* schema, std::string_view array,
                                     std::string_view field = "");

}  // namespace fewsight
