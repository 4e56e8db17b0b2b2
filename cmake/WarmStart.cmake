# Makes the boot snapshot and the base cache in the JDK home, with the VM that was just built. See docs/snapshot.md.
set(server "${DEWAR_JDK_HOME}/lib/server")
set(training_sources "${PROJECT_SOURCE_DIR}/src/archive/training")
set(training "${PROJECT_BINARY_DIR}/training")
set(alone "${CMAKE_COMMAND}" -E env --unset=JAVA_TOOL_OPTIONS --unset=_JAVA_OPTIONS --unset=JDK_JAVA_OPTIONS
  --unset=HOME --unset=XDG_CACHE_HOME LC_ALL=C.UTF-8)
set(java ${alone} "${DEWAR_JDK_HOME}/bin/java")

# The warm-up and the usage list stay in the JDK home, to make the snapshot again when the JDK beneath is updated.
set(warm_up "${server}/training/base/jdk/internal/vm/WarmUp.class")
add_custom_command(OUTPUT "${warm_up}"
  COMMAND "${CMAKE_COMMAND}" -E rm -rf "${server}/training/base"
  COMMAND ${javac} --patch-module "java.base=${training_sources}/base" -d "${server}/training/base"
          "${training_sources}/base/jdk/internal/vm/WarmUp.java"
  DEPENDS "${training_sources}/base/jdk/internal/vm/WarmUp.java"
  COMMENT "Compiling the warm-up" VERBATIM)

add_custom_command(OUTPUT "${training}/training.jar"
  COMMAND "${CMAKE_COMMAND}" -E rm -rf "${training}"
  COMMAND ${javac} -d "${training}/classes" "${training_sources}/Training.java"
  COMMAND "${DEWAR_BASE_JDK}/bin/jar" --create --file "${training}/training.jar" --main-class Training
          -C "${training}/classes" .
  DEPENDS "${training_sources}/Training.java"
  COMMENT "Compiling the training program" VERBATIM)

# The training runs start from a first snapshot, so that they show what a run from a snapshot uses.
set(dump ${java} -Xshare:off "-XX:DumpSnapshot=${server}/boot.snapshot")
set(record ${java} -Xshare:on -Xint "-XX:RecordUsage=${server}/training/usage.txt"
  -jar "${training}/training.jar" "${training}/files")
add_custom_command(OUTPUT boot_snapshot.stamp
  COMMAND "${CMAKE_COMMAND}" -E rm -f "${server}/training/usage.txt"
  COMMAND ${dump}
  COMMAND ${record} nothing 1
  COMMAND ${record} language 1
  COMMAND ${record} base 1
  COMMAND ${dump}
  COMMAND "${CMAKE_COMMAND}" -E touch boot_snapshot.stamp  # The snapshot's own time stands for its checksum.
  DEPENDS jvm jdk_home "${warm_up}" "${training}/training.jar" "${DEWAR_BASE_JDK}/release"
  COMMENT "Making the boot snapshot" VERBATIM)

add_custom_target(warm_start ALL DEPENDS boot_snapshot.stamp)

# The base cache's recipe stays in the JDK home too.
if(NOT DEWAR_CHECKED)
  set(recipe "${training_sources}/make-base-cache" "${training_sources}/Training.java" "${training}/training.jar")
  add_custom_command(OUTPUT "${server}/base.cache"
    COMMAND "${CMAKE_COMMAND}" -E copy ${recipe} "${server}/training"
    COMMAND ${alone} sh "${server}/training/make-base-cache" "${training}/base.cache"
    COMMAND "${CMAKE_COMMAND}" -E rename "${training}/base.cache" "${server}/base.cache"
    DEPENDS boot_snapshot.stamp ${recipe}
    COMMENT "Making the base cache" VERBATIM)
  target_sources(warm_start PRIVATE "${server}/base.cache")
endif()

# Were an old one left, each run would try to make another in the user's cache.
add_custom_command(TARGET jvm POST_BUILD COMMAND "${CMAKE_COMMAND}" -E rm -f "${server}/boot.snapshot" VERBATIM)
