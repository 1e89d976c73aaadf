#include <gmock/gmock.h>

#include <cmath>

#include "io/h5md/start.hpp"
#include "io/h5md/values.hpp"
#include "io/h5md_sample.hpp"
#include "loup/error.hpp"
#include "support/scratch.hpp"

namespace loup::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class H5mdStart : public testing::Test {
 protected:
  struct Array {
    h5::Shape shape;
    std::vector<double> values;
  };
  using Arrays = std::map<std::string, Array>;

  /// Writes two frames of two particles in a plane, as another program might, with `changes`.
  StartFile read_foreign(Arrays changes, std::optional<std::int64_t> frame = {}) const {
    changes.insert({{"position/value", {{2, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8}}},
                    {"position/step", {{2}, {0, 10}}},
                    {"box/edges", {{2}, {9, 10}}}});
    {
      const h5::Handle file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
      for (const auto& [name, array] : changes) {
        const std::string full = name[0] == '/' ? name : "/particles/fluid/" + name;
        for (auto end = full.find('/', 1); end != full.npos; end = full.find('/', end + 1)) {
          if (!h5::exists(file, full.substr(0, end))) h5::create_group(file, full.substr(0, end));
        }
        h5::write_value(h5::Place::dataset, file, full, H5T_NATIVE_DOUBLE, array.shape,
                        array.values.data());
      }
    }
    return read_h5md_start(path, frame);
  }

  void write_own(const TrajectoryHeader& header) const {
    auto writer = H5mdWriter::create(path, header, sample_layout());
    for (int step = 0; step < 3; ++step) append_sample(writer, header, step);
    writer.commit();
  }

  Scratch scratch;
  std::filesystem::path path = scratch / "start.h5md";
};

TEST_F(H5mdStart, TakesAnyFrameOfItsOwnFile) {
  const TrajectoryHeader header = sample_header(4);
  write_own(header);
  for (const auto& [asked, step] : {std::pair{0, 0}, {1, 1}, {-1, 2}, {-3, 0}}) {
    const StartFile start = read_h5md_start(path, asked);
    const Frame frame = sample_frame(header, step);
    EXPECT_EQ(start.system.box, frame.box);
    EXPECT_EQ(start.system.position, frame.position);
    EXPECT_EQ(start.system.velocity, frame.velocity);
    EXPECT_EQ(start.system.image, frame.image);
    EXPECT_EQ(start.system.topology.id, header.topology.id);
    EXPECT_EQ(start.system.topology.type, header.topology.type);
    EXPECT_EQ(start.system.topology.types[0].name, "Ar");
    EXPECT_EQ(start.units, "real");
    EXPECT_TRUE(start.states_boundary && start.states_dimension && start.pairs.empty());
  }
  EXPECT_THAT(message_of<InputError>([&] { read_h5md_start(path, 3); }),
              HasSubstr("start.h5md: there is no frame 3; it has 3"));
}

TEST_F(H5mdStart, RefusesASubset) {
  TrajectoryHeader header = sample_header(4);
  header.system_size = 10;
  write_own(header);
  EXPECT_THAT(message_of<InputError>([&] { read_h5md_start(path); }), HasSubstr("4 of 10"));
}

TEST_F(H5mdStart, NeedsNothingButPositions) {
  const StartFile start = read_foreign({});
  EXPECT_THAT(start.system.position, ElementsAre(Vec3(5, 6, 0), Vec3(7, 8, 0)));
  EXPECT_EQ(start.system.box,
            (Box{.edges = {9, 10, 0}, .periodic = {true, true, false}, .dimension = 2}));
  EXPECT_THAT(start.system.topology.id, ElementsAre(1, 2));
  EXPECT_THAT(start.system.topology.types, ElementsAre(testing::FieldsAre("", std::nullopt)));
  EXPECT_FALSE(start.states_boundary);
}

TEST_F(H5mdStart, SortsByIdAndMatchesRowsByStep) {
  const System system =
      read_foreign({{"id", {{2}, {7, 0}}},
                    {"species", {{2}, {0, 1}}},
                    {"mass", {{2}, {3, 4}}},
                    {"charge", {{2}, {0, 0}}},
                    {"velocity/step", {{}, {5}}},
                    {"velocity/value", {{3, 2, 2}, {0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4}}}})
          .system;
  EXPECT_THAT(system.topology.id, ElementsAre(1, 8));
  EXPECT_THAT(system.topology.type, ElementsAre(1, 0));
  EXPECT_EQ(system.topology.types[1].mass, 4);
  EXPECT_THAT(system.position, ElementsAre(Vec3(7, 8, 0), Vec3(5, 6, 0)));
  EXPECT_THAT(system.velocity, ElementsAre(Vec3(3, 4, 0), Vec3(1, 2, 0)));
}

TEST_F(H5mdStart, BondsNameIdsOrElseRows) {
  const auto bonds = [&](const Arrays& arrays) {
    return read_foreign(arrays).system.topology.bonds;
  };
  EXPECT_THAT(bonds({{"/connectivity/bonds", {{1, 2}, {0, 1}}}}), ElementsAre(Bond{{0, 1}}));
  EXPECT_THAT(bonds({{"id", {{2}, {7, 3}}}, {"/connectivity/bonds", {{1, 2}, {7, 3}}}}),
              ElementsAre(Bond{{1, 0}}));
}

TEST_F(H5mdStart, RefusesByNameWhatItCannotHonour) {
  const std::vector<std::pair<Arrays, std::string>> cases{
      {{{"box/edges", {{2, 2}, {9, 0, 18, 0}}}}, "lie in one plane"},
      {{{"box/edges", {{2}, {9, -1}}}}, "edge of -1 along y"},
      {{{"charge", {{2}, {0, -1}}}}, "charges"},
      {{{"velocity", {{2, 2}, {0, 0, std::nan(""), 0}}}}, "velocity holds nan"},
      {{{"velocity", {{1, 2}, {0, 0}}}}, "velocity has the shape [1, 2]"},
      {{{"image/step", {{1}, {0}}}, {"image/value", {{1, 2, 2}, {0, 0, 0, 0}}}}, "for step 10"},
      {{{"/connectivity/angles", {{1, 3}, {0, 1, 0}}}}, "joins the particle 0 to itself"},
      {{{"/connectivity/impropers", {{1, 4}, {0, 1, 0, 1}}}}, "honour /connectivity/impropers"},
      {{{"/connectivity/bonds/value", {{1, 1, 2}, {0, 1}}}}, "only fixed lists"},
      {{{"/connectivity/bonds", {{1, 2}, {1, 2}}}}, "names the particle 2, which is not there"},
      {{{"/connectivity/bonds", {{1, 2}, {1, 1}}}}, "joins the particle 1 to itself"},
      {{{"/connectivity/bonds", {{2, 1}, {0, 1}}}}, "must have two columns"},
      {{{"/particles/wall/position", {{1, 2}, {0, 1}}}}, "several groups"},
      {{{"id", {{2}, {3, 3}}}}, "id 3 is repeated"},
      {{{"species", {{2}, {1, 1e6}}}}, "species 1000000"},
      {{{"mass", {{2}, {1, 2}}}}, "differ in mass"},
      {{{"position/value", {{0, 2, 3}, {}}}}, "no frame"}};
  for (const auto& one : cases) {
    EXPECT_THAT(message_of<InputError>([&] { read_foreign(one.first); }), HasSubstr(one.second));
  }
}

}  // namespace
}  // namespace loup::test
