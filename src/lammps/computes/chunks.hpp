#pragma once

#include <memory>

#include "core/box.hpp"
#include "lammps/language/formula.hpp"
#include "lammps/source.hpp"
#include "system/group.hpp"

namespace loup::lammps {

/// compute chunk/atom: numbers each atom by its bin, type or molecule, or 0 for none.
class Chunks final : public Compute {
 public:
  Chunks(Session& session, const Args& args);

  void begin_run() override;
  void state(Archive& archive) override;

  /// While anyone keeps what this returns, the chunks of the last result() keep their number and
  /// their bins.
  [[nodiscard]] std::shared_ptr<const Chunks> hold();

  /// Whether chunks without atoms are left out, and the others numbered anew.
  [[nodiscard]] bool is_compressed() const { return compresses_; }

  // These describe the chunks of the last result().
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::size_t dimensions() const { return axes_.size() + (shells_ ? 1 : 0); }
  /// The number that the chunk would have without compression. `chunk` counts from 0.
  [[nodiscard]] double original_id(std::size_t chunk) const;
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
  [[nodiscard]] bool counts_once() const;
  void lay_out(const Value& numbers, const Group& members);
  double lay_out_bins();
  void warn_if_box_has_changed();
  /// Empty for an atom that is in no bin.
  [[nodiscard]] std::optional<double> original_id_of(std::size_t atom, const Value& numbers) const;
  [[nodiscard]] double chunk_of(double original) const;
  [[nodiscard]] std::int64_t bin_of(const Box& box, const Vec3& position) const;

  std::vector<Axis> axes_;
  std::optional<Shells> shells_;  // they count before the axes
  Reader number_;                 // unless there are bins
  std::string region_;
  std::string discard_;
  bool is_by_type_;
  bool is_reduced_;
  bool compresses_;
  std::string counting_;   // the keyword nchunk; empty for its default
  std::string numbering_;  // the keyword ids
  std::weak_ptr<const Chunks> hold_;
  std::optional<Box> box_;  // when the chunks were laid out; empty before that
  bool is_final_ = false;   // they were laid out to last
  bool has_warned_ = false;
  std::size_t count_ = 0;
  std::vector<double> original_ids_;  // rising; only with compression
};

}  // namespace loup::lammps
