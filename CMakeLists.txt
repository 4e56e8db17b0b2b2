cmake_minimum_required(VERSION 3.25)
project(Dewar VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(DEWAR_BASE_JDK /usr/lib/jvm/java-17-openjdk-amd64 CACHE PATH "The OpenJDK 17 whose library Dewar runs")

add_library(dewar_settings INTERFACE)
target_include_directories(dewar_settings INTERFACE src)
target_include_directories(dewar_settings SYSTEM INTERFACE ${DEWAR_BASE_JDK}/include ${DEWAR_BASE_JDK}/include/linux)
target_compile_definitions(dewar_settings INTERFACE FMT_EXCEPTIONS=0)
target_compile_options(dewar_settings INTERFACE
  -fno-exceptions -fno-rtti -fno-strict-aliasing -fno-math-errno -ffp-contract=off -fvisibility=hidden
  -ftls-model=initial-exec -ffunction-sections -fdata-sections
  -Wall -Wextra -Wshadow -Wthread-safety -Wimplicit-fallthrough -Wno-invalid-offsetof
  -Wno-missing-field-initializers -Werror)

set(layers base classfile model gc runtime interpreter compiler services jdk)
add_library(jvm SHARED)
foreach(layer IN LISTS layers)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${layer}/*.cpp)
  if(sources)
    add_library(dewar_${layer} OBJECT ${sources})
    target_link_libraries(dewar_${layer} PUBLIC dewar_settings)
    target_link_libraries(jvm PRIVATE dewar_${layer})
  endif()
endforeach()
target_link_options(jvm PRIVATE -fuse-ld=lld-19 -static-libstdc++ -static-libgcc -Wl,--gc-sections -Wl,-z,defs)
