#!/usr/bin/env bash
# jdks.sh PLATFORM: prints the folder of a JDK for that platform, after fetching it if need be.
set -euo pipefail
store=${XDG_CACHE_HOME:-$HOME/.cache}/gpudoctor/jdks
folder=$store/$1

fetch_linux-aarch64() {
  # Package lists of our own, so that neither root nor a second architecture in dpkg is needed.
  local apt=(-qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State::Lists=$draft/lists"
    -o "Dir::Cache=$draft/cache" -o Dir::State::Status=/dev/null -o "APT::Sandbox::User=$(id -un)")
  mkdir -p lists/partial cache
  apt-get "${apt[@]}" update
  # The last four are not shipped: they let qemu run the bundle.
  apt-get "${apt[@]}" download openjdk-17-j{dk,re}-headless libc6 libstdc++6 libgcc-s1 zlib1g
  for deb in *.deb; do dpkg-deb -x "$deb" root; done
  rm -r ./*.deb lists cache
  ln -s root/usr/lib/jvm/java-17-openjdk-arm64 jdk
}

fetch_windows-x64() {
  micromamba create -q -y -p "$draft/root" --platform win-64 -c conda-forge openjdk=17
  ln -s root/Library/lib/jvm jdk
}

if [ "$1" = linux-x64 ]; then
  for jdk in /usr/lib/jvm/temurin-25-*; do
    if [ -x "$jdk/bin/jlink" ]; then echo "$jdk" && exit; fi
  done
  echo "Temurin 25 is needed: install temurin-25-jdk, or set GPUDOCTOR_JDK_LINUX_X64" >&2
  exit 1
fi
if [ ! -d "$folder/jdk/jmods" ]; then
  draft=$folder.$$
  trap 'rm -rf "$draft"' EXIT
  mkdir -p "$draft"
  (cd "$draft" && "fetch_$1") >&2
  rm -rf "$folder"
  mv "$draft" "$folder"
fi
echo "$folder/jdk"
