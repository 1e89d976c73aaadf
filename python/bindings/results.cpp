#include "bindings.hpp"
#include "gil.hpp"

namespace loup::python {
namespace {

using namespace py::literals;

/// Closing a file waits for HDF5, and a thread that is inside HDF5 may be waiting for the GIL.
struct CloseRun {
  void operator()(const results::Run* run) const {
    const WithoutGil released;
    delete run;
  }
};
using OpenRun = std::unique_ptr<results::Run, CloseRun>;

py::dict parameters_of_run(const results::Run& run) {
  py::dict all;
  for (const auto& [name, text] : run.parameters()) all[to_text(name)] = to_text(text);
  return all;
}

py::list thermo_of_run(const results::Run& run) {
  results::Thermo thermo = without_gil([&] { return run.thermo(); });
  py::list columns;
  columns.append(py::make_tuple("step", to_buffer(std::move(thermo.step))));
  columns.append(py::make_tuple("time", to_buffer(std::move(thermo.time))));
  for (std::size_t k = 0; k < thermo.names.size(); ++k)
    columns.append(
        py::make_tuple(to_text(thermo.names[k]), to_buffer(std::move(thermo.columns[k]))));
  return columns;
}

py::list stages_of_run(const results::Run& run) {
  py::list all;
  for (const results::Stage& stage : run.stages()) {
    all.append(
        py::dict("name"_a = to_text(stage.name), "ensemble"_a = to_text(stage.ensemble),
                 "first_step"_a = stage.first_step, "last_step"_a = stage.last_step,
                 "rows"_a = stage.rows, "converged"_a = stage.converged,
                 "averages"_a = to_python(stage.averages), "derived"_a = to_python(stage.derived),
                 "drifting"_a = to_texts(stage.drifting), "cautions"_a = to_texts(stage.cautions)));
  }
  return all;
}

py::dict topology_of_run(const results::Run& run) {
  results::Topology found = without_gil([&] { return run.topology(); });
  return py::dict("type_names"_a = to_texts(found.type_names),
                  "type_masses"_a = to_buffer(std::move(found.type_masses)),
                  "ids"_a = to_buffer(std::move(found.ids)),
                  "types"_a = to_buffer(std::move(found.types)),
                  "molecules"_a = to_buffer(std::move(found.molecules)),
                  "diameters"_a = to_buffer(std::move(found.diameters)),
                  "bonds"_a = to_buffer(std::move(found.bonds)),
                  "angles"_a = to_buffer(std::move(found.angles)),
                  "dihedrals"_a = to_buffer(std::move(found.dihedrals)));
}

py::dict frame_of_run(const results::Run& run, std::size_t index) {
  results::Frame frame = without_gil([&] { return run.frame(index); });
  return py::dict("step"_a = frame.step, "time"_a = frame.time, "dimension"_a = frame.dimension,
                  "periodic"_a = frame.periodic, "box"_a = frame.box, "tilt"_a = frame.tilt,
                  "origin"_a = frame.origin, "positions"_a = to_buffer(std::move(frame.positions)),
                  "images"_a = to_buffer(std::move(frame.images)),
                  "velocities"_a = to_buffer(std::move(frame.velocities)),
                  "forces"_a = to_buffer(std::move(frame.forces)),
                  "energies"_a = to_buffer(std::move(frame.energies)),
                  "stresses"_a = to_buffer(std::move(frame.stresses)),
                  "types"_a = to_buffer(std::move(frame.types)),
                  "diameters"_a = to_buffer(std::move(frame.diameters)));
}

}  // namespace

py::list to_python(const std::vector<results::Value>& values) {
  py::list all;
  for (const auto& [name, units, value, error, settled] : values)
    all.append(py::make_tuple(to_text(name), value, error, settled, to_text(units)));
  return all;
}

py::dict to_python(const results::Analysis& analysis) {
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

py::list to_python(const std::vector<results::Analysis>& analyses) {
  py::list all;
  for (const results::Analysis& analysis : analyses) all.append(to_python(analysis));
  return all;
}

void bind_results(py::module_& module) {
  using results::Run;
  py::class_<Run, OpenRun>(module, "RunFile")
      .def("units", [](const Run& run) { return to_text(run.units()); })
      .def("parameters", parameters_of_run)
      .def("is_finished", &Run::is_finished)
      .def("thermo", thermo_of_run)
      .def("stages", stages_of_run)
      .def("analyses", [](const Run& run) { return to_python(run.analyses()); })
      .def("cautions", [](const Run& run) { return to_texts(run.cautions()); })
      .def("topology", topology_of_run)
      .def("frame_count", [](const Run& run) { return run.frame_steps().size(); })
      .def("frame_steps", [](const Run& run) { return to_buffer(run.frame_steps()); })
      .def("frame_times", [](const Run& run) { return to_buffer(run.frame_times()); })
      .def("frame", frame_of_run);
  module.def("open_run", [](const std::string& path) {
    return OpenRun(without_gil([&] { return new Run(path); }));
  });
}

}  // namespace loup::python
