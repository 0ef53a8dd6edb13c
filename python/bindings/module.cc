#include <future>

#include "bindings.h"
#include "fewsight/base/parallel.h"
#include "fewsight/base/text.h"
#include "fewsight/pipeline/run.h"

namespace fewsight::python {

void Interruptibly(Progress& progress, int threads, const std::function<void()>& work) {
  std::future<void> done = std::async(std::launch::async, [&] { WithThreads(threads, work); });
  for (bool ready = false; !ready;) {
    {
      const nb::gil_scoped_release released;
      ready = done.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
    }
    if (PyErr_CheckSignals() == 0) continue;
    progress.Cancel();
    {
      const nb::gil_scoped_release released;
      done.wait();
    }
    throw nb::python_error();
  }
  done.get();
}

namespace {

void Translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    PyErr_SetString(error.kind() == Error::Kind::kInput ? PyExc_ValueError : PyExc_OSError,
                    EscapeBytes(error.what()).c_str());
  } catch (const std::filesystem::filesystem_error& error) {
    PyErr_SetObject(PyExc_OSError,
                    nb::make_tuple(error.code().value(), error.code().message(), error.path1()).ptr());
  }
}

}  // namespace
}  // namespace fewsight::python

NB_MODULE(_core, module) {
  using namespace fewsight::python;
  nb::set_leak_warnings(false);  // Dask's workers exit with models alive.
  nb::register_exception_translator(Translate);
  module.attr("version") = std::string(fewsight::Version());
  BindInputs(module);
  BindModels(module);
  BindRuns(module);
  BindCommands(module);
  BindLearners(module);
}
