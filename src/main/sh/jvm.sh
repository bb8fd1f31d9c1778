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

# Its one subshell also shows whether another process is allowed.
# shellcheck disable=SC3067,SC3045 # dash, bash and BusyBox all have -O and these limits.
require_room() {
  # A JVM does not start in a folder that was deleted. Nothing can be written to this one.
  if [ ! -d "${PWD-}" ]; then cd /proc || exit 3; fi
  trap 'cannot_start "this system allows no more processes (ulimit -u); raise the limit, or end some"' EXIT
  # dash calls the limit on processes -p.
  { gd_limits=$(ulimit -v && ulimit -d && { ulimit -u || ulimit -p; }) || exit; } 2>/dev/null
  trap - EXIT
  # shellcheck disable=SC2086 # One word for each limit.
  set -- $gd_limits
  require_limit "$1" 1464000 "1536 MiB of address space (ulimit -v)"
  require_limit "$2" 253000 "256 MiB of data (ulimit -d)"
  [ -O / ] || require_limit "$3" 40 "40 processes (ulimit -u)"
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

# run_jvm JAVA OPTIONS JAR CLASS_CACHE NATIVE_FOLDER [ARGUMENT...]
run_jvm() {
  gd_java=$1 gd_options=$2 gd_jar=$3 gd_cache=$4 gd_native=$5
  shift 5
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
  supervise "$gd_java" "@$gd_options" "-Dgpudoctor.options=$gd_options" \
    "-Djna.boot.library.path=$gd_native" -Dgpudoctor.findingsCode=10 "-Dgpudoctor.launcher=$$" "$@"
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
