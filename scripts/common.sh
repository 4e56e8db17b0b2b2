# shellcheck shell=bash
# Set-up that the scripts share. Sourced; prints only to standard error.

root=$(dirname -- "$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")")

# Installs those of the named Debian packages that are missing.
need_packages() {
  local installed package missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian; assuming that these are installed: $*" >&2
    return
  fi
  installed=$(dpkg-query --show --showformat='<${Package} ${db:Status-Status}>' "$@" 2>/dev/null) || true
  for package in "$@"; do
    [[ $installed == *"<$package installed>"* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  "${apt[@]}" update </dev/null >&2
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" </dev/null >&2
}

# Configures the preset $1, if it has not been since the presets changed.
configure() {
  local directory=$root/build/$1
  need_packages clang-19 lld-19 libclang-rt-19-dev libstdc++-12-dev cmake ninja-build ccache openjdk-17-jdk-headless \
    libfmt-dev libxbyak-dev libzydis-dev libxxhash-dev nettle-dev libdeflate-dev libgmp-dev \
    nlohmann-json3-dev libjs-chart.js zlib1g-dev \
    libgtest-dev libgmock-dev librapidcheck-dev
  # A cache that names another directory comes from a checkout that was moved or copied.
  if [[ $root/CMakePresets.json -nt $directory/build.ninja ]] ||
    ! grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$directory/CMakeCache.txt"; then
    cmake -S "$root" --preset "$1" --fresh --log-level=WARNING >/dev/null
  fi
}
