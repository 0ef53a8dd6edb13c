#include "fewsight/cli/arguments.h"

#include <CLI/CLI.hpp>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"
#include "fewsight/pipeline/run.h"

namespace fewsight {
namespace {

void AddOption(Option option, std::set<std::string>* given, CLI::App& command) {
  option.set = [given, name = option.name, set = option.set](const OptionValue& value) {
    if (given != nullptr) given->insert(name);
    if (value != OptionValue(std::string())) set(value);  // An empty value leaves the default.
  };
  const std::string dashes = option.name == Lower(option.name) ? "--" : "";
  const std::string names =
      (option.letter != 0 ? fmt::format("-{},", option.letter) : "") + dashes + option.name;
  CLI::Option* added = nullptr;
  if (option.form == Option::Form::kFlag) {
    added = command.add_flag_function(
        names, [set = option.set](std::int64_t count) { set(fmt::to_string(count > 0)); }, option.help);
  } else {
    const auto set_all = [option](const CLI::results_t& words) {
      for (const std::string& word : words) option.set(word.empty() ? option.bare : word);
      return true;
    };
    added = command.add_option(names, CLI::callback_t(set_all), option.help)
                ->type_name(option.hint)
                ->required(option.required);
    if (option.form == Option::Form::kMany) added->take_all();
    if (!option.bare.empty()) added->expected(0, 1);
    if (const std::vector<OptionValue> usual = option.get();
        !usual.empty() && !option.required && option.bare.empty())
      added->default_str(std::get<std::string>(usual[0]));
  }
  if (!option.group.empty()) added->group(option.group);
}

}  // namespace

Invocation ParseArguments(std::vector<std::string> words, std::span<const Command> commands) {
  CLI::App app("fewsight recognises things in images from a few labels, on an ordinary CPU.", "fewsight");
  app.set_version_flag("--version", fmt::format("fewsight {}", Version()));
  app.require_subcommand(0, 1);
  app.footer(R"(Example: label a folder from a few answers
  fewsight review photos/ -o out/              # answer on the page, until enough is confident
  fewsight export out/ --to folders -o sorted/
  fewsight apply out/model.fewsight new-photos/ -o new/

`fewsight COMMAND --help` shows a command's options and examples.)");
  Invocation invocation;
  for (const Command& command : commands) {
    CLI::App& own = *app.add_subcommand(command.name, command.summary);
    own.footer(std::string("Examples:\n") + command.examples)->callback([&] {
      invocation.command = &command;
    });
    OptionVisitor all = command.declared;
    if (command.out_hint != nullptr) {
      Option& out = all.Files("out", command.out_hint, invocation.out, command.out_help);
      out.letter = 'o';
      out.required = command.needs_out;
      VisitOptions(invocation.call, all);
    }
    for (const Option& option : all.options) AddOption(option, all.given, own);
  }

  const auto see_help = [&] {
    return fmt::format("See `fewsight {}--help`.",
                       app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name() + " ");
  };
  try {
    std::ranges::reverse(words);  // As CLI11 takes them.
    app.parse(words);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return {};
  } catch (const CLI::ExtrasError&) {
    const std::vector<std::string> extras = app.remaining(/*recurse=*/true);
    throw InputError("{} was not expected. {}See `fewsight --help`.", Quote(extras.at(0)),
                     extras.size() > 2 ? "For many files, give their folder. " : "");
  } catch (const CLI::ParseError& error) {
    throw InputError("{}. {}", error.what(), see_help());
  } catch (const Error& error) {
    throw InputError("{} {}", error.what(), see_help());
  }
  if (invocation.command == nullptr) throw InputError("a command is needed.\n\n{}", app.help());
  return invocation;
}

}  // namespace fewsight
