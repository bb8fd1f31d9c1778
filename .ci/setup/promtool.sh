# shellcheck shell=bash
# Unpacks promtool from Debian's prometheus package; installing that would start a server.
promtool_home=${XDG_CACHE_HOME:-$HOME/.cache}/gpudoctor/promtool
if ! command -v promtool >/dev/null && [ ! -x "$promtool_home/usr/bin/promtool" ]; then
  mkdir -p "$promtool_home"
  (
    cd "$promtool_home" || exit
    apt-get download -qq prometheus || { apt-get update -qq && apt-get download -qq prometheus; }
    dpkg -x prometheus_*.deb . && rm prometheus_*.deb usr/bin/prometheus
  )
fi
export PATH=$PATH:$promtool_home/usr/bin
