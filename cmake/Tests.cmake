# The unit tests, which are built on request, and the fuzz targets.
find_package(GTest REQUIRED)
find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS tests/unit/*.cpp)
add_executable(unit_tests EXCLUDE_FROM_ALL ${unit_sources})
target_include_directories(unit_tests PRIVATE tests)
# Optimising the test frameworks' templates would take longer than it saves.
target_compile_options(unit_tests PRIVATE -O0)
target_compile_definitions(unit_tests PRIVATE DEWAR_BASE_JDK="${DEWAR_BASE_JDK}")
target_link_libraries(unit_tests PRIVATE dewar_vm GTest::gmock GTest::gtest_main "${RAPIDCHECK_LIBRARY}")

# Every preset compiles them on request, so that lint knows their flags; only `fuzz` links them.
file(GLOB fuzz_sources CONFIGURE_DEPENDS tests/fuzz/*.cpp)
foreach(source IN LISTS fuzz_sources)
  cmake_path(GET source STEM name)
  if(DEWAR_FUZZ)
    add_executable(fuzz_${name} "${source}")
    target_link_libraries(fuzz_${name} PRIVATE dewar_vm)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT EXCLUDE_FROM_ALL "${source}")
    target_link_libraries(fuzz_${name} PRIVATE dewar_settings)
  endif()
  target_include_directories(fuzz_${name} PRIVATE tests)
endforeach()
