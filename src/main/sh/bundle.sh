#!/bin/sh
# Runs gpudoctor on the Java runtime that is installed with it.

# shellcheck source=src/main/sh/jvm.sh
. jvm.sh # The release build puts that file's text here, and the jar's hash below.
isolate_jvm

gd_self=$0
if [ -L "$gd_self" ]; then gd_self=$(command -p readlink -f "$gd_self"); fi
case $gd_self in
  /*) ;;
  *) gd_self=$PWD/$gd_self ;;
esac
gd_lib=${gd_self%/*}/../lib/gpudoctor
if [ ! -x "$gd_lib/runtime/bin/java" ]; then
  echo "gpudoctor: cannot run $gd_lib/runtime/bin/java: keep the unpacked folder whole (link to" \
    "bin/gpudoctor, do not copy it), on a file system that is not mounted noexec" >&2
  exit 2
fi
run_jvm "$gd_lib/runtime/bin/java" "$gd_lib/jvm.options" \
  "$gd_lib/gpudoctor-@HASH@.jar" "$gd_lib/gpudoctor-@HASH@.cache" "$gd_lib" "$@"
