#include "fewsight/image/image_file.h"

#include <vips/vips.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>

#include "fewsight/base/error.h"
#include "fewsight/base/limits.h"
#include "fewsight/base/os/address_space.h"
#include "fewsight/base/text.h"
#include "fewsight/image/plain_jpeg.h"
#include "fewsight/image/vips_start.h"

namespace fewsight {
namespace {

using namespace std::string_view_literals;

struct Format {
  std::size_t offset;
  std::string_view magic;
  std::string_view name;
  const char* loader;
};

// Naming the loader keeps files away from those that we do not want, such as PDF, SVG and most of
// ImageMagick.
constexpr Format kFormats[] = {
    {0, "\xff\xd8\xff", "JPEG", "jpegload_source"}, {0, "\x89PNG", "PNG", "pngload_source"},
    {0, "II*\0"sv, "TIFF", "tiffload_source"},      {0, "MM\0*"sv, "TIFF", "tiffload_source"},
    {0, "II+\0"sv, "TIFF", "tiffload_source"},      {0, "MM\0+"sv, "TIFF", "tiffload_source"},
    {8, "WEBP", "WebP", "webpload_source"},         {0, "GIF8", "GIF", "gifload_source"},
    {4, "ftyphe", "HEIC", "heifload_source"},       {4, "ftypmif1", "HEIC", "heifload_source"},
    {4, "ftypmsf1", "HEIC", "heifload_source"},     {4, "ftypavi", "AVIF", "heifload_source"},
    {0, "\xff\x0a", "JPEG XL", "jxlload_source"},   {4, "JXL ", "JPEG XL", "jxlload_source"},
    {4, "jP  ", "JPEG 2000", "jp2kload_source"},    {0, "\xff\x4f\xff\x51", "JPEG 2000", "jp2kload_source"},
};
constexpr Format kNetpbm = {0, "P", "Netpbm", "ppmload_source"};
constexpr Format kBmp = {0, "BM", "BMP", "magickload"};

const Format* FindFormat(std::string_view head) {
  if (head.size() < 16) return nullptr;
  for (const Format& format : kFormats) {
    if (head.substr(format.offset).starts_with(format.magic)) return &format;
  }
  if (head.starts_with(kBmp.magic) && head.substr(6, 4) == "\0\0\0\0"sv) return &kBmp;
  const bool netpbm = head.starts_with(kNetpbm.magic) &&
                      "123456Ff"sv.find(head[1]) != std::string_view::npos &&
                      " \t\r\n"sv.find(head[2]) != std::string_view::npos;
  return netpbm ? &kNetpbm : nullptr;
}

// JPEG can skip most of its work for a half, a quarter or an eighth of the size.
int JpegShrink(int spare) { return static_cast<int>(std::bit_floor(unsigned(std::clamp(spare, 1, 8)))); }

struct Unref {
  void operator()(void* object) const { g_object_unref(object); }
};

// A file on its way through libvips, whose operations are lazy: damage shows when the pixels are fetched.
class Pipeline {
 public:
  explicit Pipeline(const Path& path) : path_(path) {
    StartVips();
    const auto unopened = [] {
      return InputError("cannot be opened; check that it is still there, and its permissions");
    };
    std::string head;
    if (ReasonForFailure([&] { head = ReadHead(path, 16); })) throw unopened();
    if (head.empty()) throw InputError("the file is empty; copy it again");
    format_ = FindFormat(head);
    if (format_ == nullptr)
      throw InputError("not an image in a format that can be read; convert it to JPEG, PNG or TIFF");
    source_.reset(vips_source_new_from_file(path.c_str()));  // Only now, because it would wait for a pipe.
    if (!source_) throw unopened();
    Load();
    if (Index{get()->Xsize} * get()->Ysize > limits::kImagePixels) {
      throw InputError(
          "its header claims {} x {} pixels, past the limit of {}; cut it into tiles if that is true",
          get()->Xsize, get()->Ysize, limits::kImagePixels);
    }
  }

  VipsImage* get() const { return image_.get(); }

  // Replaces the image by operation(image, &result, arguments...).
  template <class Operation, class... Arguments>
  void Apply(Operation operation, Arguments... arguments) {
    if (!TryApply(operation, arguments...)) throw Damaged();
  }

  template <class Operation, class... Arguments>
  bool TryApply(Operation operation, Arguments... arguments) {
    VipsImage* result = nullptr;
    if (operation(get(), &result, arguments..., nullptr) != 0) return false;
    image_.reset(result);
    return true;
  }

  void ShrinkOnLoad(int factor) {
    if (format_->name == "JPEG" && factor >= 2) Load("shrink", JpegShrink(factor));
  }

  void Fetch() {
    image_.reset(vips_image_copy_memory(get()));
    if (!image_) throw Damaged();
  }

 private:
  template <class... Arguments>
  void Load(Arguments... arguments) {
    VipsImage* image = nullptr;
    const void* const from = format_ == &kBmp ? path_.c_str() : static_cast<const void*>(source_.get());
    if (vips_call(format_->loader, from, &image, "access", VIPS_ACCESS_SEQUENTIAL, "fail_on",
                  VIPS_FAIL_ON_ERROR, arguments..., nullptr) != 0) {
      throw Damaged();
    }
    image_.reset(image);
  }

  // libvips keeps one error text for all threads, so it may be about another file.
  Error Damaged() const {
    const std::unique_ptr<char, void (*)(void*)> taken(vips_error_buffer_copy(), g_free);
    const std::string text = Lower(EscapeBytes(taken ? taken.get() : ""));
    const auto mentions = [&](const char* word) { return text.find(word) != std::string::npos; };
    // A sound photo must not be skipped because the process is at its limit.
    if ((mentions("memory") || mentions("alloc") || mentions("thread")) && !AddressSpaceAdvice().empty())
      throw std::bad_alloc();
    return InputError("a cut or damaged {} file; copy it again from the original", format_->name);
  }

  Path path_;
  const Format* format_ = nullptr;
  std::unique_ptr<VipsSource, Unref> source_;
  std::unique_ptr<VipsImage, Unref> image_;
};

bool IsDeep(const VipsImage* image) { return image->BandFmt != VIPS_FORMAT_UCHAR; }

DeepRange RangeOfType(VipsBandFormat format) {
  if (vips_band_format_isint(format) == 0) return {0, 1};
  return {0, vips_image_get_format_max(format)};
}

void ConvertToSrgb(Pipeline& pipeline) {
  const VipsInterpretation space = pipeline.get()->Type;
  const bool profiled = vips_image_get_typeof(pipeline.get(), VIPS_META_ICC_NAME) != 0 &&
                        pipeline.get()->Bands >= 3 &&
                        (!IsDeep(pipeline.get()) || space == VIPS_INTERPRETATION_RGB16);
  if (profiled && pipeline.TryApply(vips_icc_transform, "srgb", "embedded", TRUE, "depth",
                                    IsDeep(pipeline.get()) ? 16 : 8)) {
    return;
  }
  if (space == VIPS_INTERPRETATION_CMYK || space == VIPS_INTERPRETATION_LAB ||
      space == VIPS_INTERPRETATION_LABQ || space == VIPS_INTERPRETATION_LABS) {
    pipeline.Apply(vips_colourspace, VIPS_INTERPRETATION_sRGB);
  }
}

void FlattenOnWhite(Pipeline& pipeline) {
  if (pipeline.get()->Type == VIPS_INTERPRETATION_CMYK || vips_image_hasalpha(pipeline.get()) == 0) return;
  const double white = RangeOfType(pipeline.get()->BandFmt).white;
  VipsArrayDouble* const background = vips_array_double_new(&white, 1);
  const std::unique_ptr<VipsArea, void (*)(VipsArea*)> owner(VIPS_AREA(background), vips_area_unref);
  pipeline.Apply(vips_flatten, "background", background, "max_alpha", white);
}

// Splits the bands into planes, turning them upright by the EXIF orientation.
template <class Sample>
Image ToPlanes(const Sample* corner, ImageShape stored, Index row_step, int orientation, DeepRange range) {
  const bool swapped = orientation >= 5;
  const int channels = stored.channels >= 3 ? 3 : 1;
  RequireMemory(8.0 * static_cast<double>(stored.area()) * channels, "decoding it");
  Image image({swapped ? stored.height : stored.width, swapped ? stored.width : stored.height, channels});
  Index col_step = stored.channels;
  if (orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8) {
    corner += (stored.width - 1) * std::exchange(col_step, -col_step);
  }
  if (orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7) {
    corner += (stored.height - 1) * std::exchange(row_step, -row_step);
  }
  if (swapped) std::swap(col_step, row_step);

  const auto black = static_cast<float>(range.black);
  const auto gain = static_cast<float>(1 / (range.white - range.black));
  float* out = image.pixels.data();
  for (int channel = 0; channel < channels; ++channel) {
    for (Index y = 0; y < image.shape.height; ++y) {
      const Sample* const row = corner + y * row_step + channel;
      for (Index x = 0; x < image.shape.width; ++x)
        *out++ = (static_cast<float>(row[x * col_step]) - black) * gain;
    }
  }
  return image;
}

template <class Sample>
Image ToPlanes(VipsImage* stored, DeepRange range) {
  return ToPlanes(static_cast<const Sample*>(vips_image_get_data(stored)),
                  {stored->Xsize, stored->Ysize, stored->Bands}, Index{stored->Bands} * stored->Xsize,
                  vips_image_get_orientation(stored), range);
}

// What `work` makes of a plain JPEG. libvips takes all else, and says what is wrong with it.
template <class Result, class Work>
std::optional<Result> IfPlainJpeg(const Path& path, const Work& work) {
  std::optional<Result> result;
  ReasonForFailure([&] {
    if (!ReadHead(path, 3).starts_with("\xff\xd8")) return;  // An InputFile would unpack gzip.
    const InputFile file(path);
    if (const std::optional<PlainJpeg> jpeg = ProbeJpeg(file);
        jpeg && jpeg->stored.area() <= limits::kImagePixels)
      result = work(file, *jpeg);
  });
  return result;
}

std::optional<Image> DecodePlainJpeg(const InputFile& file, const PlainJpeg& jpeg, int min_side) {
  const auto [width, height, channels] = jpeg.stored;
  const int spare = min_side >= 8 ? std::min(width, height) / min_side : 1;
  const int shrink = JpegShrink(spare);
  const auto samples = spare / shrink < 4 ? DecodeJpeg(file, jpeg.stored, shrink) : std::nullopt;
  if (!samples) return std::nullopt;
  return ToPlanes(samples->data(), {width / shrink, height / shrink, channels},
                  CeilDiv(width, shrink) * channels, jpeg.orientation, {0, 255});
}

}  // namespace

bool StartsAnImage(std::string_view head) { return FindFormat(head) != nullptr; }

ImageHeader ReadImageHeader(const Path& path) {
  const auto upright = [](const InputFile& /*file*/, PlainJpeg jpeg) {
    if (jpeg.orientation >= 5) std::swap(jpeg.stored.width, jpeg.stored.height);
    return ImageHeader{jpeg.stored, false, jpeg.orientation};
  };
  if (const std::optional<ImageHeader> header = IfPlainJpeg<ImageHeader>(path, upright)) return *header;
  const Pipeline pipeline(path);
  ImageShape shape{pipeline.get()->Xsize, pipeline.get()->Ysize, pipeline.get()->Bands >= 3 ? 3 : 1};
  if (vips_image_get_orientation_swap(pipeline.get()) != 0) std::swap(shape.width, shape.height);
  return {shape, IsDeep(pipeline.get()), vips_image_get_orientation(pipeline.get())};
}

Image DecodeImage(const Path& path, const DecodeOptions& options) {
  if (auto image = IfPlainJpeg<Image>(path, [&](const InputFile& file, const PlainJpeg& jpeg) {
        return DecodePlainJpeg(file, jpeg, options.min_side);
      }))
    return std::move(*image);
  Pipeline pipeline(path);
  const auto spare = [&] {
    return options.min_side > 0 ? std::min(pipeline.get()->Xsize, pipeline.get()->Ysize) / options.min_side
                                : 1;
  };
  pipeline.ShrinkOnLoad(spare());
  FlattenOnWhite(pipeline);
  // Averaging whole blocks aliases, so it leaves the last halving to the caller's better filter.
  if (const int factor = spare() / 2; factor >= 2)
    pipeline.Apply(vips_shrink, double(factor), double(factor));
  ConvertToSrgb(pipeline);

  if (!IsDeep(pipeline.get())) {
    pipeline.Fetch();
    return ToPlanes<std::uint8_t>(pipeline.get(), {0, 255});
  }
  const DeepRange range = options.deep_range.value_or(RangeOfType(pipeline.get()->BandFmt));
  pipeline.Apply(vips_cast, VIPS_FORMAT_FLOAT);
  pipeline.Fetch();
  Image image = ToPlanes<float>(pipeline.get(), range);
  // Scientific files mark pixels without data by NaN, or by a huge value.
  std::ranges::replace_if(image.pixels, [](float value) { return !(std::abs(value) < 1e15F); }, 0.0F);
  return image;
}

std::string ReadIptc(const Path& path) {
  const Pipeline pipeline(path);
  const void* data = nullptr;
  std::size_t size = 0;
  if (vips_image_get_typeof(pipeline.get(), VIPS_META_IPTC_NAME) == 0 ||
      vips_image_get_blob(pipeline.get(), VIPS_META_IPTC_NAME, &data, &size) != 0)
    return "";
  return {static_cast<const char*>(data), size};
}

std::string EncodeImage(const Image& image, ImageFormat format) {
  StartVips();
  const auto [width, height, channels] = image.shape;
  std::vector<std::uint8_t> samples(image.pixels.size());
  for (int channel = 0; channel < channels; ++channel) {
    for (Index i = 0; const float value : image.plane(channel)) {
      samples[i++ * channels + channel] = static_cast<std::uint8_t>(std::clamp(256 * value, 0.0F, 255.0F));
    }
  }
  const std::unique_ptr<VipsImage, Unref> wrapped(
      vips_image_new_from_memory(samples.data(), samples.size(), width, height, channels, VIPS_FORMAT_UCHAR));
  void* bytes = nullptr;
  std::size_t size = 0;
  if (vips_image_write_to_buffer(wrapped.get(),
                                 format == ImageFormat::kPng ? ".png[strip]" : ".jpg[Q=78,strip]", &bytes,
                                 &size, nullptr) != 0) {
    throw SystemError("A picture could not be encoded: {}", vips_error_buffer());
  }
  const std::unique_ptr<void, void (*)(void*)> owner(bytes, g_free);
  return {static_cast<const char*>(bytes), size};
}

std::string JpegDataUri(const Image& image) {
  const std::string bytes = EncodeImage(image, ImageFormat::kJpeg);
  const std::unique_ptr<char, void (*)(void*)> text(
      g_base64_encode(reinterpret_cast<const guchar*>(bytes.data()), bytes.size()), g_free);
  return std::string("data:image/jpeg;base64,") + text.get();
}

}  // namespace fewsight
