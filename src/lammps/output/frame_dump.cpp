// The dump styles dcd and h5md, which the library writes.

#include "io/h5md/writer.hpp"
#include "io/writers/formats.hpp"
#include "lammps/output/dump.hpp"

namespace loup::lammps {
namespace {

class FrameDump final : public Dump {
 public:
  FrameDump(Session& session, const Args& args)
      : Dump(session, args),
        is_dcd_(args.all[3].is("dcd")),
        header_{.units = std::string(session.units.name),
                .has_velocity = static_cast<bool>(args["velocity"]),
                .has_force = static_cast<bool>(args["force"]),
                .double_precision = true} {
    if (path_.find('*') != std::string::npos)
      fail("this style writes one file, so leave out the *");
    if (args["author"]) layout_.parameters["author"] = args["author"].text();
  }

  void write() override {
    const System& atoms = session_.world.weighed();
    const Group& members = session_.group(group_);
    Topology topology{atoms.topology.types};
    Frame frame{session_.clock.step, session_.clock.time(), atoms.box};
    for (std::size_t p = 0; p < atoms.size(); ++p) {
      if (!members.contains(p)) continue;
      topology.id.push_back(atoms.topology.id[p]);
      topology.type.push_back(atoms.topology.type[p]);
      frame.position.push_back(atoms.position[p]);
      frame.image.push_back(atoms.image[p]);
      if (header_.has_velocity) frame.velocity.push_back(atoms.velocity[p]);
      if (header_.has_force) frame.force.push_back(session_.world.forces()[p]);
    }
    if (topology.size() == 0) fail("{}: the group {} is empty", path_, group_);
    if (!ranks::is_first()) return;
    if (!dcd_ && !h5md_)
      open(std::move(topology), atoms.size());
    else if (topology.id != header_.topology.id)
      fail("{}: this style needs the same atoms in each frame", path_);
    if (dcd_) return dcd_->write(frame);
    if (frame.step <= h5md_->last_frame_step().value_or(-1)) {
      fail("{}: the steps of an H5MD file must rise; begin a new dump after reset_timestep", path_);
    }
    h5md_->append_frame(frame, std::array{frame.box.volume()});
    h5md_->commit();
  }

 private:
  bool set(const Argument& option) override {
    if (option.name == "unwrap") unwraps_ = option.is("yes");
    return option.name == "unwrap" && is_dcd_;
  }

  void open(Topology topology, std::size_t system_size) {
    header_.topology = std::move(topology);
    header_.system_size = static_cast<std::int64_t>(system_size);
    if (is_dcd_) {
      dcd_ = open_dcd(path_, header_, {.unwrapped = unwraps_});
    } else {
      h5md_ = H5mdWriter::create(path_, header_, layout_);
    }
  }

  bool is_dcd_;
  bool unwraps_ = false;
  TrajectoryHeader header_;
  H5mdLayout layout_{{"volume"}};
  std::unique_ptr<FrameWriter> dcd_;
  std::optional<H5mdWriter> h5md_;
};

}  // namespace

std::unique_ptr<Dump> make_frame_dump(Session& session, const Args& args) {
  return std::make_unique<FrameDump>(session, args);
}

}  // namespace loup::lammps
