#include "fewsight/image/metadata.h"

#include <glib.h>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"
#include "fewsight/image/image_file.h"
#include "fewsight/image/xmp.h"

namespace fewsight {
namespace {

void Collect(XmpPtr packet, Metadata& out) {
  const std::vector<std::string> confirmed = ArrayValues(packet, kOwnSchema, kConfirmed);
  const auto add = [&](const std::string& name, bool added_by_us) {
    if (!added_by_us || std::ranges::count(confirmed, name) > 0) out.keywords.push_back(name);
  };
  const auto add_array = [&](const char* schema, const char* array) {
    const std::vector<std::string> ours = ArrayValues(packet, kOwnSchema, array);
    for (const std::string& name : ArrayValues(packet, schema, array))
      add(name, std::ranges::count(ours, name) > 0);
  };
  constexpr const char* kList = "Regions/mwg-rs:RegionList";
  const std::vector<std::string> added =
      ArrayValues(packet, kRegions, kList, "/mwg-rs:Extensions/fewsight:Added");
  const std::vector<std::string> guessed = ArrayValues(packet, kOwnSchema, "PersonInImage");
  add_array(kIptcExtension, "PersonInImage");
  // A region of ours that has another name now was corrected.
  for (std::size_t i = 0; const std::string& name : ArrayValues(packet, kRegions, kList, "/mwg-rs:Name"))
    add(name, !added[i++].empty() && std::ranges::count(guessed, name) > 0);
  add_array(NS_DC, "subject");
  std::erase(out.keywords, "");
  std::ranges::move(ArrayValues(packet, NS_DC, "description"), std::back_inserter(out.captions));
}

// On Unix, Exempi passes over IPTC that is not UTF-8, and older programs wrote Windows-1252. A record is
// 0x1C, 2, its kind, two bytes of length, and the text.
void CollectLegacyIptc(std::string_view block, Metadata& out) {
  constexpr char kKeyword = 25;
  constexpr char kCaption = 120;
  for (std::size_t at = 0;
       (at = block.find("\x1c\x02", at)) != std::string_view::npos && at + 5 <= block.size();) {
    const char kind = block[at + 2];
    const std::string text(
        block.substr(at + 5, std::size_t{256} * std::uint8_t(block[at + 3]) + std::uint8_t(block[at + 4])));
    at += 5 + text.size();
    if ((kind != kKeyword && kind != kCaption) || EscapeBytes(text) == text) continue;
    if (const auto converted = Own(
            g_convert(text.data(), std::ssize(text), "UTF-8", "CP1252", nullptr, nullptr, nullptr), g_free))
      (kind == kKeyword ? out.keywords : out.captions).emplace_back(Trim(converted.get()));
  }
}

}  // namespace

Metadata ReadMetadata(const Path& photo) {
  StartExempi();
  Metadata metadata;
  // Exempi folds a file's IPTC and EXIF into its XMP.
  if (const auto file = Own(xmp_files_open_new(photo.c_str(), XMP_OPEN_READ), xmp_files_free)) {
    if (const auto packet = Own(xmp_files_get_new_xmp(file.get()), xmp_free)) Collect(packet.get(), metadata);
  }
  ReasonForFailure(
      [&] { CollectLegacyIptc(ReadIptc(photo), metadata); });  // Describing says why a photo cannot be read.
  for (const Path& sidecar : FindSidecars(photo)) Collect(ReadSidecar(sidecar).get(), metadata);
  return metadata;
}

}  // namespace fewsight
