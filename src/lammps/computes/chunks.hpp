#pragma once

#include "core/box.hpp"
#include "lammps/language/formula.hpp"
#include "lammps/source.hpp"
#include "system/group.hpp"

namespace loup::lammps {

/// compute chunk/atom: numbers each atom by its bin, type or molecule, or 0 for none.
class Chunks final : public Compute {
 public:
  Chunks(Session& session, const Args& args);

  /// While anyone holds them, the chunks keep their number and their bins.
  void hold();
  void release() { --holders_; }

  [[nodiscard]] bool is_made_once() const { return counts_once_ || numbers_once_; }

  // These describe the chunks of the last result().
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::size_t dimensions() const { return axes_.size() + (shells_ ? 1 : 0); }
  [[nodiscard]] std::vector<double> centre(std::size_t chunk) const;
  [[nodiscard]] double volume(std::size_t chunk) const;

 private:
  struct Axis {
    int axis;
    double origin;  // unless it is a fraction of the bounds
    std::optional<double> fraction;
    double width;
    std::array<std::optional<double>, 2> bounds;
    double low = 0;
    std::int64_t bins = 0;
  };

  /// Bins by the distance from a point or, if there is an axis too, from a line along it.
  struct Shells {
    Vec3 centre;
    double inner;
    double width;
    std::int64_t bins;
    bool uses_nearest_image;
  };

  void read_shells(const Args& args, const Vec3& scale);
  void measure() override;
  void lay_out(const Value& numbers, const Group& members);
  [[nodiscard]] std::int64_t bin_of(const Box& box, const Vec3& position) const;

  std::vector<Axis> axes_;
  std::optional<Shells> shells_;  // they count before the axes
  Reader number_;                 // unless there are bins
  std::string region_;
  std::string discard_;
  bool is_by_type_;
  bool is_reduced_;
  bool counts_once_;
  bool numbers_once_;
  int holders_ = 0;
  std::size_t count_ = 0;
};

}  // namespace loup::lammps
