# Dewar's build: one object library for each layer, linked into libjvm.so inside a JDK home. Use scripts/build.
cmake_minimum_required(VERSION 3.25)
project(Dewar VERSION 0.1.0 LANGUAGES CXX)

set(DEWAR_BASE_JDK /usr/lib/jvm/java-17-openjdk-amd64 CACHE PATH "The OpenJDK 17 whose library Dewar runs")
set(DEWAR_JDK_HOME "${PROJECT_BINARY_DIR}/jdk" CACHE PATH "Where to make the JDK home")
option(DEWAR_CHECKED "Evaluate assertions" OFF)
option(DEWAR_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(DEWAR_FUZZ "Build the fuzz targets; needs DEWAR_SANITIZE" OFF)

include(cmake/Settings.cmake)

# Each layer may include only those before it.
set(layers base classfile model gc runtime interpreter compiler archive services jdk)

add_library(dewar_vm INTERFACE)
target_link_libraries(dewar_vm INTERFACE dewar_settings)

set(allowed_layers)
foreach(layer IN LISTS layers)
  list(APPEND allowed_layers ${layer})
  file(GLOB_RECURSE files CONFIGURE_DEPENDS src/${layer}/*.cpp src/${layer}/*.h src/${layer}/*.def)
  add_custom_command(OUTPUT ${layer}.layering
    COMMAND "${CMAKE_COMMAND}" -DLAYER=${layer} "-DALLOWED=${allowed_layers}"
            -P "${PROJECT_SOURCE_DIR}/cmake/CheckLayering.cmake"
    DEPENDS ${files} cmake/CheckLayering.cmake
    COMMENT "Checking the includes of src/${layer}" VERBATIM)
  target_sources(dewar_vm INTERFACE $<TARGET_OBJECTS:dewar_${layer}>)
  list(APPEND layering_stamps ${layer}.layering)

  list(FILTER files INCLUDE REGEX "\\.cpp$")
  add_library(dewar_${layer} OBJECT ${files})
  target_link_libraries(dewar_${layer} PRIVATE dewar_settings)
  target_compile_options(dewar_${layer} PRIVATE -fno-exceptions -fno-rtti)
endforeach()
# Only this file is rebuilt for a new version.
set_property(SOURCE src/runtime/threads/crash_report.cpp PROPERTY COMPILE_DEFINITIONS DEWAR_VERSION="${PROJECT_VERSION}")
add_custom_target(layering ALL DEPENDS ${layering_stamps})

add_custom_target(jdk_home ALL
  COMMAND install -CD "${PROJECT_SOURCE_DIR}/src/tool/use-jdk" "${DEWAR_JDK_HOME}/lib/server/use-jdk"
  COMMAND "${DEWAR_JDK_HOME}/lib/server/use-jdk" --links-only "${DEWAR_BASE_JDK}"
  COMMENT "Checking the JDK home" VERBATIM)

set(javac "${DEWAR_BASE_JDK}/bin/javac" -J-XX:TieredStopAtLevel=1 -Xlint:all,-serial -Werror)
include(cmake/JShell.cmake)

if(NOT DEWAR_FUZZ)
  add_library(jvm SHARED)
  target_link_libraries(jvm PRIVATE dewar_vm)
  set_target_properties(jvm PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${DEWAR_JDK_HOME}/lib/server"
    LINK_DEPENDS "${PROJECT_SOURCE_DIR}/cmake/libjvm.map")
  # Loading must be quick: no shared C++ runtime, packed relocations, and no look-up of our own symbols.
  target_link_options(jvm PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/libjvm.map"
    LINKER:--as-needed,-Bsymbolic,-z,defs,-z,noexecstack,-z,nodelete,-z,pack-relative-relocs,--build-id)
  if(DEWAR_SANITIZE)
    target_link_options(jvm PRIVATE -shared-libsan -frtlib-add-rpath)
  else()
    target_link_options(jvm PRIVATE -static-libstdc++ -static-libgcc)
  endif()
  include(cmake/Tool.cmake)
endif()

# The launcher cannot load a sanitized library without help.
if(NOT DEWAR_SANITIZE)
  include(cmake/WarmStart.cmake)
endif()
include(cmake/Tests.cmake)
