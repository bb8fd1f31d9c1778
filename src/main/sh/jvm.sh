# shellcheck shell=sh
# Starts our JVM apart from the environment that it examines. Sourced by the launchers.

# Moves aside what could stop or steer a JVM; dev.gpudoctor.host.UserVariables puts it back for the
# probes. The UTF-8 locale lets the JVM open any path, also where the user has set none.
isolate_jvm() {
  GPUDOCTOR_SAVED="LD_LIBRARY_PATH LD_PRELOAD LD_AUDIT LC_ALL JAVA_TOOL_OPTIONS _JAVA_OPTIONS JDK_JAVA_OPTIONS"
  export GPUDOCTOR_SAVED
  for name in $GPUDOCTOR_SAVED; do
    eval "if [ \"\${$name+set}\" ]; then export GPUDOCTOR_SAVED_$name=\"\$$name\"; fi"
    unset "$name"
  done
  export LC_ALL=C.UTF-8
}

# exec_jvm JAVA JAR CLASS_CACHE NATIVE_FOLDER [ARGUMENT...]
exec_jvm() {
  java=$1 jar=$2 cache=$3 native=$4
  shift 4
  set -- -cp "$jar" dev.gpudoctor.cli.Main "$@"
  if [ -f "$cache" ]; then
    set -- "-XX:SharedArchiveFile=$cache" "-Dgpudoctor.classCache=$cache" "$@"
  fi
  exec "$java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xmx512m -Xmn16m -Xshare:auto \
    -Xlog:disable --enable-native-access=ALL-UNNAMED "-Djna.boot.library.path=$native" "$@"
}
