# shellcheck shell=sh
# Starts our JVM apart from the environment that it examines. Part of both launchers. Names begin
# with gd_ because assigning to one that the user exports would change what we examine.

cannot_start() {
  trap - EXIT
  echo "gpudoctor: $1" >&2
  exit 3
}

require_limit() {
  if [ "$1" != unlimited ] && [ "$1" -lt "$2" ]; then
    cannot_start "this shell allows too little: gpudoctor needs $3; raise the limit, or run it in a job"
  fi
}

# Uses only the shell's own commands, as it may not be allowed another process.
# shellcheck disable=SC3067 # dash, bash and BusyBox all have -O.
require_room() {
  # A JVM does not start in a folder that was deleted. Nothing can be written to this one.
  if [ ! -d "${PWD-}" ]; then cd /proc || exit 3; fi
  if [ -r /proc/self/limits ]; then
    while read -r _ gd_name _ gd_limit _; do
      case $gd_name in
        address) require_limit "$gd_limit" 1500000000 "1536 MiB of address space (ulimit -v)" ;;
        data) require_limit "$gd_limit" 260000000 "256 MiB of data (ulimit -d)" ;;
        processes) [ -O / ] || require_limit "$gd_limit" 40 "40 processes (ulimit -u)" ;;
      esac
    done </proc/self/limits
  fi
  trap 'cannot_start "this system allows no more processes (ulimit -u); raise the limit, or end some"' EXIT
  { (:) || exit; } 2>/dev/null
  trap - EXIT
}

# Moves aside what could stop or steer a JVM; dev.gpudoctor.host.UserVariables puts it back for the
# probes. The UTF-8 locale lets the JVM open any path, also where the user has set none.
isolate_jvm() {
  require_room
  GPUDOCTOR_SAVED="LD_LIBRARY_PATH LD_PRELOAD LD_AUDIT LC_ALL MALLOC_ARENA_MAX JAVA_TOOL_OPTIONS _JAVA_OPTIONS JDK_JAVA_OPTIONS _JAVA_LAUNCHER_DEBUG"
  export GPUDOCTOR_SAVED
  for gd_name in $GPUDOCTOR_SAVED; do
    eval "if [ \"\${$gd_name+set}\" ]; then export GPUDOCTOR_SAVED_$gd_name=\"\$$gd_name\"; fi"
    unset "$gd_name"
  done
  # Each arena of malloc reserves 64 MiB of address space, which login nodes limit.
  export LC_ALL=C.UTF-8 MALLOC_ARENA_MAX=2
}

# run_jvm JAVA JAR CLASS_CACHE NATIVE_FOLDER [ARGUMENT...]
run_jvm() {
  gd_java=$1 gd_jar=$2 gd_cache=$3 gd_native=$4
  shift 4
  set -- -cp "$gd_jar" dev.gpudoctor.cli.Main "$@"
  if [ -f "$gd_cache" ]; then
    set -- "-XX:SharedArchiveFile=$gd_cache" "-Dgpudoctor.classCache=$gd_cache" "$@"
  fi
  if [ -f "$gd_native/libjnidispatch.so" ]; then
    set -- -Djna.nounpack=true "$@"
  fi
  # Without /proc the loader cannot expand $ORIGIN, by which java finds its own libraries.
  if [ ! -e /proc/self ]; then
    gd_java=$(command -p readlink -f "$(command -v "$gd_java")")
    export LD_LIBRARY_PATH="${gd_java%/bin/java}/lib"
  fi
  # A run is too short to repay deep inlining, generated reflection classes, picocli's converters for
  # types that no option has, or the moving of the class cache to a random address. At the exit we
  # wait for our children ourselves, and the JVM need not.
  set -- -XX:TieredStopAtLevel=1 -XX:C1MaxInlineSize=10 -XX:+UseSerialGC -XX:-UsePerfData \
    -Xms64m -Xmx512m -Xmn16m -Xshare:auto -XX:+UnlockDiagnosticVMOptions -XX:ArchiveRelocationMode=0 \
    -Djdk.reflect.useNativeAccessorOnly=true -Dsun.reflect.inflationThreshold=1000000 \
    -XX:+IgnoreUnrecognizedVMOptions -XX:UserThreadWaitAttemptsAtExit=0 '-Dpicocli.converters.excludes=java.(sql|time).*' \
    -XX:CompressedClassSpaceSize=64m -XX:ReservedCodeCacheSize=32m \
    -XX:+SuppressFatalErrorMessage -XX:-CreateCoredumpOnCrash -XX:-DisplayVMOutput \
    -Xlog:disable --enable-native-access=ALL-UNNAMED "-Djna.boot.library.path=$gd_native" "$@"
  supervise "$gd_java" -Dgpudoctor.findingsCode=10 "-Dgpudoctor.launcher=$$" "$@"
}

# A JVM that cannot start exits 1, which means findings. So those come as 10, and we stay to tell
# the two apart. Only a child in the background lets a shell pass signals on.
supervise() {
  gd_signal=
  if { true 9<&0; } 2>/dev/null; then
    { "$@" <&9 9<&- & } 9<&0
  else
    "$@" &
  fi
  gd_child=$!
  for gd_name in HUP INT TERM; do
    # shellcheck disable=SC2064 # Each trap is to hold its own signal's name.
    trap "gd_signal=$gd_name; kill $gd_child 2>/dev/null" "$gd_name"
  done
  wait "$gd_child" 2>/dev/null
  gd_code=$?
  if [ "$gd_signal" ]; then
    wait "$gd_child"
    trap - "$gd_signal"
    kill -s "$gd_signal" $$
  fi
  case $gd_code in
    0 | 2 | 3 | 129 | 130 | 143) exit "$gd_code" ;;
    10) exit 1 ;;
  esac
  cannot_start "Java could not start or was stopped (exit code $gd_code); it needs 1536 MiB of address space (ulimit -v), 40 free processes (ulimit -u), and to be release 17 or later"
}
