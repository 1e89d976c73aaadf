// loup::live, with no GIL held while it works. The Python classes let one thread in at a time.

#include "loup/live.hpp"

#include <pybind11/functional.h>

#include "bindings.hpp"
#include "gil.hpp"
#include "loup/script.hpp"

namespace loup::python {
namespace {

using live::Vector;
using live::View;
using Released = py::call_guard<WithoutGil>;
using Overrides = std::vector<std::string>;

/// The items of a buffer, each a `Number` or a row of them. They last as long as `info` does.
template <class Item, class Number = Item>
std::span<const Item> items_of(const py::buffer_info& info) {
  const py::ssize_t columns = sizeof(Item) / sizeof(Number);
  const bool is_real = info.format == "d", is_whole = info.format == "l" || info.format == "q";
  if (info.itemsize != sizeof(Number) || !(std::is_floating_point_v<Number> ? is_real : is_whole) ||
      info.size % columns != 0 || PyBuffer_IsContiguous(info.view(), 'C') == 0)
    throw InputError("the array does not have the layout that the engine needs");
  return {static_cast<const Item*>(info.ptr), static_cast<std::size_t>(info.size / columns)};
}

template <class Items>
auto as_getter(Items (View::*get)() const) {
  return [get](const View& view) { return to_buffer(without_gil([&] { return (view.*get)(); })); };
}

template <class Number, class Owner, class Item>
auto as_setter(void (Owner::*set)(std::span<const Item>)) {
  return [set](Owner& owner, const py::buffer& values) {
    const py::buffer_info info = values.request();
    const std::span<const Item> items = items_of<Item, Number>(info);
    without_gil([&] { (owner.*set)(items); });
  };
}

void bind_view(py::module_& module) {
  py::class_<View>(module, "View")
      .def("step", &View::step)
      .def("time", &View::time)
      .def("units", &View::units)
      .def("dimension", &View::dimension)
      .def("periodic", &View::periodic)
      .def("box_edges", &View::box_edges)
      .def("box_tilts", &View::box_tilts)
      .def("box_origin", &View::box_origin)
      .def("size", &View::size)
      .def("masses_of_types", &View::masses_of_types)
      .def("names_of_types", [](const View& view) { return to_texts(view.names_of_types()); })
      .def("ids", as_getter(&View::ids))
      .def("types", as_getter(&View::types))
      .def("diameters", as_getter(&View::diameters))
      .def("bonds", as_getter(&View::bonds))
      .def("positions", as_getter(&View::positions))
      .def("images", as_getter(&View::images))
      .def("velocities", as_getter(&View::velocities))
      .def("forces", as_getter(&View::forces))
      .def("energies", as_getter(&View::energies))
      .def("stresses", as_getter(&View::stresses))
      .def("set_positions", as_setter<double>(&View::set_positions))
      .def("set_unwrapped_positions", as_setter<double>(&View::set_unwrapped_positions))
      .def("set_velocities", as_setter<double>(&View::set_velocities))
      .def("poll", &View::poll);
}

RunOptions make_options(int threads, const std::string& simd, bool overwrite, bool resume) {
  return {.threads = threads,
          .simd = simd,
          .existing = resume      ? Existing::kResume
                      : overwrite ? Existing::kOverwrite
                                  : Existing::kRefuse};
}

live::Output output_if(bool writes) {
  return writes ? live::Output::kAsInDeck : live::Output::kNone;
}

live::Simulation open_simulation(const std::string& path, const std::string& text,
                                 const Overrides& overrides, const py::buffer& positions,
                                 const py::buffer& velocities, const RunOptions& options,
                                 bool writes) {
  const std::array arrays{positions.request(), velocities.request()};
  const DeckSource source{path, text, overrides, items_of<Vector, double>(arrays[0]),
                          items_of<Vector, double>(arrays[1])};
  return without_gil(
      [&] { return live::Simulation(Deck::open(source), options, output_if(writes)); });
}

void bind_simulation(py::module_& module) {
  using live::Simulation;
  py::class_<Simulation, View>(module, "Simulation")
      .def(py::init(&open_simulation))
      .def_static(
          "restore",
          [](const std::string& bytes, const std::string& name, const Overrides& overrides,
             const RunOptions& options, bool writes) {
            return Simulation::restore(bytes, name, overrides, options, output_if(writes));
          },
          Released())
      .def("run", &Simulation::run, Released())
      .def("last_step", &Simulation::last_step)
      .def("add_stage", &Simulation::add_stage, Released())
      .def("lengthen", &Simulation::lengthen, Released())
      .def("observe", &Simulation::observe)
      .def("forget", &Simulation::forget)
      .def("thermo", &Simulation::thermo, Released())
      .def("analyze",
           [](const Simulation& simulation, const std::string& keys) {
             return to_python(without_gil([&] { return simulation.analyze(keys); }));
           })
      .def("add_analysis", &Simulation::add_analysis, Released())
      .def("analyses",
           [](const Simulation& simulation) {
             return to_python(without_gil([&] { return simulation.analyses(); }));
           })
      .def("set_box", &Simulation::set_box, Released())
      .def("set_types", as_setter<std::int64_t>(&Simulation::set_types))
      .def("set_diameters", as_setter<double>(&Simulation::set_diameters))
      .def("checkpoint",
           [](const Simulation& simulation) {
             return py::bytes(without_gil([&] { return simulation.checkpoint(); }));
           })
      .def(
          "save_checkpoint",
          [](const Simulation& simulation, const std::string& path) {
            simulation.save_checkpoint(path);
          },
          Released())
      .def("output",
           [](const Simulation& simulation) { return py::bytes(simulation.output().string()); })
      .def("flush", &Simulation::flush, Released())
      .def(
          "finish", [](Simulation& simulation) { simulation.finish(); }, Released());
}

template <class Name>
auto as_reader(live::Numbers (live::Script::*read)(Name) const) {
  return [read](const live::Script& script, const std::string& name) {
    live::Numbers numbers = without_gil([&] { return (script.*read)(name); });
    return py::make_tuple(numbers.scalar, numbers.shape, to_buffer(std::move(numbers.values)));
  };
}

void bind_script(py::module_& module) {
  using live::Script;
  py::class_<Script, View>(module, "Script")
      .def(py::init([](std::map<std::string, std::vector<std::string>> variables, std::string log,
                       std::string screen, bool double_precision, const RunOptions& options) {
        return Script({std::move(variables), std::move(log), std::move(screen), double_precision},
                      options);
      }))
      .def(
          "run_file", [](Script& script, const std::string& path) { script.run_file(path); },
          Released())
      .def("run_commands", &Script::run_commands, Released())
      .def("last_step", &Script::last_step)
      .def("evaluate", as_reader(&Script::evaluate))
      .def("compute", as_reader(&Script::compute))
      .def("fix", as_reader(&Script::fix))
      .def("text_of",
           [](const Script& script, const std::string& name) -> py::object {
             const std::optional<std::string> text =
                 without_gil([&] { return script.text_of(name); });
             return text ? py::object(to_text(*text)) : py::none();
           })
      .def("finish", &Script::finish, Released());
}

}  // namespace

void bind_live(py::module_& module) {
  py::class_<RunOptions>(module, "RunOptions").def(py::init(&make_options));
  bind_view(module);
  bind_simulation(module);
  bind_script(module);
}

}  // namespace loup::python
