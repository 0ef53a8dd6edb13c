#include "fewsight/base/os/file.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "fewsight/base/error.h"

namespace fewsight {
namespace {

std::string LastError() { return std::generic_category().message(errno); }

}  // namespace

Descriptor::Descriptor(const Path& path, Mode mode) : name_(path.string()) {
  constexpr int kFlags[] = {O_RDONLY | O_NONBLOCK, O_WRONLY | O_CREAT | O_TRUNC, O_RDWR | O_CREAT};
  number_ = open(path.c_str(), kFlags[static_cast<int>(mode)] | O_CLOEXEC, 0666);
  if (is_open()) return;
  if (mode != Mode::kRead) throw SystemError("{}: cannot be written: {}.", name_, LastError());
  throw InputError("{}: cannot be opened: {}. Check the path and its permissions.", name_, LastError());
}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(name_, other.name_);
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (is_open()) close(number_);
}

Index Descriptor::Size() const {
  struct stat status{};
  if (fstat(number_, &status) == 0 && S_ISREG(status.st_mode)) return status.st_size;
  throw InputError("{}: is {}, where an ordinary file is needed.", name_,
                   S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device");
}

Index Descriptor::ReadAt(Index offset, std::span<char> out) const {
  Index done = 0;
  for (Index count = 1; count > 0 && done < std::ssize(out); done += count) {
    count = pread(number_, out.data() + done, out.size() - done, offset + done);
    if (count < 0) throw InputError("{}: cannot be read: {}.", name_, LastError());
  }
  return done;
}

void Descriptor::Write(std::span<const std::string_view> pieces) const {
  const auto failed = [&] { return SystemError("{}: cannot be written: {}.", name_, LastError()); };
  for (std::string_view rest : pieces) {
    while (!rest.empty()) {
      const Index count = write(number_, rest.data(), rest.size());
      if (count < 0) throw failed();
      rest.remove_prefix(count);
    }
  }
  if (fdatasync(number_) != 0) throw failed();
}

void Descriptor::Lock() const { flock(number_, LOCK_EX); }
bool Descriptor::TryLock() const { return flock(number_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }
void Descriptor::Sync() const { fsync(number_); }
void Descriptor::SyncFileSystem() const { syncfs(number_); }

std::string FileIdentity(const Path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return "";
  return fmt::format("{} {} {}.{} {}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

bool MayWriteInto(const Path& folder) { return access(folder.c_str(), W_OK | X_OK) == 0; }

std::string MachineIfShared(const Path& folder) {
  constexpr std::uint32_t kNetworked[] = {NFS_SUPER_MAGIC,  CIFS_SUPER_MAGIC,        SMB2_SUPER_MAGIC,
                                          CEPH_SUPER_MAGIC, 0x0BD00BD0 /* Lustre */, 0x47504653 /* GPFS */,
                                          0x19830326 /* BeeGFS */};
  struct statfs system{};
  utsname machine{};
  const bool shared = statfs(folder.c_str(), &system) == 0 &&
                      std::ranges::count(kNetworked, static_cast<std::uint32_t>(system.f_type)) > 0 &&
                      uname(&machine) == 0;
  return shared ? machine.nodename : "";
}

}  // namespace fewsight
