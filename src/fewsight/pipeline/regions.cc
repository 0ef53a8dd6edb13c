#include "fewsight/pipeline/regions.h"

#include "fewsight/base/error.h"
#include "fewsight/base/parallel.h"
#include "fewsight/base/text.h"

namespace fewsight {
namespace {

// From shares of the stored picture to shares of the upright one, for the orientations that swap the sides.
Box TurnUpright(const Box& stored, int orientation) {
  Box box{stored.y, stored.x, stored.height, stored.width};
  if (orientation == 6 || orientation == 7) box.x = 1 - box.x - box.width;
  if (orientation == 7 || orientation == 8) box.y = 1 - box.y - box.height;
  return box;
}

bool IsOnStoredPicture(const Annotation& annotation, const ImageHeader& header) {
  const ImageShape& stated = annotation.stated_size;
  return header.orientation >= 5 && stated.width != stated.height && stated.width == header.shape.height &&
         stated.height == header.shape.width;
}

std::map<Index, std::string> FindUnsearched(const Boxes& boxes, const IdIndex& index, Index items) {
  std::map<Index, std::string> unsearched;
  if (!boxes.searched) return unsearched;
  std::vector<bool> searched(items);
  for (const std::string& id : *boxes.searched) {
    for (const Index item : index.Matches(id)) searched[item] = true;
  }
  for (Index item = 0; item < items; ++item) {
    if (!searched[item])
      unsearched.emplace(item, "the detector failed on it or never saw it; run the detector on it");
  }
  return unsearched;
}

}  // namespace

std::optional<Region> PlaceOnImage(const Annotation& annotation, const ImageHeader& header) {
  // Boxes drawn on a resized copy are in that copy's pixels.
  const ImageShape drawn_on = annotation.stated_size.area() > 0 ? annotation.stated_size : header.shape;
  Box relative = annotation.relative ? annotation.box
                                     : annotation.box.Scaled(1.0 / drawn_on.width, 1.0 / drawn_on.height);
  if (IsOnStoredPicture(annotation, header)) relative = TurnUpright(relative, header.orientation);
  const Box inside = relative.Intersection({0, 0, 1, 1});
  const Box pixels = inside.Scaled(header.shape.width, header.shape.height);
  if (std::min(pixels.width, pixels.height) < 0.99 || inside.area() < 0.5 * relative.area())
    return std::nullopt;
  return Region{pixels, inside};
}

std::vector<Statement> FollowPictures(Boxes& read, const TableSource& source, IdMemory& memory,
                                      Progress& progress) {
  std::map<std::string, std::string> content;
  for (const std::string& id : read.named) content[id];
  for (const Annotation& one : read.annotations)
    content[one.id] += fmt::format("{} {}\n", one.label, KeyOf({one.box.Scaled(100, 100)}));
  std::vector<Statement> photos;
  for (const auto& [id, boxes] : content)
    photos.push_back(
        Typed(id, fmt::format("c{:08x}", Checksum(std::array<std::string_view, 1>{boxes})), source.name()));
  for (Statement& photo : photos) photo.of_detector = true;
  memory.Locate(source, photos);
  memory.NoteWaiting(photos, source.name(), progress);

  for (auto photo = photos.begin(); auto& [id, now] : content) {
    now = photo->item < 0 && photo->seen ? "" : photo->id;
    ++photo;
  }
  for (Annotation& annotation : read.annotations) annotation.id = content[annotation.id];
  std::erase_if(read.annotations, [](const Annotation& annotation) { return annotation.id.empty(); });
  for (std::vector<std::string>* const ids : {&read.named, read.searched ? &*read.searched : nullptr}) {
    if (ids == nullptr) continue;
    for (std::string& id : *ids) id = content[id];
    std::erase(*ids, "");
  }
  return photos;
}

PlacedAnnotations PlaceAnnotations(const Boxes& read, const std::string& boxes, Collection& collection,
                                   Progress& progress) {
  const std::vector<Annotation>& annotations = read.annotations;
  const IdIndex index(collection.ids, collection.path, collection.numbered);
  std::vector<std::vector<const Annotation*>> of_item(collection.size());
  std::vector<const Annotation*> elsewhere;
  for (const Annotation& annotation : annotations) {
    (index.Matches(annotation.id).empty() ? elsewhere : of_item[index.Find(annotation.id, annotation.place)])
        .push_back(&annotation);
  }
  if (!elsewhere.empty() && elsewhere.size() == annotations.size())
    index.Find(elsewhere[0]->id, elsewhere[0]->place);  // Throws, with the nearest id.
  if (!elsewhere.empty()) {
    progress.Note(fmt::format("{} boxes are on images that are not in INPUT, such as {}.", elsewhere.size(),
                              Quote(elsewhere[0]->id)));
  }

  std::vector<ImageHeader> headers(collection.size());
  progress.Begin("Placing the boxes", collection.size());
  ParallelEach(collection.size(), [&](Index item) {
    // An unreadable image gets a region all the same, so that describing it reports the reason.
    if (!of_item[item].empty()) ReasonForFailure([&] { headers[item] = collection.images.Header(item); });
    progress.Advance();
  });

  PlacedAnnotations placed{std::vector<std::vector<PlacedAnnotation>>(collection.size())};
  std::vector<Skipped> bad;
  Index turned = 0;
  for (Index item = 0; item < collection.size(); ++item) {
    for (const Annotation* annotation : of_item[item]) {
      turned += IsOnStoredPicture(*annotation, headers[item]) ? 1 : 0;
      if (headers[item].shape.area() == 0) {
        placed.of_item[item] = {{annotation, {{0, 0, 1, 1}, {0, 0, 1, 1}}}};
      } else if (const std::optional<Region> region = PlaceOnImage(*annotation, headers[item]); !region) {
        bad.push_back(
            {collection.ids[item], fmt::format("a box ({}) has no area or lies outside the image; correct it",
                                               EscapeBytes(annotation->place))});
      } else {
        placed.of_item[item].push_back({annotation, *region});
      }
    }
  }
  if (2 * bad.size() > annotations.size() - elsewhere.size()) {
    throw InputError("{}: most boxes cannot be used. {}: {}. Tables and COCO need pixels.", boxes, bad[0].id,
                     bad[0].reason);
  }
  if (turned > 0)
    progress.Note(fmt::format(
        "{} boxes were drawn on photos before their EXIF rotation, and are turned with them.", turned));
  collection.skipped.insert(collection.skipped.end(), bad.begin(), bad.end());
  placed.unsearched = FindUnsearched(read, index, collection.size());
  return placed;
}

PlacedBoxes ReadRegions(const RegionSpec& spec, Collection& collection, IdMemory& memory, Cache& cache,
                        Progress& progress) {
  if (spec.empty()) return {};
  if (!collection.has_images())
    throw InputError("{}: is a matrix, which has no regions. Leave out --regions.", collection.path.string());
  if (spec.kind != RegionKind::kFile)
    return FindRegions(spec.kind, collection.images, collection.size(), cache, progress);
  Boxes read = ReadBoxes(spec.boxes);
  if (std::ranges::all_of(read.annotations, [](const Annotation& one) {
        return !one.relative && one.box.width == 1 && one.box.height == 1;
      }))
    throw InputError("{}: has only clicks, and --regions needs boxes. Add the columns width,height.",
                     spec.boxes.name());
  FollowPictures(read, spec.boxes, memory, progress);
  PlacedAnnotations placed = PlaceAnnotations(read, spec.boxes.name(), collection, progress);
  PlacedBoxes out{.unsearched = std::move(placed.unsearched)};
  for (const std::vector<PlacedAnnotation>& of_item : placed.of_item) {
    std::vector<Region>& regions = out.regions.emplace_back();
    for (const auto& [annotation, region] : of_item) {
      if (std::ranges::count(regions, region.pixels, &Region::pixels) == 0) regions.push_back(region);
    }
  }
  return out;
}

}  // namespace fewsight
