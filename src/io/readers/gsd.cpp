// The HOOMD schema of GSD: doc/schema-hoomd.rst in https://github.com/glotzerlab/gsd.

#include "io/readers/gsd.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <memory>

#include "core/machine.hpp"
#include "core/words.hpp"
#include "io/readers/gsd_chunks.hpp"
#include "system/slicing.hpp"

namespace loup::readers {
namespace {

/// Something that loup has no physics for. It may be there as long as it has its default value.
struct RefusedChunk {
  const char* name;
  std::uint64_t columns;
  double harmless;
  const char* cause;
};

constexpr std::array kRefusedChunks{
    RefusedChunk{"particles/charge", 1, 0, "charges, and loup has no electrostatics"},
    RefusedChunk{"particles/body", 1, -1, "bodies, and loup moves each particle by itself"},
    RefusedChunk{"particles/moment_inertia", 3, 0, "moments of inertia, and loup's do not rotate"},
    RefusedChunk{"particles/angmom", 4, 0, "angular momenta, and loup's do not rotate"},
};

class HoomdFile {
 public:
  explicit HoomdFile(const Request& request)
      : file_(request.path),
        first_(file_.entries_of(0)),
        is_sliced_(request.sliced),
        for_analysis_(request.for_analysis),
        is_reduced_(request.run_units.empty() || request.run_units == "lj"),
        is_from_loup_(file_.header().application == GsdHeader().application) {
    const GsdHeader& header = file_.header();
    if (std::string_view(header.schema.data()) != "hoomd" || header.schema_version >> 16 > 2) {
      file_.fail("its schema is {} version {}; loup reads hoomd up to version 2",
                 excerpt(header.schema.data()), header.schema_version >> 16);
    }
  }

  [[nodiscard]] std::int64_t frames() const { return file_.frames(); }

  /// `frame` counts from 0, or back from -1.
  StartFile read(std::int64_t frame) {
    if (frame < -frames() || frame >= frames()) {
      file_.fail("there is no frame {}; the file holds {}, so choose from {} to {}", frame,
                 frames(), -frames(), frames() - 1);
    }
    own_ = file_.entries_of(frame < 0 ? frame + frames() : frame);
    StartFile start{.states_boundary = true, .states_dimension = true};
    start.step = scalar<std::int64_t>("configuration/step").value_or(0);
    if (is_from_loup_) start.time = scalar<double>("log/time");
    read_box(start.system.box);
    read_coordinates(start.system);
    // Unless told otherwise, HOOMD writes the images only once, and later frames get stale ones.
    start.states_crossings = is_from_loup_ || own_.contains("particles/image");
    read_ids(start.system.topology);
    read_types(start.system.topology);
    if (for_analysis_ && frame == 0) read_terms(kBondedKinds[kBonds], start.system.topology);
    if (for_analysis_) return start;
    refuse_other_physics();
    for (const BondedKindNames& names : kBondedKinds) read_terms(names, start.system.topology);
    start.system.topology.diameter = per_item<double>("particles/diameter", particles_);
    if (is_sliced_) make_sliced(start.system);  // the topology has been read whole
    return start;
  }

 private:
  /// The frame's own chunk, or else that of frame 0. Null stands for the default.
  [[nodiscard]] const GsdEntry* find(const std::string& name) const {
    if (const auto own = own_.find(name); own != own_.end()) return &own->second;
    const auto first = first_.find(name);
    return first == first_.end() ? nullptr : &first->second;
  }

  /// Empty if the chunk is absent.
  template <class T>
  std::vector<T> whole(const GsdEntry* entry, std::uint64_t rows, std::uint64_t columns = 1) {
    if (entry == nullptr) return {};
    file_.require_shape(*entry, rows, columns);
    return file_.numbers<T>(*entry, 0, rows * columns);
  }

  template <class T>
  std::optional<T> scalar(const std::string& name) {
    const std::vector<T> values = whole<T>(find(name), 1);
    return values.empty() ? std::nullopt : std::optional(values[0]);
  }

  /// The number of particles, bonds and so on.
  std::uint64_t count_of(const std::string& group) {
    return scalar<std::int64_t>(group + "/N").value_or(0);
  }

  /// A chunk with a row for each of `rows` items. That of frame 0 holds only for as many items.
  [[nodiscard]] const GsdEntry* find_rows(const std::string& name, std::uint64_t rows) {
    if (own_.contains(name) || !first_.contains(name)) return find(name);
    const auto count = first_.find(name.substr(0, name.find('/')) + "/N");
    const bool fits =
        count != first_.end() && std::cmp_equal(whole<std::int64_t>(&count->second, 1)[0], rows);
    return fits ? find(name) : nullptr;
  }

  template <class T>
  std::vector<T> per_item(const std::string& name, std::uint64_t rows, std::uint64_t columns = 1) {
    return whole<T>(find_rows(name, rows), rows, columns);
  }

  void read_box(Box& box) {
    std::vector<double> values = whole<double>(find("configuration/box"), 6);
    if (values.empty()) values = {1, 1, 1, 0, 0, 0};
    const std::int64_t dimension =
        scalar<std::int64_t>("configuration/dimensions").value_or(values[2] == 0 ? 2 : 3);
    if (dimension != 2 && dimension != 3)
      file_.fail("the dimension is {}; it must be 2 or 3", dimension);
    box.dimension = static_cast<int>(dimension);
    box.periodic[2] = dimension == 3;
    const auto centre = whole<double>(is_from_loup_ ? find("log/box_centre") : nullptr, 3);
    centre_ = {};
    for (int k = 0; k < box.dimension; ++k) {
      if (!centre.empty()) centre_[k] = centre[k];
      box.edges[k] = values[k];
      box.origin[k] = centre_[k] - values[k] / 2;
      if (values[k] <= 0 || !std::isfinite(box.origin[k]))
        file_.fail("the box has an edge of {} along {}", values[k], kAxisNames[k]);
    }
    // The tilts are given as shear strains. A box made from angles of 90 degrees has some from
    // rounding.
    for (int t = 0; t < (dimension == 3 ? 3 : 1); ++t) {
      const auto [along, across] = kTiltAxes[t];
      box.tilt[t] = std::abs(values[3 + t]) > 1e-7 ? values[3 + t] * box.edges[across] : 0;
      box.origin[along] -= box.tilt[t] / 2;
    }
  }

  template <class Vector, class Stored>
  std::vector<Vector> vectors(const std::string& name, const ranks::Slice& held) {
    const GsdEntry* entry = find_rows(name, particles_);
    if (entry == nullptr) return {};
    file_.require_shape(*entry, particles_, 3);
    const auto flat = file_.numbers<Stored>(*entry, 3 * held.begin, 3 * held.size());
    std::vector<Vector> rows(held.size());
    for (std::size_t i = 0; i < flat.size(); ++i)
      rows[i / 3][i % 3] = static_cast<typename Vector::value_type>(flat[i]);
    return rows;
  }

  void read_coordinates(System& system) {
    particles_ = count_of("particles");
    if (particles_ == 0) file_.fail("the frame has no particles");
    // The positions also show that the count is true, before memory is claimed for it.
    if (const GsdEntry* position = find_rows("particles/position", particles_)) {
      file_.require_shape(*position, particles_, 3);
    } else if (particles_ > 1) {
      file_.fail("the frame has no positions for its {} particles", particles_);
    }
    if (!for_analysis_) {
      require_memory(kRunBytesPerParticle * static_cast<double>(particles_),
                     fmt::format("{}: {} particles", file_.path(), particles_));
    }
    const ranks::Slice held = held_of(particles_, is_sliced_);
    system.position = vectors<Vec3, double>("particles/position", held);
    system.position.resize(held.size());
    for (Vec3& position : system.position) position += centre_;
    if (!std::ranges::all_of(system.position, is_finite)) file_.fail("a position is too large");
    // Velocities that only frame 0 has can start a run, but are not those of a later frame.
    if (!for_analysis_ || own_.contains("particles/velocity"))
      system.velocity = vectors<Vec3, double>("particles/velocity", held);
    system.image = vectors<Image, std::int64_t>("particles/image", held);
  }

  void read_ids(Topology& topology) {
    topology.id = Sequence<std::int64_t>::in_steps(particles_, 1, 1);
    auto ids = whole<std::int64_t>(is_from_loup_ ? find("log/particles/id") : nullptr, particles_);
    if (ids.empty()) return;
    if (ids[0] < 1 || std::ranges::adjacent_find(ids, std::greater_equal()) != ids.end())
      file_.fail("log/particles/id must rise from 1 or more");
    topology.id = std::move(ids);
  }

  /// The type of each particle or bond, of which there are `count`.
  std::vector<std::int64_t> type_ids(const std::string& group, std::uint64_t count,
                                     std::uint64_t types) {
    auto ids = per_item<std::int64_t>(group + "/typeid", count);
    ids.resize(count);
    for (const std::int64_t id : ids) {
      if (id < 0 || std::cmp_greater_equal(id, types))
        file_.fail("{0}/typeid holds {1}, but {0}/types has {2} names", group, id, types);
    }
    return ids;
  }

  /// One value for each type that has particles; nothing if those of one type differ.
  std::optional<std::vector<std::optional<double>>> per_type(const std::string& name,
                                                             const Topology& topology) {
    std::vector<std::optional<double>> of_type(topology.types.size());
    const std::vector<double> values = per_item<double>(name, particles_);
    for (std::size_t p = 0; p < values.size(); ++p) {
      if (std::exchange(of_type[topology.type[p]], values[p]).value_or(values[p]) != values[p])
        return {};
    }
    return of_type;
  }

  void read_types(Topology& topology) {
    std::vector<std::string> names{"A"};
    if (const GsdEntry* entry = find("particles/types")) {
      if (entry->rows > kMaxTypes)
        file_.fail("it has {} types; there may be at most {}", entry->rows, kMaxTypes);
      names = file_.texts(*entry);
    }
    for (const std::string& name : names) {
      const bool is_number = name == std::to_string(topology.types.size() + 1);
      topology.types.push_back({is_number ? "" : name});
    }
    for (const std::int64_t type : type_ids("particles", particles_, names.size()))
      topology.type.push_back(static_cast<std::int32_t>(type));

    const auto masses = per_type("particles/mass", topology);
    if (!masses) {
      file_.fail(
          "particles of one type differ in mass, but loup has one mass for each type; give them "
          "different types");
    }
    for (std::size_t type = 0; type < names.size(); ++type) {
      std::optional<double>& mass = topology.types[type].mass = (*masses)[type];
      if (mass.value_or(1) <= 0) file_.fail("particles/mass holds {}", mass.value_or(1));
      // The default of 1 is hardly meant in g/mol, so there the user must give a mass.
      if (!mass && is_reduced_) mass = 1;
    }
  }

  void refuse_other_physics() {
    for (const RefusedChunk& chunk : kRefusedChunks) {
      const std::vector<double> values = per_item<double>(chunk.name, particles_, chunk.columns);
      if (std::ranges::count(values, chunk.harmless) < std::ssize(values))
        file_.fail("its particles have {}; remove {}", chunk.cause, chunk.name);
    }
    for (const char* group : {"impropers", "pairs", "constraints"}) {
      if (const std::uint64_t count = count_of(group); count > 0)
        file_.fail(
            "it has {} {}, which loup cannot honour; it reads only bonds, angles and dihedrals",
            count, group);
    }
  }

  void read_terms(const BondedKindNames& names, Topology& topology) {
    const std::string group(names.plural);
    const std::uint64_t count = count_of(group);
    if (count == 0) return;
    const auto ends = per_item<std::int64_t>(group + "/group", count, names.members);
    if (ends.empty()) file_.fail("the frame has {0} {1}, but no {1}/group", count, group);
    const GsdEntry* type_names = find(group + "/types");
    topology.types_of(names.kind) =
        type_names == nullptr ? 1 : std::max<std::int64_t>(std::ssize(file_.texts(*type_names)), 1);
    const auto types = type_ids(group, count, topology.types_of(names.kind));
    for (std::size_t k = 0; k < count; ++k) {
      const Angular term = Angular::of(names.members, types[k],
                                       [&](std::size_t m) { return ends[k * names.members + m]; });
      const auto [low, high] = std::ranges::minmax(term.ends);
      if (low < 0 || term.has_repeat(names.members) || std::cmp_greater_equal(high, particles_)) {
        file_.fail("{} {} joins the particles {}; it needs {} different ones of 0 to {}",
                   names.name, k, fmt::join(std::span(term.ends).first(names.members), " and "),
                   names.members, particles_ - 1);
      }
      topology.add(names.kind, term);
    }
  }

  GsdChunks file_;
  GsdChunks::Entries first_;  // of frame 0
  bool is_sliced_;
  bool for_analysis_;
  bool is_reduced_;
  bool is_from_loup_;  // if so, log/ holds the ids, the time and the centre of the box

  // These belong to the frame that is being read.
  GsdChunks::Entries own_;
  std::uint64_t particles_ = 0;
  Vec3 centre_;
};

}  // namespace

bool is_gsd(std::string_view head) {
  return head.size() >= sizeof kGsdMagic &&
         std::memcmp(head.data(), &kGsdMagic, sizeof kGsdMagic) == 0;
}

StartFile read_gsd(const Request& request) {
  return HoomdFile(request).read(request.frame.value_or(-1));
}

FrameStream stream_gsd(const Request& request) {
  return [file = std::make_shared<HoomdFile>(request),
          frame = std::int64_t{0}]() mutable -> std::optional<StartFile> {
    if (frame == file->frames()) return {};
    return file->read(frame++);
  };
}

}  // namespace loup::readers
