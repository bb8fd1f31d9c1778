# shellcheck shell=bash
# A Windows JDK and Python for the tests that run under Wine.
export GPUDOCTOR_WINDOWS_TOOLS=${XDG_CACHE_HOME:-$HOME/.cache}/gpudoctor/windows
if [ ! -f "$GPUDOCTOR_WINDOWS_TOOLS/complete" ]; then
  rm -rf "$GPUDOCTOR_WINDOWS_TOOLS"
  micromamba create -q -y -p "$GPUDOCTOR_WINDOWS_TOOLS" --platform win-64 -c conda-forge openjdk=17 python=3.10
  # Made on Linux, it has a "lib" beside "Lib", which would hide the standard library.
  rm -rf "${GPUDOCTOR_WINDOWS_TOOLS:?}/lib"
  touch "$GPUDOCTOR_WINDOWS_TOOLS/complete"
fi
