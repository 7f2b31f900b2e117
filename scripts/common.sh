# Shared by the scripts in this folder. Sourcing it moves to the root of the project.
# shellcheck shell=bash

set -euo pipefail
build_dir=${BENCHRUN_BUILD_DIR:+$(realpath -m "$BENCHRUN_BUILD_DIR")}
build_dir=${build_dir:-build}
cd "$(dirname "${BASH_SOURCE[0]}")/.."

say() { printf '%s\n' "$*" >&2; }

die() {
  say "$*"
  exit 1
}

os_release=/etc/os-release

# packages_for PURPOSE... prints this system's names for those rows of packages.txt.
packages_for() {
  local purpose name system other_name
  while IFS=' =' read -r purpose name system other_name; do
    [[ " $* " == *" $purpose "* ]] || continue
    if [[ -n $system ]] && grep -Eqs "^(ID|ID_LIKE|UBUNTU_CODENAME)=.*$system" "$os_release"; then
      [[ $other_name != - ]] || say "This system has no $name package: tests that need it skip unless you install it."
      name=$other_name
    fi
    [[ $name == - ]] || echo "$name"
  done < <(grep '^[a-z]' scripts/packages.txt)
}

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]; }

# require_packages PURPOSE... installs what is missing. Where it cannot, it says what to install and goes on,
# since the tools may have come from elsewhere.
require_packages() {
  local name wanted missing=() as_root=()
  mapfile -t wanted < <(packages_for "$@")
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    say "This system has no apt. Install its counterparts of these Debian packages: ${wanted[*]}"
    return
  fi
  for name in "${wanted[@]}"; do
    is_installed "$name" || missing+=("$name")
  done
  ((${#missing[@]})) || return 0

  if [[ $(id -u) != 0 ]]; then
    if ! command -v sudo >/dev/null; then
      say "Packages are missing, and there is no sudo. As root, run: apt-get install ${missing[*]}"
      return
    fi
    as_root=(sudo)
  fi
  say "Installing missing packages${as_root[*]:+ through sudo}: ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive
    apt-get -qq -o Dpkg::Use-Pty=0 -o DPkg::Lock::Timeout=300)
  # One unreachable third-party source makes the update fail, although the rest of it is usable.
  "${apt[@]}" update >&2 || say "apt-get update failed; trying the package lists that are here."
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2 ||
    die "The installation failed. As root, run: apt-get install ${missing[*]}"
}

# Debian has no package of it, and conda-forge has. Tests find it in the build folder.
require_actionlint() {
  ! command -v actionlint >/dev/null && [[ ! -x $build_dir/tools/bin/actionlint ]] || return 0
  local installer
  installer=$(type -P micromamba mamba conda | head -n 1) || true
  if [[ -z $installer ]]; then
    say "There is no actionlint, and no micromamba or conda to install it with: its test skips."
    return
  fi
  "$installer" create --quiet --yes --prefix "$(realpath -m "$build_dir/tools")" --override-channels --channel conda-forge \
    actionlint >&2 || die "Cannot install actionlint from conda-forge. Put it on the PATH."
}

is_configured() { [[ -e $build_dir/build.ninja || -e $build_dir/Makefile ]]; }

# configure CMAKE_OPTION... keeps the generator of a build folder that exists.
configure() {
  local generator=()
  if [[ ! -e $build_dir/CMakeCache.txt ]] && command -v ninja >/dev/null; then generator=(-G Ninja); fi
  cmake -S . -B "$build_dir" --log-level=WARNING "${generator[@]}" "$@" >&2
}

# Warnings are errors in a new folder only: to add the flag to what scripts/demo built would compile it all again.
configure_for_tests() {
  local strict=()
  is_configured || strict=(-DBENCHRUN_WERROR=ON)
  configure -DBUILD_TESTING=ON -DBENCHRUN_BUILD_SAMPLES=ON "${strict[@]}"
}

# configure_sanitized SANITIZERS CMAKE_OPTION... makes every finding fatal. Without GCC's two macros a plugin does
# not say that it is sanitized, which would add a warning to every result that a test looks at.
configure_sanitized() {
  local flags="-O1 -g1 -fno-omit-frame-pointer -fsanitize=$1 -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
  flags+=" -U__SANITIZE_ADDRESS__ -U__SANITIZE_THREAD__"
  configure -DBUILD_TESTING=ON -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS="$flags" -DCMAKE_CXX_FLAGS="$flags" "${@:2}"
}

# build TARGET...
build() { cmake --build "$build_dir" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@" >&2; }
