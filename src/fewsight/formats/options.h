// Options are declared once, by a function VisitOptions(options, visitor) beside their struct. The command
// line, Python's keywords, run.json and Validate all work from the list that the visitor collects.
#pragma once

#include <fmt/format.h>

#include <charconv>
#include <functional>
#include <optional>
#include <set>
#include <variant>
#include <vector>

#include "fewsight/formats/table_source.h"

namespace fewsight {

using OptionValue = std::variant<std::string, TableSource>;  // Text as it is typed, or a file.

struct Option {
  enum class Form { kFlag, kOne, kMany };

  std::string name;  // Without dashes. One in capitals, as INPUT, is given by its position.
  std::string hint;  // Stands for the value in the help.
  std::string help;
  Form form = Form::kOne;
  std::function<std::vector<OptionValue>()> get;  // Empty if it has no value.
  std::function<void(const OptionValue&)> set;    // Adds to kMany. Throws an input error if it is not valid.

  std::string key;      // In run.json. Empty for an option that changes no result, and is not recorded.
  std::string group;    // Its heading in the help.
  std::string follows;  // If that option is given anew, this one is not taken from an earlier run.
  std::string bare;     // The value if it is given without one.
  char letter = 0;      // Its short form.
  bool required = false;
  bool inherited = true;  // Whether a step that continues an output folder takes it from there.
};

struct NumberRange {
  static constexpr double kUnbounded = 1e9;  // Messages name no larger maximum.
  double min = 0;
  double max = kUnbounded;
};

// Each declaration refers to its field, which may be a value, an optional one or a vector.
class OptionVisitor {
 public:
  std::vector<Option> options;
  std::set<std::string>* given = nullptr;  // If set, it gets the names of those that a caller gives.
  std::string group;                       // Of those that are declared next.

  // Throws an input error if there is none of that name.
  Option& operator[](std::string_view name);
  void Drop(std::initializer_list<std::string_view> names);

  Option& Flag(std::string name, bool& field, std::string help, bool when_given = true);

  template <class Field>
  Option& Number(const std::string& name, std::string hint, Field& field, NumberRange range,
                 std::string help) {
    using T = Element<Field>;
    const auto parse = [=](const std::string& text) {
      auto value = static_cast<T>(CheckNumber(name, text, range, std::is_integral_v<T>));
      if constexpr (std::is_same_v<T, std::uint64_t>) {  // A double does not hold all of those.
        if (text.find_first_not_of("0123456789") == std::string::npos)
          std::from_chars(text.data(), text.data() + text.size(), value);
      }
      return value;
    };
    return Text(name, std::move(hint), field, std::move(help), parse,
                [](T value) { return fmt::to_string(value); });
  }

  // `names` are in the order of the enum's values.
  template <class Field>
  Option& Choice(const std::string& name, Field& field, std::span<const std::string_view> names,
                 std::string help) {
    return Text(
        name, fmt::to_string(fmt::join(names, "|")), field, std::move(help),
        [=](const std::string& text) { return static_cast<Element<Field>>(CheckChoice(name, text, names)); },
        [=](Element<Field> value) {
          return std::string(
              static_cast<std::size_t>(value) < names.size() ? names[static_cast<std::size_t>(value)] : "?");
        });
  }

  // Commas part the values of a vector.
  template <class Field, class Parse = std::identity, class Format = std::identity>
  Option& Text(std::string name, std::string hint, Field& field, std::string help, const Parse& parse = {},
               const Format& format = {}) {
    Option& option = Add(std::move(name), std::move(hint), std::move(help), kIsVector<Field>);
    option.get = [&field, format = std::decay_t<const Format&>(format)] { return Get(field, format); };
    option.set = [&field, parse = std::decay_t<const Parse&>(parse)](const OptionValue& value) {
      for (const std::string& text : TextsOf(value, kIsVector<Field>)) Put(field, parse(text));
    };
    return option;
  }

  // Of paths or of TableSources.
  template <class Field>
  Option& Files(std::string name, std::string hint, Field& field, std::string help) {
    Option& option = Add(std::move(name), std::move(hint), std::move(help), kIsVector<Field>);
    option.get = [&field] {
      return field.empty() ? std::vector<OptionValue>()
                           : Get(field, [](const auto& file) { return TableSource(file); });
    };
    option.set = [&field](const OptionValue& value) {
      if constexpr (std::is_same_v<Element<Field>, Path>) {
        Put(field, Path(FileOf(value).name()));
      } else {
        Put(field, FileOf(value));
      }
    };
    return option;
  }

  // For an option that fits none of these. The caller fills in `get` and `set`.
  Option& Add(std::string name, std::string hint, std::string help, bool many);
  static std::vector<std::string> TextsOf(const OptionValue& value, bool split);
  static TableSource FileOf(const OptionValue& value);
  static Index CheckChoice(const std::string& name, const std::string& text,
                           std::span<const std::string_view> names);

  // Throws unless the required options have values, and all values are valid. It sets them again.
  void Check();

 private:
  template <class T>
  static T ElementOf(const T&);
  template <class T>
  static T ElementOf(const std::optional<T>&);
  template <class T>
  static T ElementOf(const std::vector<T>&);
  template <class Field>
  using Element = decltype(ElementOf(std::declval<Field>()));
  template <class Field>
  static constexpr bool kIsVector = std::is_same_v<Field, std::vector<Element<Field>>>;

  template <class Field, class Format>
  static std::vector<OptionValue> Get(const Field& field, const Format& format) {
    std::vector<OptionValue> values;
    if constexpr (kIsVector<Field>) {
      for (const auto& one : field) values.emplace_back(format(one));
    } else if (const std::optional<Element<Field>> one = field) {
      values.emplace_back(format(*one));
    }
    return values;
  }

  template <class Field>
  static void Put(Field& field, Element<Field> value) {
    if constexpr (kIsVector<Field>) {
      field.push_back(std::move(value));
    } else {
      field = std::move(value);
    }
  }

  static double CheckNumber(const std::string& name, const std::string& text, NumberRange range, bool whole);
};

// The list refers to `options`.
template <class Options>
OptionVisitor ListOptions(Options& options) {
  OptionVisitor visitor;
  VisitOptions(options, visitor);
  return visitor;
}

// Makes the command line's checks. Every job starts with it.
template <class Options>
void Validate(Options options) {
  ListOptions(options).Check();
}

}  // namespace fewsight
