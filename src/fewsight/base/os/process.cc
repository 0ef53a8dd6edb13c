#include "fewsight/base/os/process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <thread>
#include <utility>

#include "fewsight/base/error.h"

namespace fewsight {
namespace {

// With these as its standard output and error, or none. Returns an error number.
int Spawn(std::vector<std::string> words, int output, int errors, pid_t& id) {
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; const int source : {-1, output, errors}) {
    if (source >= 0) posix_spawn_file_actions_adddup2(&actions, source, stream++);
    if (source < 0) posix_spawn_file_actions_addopen(&actions, stream++, "/dev/null", O_RDWR, 0);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int failure = posix_spawnp(&id, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return failure;
}

}  // namespace

int ProcessId() { return getpid(); }

bool IsTerminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

void TakeOverProcess(void (*cancel)(), int status) {
  static std::atomic<void (*)()> first = cancel;
  static const int kStatus = status;
  for (const int signal : {SIGINT, SIGTERM}) {
    std::signal(signal, [](int) {
      void (*const pending)() = first.exchange(nullptr);
      if (pending == nullptr) _exit(kStatus);
      pending();
    });
  }
  std::signal(SIGXFSZ, SIG_IGN);  // So that a limit on files is an error like a full disk.
  // Reusing freed buffers is far cheaper than having the kernel clear new ones.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
}

Subprocess::Subprocess(std::vector<std::string> words) {
  int pipe[2];
  errors_.reset(fdopen(memfd_create("errors", MFD_CLOEXEC), "r"));
  if (!errors_ || pipe2(pipe, O_CLOEXEC) != 0) throw SystemError("too many files are open");
  fcntl(pipe[0], F_SETPIPE_SZ, 1 << 20);  // Lets it work ahead.
  output_.reset(fdopen(pipe[0], "r"));
  const int failure = Spawn(std::move(words), pipe[1], fileno(errors_.get()), id_);
  close(pipe[1]);
  if (failure != 0) throw SystemError("{}", std::strerror(failure));
}

Subprocess::~Subprocess() {
  if (id_ < 0) return;
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Subprocess::Read(const std::function<void(std::FILE*)>& read) const {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  const std::unique_ptr<sigset_t, void (*)(sigset_t*)> restore(
      &before, [](sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); });
  read(output_.get());
}

std::pair<bool, std::string> Subprocess::Wait() {
  int status = 0;
  Read([&](std::FILE*) { waitpid(std::exchange(id_, -1), &status, 0); });
  std::string errors(1 << 16, '\0');
  errors.resize(std::max<Index>(0, pread(fileno(errors_.get()), errors.data(), errors.size(), 0)));
  return {status == 0, std::move(errors)};
}

void OpenInBrowser(const std::string& address) {
  if (pid_t id = 0; Spawn({"xdg-open", address}, -1, -1, id) == 0)
    std::thread([id] { waitpid(id, nullptr, 0); }).detach();
}

void KeepSocketPrivate(int socket) {
  const int yes = 1;
  setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  fcntl(socket, F_SETFD, FD_CLOEXEC);
}

void* LoadSymbol(const std::string& library, const char* symbol) {
  Dl_info info;
  link_map* holder = nullptr;
  dladdr1(reinterpret_cast<void*>(&Spawn), &info, reinterpret_cast<void**>(&holder), RTLD_DL_LINKMAP);
  const Path folder =
      std::filesystem::canonical(holder->l_name[0] != 0 ? holder->l_name : "/proc/self/exe").parent_path();
  const Path path =
      std::filesystem::exists(folder / library) ? folder / library : folder / "../lib" / library;
  void* const handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const address = handle == nullptr ? nullptr : dlsym(handle, symbol);
  if (address == nullptr) throw SystemError("{}", dlerror());
  return address;
}

}  // namespace fewsight
