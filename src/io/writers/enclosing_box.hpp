#pragma once

#include "io/frame.hpp"

namespace loup {

/// The frame's box, grown on its open axes until it has a size and holds every particle.
/// Other programs need both. In two dimensions z runs from -0.5 to 0.5.
Box enclosing_box(const Frame& frame);

}  // namespace loup
