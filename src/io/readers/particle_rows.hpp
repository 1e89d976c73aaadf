#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/readers/line_reader.hpp"
#include "io/readers/type_table.hpp"
#include "system/slicing.hpp"

namespace loup::readers {

/// Physics that loup lacks. A column of it may be there as long as it has no effect.
struct Unsupported {
  bool (*has_no_effect)(std::string_view word);
  std::string_view what;
  std::string_view remedy;
};

inline bool is_zero(std::string_view word) { return parse_real(word) == 0.0; }

inline constexpr Unsupported kCharge{is_zero, "a charge", "set the charges to 0"};
inline constexpr Unsupported kDipole{is_zero, "a dipole", "set the dipoles to 0"};

/// Where a line holds each property of a particle, counting words from 0.
struct Columns {
  using Column = std::optional<std::size_t>;
  static constexpr std::size_t kAbsent = -1;  // for the z of a vector, which is then 0
  struct Refused {
    std::size_t column;
    Unsupported physics;
  };

  std::size_t count = 0;
  std::string layout;  // describes the columns in errors
  Column id;           // without it, particles are numbered as they come
  Column type;         // without it, all have the first type
  Column molecule;
  Column name;
  Column mass;
  Column diameter, radius;
  Column density;  // it gives each sphere a mass of its own
  std::array<std::size_t, 3> position{};
  std::optional<std::array<std::size_t, 3>> velocity;
  std::array<Column, 3> image;
  std::vector<Refused> refused;
};

/// Collects particles, one from each line, and puts them in order of id.
class ParticleRows {
 public:
  ParticleRows(const LineReader& lines, TypeTable& types, Columns columns, std::int64_t count,
               bool sliced);

  /// Takes a particle from the reader's current line.
  void add();

  /// The particles, without box and types. Fails on a repeated id.
  System finish();

 private:
  /// A row whose line does not directly follow that of the row before.
  struct Jump {
    std::size_t row;
    std::int64_t line;
  };

  void add_sphere();
  [[nodiscard]] std::int64_t line_of(std::size_t row) const;
  [[nodiscard]] Vec3 vector_in(const std::array<std::size_t, 3>& columns,
                               std::string_view what) const;
  [[nodiscard]] Image image() const;

  const LineReader& lines_;
  TypeTable& types_;
  Columns columns_;
  bool has_image_;
  ranks::Slice kept_;     // the rows that this rank keeps
  std::size_t rows_ = 0;  // so far
  System system_;
  Labels labels_;
  std::vector<Jump> jumps_;
  std::int64_t last_line_ = -1;
};

/// Reads a frame's `count` particles and their types. The current line holds the first.
System read_frame_rows(LineReader& lines, const Columns& columns, std::int64_t count, bool sliced);

}  // namespace loup::readers
