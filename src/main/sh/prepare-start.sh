#!/bin/sh
# prepare-start.sh JAVA JAR FOLDER: makes what lets a JVM start fast and write nothing: JNA's native
# part, unpacked, and a cache of the classes that a check loads. The folder appears whole or not at all.
java=$1 jar=$2 folder=$3
draft=$folder.$$
trap 'rm -rf "$draft"' EXIT
mkdir -p "$draft" || exit
tools=$(dirname "$(readlink -f "$(command -v "$java")")")

native=com/sun/jna/linux-$(uname -m | tr _ -)/libjnidispatch.so
(cd "$draft" && "$tools/jar" xf "$jar" "$native" && mv "$native" . && rm -r com)

list_classes() {
  "$java" "-XX:DumpLoadedClassList=$draft/run" -Xshare:off "-Djna.boot.library.path=$draft" -cp "$jar" "$@"
  sed 's/ id: [0-9]*$//' "$draft/run" >>"$draft/all"
}
list_classes dev.gpudoctor.cli.Main check --json
list_classes -Djna.platform.library.path= dev.gpudoctor.probe.driver.DriverChild
"$tools/jar" tf "$jar" | sed -n 's/^\(dev\/.*\)\.class$/\1/p' >>"$draft/all"
awk '!seen[$0]++' "$draft/all" >"$draft/classes"
"$java" -Xshare:dump -XX:+UseSerialGC -Xmx512m "-XX:SharedClassListFile=$draft/classes" \
  "-XX:SharedArchiveFile=$draft/classes.jsa" -cp "$jar"
rm -f "$draft/run" "$draft/all" "$draft/classes"
mv -T "$draft" "$folder"
