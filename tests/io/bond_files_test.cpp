#include "io/h5md_sample.hpp"
#include "io/start_file_cases.hpp"

namespace loup::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

BondedCoeff spring(const char* style, std::vector<double> values) {
  return {find_bonded_style(kBonds, style), std::move(values)};
}

std::string bonded_data() {
  return read_text(LOUP_SOURCE_DIR "/tests/samples/start_file/bonded.data");
}

TEST(BondedDataFile, GivesTheSameBondsInEachSpelling) {
  for (const Edits& edits : std::vector<Edits>{
           {},
           {{" # full", ""}, {" # harmonic", ""}},
           {{"full", "bond"}, {" 1 0 ", " 1 "}},
           {{" # full", ""}, {" 1 0 ", " 1 "}},
           {{"harmonic", "harmonic/omp"}, {"\n", "\r\n"}},
           {{"harmonic", "hybrid"}, {"1 50", "1 harmonic 50"}, {"2 4 0", "2 harmonic 4 0"}},
           {{"Bond Coeffs", "Bond Type Labels\n1 a-b\n2 c\nBond Coeffs"},
            {"1 50", "a-b 50"},
            {"1 2 9", "1 c 9"}},
           {{"2 bonds", "2 bonds\n0 angles\n1 angle types"},
            {"Bonds", "Angle Coeffs\n1 2 3\nBonds"}}}) {
    const StartFile file = read(edited(bonded_data(), edits));
    const Topology& topology = file.system.topology;
    EXPECT_THAT(topology.molecule, ElementsAre(2, 0, 2));
    EXPECT_THAT(topology.bonds, ElementsAre(Bond{{2, 0}, 1}, Bond{{0, 1}, 0}));
    EXPECT_EQ(topology.bond_types, 2);
    EXPECT_THAT(file.bonded[kBonds],
                ElementsAre(spring("harmonic", {100, 1.25}), spring("harmonic", {8, 0})));
  }
}

TEST(BondedDataFile, TellsFeneByItsColumnsAndMayHaveNoCoefficients) {
  const StartFile fene = read(edited(
      bonded_data(), {{" # harmonic", ""}, {"50 1.25", "30 1.5 2 0.9"}, {"2 4 0", "2 4 1 0 1"}}));
  EXPECT_EQ(fene.bonded[kBonds].at(0), spring("fene", {30, 1.5, 2, 0.9}));
  EXPECT_THAT(
      fene.warnings,
      ElementsAre(HasSubstr("start:13: the coefficients name no bond style; reading fene")));
  EXPECT_THAT(read(edited(bonded_data(), {{"Bond Coeffs # harmonic\n\n1 50 1.25\n2 4 0", ""}}))
                  .bonded[kBonds],
              IsEmpty());
}

TEST(BondedDataFile, Refusals) {
  expect_all_refused(
      bonded_data(),
      {
          {{{"2 bonds", "-2 bonds"}}, "4: the number of bonds is -2"},
          {{{"2 bonds", "1e15 bonds"}}, "4: 1000000000000000 bonds would need"},
          {{{"2 bonds", "3 bonds"}}, "25: Bonds ends after 2 of 3 lines"},
          {{{"2 bonds", "1 bonds"}}, "25: Bonds should end after 1 lines"},
          {{{"Bonds\n\n1 2 9 2\n2 1 2 4\n", ""}}, "21: the file ends without a Bonds section"},
          {{{"Atoms # full", "Bonds"}}, "16: Bonds comes before Atoms"},
          {{{"1 2 9 2", "1 3 9 2"}}, "24: the bond type is \"3\""},
          {{{"1 2 9 2", "1 2 9 5"}}, "24: id 5 is not in Atoms"},
          {{{"1 2 9 2", "1 2 9 9"}}, "24: atom 9 is bonded to itself"},
          {{{"1 2 9 2", "1 2 9"}}, "24: expected 4 values"},
          {{{"9 2 1", "9 -2 1"}}, "18: the molecule id is -2"},
          {{{"9 2 1 0", "9 2 1 0.5"}}, "18: the particle has a charge"},
          {{{"harmonic", "class2"}}, "11: loup cannot honour the bond style \"class2\""},
          {{{"harmonic", "fene"}}, "13: the line does not fit the bond style fene: it takes k"},
          {{{"harmonic", "hybrid"}}, "13: the line names no bond style"},
          {{{" # harmonic", ""}, {"1.25", "1 2 3 4"}}, "13: \"1 50 1 2 3 4\" fits no bond style"},
          {{{"1 50", "1 -50"}}, "13: the line does not fit the bond style harmonic: k is -50"},
          {{{"2 4 0", "1 4 0"}}, "14: type 1 is repeated in Bond Coeffs"},
      });
}

TEST(BondedH5md, GivesBackItsBondsAndResumesOnlyWithThem) {
  const Scratch scratch;
  const std::filesystem::path path = scratch.write("run.h5md", "");
  TrajectoryHeader header = sample_header(4);
  header.topology.molecule = {5, 5, 0, 6};
  header.topology.bonds = {{{3, 0}, 2}, {{1, 2}, 0}};
  header.topology.bond_types = 3;
  header.bonded[kBonds] = {
      spring("fene", {30, 1.5, 2, 0.9}), {}, spring("harmonic", {7, kNotGiven})};
  header.bond_lengths = {0.3, 0.9};
  header.excluded_links = 2;
  const auto add_frame = [&](H5mdWriter writer, std::int64_t step) {
    append_sample(writer, header, step);
    writer.commit();
  };
  H5mdLayout layout = sample_layout();
  add_frame(H5mdWriter::create(path, header, layout), 0);
  layout.parameters["deck"] = "another";
  add_frame(H5mdWriter::resume(path, header, layout, 0), 1);

  const TrajectoryHeader found = H5mdReader(path).header();
  const StartFile start = read_start_file(path);
  for (const Topology* topology : {&found.topology, &start.system.topology}) {
    EXPECT_EQ(topology->bonds, header.topology.bonds);
    EXPECT_EQ(topology->molecule, header.topology.molecule);
    EXPECT_EQ(topology->bond_types, 3);
  }
  EXPECT_EQ(found.bonded[kBonds], header.bonded[kBonds]);
  EXPECT_EQ(start.bonded[kBonds], header.bonded[kBonds]);
  EXPECT_EQ(found.bond_lengths, header.bond_lengths);
  EXPECT_EQ(found.excluded_links, 2);
  EXPECT_THAT(start.warnings, ElementsAre(HasSubstr("no common length")));

  const auto refusal = [&] {
    return message_of<RunError>([&] { H5mdWriter::resume(path, header, layout, 1); });
  };
  header.bonded[kBonds][2].values[0] = 8;
  EXPECT_THAT(refusal(), HasSubstr("other bond forces"));
  header.topology.bonds.pop_back();
  EXPECT_THAT(refusal(), HasSubstr("other bonds"));
}

}  // namespace
}  // namespace loup::test
