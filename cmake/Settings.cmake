# Compiler and linker settings that the VM and its tests share.
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# With paths made relative, and the directory left out of the hash, all checkouts share one cache.
find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" CCACHE_NOHASHDIR=1 "${CCACHE}")
endif()

add_library(dewar_settings INTERFACE)
target_include_directories(dewar_settings INTERFACE src)
target_include_directories(dewar_settings SYSTEM INTERFACE
  "${DEWAR_BASE_JDK}/include" "${DEWAR_BASE_JDK}/include/linux")
target_compile_definitions(dewar_settings INTERFACE FMT_EXCEPTIONS=0 $<$<BOOL:${DEWAR_CHECKED}>:DEWAR_CHECKED>)
target_compile_options(dewar_settings INTERFACE
  -fno-strict-aliasing -fno-math-errno -ffp-contract=off -fvisibility=hidden -fvisibility-inlines-hidden
  -ftls-model=initial-exec -ffunction-sections -fdata-sections
  -ffile-prefix-map=../../= -fdebug-compilation-dir=.  # Messages and debuggers name files from the project's root.
  -Wall -Wextra -Wshadow -Wthread-safety -Wimplicit-fallthrough -Wno-invalid-offsetof
  -Wno-missing-field-initializers -Werror)
target_link_options(dewar_settings INTERFACE -fuse-ld=lld-19 LINKER:--gc-sections)
# Static, because each shared library adds to the start-up.
find_library(NETTLE_LIBRARY libnettle.a REQUIRED)
find_library(DEFLATE_LIBRARY libdeflate.a REQUIRED)
target_link_libraries(dewar_settings INTERFACE "${NETTLE_LIBRARY}" "${DEFLATE_LIBRARY}")

if(DEWAR_SANITIZE)
  # The `function` and `vptr` checks need type information that generated code and the VM do not have.
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=function,vptr -fno-sanitize-recover=all)
  target_compile_options(dewar_settings INTERFACE ${sanitizers} $<$<BOOL:${DEWAR_FUZZ}>:-fsanitize=fuzzer-no-link>)
  target_link_options(dewar_settings INTERFACE ${sanitizers})
endif()
