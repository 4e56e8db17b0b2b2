# Puts Dewar's engine for JShell into the JDK home. See src/jdk/jshell/engine.h.
set(jshell_sources "${PROJECT_SOURCE_DIR}/src/jdk/jshell")
set(jshell "${DEWAR_JDK_HOME}/lib/server/jshell")
set(engine "${jshell_sources}/engine/jdk/jshell/execution/JdiDefaultExecutionControl.java")
set(runner "${jshell_sources}/runner/dewar/jshell/SnippetRunner.java")

add_custom_command(OUTPUT "${jshell}/runner.jar"
  COMMAND "${CMAKE_COMMAND}" -E rm -rf "${jshell}" jshell
  COMMAND ${javac} --patch-module "jdk.jshell=${jshell_sources}/engine" -d "${jshell}" "${engine}"
  COMMAND ${javac} -d jshell "${runner}"
  COMMAND "${DEWAR_BASE_JDK}/bin/jar" --create --file "${jshell}/runner.jar"
          --manifest "${jshell_sources}/runner/manifest.txt" -C jshell .
  DEPENDS "${engine}" "${runner}" "${jshell_sources}/runner/manifest.txt"
  COMMENT "Compiling the engine for JShell" VERBATIM)
add_custom_target(jshell_engine DEPENDS "${jshell}/runner.jar")
add_dependencies(jdk_home jshell_engine)
