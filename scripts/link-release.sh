#!/usr/bin/env bash
# link-release.sh DIR [PLATFORM]: links the native library for every platform, or one, into DIR/<os>-<arch>/.
# The toolchain is pinned and private, so that any Linux machine links the same libraries.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
source "$root/scripts/tools.sh"

rust=1.93.1
linker=(ziglang==0.15.2 cargo-zigbuild==0.24.0)
toolchain=$cache/release

[[ $# == [12] ]] || die "usage: link-release.sh DIR [PLATFORM]"
only=${2-}
mkdir -p "$1"
out=$(cd "$1" && pwd)

[[ $("$toolchain/bin/rustc" --version 2>/dev/null) == "rustc $rust "* ]] || rm -f "$toolchain/.installed"
conda_install release "rust=$rust" "rust-src=$rust" python pip \
  rust-std-{{x86_64,aarch64}-unknown-linux-gnu,{x86_64,aarch64}-apple-darwin}"=$rust"
need readelf binutils
export PATH=$toolchain/bin:$PATH
say "linking with ${linker[*]}, from PyPI"
python -m pip install --quiet --root-user-action=ignore "${linker[@]}"

cd "$root"
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}/cross
export CARGO_PROFILE_RELEASE_STRIP=debuginfo
# Panic messages name source files; keep this machine's folders out of them.
flags="--remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}=cargo"$'\x1f'"--remap-path-prefix=$toolchain=rust"

# link PLATFORM TARGET[.GLIBC] FILE [CARGO FLAG...]
link() {
  local naming=''
  [[ -z $only || $only == "$1" ]] || return 0
  # A dylib is otherwise named after the folder that it was linked in.
  [[ $3 != *.dylib ]] || naming=$'\x1f'-Clink-arg=-Wl,-install_name,@rpath/$3
  say "linking $1"
  CARGO_ENCODED_RUSTFLAGS=$flags$naming \
    cargo zigbuild --release --locked --package kernelbind-jni --target "$2" "${@:4}"
  install -D -m 644 "$CARGO_TARGET_DIR/${2%%.*}/release/$3" "$out/$1/$3"
  [[ $1 != linux-* ]] || check_glibc "$1"
}

# A shared library links even if it calls a function that glibc 2.17 lacks, and then fails to load.
check_glibc() {
  local symbols newer
  symbols=$(readelf --wide --dyn-syms "$out/$1/libkernelbind.so")
  newer=$(awk '$5 == "GLOBAL" && $7 == "UND" && $8 !~ /@GLIBC_2\.([0-9]|1[0-7])(\.[0-9]+)?$/ { print $8 }' <<<"$symbols")
  [[ -z $newer ]] || die "$1 needs more than glibc 2.17: ${newer//$'\n'/, }"
}

link linux-x86_64 x86_64-unknown-linux-gnu.2.17 libkernelbind.so
link linux-aarch64 aarch64-unknown-linux-gnu.2.17 libkernelbind.so
link macos-x86_64 x86_64-apple-darwin libkernelbind.dylib
link macos-aarch64 aarch64-apple-darwin libkernelbind.dylib
# conda-forge has no standard library for this target, so it is built from source.
RUSTC_BOOTSTRAP=1 link windows-x86_64 x86_64-pc-windows-gnullvm kernelbind.dll -Zbuild-std=std,panic_unwind
[[ $only ]] || python "$root/scripts/notices.py" >"$out/THIRD-PARTY.txt"
