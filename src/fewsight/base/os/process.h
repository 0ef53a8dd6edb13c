// This process, the programs that it starts, and the modules that it loads.
#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <vector>

#include "fewsight/base/os/file.h"

namespace fewsight {

int ProcessId();
bool IsTerminal(std::FILE* stream);

// For a program, not a library. The first Ctrl-C or SIGTERM calls `cancel`, and the second exits with
// `status`.
void TakeOverProcess(void (*cancel)(), int status);

// Another program, started without a shell and out of reach of our Ctrl-C. It is killed unless it was waited
// for.
class Subprocess {
 public:
  explicit Subprocess(std::vector<std::string> words);  // Throws a system error with the reason.
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  ~Subprocess();

  // Calls read(its standard output), during which no signal handler can cut a read short.
  void Read(const std::function<void(std::FILE*)>& read) const;

  // Returns whether it succeeded, and the start of its standard error.
  std::pair<bool, std::string> Wait();

 private:
  using Stream = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
  int id_ = -1;
  Stream output_{nullptr, std::fclose};
  Stream errors_{nullptr, std::fclose};
};

void OpenInBrowser(const std::string& address);  // If there is one.

// So that neither another program nor one that we start shares its port.
void KeepSocketPrivate(int socket);

// From a shared library beside the program or library that holds this code, or in ../lib. Throws a system
// error with the reason.
void* LoadSymbol(const std::string& library, const char* symbol);

}  // namespace fewsight
