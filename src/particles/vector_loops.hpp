#pragma once

#include <span>

#include "core/buffer.hpp"
#include "core/triangular.hpp"
#include "core/vec3.hpp"

// Vectorised loops over one vector for each particle of a block.

namespace loup {

/// vector = map(vector)
void map_all(Buffer<Vec3>& vectors, const AffineMap& map);

/// sum += map(point) - point, for each of the points.
void add_linear_field(const AffineMap& map, std::span<const Vec3> points, Vec3* sums);

/// vector *= factors, along each axis.
void scale_all(Buffer<Vec3>& vectors, const Vec3& factors);

/// Along each axis. The spare room behind the end must hold zeros, as that of the velocities does.
Vec3 sum_of_squares(const Buffer<Vec3>& vectors);

/// sums += terms
void add_all(std::span<const Vec3> terms, Vec3* sums);

}  // namespace loup
