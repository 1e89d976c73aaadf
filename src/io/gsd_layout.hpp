#pragma once

#include <array>
#include <bit>
#include <cstdint>

// The records of the GSD file layer, as they lie on disk.
// The specification is doc/file-layer.rst in https://github.com/glotzerlab/gsd.

namespace loup {

static_assert(std::endian::native == std::endian::little, "GSD files hold little-endian data");

inline constexpr std::uint64_t kGsdMagic = 0x65DF65DF65DF65DF;

/// The unit in which the header sizes the list of names. In version 1 each name fills one.
inline constexpr std::uint64_t kGsdNameSegment = 64;

/// The codes that the index gives to the types of its data.
enum class GsdType : std::uint8_t {
  kUint8 = 1,
  kUint16,
  kUint32,
  kUint64,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kFloat,
  kDouble,
  kCharacter
};

/// The defaults are what loup writes. A version has its major number in the upper 16 bits.
struct GsdHeader {
  std::uint64_t magic = kGsdMagic;
  std::uint64_t index_location = 0;
  std::uint64_t index_capacity = 0;
  std::uint64_t names_location = 0;
  std::uint64_t name_segments = 0;
  std::uint32_t schema_version = 0x0001'0004;
  std::uint32_t file_version = 0x0002'0000;
  std::array<char, 64> application{"loup"};
  std::array<char, 64> schema{"hoomd"};
  std::array<char, 80> reserved{};
};
static_assert(sizeof(GsdHeader) == 256);

/// Where one chunk, a named matrix of one frame, lies. The index is in order of frames.
struct GsdEntry {
  std::uint64_t frame;
  std::uint64_t rows;
  std::uint64_t location;  // 0 ends the index
  std::uint32_t columns;
  std::uint16_t name;
  GsdType type;
  std::uint8_t flags = 0;
};
static_assert(sizeof(GsdEntry) == 32);

}  // namespace loup
