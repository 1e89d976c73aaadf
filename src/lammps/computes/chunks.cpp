#include "lammps/computes/chunks.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/machine.hpp"
#include "lammps/session.hpp"

namespace loup::lammps {

Chunks::Chunks(Session& session, const Args& args)
    : Compute(session, args),
      region_(args["region"] ? args["region"].text() : ""),
      discard_(args["discard"]                           ? args["discard"].text()
               : args["STYLE"].text().starts_with("bin") ? "mixed"
                                                         : "yes"),
      is_by_type_(args["STYLE"].is("type")),
      is_reduced_(args["units"].is("reduced")),
      compresses_(args["compress"].is("yes")),
      counting_(args["nchunk"] ? args["nchunk"].text() : ""),
      numbering_(args["ids"] ? args["ids"].text() : "every") {
  shape = {true, Shape::kAtoms};
  keeps_result_ = numbering_ != "every";
  const Argument& bins = args["STYLE"];
  if (bins.words.size() == 1) number_ = find_attribute(is_by_type_ ? "type" : "mol");
  const Vec3 scale = is_reduced_ ? Vec3(1, 1, 1) : session.scale(args);
  const std::map<std::string, double> fractions{{"lower", 0}, {"center", 0.5}, {"upper", 1}};
  const std::size_t end = bins.is("bin/sphere")     ? 1
                          : bins.is("bin/cylinder") ? 4
                                                    : bins.words.size();
  for (std::size_t k = 1; k < end; k += 3) {
    const int axis = bins.axis(k);
    if (axis >= session.world.dimension()) fail("there are no bins along z in two dimensions");
    const auto named = fractions.find(bins.text(k + 1));
    Axis& added = axes_.emplace_back(Axis{axis, 0, {}, bins.positive(k + 2) * scale[axis]});
    if (named == fractions.end()) {
      added.origin = bins.real(k + 1) * scale[axis];
    } else {
      added.fraction = named->second;
    }
    for (const Argument& option : args.all) {
      if (option.name != "bound" || option.axis() != axis) continue;
      if (option.text(1) != "lower") added.bounds[0] = option.real(1) * scale[axis];
      if (option.text(2) != "upper") added.bounds[1] = option.real(2) * scale[axis];
    }
  }
  // LAMMPS takes a cylinder's centre and radii in box units, whatever the keyword says.
  if (end < bins.words.size()) read_shells(args, axes_.empty() ? scale : Vec3(1, 1, 1));
}

void Chunks::read_shells(const Args& args, const Vec3& scale) {
  const Argument& bins = args["STYLE"];
  if (is_reduced_) fail("{} with units reduced is not supported", bins.text());
  if (session_.world.dimension() == 2) fail("{} is not supported in two dimensions", bins.text());
  const int along = axes_.empty() ? -1 : axes_[0].axis;
  std::size_t word = axes_.empty() ? 1 : 4;
  Vec3 centre;
  for (int k = 0; k < 3; ++k) centre[k] = k == along ? 0 : bins.real(word++) * scale[k];
  const double inner = bins.not_negative(word) * scale[0], outer = bins.real(word + 1) * scale[0];
  if (outer <= inner) fail("the outer radius must be above the inner one");
  const std::int64_t count = bins.integer(1, kNever, word + 2);
  shells_ = Shells{centre, inner, (outer - inner) / static_cast<double>(count), count,
                   args["pbc"].is("yes")};
}

void Chunks::begin_run() {
  if (counts_once() && !is_final_) result();
}

std::shared_ptr<const Chunks> Chunks::hold() {
  std::shared_ptr<const Chunks> held = hold_.lock();
  // The session owns the compute. This pointer only counts the holders.
  if (!held) hold_ = held = std::shared_ptr<const Chunks>(this, [](const Chunks*) {});
  return held;
}

void Chunks::state(Archive& archive) {
  Compute::state(archive);
  archive_items(archive, box_, is_final_, has_warned_, count_, original_ids_);
  for (Axis& axis : axes_) archive_items(archive, axis.low, axis.bins);
}

bool Chunks::counts_once() const {
  if (numbering_ == "once") return true;
  if (!counting_.empty()) return counting_ == "once";
  if (compresses_) return false;
  return number_ ? is_by_type_ || region_.empty() : is_reduced_ || !session_.world.box_changes();
}

void Chunks::lay_out(const Value& numbers, const Group& members) {
  box_ = session_.world.box();
  is_final_ = counts_once();
  double count = is_by_type_ ? session_.types() : lay_out_bins();
  original_ids_.clear();
  for (std::size_t p = 0; p < session_.world.size() && (number_ || compresses_); ++p) {
    const std::optional<double> original =
        members.contains(p) ? original_id_of(p, numbers) : std::nullopt;
    if (original) count = std::max(count, *original);
    if (original && compresses_) original_ids_.push_back(*original);
  }
  if (compresses_) {
    std::ranges::sort(original_ids_);
    original_ids_.erase(std::unique(original_ids_.begin(), original_ids_.end()),
                        original_ids_.end());
    count = static_cast<double>(original_ids_.size());
  }
  require_memory(100 * count, fmt::format("compute {}: {:.3g} chunks", id, count));
  count_ = whole(count);
}

/// Returns their number, or 1 without any.
double Chunks::lay_out_bins() {
  const Box& box = session_.world.box();
  double count = shells_ ? static_cast<double>(shells_->bins) : 1;
  for (Axis& a : axes_) {
    const double low = a.bounds[0].value_or(is_reduced_ ? 0 : box.origin[a.axis]);
    const double high = a.bounds[1].value_or(is_reduced_ ? 1 : upper_corner(box)[a.axis]);
    if (low >= high) fail("compute {}: the bounds of the bins are in the wrong order", id);
    const double origin = a.fraction ? low + *a.fraction * (high - low) : a.origin;
    // A bin that only rounding would add is left out.
    const double first = std::floor((low - origin) / a.width + 1e-10);
    a.low = origin + first * a.width;
    a.bins = std::max<std::int64_t>(1, whole(std::ceil((high - origin) / a.width - 1e-10) - first));
    count *= static_cast<double>(a.bins);
  }
  if (count > 1e15) fail("compute {}: {:.3g} bins are too many to number", id, count);
  return count;
}

/// By LAMMPS's default, bins outlast a change_box. A script's author may not expect that.
void Chunks::warn_if_box_has_changed() {
  if (has_warned_ || is_reduced_ || !box_ || !counting_.empty()) return;
  const Box& box = session_.world.box();
  has_warned_ = std::ranges::any_of(axes_, [&](const Axis& a) {
    return box.origin[a.axis] != box_->origin[a.axis] || box.edges[a.axis] != box_->edges[a.axis];
  });
  if (!has_warned_) return;
  session_.shell.log.warn(fmt::format(
      "{}: the box has changed, but compute {} keeps its bins; nchunk every would make them anew",
      session_.shell.place(), id));
}

std::int64_t Chunks::bin_of(const Box& box, const Vec3& position) const {
  std::int64_t chunk = 0;
  if (shells_) {
    Vec3 apart = position - shells_->centre;
    if (shells_->uses_nearest_image) apart = box.nearest_image(apart);
    if (!axes_.empty()) apart[axes_[0].axis] = 0;
    const std::int64_t shell =
        whole(std::floor((norm(apart) - shells_->inner) * (1 / shells_->width)));
    chunk = std::clamp<std::int64_t>(shell, 0, shells_->bins - 1);
    if (chunk != shell && discard_ == "yes") return 0;
  }
  for (const Axis& a : axes_) {
    const double x = is_reduced_ ? (position[a.axis] - box.origin[a.axis]) / box.edges[a.axis]
                                 : position[a.axis];
    const std::int64_t bin = whole(std::floor((x - a.low) * (1 / a.width)));
    // With `mixed`, LAMMPS drops an atom above the last bin even if no bound was given.
    const bool is_below = bin < 0, is_above = bin >= a.bins;
    if (is_above && discard_ != "no") return 0;
    if (is_below && (discard_ == "yes" || (discard_ == "mixed" && a.bounds[0]))) return 0;
    chunk = chunk * a.bins + std::clamp<std::int64_t>(bin, 0, a.bins - 1);
  }
  return chunk + 1;
}

std::optional<double> Chunks::original_id_of(std::size_t atom, const Value& numbers) const {
  if (number_) return numbers.each[atom];
  const System& atoms = session_.world.now();
  const std::int64_t bin = bin_of(atoms.box, atoms.position[atom]);
  return bin > 0 ? std::optional(static_cast<double>(bin)) : std::nullopt;
}

double Chunks::chunk_of(double original) const {
  const auto last = static_cast<double>(count_);
  if (compresses_) {
    const auto found = std::ranges::lower_bound(original_ids_, original);
    if (found != original_ids_.end() && *found == original)
      return static_cast<double>(found - original_ids_.begin() + 1);
  } else if (original >= 1 && original <= last) {
    return original;
  }
  return number_ && discard_ == "no" ? last : 0;
}

void Chunks::measure() {
  std::vector<double>& chunks = result_.table.values;
  const bool is_held = !hold_.expired();
  if (box_ && (numbering_ == "once" || (numbering_ == "nfreq" && is_held))) {
    if (chunks.size() != session_.world.size())
      fail("compute {} has ids {}, but the atoms have changed", id, numbering_);
    return;
  }
  const Group members = session_.inside(group, region_);
  const Value numbers = number_ ? number_(session_) : Value();
  if (is_final_ && counts_once()) {
    warn_if_box_has_changed();
  } else if (!is_held) {
    lay_out(numbers, members);
  }
  result_.scalar = static_cast<double>(count_);
  chunks.assign(session_.world.size(), 0);
  for (std::size_t p = 0; p < chunks.size(); ++p) {
    if (!members.contains(p)) continue;
    if (const std::optional<double> original = original_id_of(p, numbers))
      chunks[p] = chunk_of(*original);
  }
}

double Chunks::original_id(std::size_t chunk) const {
  return compresses_ ? original_ids_[chunk] : static_cast<double>(chunk + 1);
}

std::vector<double> Chunks::centre(std::size_t chunk) const {
  if (!number_) chunk = static_cast<std::size_t>(original_id(chunk)) - 1;
  std::vector<double> point(axes_.size());
  for (std::size_t k = axes_.size(); k-- > 0; chunk /= axes_[k].bins) {
    point[k] = axes_[k].low + (static_cast<double>(chunk % axes_[k].bins) + 0.5) * axes_[k].width;
  }
  if (shells_)
    point.insert(point.begin(),
                 shells_->inner + (static_cast<double>(chunk) + 0.5) * shells_->width);
  return point;
}

double Chunks::volume(std::size_t chunk) const {
  if (shells_) {
    const double middle = centre(chunk)[0], width = shells_->width;
    return std::numbers::pi * width *
           (axes_.empty() ? 4 * middle * middle + width * width / 3 : 2 * middle * axes_[0].width);
  }
  Box box = session_.world.box();
  for (const Axis& a : axes_) box.edges[a.axis] = a.width * (is_reduced_ ? box.edges[a.axis] : 1);
  return box.volume();
}

Commands chunk_computes() {
  return {
      {"compute ID GROUP chunk/atom STYLE=bin/1d:3,bin/2d:6,bin/3d:9,bin/sphere:6,bin/cylinder:8,"
       "type,molecule | region:1 nchunk=once,every ids=once,nfreq,every discard=yes,no,mixed "
       "bound:3 "
       "pbc? "
       "units=box,lattice,reduced compress? limit=0",
       [](Session& session, const Args& args) {
         session.add(std::make_unique<Chunks>(session, args));
       }},
  };
}

}  // namespace loup::lammps
