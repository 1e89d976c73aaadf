#pragma once

#include <gmock/gmock.h>

#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "io/start_file.hpp"
#include "loup/error.hpp"
#include "support/scratch.hpp"

/// One small system in each format, and ways to vary and compare it.
namespace loup::test {

inline const std::string kData = R"(A title

3 atoms
2 atom types
-1 3 xlo xhi
0 8 ylo yhi
2 4 zlo zhi

Masses

1 1.5 # Ar
2 2.5 # Kr

Atoms # atomic

1 2 0.5 1 2.5 0 0 0
2 1 1.5 2 3 1 0 -2
7 1 2.5 4 3.5 0 0 0

Velocities

1 0.25 0 0
2 0 -0.5 0
7 0 0 0.125
)";

inline const std::string kDump = R"(ITEM: TIMESTEP
0
ITEM: NUMBER OF ATOMS
3
ITEM: BOX BOUNDS pp pp pp
-1 3
0 8
2 4
ITEM: ATOMS id type element mass x y z ix iy iz vx vy vz
1 2 Kr 2.5 0.5 1 2.5 0 0 0 0.25 0 0
2 1 Ar 1.5 1.5 2 3 1 0 -2 0 -0.5 0
7 1 Ar 1.5 2.5 4 3.5 0 0 0 0 0 0.125
)";

inline const std::string kXyz =
    "3\n"
    R"(Lattice="4 0 0 0 8 0 0 0 2" Origin="-1 0 2" pbc="T T T" )"
    R"(Properties=id:I:1:species:S:1:masses:R:1:pos:R:3:image:I:3:velo:R:3
1 Kr 2.5 0.5 1 2.5 0 0 0 0.25 0 0
2 Ar 1.5 1.5 2 3 1 0 -2 0 -0.5 0
7 Ar 1.5 2.5 4 3.5 0 0 0 0 0 0.125
)";

/// Each replaces every occurrence of its first text, which must be there, with its second.
using Edits = std::vector<std::pair<const char*, const char*>>;

inline std::string edited(std::string text, const Edits& edits) {
  for (const auto& edit : edits) {
    const std::string_view from = edit.first;
    const std::string_view to = edit.second;
    std::size_t at = text.find(from);
    EXPECT_NE(at, std::string::npos) << "nothing to replace: " << from;
    for (; at != std::string::npos; at = text.find(from, at + to.size())) {
      text.replace(at, from.size(), to);
    }
  }
  return text;
}

inline StartFile read(const std::string& text, std::optional<std::int64_t> frame = {},
                      std::string_view units = {}) {
  return read_start_file(Scratch().write("start", text), frame, units);
}

/// The error that `text` gives, from the file's name on.
inline std::string refusal(const std::string& text, std::optional<std::int64_t> frame = {},
                           std::string_view units = {}) {
  const std::string message = message_of<InputError>([&] { read(text, frame, units); });
  return message.substr(message.find("/start") + 1);
}

inline Vec3 unwrapped(const System& system, std::size_t i) {
  return system.box.unwrapped(system.position[i], system.image.empty() ? Image{} : system.image[i]);
}

/// Expects the system that kData, kDump and kXyz hold.
inline void expect_clean(const System& system) {
  using testing::ElementsAre;
  using testing::FieldsAre;
  ASSERT_THAT(system.topology.id, ElementsAre(1, 2, 7));
  EXPECT_THAT(system.topology.type, ElementsAre(1, 0, 0));
  EXPECT_THAT(system.topology.types, ElementsAre(FieldsAre("Ar", 1.5), FieldsAre("Kr", 2.5)));
  EXPECT_EQ(system.box,
            (Box{.origin = {-1, 0, 2}, .edges = {4, 8, 2}, .may_tilt = system.box.may_tilt}));
  EXPECT_THAT((std::vector{unwrapped(system, 0), unwrapped(system, 1), unwrapped(system, 2)}),
              ElementsAre(Vec3(0.5, 1, 2.5), Vec3(5.5, 2, -1), Vec3(2.5, 4, 3.5)));
  EXPECT_THAT(system.velocity, ElementsAre(Vec3(0.25, 0, 0), Vec3(0, -0.5, 0), Vec3(0, 0, 0.125)));
}

struct Variant {
  const char* name;
  Edits edits;
};

inline void expect_all_clean(const std::string& clean, std::initializer_list<Variant> variants) {
  for (const Variant& variant : variants) {
    SCOPED_TRACE(variant.name);
    EXPECT_NO_THROW(expect_clean(read(edited(clean, variant.edits)).system));
  }
}

struct BadFile {
  Edits edits;
  const char* message;  // how it starts, after "start:"
};

inline void expect_all_refused(const std::string& clean, std::initializer_list<BadFile> files) {
  for (const BadFile& file : files) {
    EXPECT_THAT(refusal(edited(clean, file.edits)),
                testing::StartsWith(std::string("start:") + file.message));
  }
}

}  // namespace loup::test
