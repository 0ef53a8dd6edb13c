#include "fewsight/dataset/export/sidecar.h"

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"
#include "fewsight/image/xmp.h"

namespace fewsight {
namespace {

constexpr const char* kRegionList = "Regions/mwg-rs:RegionList";

// Regions are given on the picture as it is stored, before its EXIF orientation.
Box TurnToStored(Box relative, int orientation) {
  if (orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7)
    relative.x = 1 - relative.x - relative.width;
  if (orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8)
    relative.y = 1 - relative.y - relative.height;
  return orientation >= 5 ? Box{relative.y, relative.x, relative.height, relative.width} : relative;
}

void Check(bool done) {
  if (!done)
    throw InputError(
        "its sidecar cannot take a keyword or a region; remove the sidecar, or shorten the label");
}

void Remove(XmpPtr packet, const char* schema, const char* array, const char* field,
            std::span<const std::string> unwanted) {
  const std::vector<std::string> values = ArrayValues(packet, schema, array, field);
  for (Index i = std::ssize(values); i > 0; --i) {
    if (std::ranges::count(unwanted, values[i - 1]) > 0)
      xmp_delete_property(packet, schema, fmt::format("{}[{}]", array, i).c_str());
  }
}

// Those that we add are listed again under our own schema, so that a later export can take them back.
void SetNames(XmpPtr packet, const char* schema, const char* array, std::span<const Answer> answers) {
  Remove(packet, schema, array, "", ArrayValues(packet, kOwnSchema, array));
  xmp_delete_property(packet, kOwnSchema, array);
  for (const Answer& answer : answers) {
    if (answer.label.empty() || std::ranges::count(ArrayValues(packet, schema, array), answer.label) > 0)
      continue;
    for (const char* const to : {schema, kOwnSchema})
      Check(xmp_append_array_item(packet, to, array, XMP_PROP_VALUE_IS_ARRAY, answer.label.c_str(), 0));
  }
}

// A face that has a region already is left as it is, unless that has no name.
void SetFaces(XmpPtr packet, const ExportedPhoto& photo) {
  Remove(packet, kRegions, kRegionList, "/mwg-rs:Extensions/fewsight:Added",
         std::vector<std::string>{"True"});
  const std::vector<std::string> theirs = ArrayValues(packet, kRegions, kRegionList, "/mwg-rs:Name");
  const auto set = [&](const std::string& path, const auto& value) {
    Check(xmp_set_property(packet, kRegions, path.c_str(), fmt::format("{}", value).c_str(), 0));
  };
  for (const Answer& answer : photo.answers) {
    if (!answer.where.box) continue;
    const Box box = TurnToStored(photo.RelativeBoxOf(answer), photo.header.orientation);
    bool known = false;
    for (std::size_t i = 0; i < theirs.size(); ++i) {
      const auto at = [&](const char* field) {
        return ParseNumber(Property(packet, kRegions,
                                    fmt::format("{}[{}]/mwg-rs:Area/stArea:{}", kRegionList, i + 1, field))
                               .value_or(""))
            .value_or(0);
      };
      known |= (!theirs[i].empty() || answer.label.empty()) &&
               box.IoU({at("x") - at("w") / 2, at("y") - at("h") / 2, at("w"), at("h")}) > 0.25;
    }
    if (known) continue;
    if (!xmp_has_property(packet, kRegions, "Regions/mwg-rs:AppliedToDimensions")) {
      const auto [width, height, channels] = photo.header.shape;
      set("Regions/mwg-rs:AppliedToDimensions/stDim:w", photo.header.orientation >= 5 ? height : width);
      set("Regions/mwg-rs:AppliedToDimensions/stDim:h", photo.header.orientation >= 5 ? width : height);
      set("Regions/mwg-rs:AppliedToDimensions/stDim:unit", "pixel");
    }
    Check(xmp_append_array_item(packet, kRegions, kRegionList, XMP_PROP_VALUE_IS_ARRAY, nullptr,
                                XMP_PROP_VALUE_IS_STRUCT));
    const std::string region = fmt::format("{}[last()]/mwg-rs:", kRegionList);
    if (!answer.label.empty()) set(region + "Name", answer.label);
    set(region + "Type", "Face");
    for (const auto& [field, value] : {std::pair("x", box.x + box.width / 2),
                                       {"y", box.y + box.height / 2},
                                       {"w", box.width},
                                       {"h", box.height}})
      set(region + "Area/stArea:" + field, fmt::format("{:.6f}", value));
    set(region + "Area/stArea:unit", "normalized");
    set(region + "Extensions/fewsight:Added", "True");
  }
}

}  // namespace

ExportedFile AsSidecar(const ExportedPhoto& photo, bool faces, const Path& folder) {
  StartExempi();
  std::vector<Path> earlier = FindSidecars(folder / photo.below);
  if (earlier.empty()) earlier = FindSidecars(photo.file);
  if (photo.shares_stem)
    std::erase_if(earlier, [&](const Path& sidecar) { return sidecar.stem() != photo.below.filename(); });
  if (earlier.empty() && photo.answers.empty()) return {};
  const Packet packet = earlier.empty() ? Own(xmp_new_empty(), xmp_free) : ReadSidecar(earlier[0]);
  SetNames(packet.get(), NS_DC, "subject", photo.answers);
  xmp_delete_property(packet.get(), kOwnSchema, kConfirmed);
  for (const std::string& name : photo.confirmed)
    Check(xmp_append_array_item(packet.get(), kOwnSchema, kConfirmed, XMP_PROP_VALUE_IS_ARRAY, name.c_str(),
                                0));
  if (faces) {
    SetNames(packet.get(), kIptcExtension, "PersonInImage", photo.answers);
    SetFaces(packet.get(), photo);
  }
  const auto text = Own(xmp_string_new(), xmp_string_free);
  Check(xmp_serialize(packet.get(), text.get(), XMP_SERIAL_OMITPACKETWRAPPER, 0));
  return {earlier.empty() ? Path(photo.below) += ".xmp"
                          : Path(photo.below).replace_filename(earlier[0].filename()),
          xmp_string_cstr(text.get())};
}

}  // namespace fewsight
