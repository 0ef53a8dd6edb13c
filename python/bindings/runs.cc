#include "bindings.h"
#include "fewsight/pipeline/run.h"

namespace fewsight::python {
namespace {

// id, label, confidence, guess, box and seconds.
using Row = std::tuple<std::string, std::string, std::optional<float>, std::string,
                       std::optional<std::tuple<double, double, double, double>>, std::optional<double>>;

nb::list RowsOf(const Run& run) {
  nb::list rows;
  for (const auto& [id, label, confidence, guess, where] : run.results) {
    const std::optional<Box>& box = where.box;
    rows.append(Row(id, label, confidence, guess,
                    box ? std::optional(std::tuple(box->x, box->y, box->width, box->height)) : std::nullopt,
                    where.seconds));
  }
  return rows;
}

using Inputs =
    std::vector<std::tuple<std::string, Path, std::optional<nb::bytes>>>;  // Role, name, any content.

using State =
    std::tuple<std::string, int, Inputs, Texts, std::vector<Row>, Reasons, Texts, std::string, Texts>;

nb::tuple GetState(const Run& run) {
  Inputs inputs;
  for (const auto& [role, table] : run.inputs)
    inputs.emplace_back(role, table.name(),
                        table.bytes() != nullptr ? std::optional(ToBytes(*table.bytes())) : std::nullopt);
  return nb::make_tuple(run.command, static_cast<int>(run.kind.value()), inputs, run.options, RowsOf(run),
                        ReasonsOf(run.skipped), run.tables, run.report, run.memory);
}

void SetState(Run& run, const State& state) {
  const auto& [command, kind, inputs, options, rows, reasons, tables, report, memory] = state;
  new (&run) Run{{.command = command, .kind = static_cast<ModelKind>(kind), .options = options}};
  for (const auto& [role, name, bytes] : inputs)
    run.inputs.emplace(role, bytes ? TableSource::InMemory(name, {bytes->c_str(), bytes->size()}) : name);
  for (const auto& [id, label, confidence, guess, box, seconds] : rows)
    run.results.push_back({id,
                           label,
                           confidence,
                           guess,
                           {box ? std::optional(std::make_from_tuple<Box>(*box)) : std::nullopt, seconds}});
  for (const auto& [id, reason] : reasons) run.skipped.push_back({id, reason});
  std::tie(run.tables, run.report, run.memory) = std::tie(tables, report, memory);
}

// The batches of one job. Their reports cannot be joined.
Run Join(const std::vector<const Run*>& parts, const Reasons& unlisted) {
  Run run{RunRecord(*parts.at(0))};
  for (const auto& [id, reason] : unlisted) run.skipped.push_back({id, reason});
  std::map<std::string, std::string> headers;
  for (const Run* const part : parts) {
    run.results.insert(run.results.end(), part->results.begin(), part->results.end());
    run.skipped.insert(run.skipped.end(), part->skipped.begin(), part->skipped.end());
    const std::string& pictures = part->memory.at(kPicturesFile);
    run.memory[kPicturesFile].append(pictures, part == parts[0] ? 0 : pictures.find('\n') + 1);
    for (const auto& [name, table] : part->tables) {
      const std::size_t rows = table.find('\n') + 1;
      if (rows > headers[name].size()) headers[name] = table.substr(0, rows);
      run.tables[name].append(table, rows);
    }
  }
  for (const auto& [name, header] : headers) run.tables[name].insert(0, header);
  return run;
}

}  // namespace

void BindRuns(nb::module_& module) {
  nb::class_<Run>(module, "Run")
      .def_ro("command", &Run::command)
      .def_ro("report", &Run::report)
      .def_ro("tables", &Run::tables)
      .def("rows", RowsOf)
      .def("skipped", [](const Run& run) { return ReasonsOf(run.skipped); })
      .def_rw("model", &Run::model, nb::arg().none())
      .def("save",
           [](const Run& run, const Path& folder) {
             std::vector<std::string> notes;
             Progress progress({.noted = [&](std::string_view note) { notes.emplace_back(note); }});
             Interruptibly(progress, 0, [&] { SaveRun(run, folder, progress); });
             return notes;
           })
      .def_static("join", Join)
      .def("__getstate__", GetState)
      .def("__setstate__", SetState);
}

}  // namespace fewsight::python
