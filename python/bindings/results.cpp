#include "bindings.hpp"

namespace loup::python {

py::list to_python(const std::vector<results::Value>& values) {
  py::list all;
  for (const auto& [name, units, value, error, settled] : values)
    all.append(py::make_tuple(to_text(name), value, error, settled, to_text(units)));
  return all;
}

py::dict to_python(const results::Analysis& analysis) {
  using namespace py::literals;
  py::list columns;
  for (const auto& [name, label, units, values, errors] : analysis.columns) {
    columns.append(py::make_tuple(to_text(name), to_text(label), to_text(units), to_buffer(values),
                                  to_buffer(errors)));
  }
  return py::dict("name"_a = to_text(analysis.name), "style"_a = to_text(analysis.style),
                  "caution"_a = to_text(analysis.caution), "samples"_a = analysis.samples,
                  "first_step"_a = analysis.first_step, "last_step"_a = analysis.last_step,
                  "values"_a = to_python(analysis.values), "columns"_a = columns);
}

void bind_results(py::module_& /*module*/) {}

}  // namespace loup::python
