# shellcheck shell=bash
# Finds the tools that `dev` uses, and installs those that are missing. The caller sets $root.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/kernelbind

say() { echo "dev: $*" >&2; }
die() { say "$@" && exit 1; }
have() { command -v "$1" >/dev/null; }

# apt_install PACKAGE...: fails where there is no apt, or no right to use it.
apt_install() {
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  have apt-get || return 1
  if [[ $EUID != 0 ]]; then
    have sudo || return 1
    as_root=(sudo "${as_root[@]}")
  fi
  say "installing $* with apt-get"
  # One unreachable source fails the update, though the others will do.
  "${as_root[@]}" apt-get -qq update >&2 || true
  "${as_root[@]}" apt-get -qq install --no-install-recommends "$@" </dev/null >/dev/null
}

# conda_install NAME SPEC...: fills $cache/NAME from conda-forge, unless that is done already.
conda_install() {
  local prefix=$cache/$1 conda
  shift
  [[ -e $prefix/.installed ]] && return
  conda=$(type -P micromamba || type -P mamba || type -P conda) ||
    die "$1 is missing. Install it, or install micromamba and it will be fetched from conda-forge."
  say "installing $1 from conda-forge into $prefix"
  rm -rf "$prefix"
  "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" </dev/null >&2 ||
    die "could not install $1"
  touch "$prefix/.installed"
}

# need COMMAND [PACKAGE]: for a tool whose package has one name on Debian and conda-forge.
need() {
  local package=${2-$1}
  have "$1" && return
  [[ ! -e $cache/$package/.installed ]] && apt_install "$package" && return
  conda_install "$package" "$package"
  PATH=$PATH:$cache/$package/bin
}

need_cargo() { have cargo || die "cargo is missing. Install Rust 1.93 or newer."; }

# need_rust_tool SUBCOMMAND COMPONENT
need_rust_tool() {
  need_cargo
  cargo "$1" --version &>/dev/null && return
  say "installing $2 with rustup"
  rustup component add "$2" >&2 || die "$2 is missing. Install it the way that you installed Rust."
}

# need_jdk VERSION: sets KERNELBIND_JDK<VERSION>, which Gradle reads, to the home of such a JDK.
need_jdk() {
  local variable=KERNELBIND_JDK$1 home
  for home in "${!variable-}" "${JAVA_HOME-}" /usr/lib/jvm/* "$HOME"/.sdkman/candidates/java/* \
    /Library/Java/JavaVirtualMachines/*/Contents/Home; do
    if [[ -x $home/bin/javac ]] && grep -qs "^JAVA_VERSION=\"$1[.\"]" "$home/release"; then
      export "$variable=$home"
      return
    fi
  done
  conda_install "jdk$1" "openjdk=$1"
  export "$variable=$cache/jdk$1/lib/jvm"
}

need_gradle() {
  [[ ${gradle-} ]] && return
  have javac || [[ -x ${JAVA_HOME-}/bin/javac ]] || die "no JDK was found. Install JDK 17 or newer."
  if have gradle && [[ $(gradle --version 2>/dev/null) == *"Gradle 9."* ]]; then
    gradle=gradle
  elif [[ ! -e $cache/gradle/.installed ]] && say_if_wrapper_downloads && "$root/gradlew" --version &>/dev/null; then
    gradle=$root/gradlew
  else
    conda_install gradle "gradle=$(wrapper_version)" --no-deps
    gradle=$cache/gradle/bin/gradle
  fi
}

wrapper_version() { sed -n 's/^distributionUrl=.*gradle-\(.*\)-bin.zip/\1/p' "$root/gradle/wrapper/gradle-wrapper.properties"; }

say_if_wrapper_downloads() {
  compgen -G "${GRADLE_USER_HOME:-$HOME/.gradle}/wrapper/dists/gradle-$(wrapper_version)-bin/*/*.ok" >/dev/null ||
    say "Gradle 9 is not on the path; trying the wrapper's download"
}

run_gradle() {
  need_gradle
  [[ ${KERNELBIND_PREBUILT-} ]] || need_cargo
  "$gradle" --project-dir "$root" "$@"
}
