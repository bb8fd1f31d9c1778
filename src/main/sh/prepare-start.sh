#!/bin/sh
# prepare-start.sh JAVA JAR FOLDER: makes what lets a JVM start fast and write nothing: JNA's native
# part, unpacked, a cache of the classes that a check loads, and a link to the JVM that it is for.
# The folder appears whole or not at all.
java=$1 jar=$2 folder=$3
draft=$folder.$$
trap 'rm -rf "$draft"' EXIT
mkdir -p "$draft" || exit
cd "$draft" || exit
tools=${java%/*}
ln -s "$java" "$draft/java"

native=com/sun/jna/linux-$(uname -m | tr _ -)/libjnidispatch.so
"$tools/jar" xf "$jar" "$native" && mv "$native" . && rm -r com

list_classes() {
  "$java" "-XX:DumpLoadedClassList=$draft/run" -Xshare:off -XX:TieredStopAtLevel=1 "-Djna.boot.library.path=$draft" -cp "$jar" "$@"
  sed 's/ id: [0-9]*$//' "$draft/run" >>"$draft/all"
}
# A described stack takes the paths of a machine that has frameworks and faults, as this may later.
tr ' ' '\t' >"$draft/commands" <<'END'
check
check --json --static --timeout 1
compat torch==2.5.1+cu124 tensorflow==2.14 jax[cuda12]==0.4.35 --cuda 11.2 --cudnn 8.1 --driver 470 --gpu sm_86
plan torch --driver 550 --gpu sm_86
END
list_classes dev.gpudoctor.cli.Rehearsal "$draft/commands"
# Not on the driver, which may hang, and here has no deadline.
list_classes -Djna.platform.library.path= dev.gpudoctor.probe.driver.DriverChild libc.so.6
"$tools/jar" tf "$jar" | sed -n 's/^\(dev\/.*\|com\/sun\/jna\/[^/]*\)\.class$/\1/p' >>"$draft/all"
awk '!seen[$0]++' "$draft/all" >"$draft/classes"
"$java" -Xshare:dump -XX:+UseSerialGC -Xmx512m "-XX:SharedClassListFile=$draft/classes" \
  "-XX:SharedArchiveFile=$draft/classes.jsa" -cp "$jar"
rm -f "$draft/commands" "$draft/run" "$draft/all" "$draft/classes"
cd / && mv -T "$draft" "$folder"
