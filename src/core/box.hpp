#pragma once

#include <algorithm>
#include <cmath>
#include <string>

#include "core/triangular.hpp"
#include "core/vec3.hpp"

namespace loup {

class Archive;

/// The lowest and highest coordinates of some points.
struct Extent {
  Vec3 low{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  Vec3 high = Vec3() - low;

  void operator+=(const Extent& other) {
    for (int k = 0; k < 3; ++k) {
      low[k] = std::min(low[k], other.low[k]);
      high[k] = std::max(high[k], other.high[k]);
    }
  }
};

/// The velocity field of a box that is being deformed. Checkpoints hold its bytes.
struct Flow {
  /// What the velocities of the particles have to do with it.
  enum class Velocities : std::int64_t {
    kUnrelated,
    kRelative,  // they count from the flow, so all images of a particle have the same
    kAbsolute   // they include the flow, and so change when a particle is wrapped
  };

  Triangular gradient;  // its part xy is the derivative of the velocity's x with respect to y
  Vec3 at_origin;
  Velocities velocities = Velocities::kUnrelated;

  bool operator==(const Flow&) const = default;
};

/// The tilts that do not stretch along with space. They keep their length or, if they follow the
/// height, their ratio to the edge of their second axis.
struct HeldTilts {
  Axes are_held{};
  Axes follow_height{};
};

/// A box with the cell vectors (x, 0, 0), (xy, y, 0) and (xz, yz, z), where x, y and z are its
/// edges. An open axis may have an edge of 0, which means that it has no size. In two dimensions
/// the z axis is open and every z is 0.
///
/// Whatever the tilts are, the periodic copies of the upright **brick** with these edges fill space
/// too, in layers and rows that are shifted against each other. So the search for pairs works in
/// the brick, while all that a user sees is wrapped into the tilted **cell**.
struct Box {
  Vec3 origin;
  Vec3 edges;
  Axes periodic = kAllAxes;
  int dimension = 3;
  Vec3 tilt;              // xy, xz and yz
  bool may_tilt = false;  // LAMMPS calls a box triclinic from the start, even while it is upright
  Vec3 flips;             // whole numbers; see with_flips()
  Flow flow;

  /// The area in two dimensions; 0 if an axis has no size.
  [[nodiscard]] double volume() const {
    return edges[0] * edges[1] * (dimension == 3 ? edges[2] : 1.0);
  }

  [[nodiscard]] bool is_tilted() const { return tilt[0] != 0 || tilt[1] != 0 || tilt[2] != 0; }
  [[nodiscard]] bool is_triclinic() const { return may_tilt || is_tilted(); }

  [[nodiscard]] Vec3 vector(int axis) const { return Triangular{edges, tilt}.column(axis); }
  /// The cell vectors as columns. An axis without a size has a unit vector, so there is an inverse.
  [[nodiscard]] Triangular cell() const;
  /// Likewise, with a unit vector for every open axis.
  [[nodiscard]] Triangular periodic_cell() const;
  /// The cosines of the angles between the cell vectors, in the order of the tilts.
  [[nodiscard]] Vec3 cosines() const;
  /// Whether periodic images lie at other heights along an open axis, so that no wall can cross it.
  [[nodiscard]] bool images_lean_along(int axis) const {
    return Triangular{{}, periodic_cell().upper}.row(axis) != Vec3(0, 0, 0);
  }
  /// Why these tilts cannot be used; empty if they can.
  [[nodiscard]] std::string flaw_of_tilts() const;

  /// Of the brick.
  [[nodiscard]] Vec3 upper_corner() const { return origin + edges; }
  /// The smallest upright block that holds the cell.
  [[nodiscard]] Extent bounds() const;
  [[nodiscard]] Vec3 centre() const { return origin + Triangular{edges, tilt} * Vec3(.5, .5, .5); }

  /// A position in units of the cell vectors, from the origin, and back.
  [[nodiscard]] Vec3 fractions(const Vec3& position) const {
    return cell().solve(position - origin);
  }
  [[nodiscard]] Vec3 point_at(const Vec3& fractions) const { return origin + cell() * fractions; }

  /// Where a position would be if the cell were set upright, so that it became the brick.
  [[nodiscard]] Vec3 upright(const Vec3& position) const {
    return is_tilted() ? position - lean_at(position) : position;
  }

  /// Moves `position` into the cell along the periodic axes, and counts the crossings. Returns
  /// false if it is not finite, or so far away that `image` cannot count them.
  [[nodiscard]] bool wrap(Vec3& position, Image& image) const {
    return wrap(position, image, is_tilted());
  }
  /// Likewise into the brick, [origin, origin + edges).
  [[nodiscard]] bool wrap_into_brick(Vec3& position, Image& image) const {
    return wrap(position, image, false);
  }

  [[nodiscard]] Vec3 unwrapped(const Vec3& position, const Image& image) const {
    return position + Triangular{edges, tilt} * Vec3(image[0], image[1], image[2]);
  }

  /// The periodic image of a separation that is within half an edge along each axis. If any image
  /// is shorter than half the shortest edge, this is the one.
  [[nodiscard]] Vec3 nearest_image(Vec3 separation) const {
    for (int k = 2; k >= 0; --k) {
      if (!periodic[k] || 2 * std::abs(separation[k]) <= edges[k]) continue;
      separation -= vector(k) * std::round(separation[k] / edges[k]);
    }
    return separation;
  }

  [[nodiscard]] Vec3 flow_at(const Vec3& position) const {
    return flow.at_origin + flow.gradient * (position - origin);
  }

  /// Changes one edge by a factor, about its middle. The tilts stay as they are.
  void stretch(int axis, double factor) {
    origin[axis] += edges[axis] * (1 - factor) / 2;
    edges[axis] *= factor;
  }

  /// Adds `growth` times itself to each cell vector, while the point `fixed` stays put as the edges
  /// change. Returns the map by which the particles follow.
  AffineMap stretch(const Vec3& fixed, const Triangular& growth, const HeldTilts& held = {});

  /// The map that takes each point of `before` to the one that lies likewise in this box.
  [[nodiscard]] AffineMap map_from(const Box& before) const;

  /// The same lattice with other cell vectors. A **flip** takes one cell vector from a later one,
  /// to keep the cell from leaning ever further. cell() is the cell that never flipped, times the
  /// matrix with ones on its diagonal and `flips` above.
  [[nodiscard]] Box with_flips(const Vec3& others) const;
  [[nodiscard]] Box unflipped() const { return with_flips({}); }
  /// The flips that undo each tilt that is beyond `limit` times the edge along which it leans.
  [[nodiscard]] Vec3 flips_within(double limit) const;
  /// The flips of this box if it has come from `earlier` by a shear of less than half an edge.
  [[nodiscard]] Vec3 flips_after(const Box& earlier) const;

  void state(Archive& archive);
  /// The members from `tilt` on, as a part that the files of upright boxes do not have.
  void tilt_state(Archive& archive);

  bool operator==(const Box&) const = default;

 private:
  /// How far the tilts have shifted the cell at a position.
  [[nodiscard]] Vec3 lean_at(const Vec3& position) const;
  [[nodiscard]] bool wrap(Vec3& position, Image& image, bool follows_tilts) const;
};

/// Turns image counts for a box with the flips `from` into those for one with the flips `to`.
Triangular flip_of_images(const Vec3& from, const Vec3& to);

/// The volume of a ball, or the area of a disk.
double ball_volume(double radius, int dimension);

}  // namespace loup
