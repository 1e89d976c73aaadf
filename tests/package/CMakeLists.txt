# A project outside loup that uses it, installed or from the git repository LOUP_URL.
cmake_minimum_required(VERSION 3.22)
project(outside LANGUAGES CXX)

if(LOUP_URL)
  include(FetchContent)
  FetchContent_Declare(loup GIT_REPOSITORY ${LOUP_URL} GIT_TAG main)
  FetchContent_MakeAvailable(loup)
else()
  find_package(loup 0.1 REQUIRED)
endif()

foreach(example lattice_energy reverse_time)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE loup::loup)
endforeach()
