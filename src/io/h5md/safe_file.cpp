#include "io/h5md/safe_file.hpp"

#include "io/h5md/driver.hpp"

namespace loup::h5 {
namespace {

/// What HDF5 keeps in the access properties.
struct DriverSettings {
  OrderedStore* store;
};

struct DriverFile : H5FD_t {
  OrderedStore* store;
};

OrderedStore& store_of(const H5FD_t* file) { return *static_cast<const DriverFile*>(file)->store; }

bool is_metadata(H5FD_mem_t type) { return type != H5FD_MEM_DRAW; }

Handle register_driver() {
  H5FD_class_t driver = blank_driver("loup", 400);
  driver.fapl_size = sizeof(DriverSettings);
  driver.open = [](const char*, unsigned, hid_t access, haddr_t) -> H5FD_t* {
    const auto* settings = static_cast<const DriverSettings*>(H5Pget_driver_info(access));
    return new DriverFile{{}, settings->store};
  };
  driver.close = [](H5FD_t* file) {
    delete static_cast<DriverFile*>(file);
    return 0;
  };
  driver.alloc = [](H5FD_t* file, H5FD_mem_t type, hid_t, hsize_t size) -> haddr_t {
    return store_of(file).allocate(size, is_metadata(type));
  };
  driver.free = [](H5FD_t*, H5FD_mem_t, hid_t, haddr_t, hsize_t) { return 0; };
  driver.get_eoa = [](const H5FD_t* file, H5FD_mem_t) -> haddr_t {
    return store_of(file).declared_end();
  };
  driver.set_eoa = [](H5FD_t* file, H5FD_mem_t, haddr_t end) {
    store_of(file).set_declared_end(end);
    return 0;
  };
  driver.get_eof = [](const H5FD_t* file, H5FD_mem_t) -> haddr_t {
    return store_of(file).file_size();
  };
  driver.read = [](H5FD_t* file, H5FD_mem_t, hid_t, haddr_t address, size_t size, void* data) {
    store_of(file).read(address, static_cast<char*>(data), size);
    return 0;
  };
  driver.write = [](H5FD_t* file, H5FD_mem_t type, hid_t, haddr_t address, size_t size,
                    const void* data) {
    store_of(file).write(address, {static_cast<const char*>(data), size}, is_metadata(type));
    return 0;
  };
  return Handle(H5FDregister(&driver));
}

Handle creation_properties() {
  Handle properties = timeless(H5P_FILE_CREATE);
  // HDF5 then asks the driver for all space, and never reuses any.
  check(H5Pset_file_space_strategy(properties, H5F_FSPACE_STRATEGY_NONE, false, 1));
  // Nodes of 32 chunks: two or three fit a page.
  check(H5Pset_istore_k(properties, 16));
  // The root group's names must stay in the first page, where one write can replace a link.
  check(H5Pset_local_heap_size_hint(properties, 256));
  return properties;
}

}  // namespace

SafeFile::SafeFile(const std::filesystem::path& path, OrderedStore::Mode mode)
    : store_(path, mode), driver_(register_driver()) {
  store_.check();
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  const DriverSettings settings{&store_};
  check(H5Pset_driver(access, driver_, &settings));
  // Newer formats mark a file as open, and readers refuse it while the mark is there.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST, H5F_LIBVER_V110));
  // Without a chunk cache, a new row is written without the rows that share its chunk.
  check(H5Pset_cache(access, 0, 0, 0, 0));
  file_ = Handle(mode == OrderedStore::Mode::create
                     ? H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation_properties(), access)
                     : H5Fopen(path.c_str(), H5F_ACC_RDWR, access));
  store_.begin();
}

SafeFile::~SafeFile() {
  store_.set_headroom(0);
  file_ = {};
  store_.trim();
}

void SafeFile::commit() {
  {
    const LibraryLock lock;
    check(H5Fflush(file_, H5F_SCOPE_LOCAL));
  }
  store_.publish();  // it may wait for the disk, which need not keep other files' writers waiting
}

}  // namespace loup::h5
