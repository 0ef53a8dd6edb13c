#include "fewsight/formats/options.h"

#include <algorithm>
#include <cmath>

#include "fewsight/base/error.h"
#include "fewsight/base/kinds.h"
#include "fewsight/base/text.h"

namespace fewsight {

Option& OptionVisitor::operator[](std::string_view name) {
  const auto found = std::ranges::find(options, name, &Option::name);
  if (found == options.end()) throw InputError("--{} was not expected: this job has no such option.", name);
  return *found;
}

void OptionVisitor::Drop(std::initializer_list<std::string_view> names) {
  std::erase_if(options, [&](const Option& option) { return std::ranges::count(names, option.name) > 0; });
}

Option& OptionVisitor::Add(std::string name, std::string hint, std::string help, bool many) {
  const std::string key = Lower(name);
  return options.emplace_back(Option{.name = std::move(name),
                                     .hint = std::move(hint),
                                     .help = std::move(help),
                                     .form = many ? Option::Form::kMany : Option::Form::kOne,
                                     .key = key,
                                     .group = group});
}

Option& OptionVisitor::Flag(std::string name, bool& field, std::string help, bool when_given) {
  static constexpr std::string_view kAnswers[] = {"false", "true"};
  const auto parse = [=](const std::string& text) {
    return (CheckChoice(name, text, kAnswers) == 1) == when_given;
  };
  Option& option = Text(std::move(name), "", field, std::move(help), parse,
                        [=](bool value) { return fmt::to_string(value == when_given); });
  option.form = Option::Form::kFlag;
  return option;
}

std::vector<std::string> OptionVisitor::TextsOf(const OptionValue& value, bool split) {
  const auto* const typed = std::get_if<std::string>(&value);
  const std::string text = typed != nullptr ? *typed : std::get<TableSource>(value).name();
  return split ? Split(text, ",") : std::vector{text};
}

TableSource OptionVisitor::FileOf(const OptionValue& value) {
  return std::visit([](const auto& file) { return TableSource(file); }, value);
}

Index OptionVisitor::CheckChoice(const std::string& name, const std::string& text,
                                 std::span<const std::string_view> names) {
  if (const std::optional<Index> place = FindNamed<Index>(names, Lower(text))) return *place;
  throw InputError("--{}: {} is not one of {}.", name, Quote(text), fmt::join(names, ", "));
}

double OptionVisitor::CheckNumber(const std::string& name, const std::string& text, NumberRange range,
                                  bool whole) {
  const double value = ParseNumber(text).value_or(NAN);
  if (value >= range.min && value <= range.max && (!whole || value == std::floor(value))) return value;
  const bool name_max = range.max < NumberRange::kUnbounded || value > range.max;
  throw InputError("--{}: {} is not a {}number from {}{}.", name, Quote(text), whole ? "whole " : "",
                   range.min, name_max ? fmt::format(" to {}", range.max) : "");
}

void OptionVisitor::Check() {
  for (const Option& option : options) {
    const std::vector<OptionValue> values = option.get();
    if (option.required && values.empty())
      throw InputError("{}{} is required.", option.name == Lower(option.name) ? "--" : "", option.name);
    for (const OptionValue& value : values) option.set(value);
  }
}

}  // namespace fewsight
