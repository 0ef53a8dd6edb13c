#include "fewsight/formats/digest.h"

#include <fmt/format.h>
#include <libdeflate.h>
#include <openssl/evp.h>

#include <array>
#include <memory>

namespace fewsight {
namespace {

class Digest {
 public:
  Digest() { EVP_DigestInit(context_.get(), EVP_sha256()); }
  void Add(std::string_view bytes) { EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()); }

  std::string Finish() {
    std::array<unsigned char, 32> sum{};
    EVP_DigestFinal(context_.get(), sum.data(), nullptr);
    return fmt::format("{:02x}", fmt::join(sum, ""));
  }

 private:
  std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

}  // namespace

std::string Sha256(std::string_view bytes) {
  Digest digest;
  digest.Add(bytes);
  return digest.Finish();
}

std::string Sha256OfFile(const Path& path) {
  const InputFile file(path);
  Digest digest;
  std::string piece;
  for (Index at = 0; at < file.size(); at += std::ssize(piece)) {
    piece.resize(std::min<Index>(1 << 20, file.size() - at));
    file.Read(at, piece);
    digest.Add(piece);
  }
  return digest.Finish();
}

std::uint64_t WideChecksum(std::span<const std::string_view> pieces) {
  std::uint32_t adler = 1;
  for (const std::string_view piece : pieces) adler = libdeflate_adler32(adler, piece.data(), piece.size());
  return std::uint64_t{Checksum(pieces)} << 30 ^ adler;
}

}  // namespace fewsight
