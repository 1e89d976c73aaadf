find_package(GTest CONFIG)
if(NOT GTest_FOUND)
  message(STATUS "GoogleTest was not found, so there are no tests")
  return()
endif()
include(GoogleTest)

# Not part of the default build: `cmake --build build --target loup_tests`.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(loup_tests EXCLUDE_FROM_ALL)
loup_add_sources(loup_tests ${test_sources})
target_include_directories(loup_tests PRIVATE .)
target_compile_definitions(loup_tests PRIVATE LOUP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(loup_tests PRIVATE loup loup_internals GTest::gmock GTest::gtest_main)
gtest_discover_tests(loup_tests DISCOVERY_MODE PRE_TEST TEST_FILTER "-Long*"
                     PROPERTIES LABELS quick)
gtest_discover_tests(loup_tests DISCOVERY_MODE PRE_TEST TEST_FILTER "Long*"
                     PROPERTIES LABELS long)

# The program as a user runs it, checked with real readers.
add_library(fail_writes MODULE EXCLUDE_FROM_ALL support/fail_writes.cpp)
target_link_libraries(fail_writes PRIVATE ${CMAKE_DL_LIBS})
add_library(record_writes MODULE EXCLUDE_FROM_ALL support/record_writes.cpp)
target_link_libraries(record_writes PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(loup_tests loup_cli fail_writes record_writes)
# The same program without MPI, to hold its ranks against.
set(mpi_environment "")
if(LOUP_MPI)
  add_executable(loup_without_mpi EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/src/parallel/no_mpi.cpp)
  target_link_libraries(loup_without_mpi PRIVATE loup_commands)
  add_dependencies(loup_tests loup_without_mpi)
  set(mpi_environment "LOUP_MPIRUN=${MPIEXEC_EXECUTABLE};LOUP_WITHOUT_MPI=$<TARGET_FILE:loup_without_mpi>")
endif()
if(TARGET loup_python)
  add_dependencies(loup_tests loup_python)
endif()
function(add_pytest name file label marks)
  add_test(NAME ${name} COMMAND ${LOUP_PYTHON} -B -m pytest -q -rs -p no:cacheprovider -m ${marks}
                                ${CMAKE_CURRENT_SOURCE_DIR}/python/${file})
  set_tests_properties(${name} PROPERTIES LABELS ${label} ENVIRONMENT
    "LOUP=$<TARGET_FILE:loup_cli>;PYTHONPATH=${PROJECT_BINARY_DIR}/python;LOUP_FAIL_WRITES=$<TARGET_FILE:fail_writes>;LOUP_RECORD_WRITES=$<TARGET_FILE:record_writes>;${mpi_environment}")
endfunction()
file(GLOB python_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/python python/test_*.py)
foreach(file IN LISTS python_tests)
  add_pytest(${file} ${file} python "not long")
endforeach()
add_pytest(LongPython "" long long)
