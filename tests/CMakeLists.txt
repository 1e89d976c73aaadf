find_package(GTest CONFIG)
if(NOT GTest_FOUND)
  message(STATUS "GoogleTest was not found, so there are no tests")
  return()
endif()
include(GoogleTest)

# Not part of the default build: `cmake --build build --target loup_tests`.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(loup_tests EXCLUDE_FROM_ALL ${test_sources})
target_compile_options(loup_tests PRIVATE -O1)  # compiling takes longer than running
target_include_directories(loup_tests PRIVATE .)
target_compile_definitions(loup_tests PRIVATE LOUP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(loup_tests PRIVATE loup loup_internals GTest::gmock GTest::gtest_main)
gtest_discover_tests(loup_tests DISCOVERY_MODE PRE_TEST TEST_FILTER "-Long*"
                     PROPERTIES LABELS quick)
gtest_discover_tests(loup_tests DISCOVERY_MODE PRE_TEST TEST_FILTER "Long*"
                     PROPERTIES LABELS long)
