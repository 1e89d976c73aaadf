#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>

#include "core/suggest.hpp"
#include "io/writers/enclosing_box.hpp"
#include "io/writers/formats.hpp"
#include "io/writers/gsd_file.hpp"
#include "io/writers/type_names.hpp"

namespace loup {
namespace {

using enum GsdType;
using Floats = std::array<float, 3>;
constexpr bool kOnce = true;
constexpr bool kEachFrame = false;

Floats to_floats(const Vec3& vector) {
  return {static_cast<float>(vector[0]), static_cast<float>(vector[1]),
          static_cast<float>(vector[2])};
}

/// A chunk whose row i is the std::array that `row(i)` returns.
template <class Row>
GsdChunk chunk(std::string name, GsdType type, bool once, std::size_t rows, Row row) {
  using Values = decltype(row(0));
  const auto write = [=](OutputFile& file) {
    for (std::size_t i = 0; i < rows; ++i) {
      const Values values = row(i);
      file.append(bytes_of(&values));
    }
  };
  return {std::move(name),       type, rows, std::tuple_size_v<Values>,
          rows * sizeof(Values), once, write};
}

/// One name in each row, padded with zeros.
GsdChunk names_chunk(std::string chunk_name, const std::vector<std::string>& names) {
  std::size_t width = 1;
  for (const std::string& name : names) width = std::max(width, name.size() + 1);
  std::string table;
  for (const std::string& name : names) table += name + std::string(width - name.size(), '\0');
  return {std::move(chunk_name),
          kInt8,
          names.size(),
          static_cast<std::uint32_t>(width),
          table.size(),
          kOnce,
          [table](OutputFile& file) { file.append(table); }};
}

/// Types without names go by their numbers.
std::vector<std::string> numbers_up_to(std::size_t count) {
  std::vector<std::string> names;
  while (names.size() < count) names.push_back(std::to_string(names.size() + 1));
  return names;
}

GsdChunk type_names_chunk(const Topology& topology) {
  return names_chunk("particles/types", types_have_distinct_names(topology)
                                            ? names_of(topology.types)
                                            : numbers_up_to(topology.types.size()));
}

template <BondedKind kKind, class Term>
void add_term_chunks(const std::vector<Term>& terms, std::int64_t types,
                     std::vector<GsdChunk>& list) {
  if (terms.empty()) return;
  const std::string group(kBondedKinds[kKind].plural);
  const auto narrow = [](auto value) { return static_cast<std::uint32_t>(value); };
  list.push_back(chunk(group + "/N", kUint32, kOnce, 1,
                       [&terms, narrow](auto) { return std::array{narrow(terms.size())}; }));
  list.push_back(names_chunk(group + "/types", numbers_up_to(types)));
  list.push_back(chunk(group + "/typeid", kUint32, kOnce, terms.size(),
                       [&terms, narrow](auto i) { return std::array{narrow(terms[i].type)}; }));
  list.push_back(chunk(group + "/group", kUint32, kOnce, terms.size(), [&terms, narrow](auto i) {
    std::array<std::uint32_t, kBondedKinds[kKind].members> members{};
    for (std::size_t m = 0; m < members.size(); ++m) members[m] = narrow(terms[i].ends[m]);
    return members;
  }));
}

/// Viewers draw a particle without a diameter this wide: the sigma of its type, or else 1.
std::vector<double> sizes_of_types(const TrajectoryHeader& header) {
  std::vector<double> sigma(header.topology.types.size(), 1);
  for (int type = 0; header.pair && type < std::ssize(sigma); ++type) {
    if (const double size = header.pair->layers[0].size(type, type); size > 0) sigma[type] = size;
  }
  return sigma;
}

/// The HOOMD schema, whose boxes are centred on the origin and whose reals are floats.
/// What the schema has no place for goes under log/.
class GsdWriter final : public FrameWriter {
 public:
  GsdWriter(const std::filesystem::path& path, const TrajectoryHeader& header,
            const FrameWriterOptions& options)
      : topology_(header.topology),
        unwrapped_(options.unwrapped),
        file_(path, chunks(header), options.resume_at) {}

  void write(const Frame& frame) override {
    frame_ = &frame;
    centre_box();
    file_.write_frame();
  }

  std::uint64_t sync() override { return file_.sync(); }

 private:
  /// An open axis grows equally on both sides. If the centre followed the particles, the picture
  /// would shake from frame to frame.
  void centre_box() {
    const Box& box = frame_->box;
    const Box bounds = enclosing_box(*frame_);
    centre_ = box.centre();
    if (box.dimension == 2) centre_[2] = 0;
    for (int k = 0; k < 3; ++k) {
      const double off_centre = std::abs(box.upright(bounds.centre())[k] - box.upright(centre_)[k]);
      edges_[k] = static_cast<float>(bounds.edges[k] + 2 * off_centre);
      shears_[k] = static_cast<float>(box.tilt[k] / box.cell()[kTiltAxes[k][1]]);
    }
  }

  [[nodiscard]] Floats position(std::size_t i) const {
    const Vec3& wrapped = frame_->position[i];
    if (unwrapped_) return to_floats(frame_->box.unwrapped(wrapped, frame_->image[i]) - centre_);
    if (frame_->box.is_tilted()) return to_floats(clear_of_faces(wrapped - centre_));
    Floats centred = to_floats(wrapped - centre_);
    for (int k = 0; k < 3; ++k) {
      // The schema wants particles strictly inside, and rounding may put one on a face.
      const float limit = edges_[k] / 2;
      if (std::abs(centred[k]) >= limit) {
        centred[k] = std::copysign(std::nextafter(limit, 0.0F), centred[k]);
      }
    }
    return centred;
  }

  /// Moves a position that is very near a face of the tilted cell inwards, by more than rounding.
  [[nodiscard]] Vec3 clear_of_faces(Vec3 centred) const {
    const Vec3 edges(edges_[0], edges_[1], edges_[2]);
    const Triangular cell =
        Triangular{{1, 1, 1}, {shears_[0], shears_[1], shears_[2]}} * Triangular{edges};
    const Vec3 fractions = cell.solve(centred);
    for (int k = 0; k < 3; ++k) {
      const double limit = 0.5 - 2e-7 * (1 + norm(cell.upper) / edges[k]);
      centred += (std::clamp(fractions[k], -limit, limit) - fractions[k]) * cell.column(k);
    }
    return centred;
  }

  std::vector<GsdChunk> chunks(const TrajectoryHeader& header) {
    using std::array;
    const std::size_t n = topology_.size();
    std::vector<GsdChunk> list{
        chunk("configuration/step", kUint64, kEachFrame, 1,
              [this](auto) { return array{frame_->step}; }),
        chunk("configuration/dimensions", kUint8, kOnce, 1,
              [this](auto) { return array{static_cast<std::uint8_t>(frame_->box.dimension)}; }),
        chunk("configuration/box", kFloat, kEachFrame, 6,
              [this](auto k) { return array{k < 3 ? edges_[k] : shears_[k - 3]}; }),
        chunk("particles/N", kUint32, kOnce, 1,
              [n](auto) { return array{static_cast<std::uint32_t>(n)}; }),
        type_names_chunk(topology_),
        chunk("particles/typeid", kUint32, header.changing.types ? kEachFrame : kOnce, n,
              [this, &header](auto i) { return array{header.type_in(*frame_, i)}; }),
        chunk("particles/mass", kFloat, kOnce, n, [this](auto i) { return array{mass(i)}; }),
        chunk("particles/diameter", kFloat, header.changing == ChangingKinds() ? kOnce : kEachFrame,
              n,
              [this, &header, sizes = sizes_of_types(header)](auto i) {
                return array{static_cast<float>(topology_.has_diameters()
                                                    ? header.diameter_in(*frame_, i)
                                                    : sizes[header.type_in(*frame_, i)])};
              }),
        chunk("particles/position", kFloat, kEachFrame, n, [this](auto i) { return position(i); }),
        chunk("log/particles/id", kUint64, kOnce, n,
              [this](auto i) { return array{topology_.id[i]}; }),
        chunk("log/time", kDouble, kEachFrame, 1, [this](auto) { return array{frame_->time}; }),
        chunk("log/box_centre", kDouble, kEachFrame, 3,
              [this](auto k) { return array{centre_[k]}; })};
    if (!unwrapped_) {
      list.push_back(chunk("particles/image", kInt32, kEachFrame, n,
                           [this](auto i) { return frame_->image[i]; }));
    }
    if (header.has_velocity) {
      list.push_back(chunk("particles/velocity", kFloat, kEachFrame, n,
                           [this](auto i) { return to_floats(frame_->velocity[i]); }));
    }
    if (header.has_force) {
      list.push_back(chunk("log/particles/force", kFloat, kEachFrame, n,
                           [this](auto i) { return to_floats(frame_->force[i]); }));
    }
    add_term_chunks<kBonds>(topology_.bonds, topology_.bond_types, list);
    add_term_chunks<kAngles>(topology_.angles.list, topology_.angles.types, list);
    add_term_chunks<kDihedrals>(topology_.dihedrals.list, topology_.dihedrals.types, list);
    return list;
  }

  [[nodiscard]] float mass(std::size_t i) const {
    return static_cast<float>(topology_.types[topology_.type[i]].mass.value_or(1));
  }

  const Topology& topology_;
  bool unwrapped_;
  const Frame* frame_ = nullptr;  // the one that is being written
  Vec3 centre_;
  Floats edges_{};
  Floats shears_{};  // each tilt over the edge of its second axis
  GsdFile file_;
};

}  // namespace

std::unique_ptr<FrameWriter> open_gsd(const std::filesystem::path& path,
                                      const TrajectoryHeader& header,
                                      const FrameWriterOptions& options) {
  return std::make_unique<GsdWriter>(path, header, options);
}

}  // namespace loup
