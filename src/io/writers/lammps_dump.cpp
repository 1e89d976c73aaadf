#include "io/writers/enclosing_box.hpp"
#include "io/writers/formats.hpp"
#include "io/writers/text_writer.hpp"
#include "io/writers/type_names.hpp"

namespace loup {
namespace {

/// There is no TIME or UNITS item, because MDAnalysis finds the items by counting lines.
void print_items(TextPrinter& out, const Frame& frame) {
  const Box box = enclosing_box(frame);
  out.print("ITEM: TIMESTEP\n{}\n", frame.step);
  out.print("ITEM: NUMBER OF ATOMS\n{}\n", frame.position.size());
  out.print("ITEM: BOX BOUNDS{}", box.is_triclinic() ? " xy xz yz" : "");
  for (const bool periodic : box.periodic) out.print(" {}", periodic ? "pp" : "ff");
  out.print("\n");
  for (int k = 0; k < 3; ++k) {
    out.print("{} {}", box.bounds().low[k], box.bounds().high[k]);
    if (box.is_triclinic()) out.print(" {}", box.tilt[k]);
    out.print("\n");
  }
}

void print_dump_frame(TextPrinter& out, const TrajectoryHeader& header, const Frame& frame,
                      bool unwrapped) {
  const Topology& topology = header.topology;
  // Other names are left out: ASE refuses them as elements, and OVITO in a typelabel column.
  const bool elements = types_are_elements(topology);
  const bool molecules = !topology.molecule.empty();
  print_items(out, frame);
  out.print("ITEM: ATOMS id{} type{} {}{}{}{}{}{}\n", molecules ? " mol" : "",
            elements ? " element" : "", unwrapped ? "xu yu zu" : "x y z ix iy iz",
            header.has_velocity ? " vx vy vz" : "", header.has_force ? " fx fy fz" : "",
            header.has_energy ? " c_pe" : "",
            header.has_stress ? " c_sxx c_syy c_szz c_sxy c_sxz c_syz" : "",
            topology.has_diameters() ? " diameter" : "");

  for (std::size_t i = 0; i < topology.size(); ++i) {
    out.column(topology.id[i]);
    if (molecules) out.column(topology.molecule[i]);
    out.column(header.type_in(frame, i) + 1);
    if (elements) out.column(topology.types[header.type_in(frame, i)].name);
    if (unwrapped) {
      out.unwrapped_columns(frame, i);
    } else {
      out.columns(frame.position[i]);
      out.columns(frame.image[i]);
    }
    out.field_columns(header, frame, i);
    if (topology.has_diameters()) out.column(header.diameter_in(frame, i));
    out.end_row();
  }
}

}  // namespace

std::unique_ptr<FrameWriter> open_lammps_dump(const std::filesystem::path& path,
                                              const TrajectoryHeader& header,
                                              const FrameWriterOptions& options) {
  return std::make_unique<TextWriter>(path, header, options, print_dump_frame);
}

}  // namespace loup
