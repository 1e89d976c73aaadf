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
  [[nodiscard]] std::size_t dimensions() const { return axes_.size(); }
  [[nodiscard]] std::vector<double> centre(std::size_t chunk) const;
  [[nodiscard]] double volume() const;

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

  void measure() override;
  void lay_out(const Value& numbers, const Group& members);
  [[nodiscard]] std::int64_t bin_of(const Box& box, const Vec3& position) const;

  std::vector<Axis> axes_;
  Reader number_;  // unless there are axes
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
