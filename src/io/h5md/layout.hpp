#pragma once

#include <string>
#include <vector>

#include "io/frame.hpp"
#include "io/h5md/hdf5.hpp"
#include "io/h5md/safe_file.hpp"
#include "io/h5md/writer.hpp"

namespace loup::h5 {

inline const std::string kTrajectory = "/particles/trajectory";

/// The thermodynamics module asks for this. It never changes, but MDAnalysis fails on an
/// observable that has no row for each frame.
inline const std::string kParticleNumber = "/observables/particle_number/value";

/// Every file has the species of each frame. This attribute of theirs says that they may differ.
inline constexpr const char* kChangesMark = "changes";

/// Which steps a series has a row for. The series of one clock share their `step` and `time`.
enum class Clock { frames, thermo };

/// One dataset that grows during a run.
struct SeriesPlan {
  std::string path;
  Clock clock;
  hid_t type;
  Shape row;
  std::string unit;    // empty for none
  bool leads = false;  // readers take their count of rows from it, so it must never be ahead

  /// Whether this is a series that earlier releases did not write, and `file` is one of theirs.
  [[nodiscard]] bool is_absent_from(hid_t file) const {
    const bool is_added = path == kParticleNumber || path.ends_with("/box/flips/value") ||
                          path.ends_with("/box/flow/value");
    return is_added && !exists(file, path);
  }
};

/// Every dataset that grows. The leaders, by which readers count the rows, come last.
std::vector<SeriesPlan> plan_series(const TrajectoryHeader& header,
                                    const std::vector<std::string>& thermo_names);

/// Fills a new file with everything but rows, and the box's attributes.
void create_layout(SafeFile& file, const TrajectoryHeader& header, const H5mdLayout& layout);

/// From box/edges, whose rows are the cell vectors.
inline Vec3 tilts_in(const std::array<Vec3, 3>& rows) {
  return {rows[1][0], rows[2][0], rows[2][1]};
}

/// box/flow holds the flow that a frame's velocities include: three rows of its gradient, and one
/// with its velocity at the origin.
using FlowRows = std::array<double, 12>;
FlowRows rows_of(const Flow& flow);
Flow flow_in(const FlowRows& rows);

/// Writes what stays the same about the box.
void describe_box(hid_t file, const Box& box);

}  // namespace loup::h5
