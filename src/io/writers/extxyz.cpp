#include "io/writers/enclosing_box.hpp"
#include "io/writers/formats.hpp"
#include "io/writers/text_writer.hpp"
#include "io/writers/type_names.hpp"

namespace loup {
namespace {

void print_keys(TextPrinter& out, const TrajectoryHeader& header, const Frame& frame) {
  const Box box = enclosing_box(frame);
  const auto flag = [&](int k) { return box.periodic[k] ? 'T' : 'F'; };
  out.print("Lattice=\"{} 0 0 {} {} 0 {} {} {}\" ", box.edges[0], box.tilt[0], box.edges[1],
            box.tilt[1], box.tilt[2], box.edges[2]);
  out.print("Origin=\"{} {} {}\" ", box.origin[0], box.origin[1], box.origin[2]);
  out.print("pbc=\"{} {} {}\" ", flag(0), flag(1), flag(2));
  out.print("Time={} step={} units={} dimension={} ", frame.time, frame.step, header.units,
            box.dimension);
}

void print_frame(TextPrinter& out, const TrajectoryHeader& header, const Frame& frame,
                 bool unwrapped) {
  const Topology& topology = header.topology;
  const std::vector<std::string> species = element_symbols(topology);
  const bool labels = !types_are_elements(topology) && types_have_names(topology);
  out.print("{}\n", topology.size());
  print_keys(out, header, frame);
  out.print("Properties=species:S:1:pos:R:3:id:I:1:type:I:1{}:masses:R:1{}{}{}{}{}{}\n",
            labels ? ":typelabel:S:1" : "", unwrapped ? "" : ":image:I:3",
            header.has_velocity ? ":velo:R:3" : "", header.has_force ? ":forces:R:3" : "",
            header.has_energy ? ":potential_energy:R:1" : "",
            header.has_stress ? ":stress_volume:R:6" : "",
            topology.has_diameters() ? ":radius:R:1" : "");

  for (std::size_t i = 0; i < topology.size(); ++i) {
    const ParticleType& type = topology.types[header.type_in(frame, i)];
    out.column(species[header.type_in(frame, i)]);
    if (unwrapped) {
      out.unwrapped_columns(frame, i);
    } else {
      out.columns(frame.position[i]);
    }
    out.column(topology.id[i]);
    out.column(header.type_in(frame, i) + 1);
    if (labels) out.column(type.name);
    out.column(type.mass.value_or(1));
    if (!unwrapped) out.columns(frame.image[i]);
    out.field_columns(header, frame, i);
    if (topology.has_diameters()) out.column(header.diameter_in(frame, i) / 2);
    out.end_row();
  }
}

}  // namespace

std::unique_ptr<FrameWriter> open_extxyz(const std::filesystem::path& path,
                                         const TrajectoryHeader& header,
                                         const FrameWriterOptions& options) {
  return std::make_unique<TextWriter>(path, header, options, print_frame);
}

}  // namespace loup
