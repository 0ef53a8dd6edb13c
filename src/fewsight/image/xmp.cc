#include "fewsight/image/xmp.h"

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"

namespace fewsight {

void StartExempi() {
  static const bool kReady =
      xmp_init() && xmp_register_namespace(kIptcExtension, "Iptc4xmpExt", nullptr) &&
      xmp_register_namespace(kRegions, "mwg-rs", nullptr) &&
      xmp_register_namespace("http://ns.adobe.com/xmp/sType/Area#", "stArea", nullptr) &&
      xmp_register_namespace(kOwnSchema, "fewsight", nullptr);
  if (!kReady) throw SystemError("Exempi, which reads XMP, could not start.");
}

std::vector<Path> FindSidecars(const Path& photo) {
  std::vector<Path> found = {Path(photo) += ".xmp", Path(photo) += ".XMP",
                             Path(photo).replace_extension(".xmp"), Path(photo).replace_extension(".XMP")};
  std::erase_if(found, [](const Path& path) {
    std::error_code absent;
    return !std::filesystem::is_regular_file(path, absent);
  });
  return found;
}

Packet ReadSidecar(const Path& sidecar) {
  const std::string bytes = InputFile(sidecar).All();
  Packet packet = Own(xmp_new(bytes.data(), bytes.size()), xmp_free);
  if (!packet) throw InputError("{}: is not valid XMP. Write it again, or remove it.", sidecar.string());
  return packet;
}

std::optional<std::string> Property(XmpPtr packet, const char* schema, const std::string& path) {
  const auto value = Own(xmp_string_new(), xmp_string_free);
  if (!xmp_get_property(packet, schema, path.c_str(), value.get(), nullptr)) return std::nullopt;
  return std::string(Trim(xmp_string_cstr(value.get())));
}

std::vector<std::string> ArrayValues(XmpPtr packet, const char* schema, std::string_view array,
                                     std::string_view field) {
  std::vector<std::string> values;
  for (int i = 1; xmp_has_property(packet, schema, fmt::format("{}[{}]", array, i).c_str()); ++i)
    values.push_back(Property(packet, schema, fmt::format("{}[{}]{}", array, i, field)).value_or(""));
  return values;
}

}  // namespace fewsight
