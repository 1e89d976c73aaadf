#pragma once

#include <cstdint>

#include "core/buffer.hpp"
#include "particles/block.hpp"

namespace loup {

/// Drops the ghosts that a block's finished list never names, and renumbers the rest.
///
/// Ghosts are chosen by their distance from the box around the block's particles. In a liquid a
/// quarter of them are near none of those particles, and in a gas most are. Yet at every step each
/// would be loaded, and its force of zero sent back. `numbers` is work space.
void drop_unused_ghosts(Block& block, Buffer<std::uint16_t>& numbers);

}  // namespace loup
