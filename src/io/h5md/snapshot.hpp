#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/h5md/rows.hpp"
#include "parallel/ranks.hpp"

namespace loup::h5 {

/// The elements of any program's particles group, at the step of one frame of positions.
class Snapshot {
 public:
  explicit Snapshot(hid_t file);

  /// `frame` counts from 0, or back from -1.
  void seek(std::int64_t frame);

  [[nodiscard]] hid_t group() const { return group_; }
  [[nodiscard]] bool has(const std::string& name) const { return exists(group_, name); }
  [[nodiscard]] const Rows& rows(const std::string& name) const { return element(name).rows; }

  /// Whether the element is there, and has a row for this frame.
  [[nodiscard]] bool has_now(const std::string& name) const { return has(name) && row_of(name); }

  /// Those of the frame, if the file has them.
  [[nodiscard]] std::optional<std::int64_t> step() const { return step_; }
  [[nodiscard]] std::optional<double> time() const;

  /// Empty if there is no such element. The values are multiplied by `factor`.
  template <class T>
  [[nodiscard]] std::vector<T> read(const std::string& name, const Shape& shape,
                                    const std::optional<ranks::Slice>& part = {},
                                    T factor = 1) const {
    if (!has(name)) return {};
    const Rows& all = rows(name);
    all.require_shape(shape);
    const std::optional<hsize_t> row = row_of(name);
    if (!row) {
      throw Failure(
          fmt::format("{} has no row for step {}; choose another frame", name, step_.value_or(0)));
    }
    std::vector<T> values =
        part ? std::vector<T>(part->size() * (shape.size() > 1 ? columns : 1)) : all.row<T>(*row);
    if (part) all.read_part(*row, part->begin, part->size(), type_of<T>(), values.data());
    for (T& value : values) {
      value *= factor;
      if (!std::isfinite(value)) throw Failure(fmt::format("{} holds {}", name, value));
    }
    return values;
  }

  /// Pads rows of two columns with a zero.
  template <class Vector, class T = typename Vector::value_type>
  [[nodiscard]] std::vector<Vector> read_vectors(const std::string& name, const ranks::Slice& part,
                                                 T factor = 1) const {
    const auto flat = read<T>(name, {particles, columns}, part, factor);
    std::vector<Vector> vectors(flat.size() / columns);
    for (std::size_t i = 0; i < flat.size(); ++i) vectors[i / columns][i % columns] = flat[i];
    return vectors;
  }

  /// Calls `visit` with small parts that make up all particles.
  template <class Visit>
  void for_each_part(const Visit& visit) const {
    constexpr hsize_t kPart = 1 << 18;
    for (hsize_t first = 0; first < particles; first += kPart)
      visit(ranks::Slice{first, std::min(particles, first + kPart)});
  }

  hsize_t particles = 0;
  hsize_t columns = 0;
  std::int64_t frames = 0;

 private:
  struct Element {
    Rows rows;
    std::vector<std::int64_t> steps;  // empty for a static element, and if the file lists none
  };

  /// Opens an element only once, so that reading all frames takes time in proportion to them.
  [[nodiscard]] const Element& element(const std::string& name) const;
  [[nodiscard]] std::optional<hsize_t> row_of(const std::string& name) const;

  Handle group_;
  mutable std::map<std::string, Element> elements_;
  hsize_t index_ = 0;
  std::optional<std::int64_t> step_;
};

}  // namespace loup::h5
