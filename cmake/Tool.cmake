# bin/dewar. It takes from the VM's objects only those that it needs.
add_library(dewar_parts STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:dewar_base> $<TARGET_OBJECTS:dewar_archive>)

file(GLOB tool_sources CONFIGURE_DEPENDS src/tool/*.cpp)
add_executable(dewar ${tool_sources})
target_compile_options(dewar PRIVATE -fno-exceptions -fno-rtti)
target_link_libraries(dewar PRIVATE dewar_parts dewar_settings)
set_target_properties(dewar PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${DEWAR_JDK_HOME}/bin")
if(DEWAR_SANITIZE)
  target_link_options(dewar PRIVATE -shared-libsan -frtlib-add-rpath)
endif()
add_dependencies(dewar jdk_home)
