# The library is static, so its users link what it uses.
include(CMakeFindDependencyMacro)
enable_language(C)  # FindHDF5 compiles a C program
find_dependency(OpenMP COMPONENTS CXX)
find_dependency(Threads)
find_dependency(HDF5 COMPONENTS C)
find_dependency(ZLIB)
find_dependency(spdlog)
find_dependency(fmt)
find_dependency(hwy)
find_dependency(tomlplusplus)

include(${CMAKE_CURRENT_LIST_DIR}/loupTargets.cmake)
