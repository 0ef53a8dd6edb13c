// Where a table comes from: a path, or memory.
#pragma once

#include <concepts>
#include <memory>
#include <string>

#include "fewsight/formats/file.h"

namespace fewsight {

class TableSource {
 public:
  TableSource() = default;
  template <std::convertible_to<Path> From>
  TableSource(const From& path) : name_(path) {}

  // What a file of this name would hold. Messages use the name, and its extension tells the format.
  static TableSource InMemory(const Path& name, std::string bytes) {
    TableSource table(name);
    table.bytes_ = std::make_shared<const std::string>(std::move(bytes));
    return table;
  }

  bool operator==(const TableSource&) const = default;

  bool empty() const { return name_.empty(); }
  std::string name() const { return name_.string(); }
  Path path() const { return bytes_ ? Path() : name_; }      // Empty if it is in memory.
  const std::string* bytes() const { return bytes_.get(); }  // Null unless it is.
  bool exists() const { return bytes_ || std::filesystem::exists(name_); }
  InputFile Open() const { return bytes_ ? InputFile(name(), *bytes_) : InputFile(name_); }

 private:
  Path name_;
  std::shared_ptr<const std::string> bytes_;
};

}  // namespace fewsight
