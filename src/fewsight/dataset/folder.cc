#include "fewsight/dataset/folder.h"

#include <algorithm>
#include <set>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"
#include "fewsight/image/image_file.h"
#include "fewsight/image/video.h"

namespace fewsight {
namespace {

namespace fs = std::filesystem;

// Each list has a blank on both sides of every word.
constexpr std::string_view kImages =
    " .jpg .jpeg .jpe .jfif .png .tif .tiff .webp .gif .bmp .heic .heif .hif .avif .jxl .jp2 .j2k .pbm .pgm "
    ".ppm .pnm"
    " .pfm ";
constexpr std::string_view kRaw =
    " .3fr .arw .cr2 .cr3 .crw .dng .erf .iiq .kdc .mef .mos .mrw .nef .nrw .orf .pef .raf .raw .rw2 .rwl "
    ".sr2 .srf"
    " .srw .x3f ";
constexpr std::string_view kOtherPictures = " .psd .dcm .svg .pdf .exr .fits .czi .nd2 .lif .tga .xcf .eps ";
constexpr std::string_view kNotPictures =
    " .txt .csv .tsv .json .xml .xmp .html .md .yaml .yml .npy .fewsight .thm ";

bool Lists(std::string_view list, const std::string& word) {
  return list.find(" " + word + " ") != std::string_view::npos;
}

bool IsHidden(const std::string& name) {
  return name.starts_with('.') || name == "__MACOSX" || name == "@eaDir" || name == "#recycle" ||
         name == "$RECYCLE.BIN" || name == "System Volume Information" || name == "lost+found";
}

bool HoldsAnImage(const Path& path) {
  std::string head;
  ReasonForFailure([&] { head = ReadHead(path, 16); });
  return StartsAnImage(head);
}

void AddFile(const Path& path, std::string id, Listing& listing) {
  const std::string extension = Lower(path.extension().string());
  if (Lists(kRaw, extension)) {
    listing.skipped.push_back({std::move(id), "camera RAW; export it as JPEG or TIFF first"});
  } else if (Lists(kImages, extension) || IsVideo(path) ||
             (!Lists(kNotPictures, extension) && HoldsAnImage(path))) {
    listing.images.push_back({std::move(id), path});
  } else if (Lists(kOtherPictures, extension)) {
    listing.skipped.push_back(
        {std::move(id), "a format that cannot be read; convert it to JPEG, PNG or TIFF"});
  } else {
    ++listing.others;
  }
}

}  // namespace

Listing ListImages(const Path& root, Progress& progress) {
  Listing listing;
  if (!fs::is_directory(root)) {
    AddFile(root, EscapeBytes(root.filename().string()), listing);
    return listing;
  }
  progress.Begin("Listing files", 0);
  std::set<Path> entered;
  // Links wait until the real folders are done, so that an image with two paths gets its real one.
  std::set<std::tuple<bool, std::string, Path>> waiting = {{false, "", root}};
  while (!waiting.empty()) {
    const auto [linked, prefix, folder] = waiting.extract(waiting.begin()).value();
    std::error_code error;
    if (!entered.insert(fs::canonical(folder, error)).second && !error) continue;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
      const std::string name = entry->path().filename().string();
      if (IsHidden(name)) continue;
      std::error_code broken_link;  // It is listed as a file, and fails with a reason when it is read.
      if (entry->is_directory(broken_link)) {
        waiting.emplace(linked || entry->is_symlink(), prefix + EscapeBytes(name) + "/", entry->path());
      } else {
        AddFile(entry->path(), prefix + EscapeBytes(name), listing);
        progress.Advance();
      }
    }
    if (error) {
      listing.skipped.push_back(
          {prefix.empty() ? "./" : prefix, fmt::format("the folder cannot be read: {}", error.message())});
    }
  }
  std::ranges::sort(listing.images, NaturalLess, &ListedFile::id);
  std::ranges::sort(listing.skipped, NaturalLess, &Skipped::id);
  return listing;
}

}  // namespace fewsight
