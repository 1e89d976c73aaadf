#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/vec3.hpp"
#include "io/readers/cell_vectors.hpp"
#include "io/readers/line_reader.hpp"

/// Values that several formats hold. Each function fails on the reader's current line.
namespace loup::readers {

/// The line's first word as a number of particles, which must be at least 1.
std::int64_t read_particle_count(const LineReader& lines);

/// Fails if a run of `count` particles would not fit in memory.
void require_memory_for(const LineReader& lines, std::int64_t count);

/// A mass, which must be positive.
double read_mass(const LineReader& lines, std::size_t column);

/// Three numbers in a row.
Vec3 read_vector(const LineReader& lines, std::size_t first_column, std::string_view what);

/// The length of the box between two bounds.
double edge_between(const LineReader& lines, double low, double high);

/// As CellVectors::shape.
void shape_box(const LineReader& lines, CellVectors& cell, Box& box);

/// The name of a unit system that loup has.
std::string known_units(const LineReader& lines, std::string_view name);

}  // namespace loup::readers
