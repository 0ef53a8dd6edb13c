#include "fewsight/io/metadata.h"

#include <exempi/xmp.h>
#include <exempi/xmpconsts.h>
#include <glib.h>

#include <memory>
#include <type_traits>

#include "fewsight/base/error.h"
#include "fewsight/io/image_file.h"
#include "fewsight/io/text.h"

namespace fewsight {
namespace {

constexpr const char* kIptcExtension = "http://iptc.org/std/Iptc4xmpExt/2008-02-29/";
constexpr const char* kRegions = "http://www.metadataworkinggroup.com/schemas/regions/";

template <class Pointer, class Free>
auto Own(Pointer pointer, Free free) {
  return std::unique_ptr<std::remove_pointer_t<Pointer>, Free>(pointer, free);
}

void Collect(XmpPtr packet, Metadata& out) {
  const auto value = Own(xmp_string_new(), xmp_string_free);
  const auto list = [&](const char* schema, std::string_view before, std::string_view after,
                        std::vector<std::string>& to) {
    for (int i = 1; xmp_has_property(packet, schema, fmt::format("{}[{}]", before, i).c_str()); ++i) {
      if (xmp_get_property(packet, schema, fmt::format("{}[{}]{}", before, i, after).c_str(), value.get(),
                           nullptr))
        to.emplace_back(Trim(xmp_string_cstr(value.get())));
    }
  };
  list(kIptcExtension, "PersonInImage", "", out.keywords);
  list(kRegions, "Regions/mwg-rs:RegionList", "/mwg-rs:Name", out.keywords);
  list(NS_DC, "subject", "", out.keywords);
  list(NS_DC, "description", "", out.captions);
  std::erase(out.keywords, "");
}

// On Unix, Exempi passes over IPTC that is not UTF-8, and older programs wrote Windows-1252. A record is
// 0x1C, 2, its kind, two bytes of length, and the text.
void CollectLegacyIptc(std::string_view block, Metadata& out) {
  constexpr char kKeyword = 25;
  constexpr char kCaption = 120;
  for (std::size_t at = 0;
       (at = block.find("\x1c\x02", at)) != std::string_view::npos && at + 5 <= block.size();) {
    const char kind = block[at + 2];
    const std::string_view text =
        block.substr(at + 5, std::size_t{256} * std::uint8_t(block[at + 3]) + std::uint8_t(block[at + 4]));
    at += 5 + text.size();
    if ((kind != kKeyword && kind != kCaption) || EscapeBytes(text) == text) continue;
    if (const auto converted = Own(
            g_convert(text.data(), std::ssize(text), "UTF-8", "CP1252", nullptr, nullptr, nullptr), g_free))
      (kind == kKeyword ? out.keywords : out.captions).emplace_back(Trim(converted.get()));
  }
}

}  // namespace

Metadata ReadMetadata(const Path& photo) {
  static const bool kReady = xmp_init() && xmp_register_namespace(kIptcExtension, "Iptc4xmpExt", nullptr) &&
                             xmp_register_namespace(kRegions, "mwg-rs", nullptr);
  if (!kReady) throw SystemError("Exempi, which reads XMP, could not start.");
  Metadata metadata;
  // Exempi folds a file's IPTC and EXIF into its XMP.
  if (const auto file = Own(xmp_files_open_new(photo.c_str(), XMP_OPEN_READ), xmp_files_free)) {
    if (const auto packet = Own(xmp_files_get_new_xmp(file.get()), xmp_free)) Collect(packet.get(), metadata);
  }
  ReasonForFailure(
      [&] { CollectLegacyIptc(ReadIptc(photo), metadata); });  // Describing says why a photo cannot be read.
  for (const char* const extension : {".xmp", ".XMP"}) {
    for (const Path& sidecar : {Path(photo).replace_extension(extension), Path(photo) += extension}) {
      if (!std::filesystem::is_regular_file(sidecar)) continue;
      const std::string bytes = InputFile(sidecar).All();
      const auto packet = Own(xmp_new(bytes.data(), bytes.size()), xmp_free);
      if (!packet) throw InputError("{}: is not valid XMP. Write it again, or remove it.", sidecar.string());
      Collect(packet.get(), metadata);
    }
  }
  return metadata;
}

}  // namespace fewsight
