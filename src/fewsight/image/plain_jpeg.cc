#include "fewsight/image/plain_jpeg.h"

#include <libexif/exif-data.h>
#include <turbojpeg.h>

#include <memory>
#include <utility>

namespace fewsight {
namespace {

using namespace std::string_view_literals;

const unsigned char* Unsigned(const std::string& bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

int ReadOrientation(const std::string& block) {
  const std::unique_ptr<ExifData, void (*)(ExifData*)> data(exif_data_new(), exif_data_unref);
  exif_data_unset_option(data.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
  exif_data_load_data(data.get(), Unsigned(block), block.size());
  const ExifEntry* const entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr) return 1;
  return entry->format == EXIF_FORMAT_SHORT && entry->size >= 2
             ? exif_get_short(entry->data, exif_data_get_byte_order(data.get()))
             : 0;
}

}  // namespace

// A segment is 0xFF, its kind, and two bytes of length that count themselves. The first scan ends the header.
std::optional<PlainJpeg> ProbeJpeg(const InputFile& file) {
  const std::string start = file.Head(1024);
  if (!start.starts_with("\xff\xd8\xff")) return std::nullopt;
  const auto read = [&](Index at, Index count) {
    if (at + count <= std::ssize(start)) return start.substr(at, count);
    std::string bytes(std::min(count, file.size() - at), '\0');
    file.Read(at, bytes);
    return bytes;
  };
  PlainJpeg jpeg;
  bool has_exif = false;
  for (Index at = 2; at + 16 <= file.size();) {
    const std::string head = read(at, 16);
    const unsigned char* const byte = Unsigned(head);
    const Index length = 256 * byte[2] + byte[3];
    const std::string_view body = std::string_view(head).substr(4);
    if (byte[0] != 0xFF || byte[1] == 0xFF || length < 2 ||
        (byte[1] == 0xE2 && body.starts_with("ICC_PROFILE")))
      break;
    if (byte[1] == 0xE1 && body.starts_with("Exif\0"sv) && !std::exchange(has_exif, true))
      jpeg.orientation = ReadOrientation(read(at + 4, length - 2));
    if (byte[1] >= 0xC0 && byte[1] <= 0xC2 && byte[4] == 8)
      jpeg.stored = {256 * byte[7] + byte[8], 256 * byte[5] + byte[6], byte[9]};
    if (byte[1] == 0xDA) {
      const bool plain = jpeg.stored.area() > 0 && (jpeg.stored.channels == 1 || jpeg.stored.channels == 3) &&
                         jpeg.orientation >= 1 && jpeg.orientation <= 8;
      return plain ? std::optional(jpeg) : std::nullopt;
    }
    at += 2 + length;
  }
  return std::nullopt;
}

std::optional<std::vector<std::uint8_t>> DecodeJpeg(const InputFile& file, ImageShape stored, int shrink) {
  const std::unique_ptr<void, int (*)(tjhandle)> decoder(tjInitDecompress(), tjDestroy);
  const std::string bytes = file.All();
  const auto width = static_cast<int>(CeilDiv(stored.width, shrink));
  const auto height = static_cast<int>(CeilDiv(stored.height, shrink));
  std::vector<std::uint8_t> samples(Index{width} * height * stored.channels);
  if (tjDecompress2(decoder.get(), Unsigned(bytes), bytes.size(), samples.data(), width, 0, height,
                    stored.channels == 1 ? TJPF_GRAY : TJPF_RGB,
                    TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS) != 0)
    return std::nullopt;
  return samples;
}

}  // namespace fewsight
