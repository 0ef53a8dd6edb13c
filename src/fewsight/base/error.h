// The one exception that the library throws.
#pragma once

#include <fmt/core.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace fewsight {

// The message is for the user: it names the place, the value and the remedy.
class Error : public std::runtime_error {
 public:
  enum class Kind {
    kInput,        // The user's files or options are at fault.
    kSystem,       // The machine is: a full disk, a failed library call.
    kInterrupted,  // Progress::Cancel was called.
  };

  Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

template <class... Args>
[[nodiscard]] Error InputError(fmt::format_string<Args...> format, Args&&... args) {
  return {Error::Kind::kInput, fmt::format(format, std::forward<Args>(args)...)};
}

template <class... Args>
[[nodiscard]] Error SystemError(fmt::format_string<Args...> format, Args&&... args) {
  return {Error::Kind::kSystem, fmt::format(format, std::forward<Args>(args)...)};
}

// Runs `work`, and returns the message if it throws an input error: for one item among many, which is no
// reason to stop.
template <class Work>
std::optional<std::string> ReasonForFailure(const Work& work) {
  try {
    work();
    return std::nullopt;
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::kInput) throw;
    return error.what();
  }
}

// For a caller's mistake that would otherwise corrupt memory, such as shapes that do not fit.
inline void Require(bool condition, const char* expectation) {
  if (!condition) throw InputError("fewsight was called wrongly: {}.", expectation);
}

}  // namespace fewsight
