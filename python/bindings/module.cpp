#include <omp.h>

#include "bindings.hpp"
#include "loup/error.hpp"
#include "loup/version.hpp"

namespace loup::python {
namespace {

py::buffer_info describe_buffer(const Buffer& buffer) {
  static double nothing = 0;  // an empty buffer still needs an address
  std::vector<py::ssize_t> strides{buffer.item_size};
  if (buffer.shape.size() == 2) strides.insert(strides.begin(), buffer.item_size * buffer.shape[1]);
  return {buffer.data != nullptr ? const_cast<void*>(buffer.data) : &nothing,
          buffer.item_size,
          buffer.format,
          std::ssize(buffer.shape),
          buffer.shape,
          strides,
          /*readonly=*/true};
}

/// The classes are defined in Python, so that the plots can use them without this module.
void translate_error(std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param)
  const auto raise = [](const char* name, const Error& error) {
    PyErr_SetObject(py::module_::import("loup.errors").attr(name).ptr(),
                    to_text(error.what()).ptr());
  };
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise("InputError", error);
  } catch (const Error& error) {
    raise("RunError", error);
  }
}

}  // namespace

py::str to_text(const std::string& text) {
  return py::bytes(text).attr("decode")("utf-8", "replace");
}

py::tuple to_texts(const std::vector<std::string>& texts) {
  py::tuple all(texts.size());
  for (std::size_t k = 0; k < texts.size(); ++k) all[k] = to_text(texts[k]);
  return all;
}

}  // namespace loup::python

PYBIND11_MODULE(_core, module) {
  using namespace loup::python;
  module.doc() = "The engine behind the package loup. Its names may change in any release.";
  py::register_local_exception_translator(translate_error);
  py::class_<Buffer>(module, "Buffer", py::buffer_protocol()).def_buffer(describe_buffer);
  module.def("version", [] { return std::string(loup::version()); });
  // OpenMP's idle threads do not come along in a fork, and the child would wait for them for ever.
  module.def("dismiss_threads", [] { omp_pause_resource_all(omp_pause_hard); });
  bind_live(module);
  bind_results(module);
}
