# shellcheck shell=bash
# Provides OpenCL drivers, and points the loader at one of them. Needs tools.sh.

# Every OpenCL loader that the dynamic linker knows, in the order that it tries them.
loaders() {
  local folder
  while read -r folder; do
    if [[ -e $folder/libOpenCL.so.1 ]]; then echo "$folder/libOpenCL.so.1"; fi
  done < <(tr : '\n' <<<"${LD_LIBRARY_PATH-}")
  PATH=$PATH:/sbin ldconfig -p | awk '$1 == "libOpenCL.so.1" { print $NF }'
}

# prefer_library NAME FILE: puts that one library, and none of its neighbours, first on the path.
prefer_library() {
  mkdir -p "$cache/links/$1"
  ln -sf "$2" "$cache/links/$1/"
  export LD_LIBRARY_PATH=$cache/links/$1${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

install_loader() {
  [[ ! -e $cache/loader/.installed ]] && apt_install ocl-icd-libopencl1 && [[ $(layered_loader) ]] && return
  conda_install loader ocl-icd
  prefer_library loader "$cache/loader/lib/libOpenCL.so.1"
  export OCL_ICD_VENDORS=${OCL_ICD_VENDORS-/etc/OpenCL/vendors}
}

layered_loader() {
  local loader
  while read -r loader; do
    if grep -qs OPENCL_LAYERS "$loader"; then echo "$loader" && return; fi
  done < <(loaders)
}

# The witness needs a loader that honours OPENCL_LAYERS, which the one that ships with CUDA does not.
need_layered_loader() {
  [[ $OSTYPE == linux* ]] || return 0
  [[ $(layered_loader) ]] || install_loader
  [[ $(layered_loader) == "$(loaders | sed -n 1p)" ]] || prefer_library loader "$(layered_loader)"
}

# Installs PoCL where there is no driver. macOS comes with one.
need_driver() {
  [[ $OSTYPE == linux* ]] || return 0
  local chosen=${OCL_ICD_VENDORS-}
  [[ $(loaders) ]] || install_loader
  [[ ${chosen%/etc/OpenCL/vendors} ]] || compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null && return
  say "there is no OpenCL driver, so PoCL will run the kernels on the CPU"
  [[ ! -e $cache/pocl7/.installed ]] && apt_install pocl-opencl-icd || use_driver pocl7
}

# Its tests are skipped where it cannot be had.
need_clblast() {
  [[ $(PATH=$PATH:/sbin ldconfig -p) == *libclblast.so* ]] || apt_install libclblast1 || say "CLBlast is missing"
}

need_oclgrind() {
  have oclgrind || apt_install oclgrind || die "Oclgrind is missing. Install it with your package manager."
}

# Unpacks Debian 13's Mesa with all that it needs, since Debian 12's has no usable rusticl.
unpack_rusticl() (
  local home=$cache/rusticl mirror package
  [[ -e $home/.installed ]] && return
  # shellcheck disable=SC2016 # The field is apt's.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 2>/dev/null | sed -n 1p)
  [[ $mirror ]] || die "rusticl can be set up only on Debian, after apt-get update"
  say "unpacking Mesa's rusticl into $home"
  mkdir -p "$home"/{lists,archives}/partial && cd "$home" || exit
  echo "deb $mirror trixie main" >sources.list
  : >status
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$home/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$home/lists" -o "Dir::State::Status=$home/status" -o "Dir::Cache=$home"
    -o APT::Sandbox::User=root -o Debug::NoLocking=true)
  "${apt[@]}" update >&2
  "${apt[@]}" install --download-only --no-install-recommends mesa-opencl-icd >&2
  for package in archives/*.deb; do dpkg-deb --extract "$package" .; done
  rm -rf archives lists
  touch .installed
)

# It needs a newer C library too. So `dev` starts again in a mount namespace of its own, where those
# libraries lie over the system's. Nothing outside sees them, so no Gradle daemon may be shared.
enter_rusticl() {
  [[ ${KERNELBIND_IN_RUSTICL-} ]] && return
  unpack_rusticl
  export KERNELBIND_IN_RUSTICL=true GRADLE_OPTS="${GRADLE_OPTS-} -Dorg.gradle.daemon=false"
  # What is linked in there does not start outside.
  export CARGO_TARGET_DIR=${CARGO_TARGET_DIR-$root/target}/rusticl
  local as_root=--map-root-user
  [[ $EUID != 0 ]] || as_root=''
  # shellcheck disable=SC2016 # The inner shell expands them.
  exec unshare $as_root --mount bash -c 'mount -t overlay overlay -o "lowerdir=$0:/usr/lib" /usr/lib && exec "$@"' \
    "$cache/rusticl/usr/lib" "${whole_command[@]}"
}

# use_driver NAME: from here on, the only driver that this process and its children see.
use_driver() {
  local library
  [[ $OSTYPE == linux* ]] || die "other drivers can be chosen on Linux only"
  case $1 in
    pocl7)
      conda_install pocl7 pocl-cpu=7.1
      library=$cache/pocl7/lib/libpocl.so.2
      prefer_library pocl7 "$cache/pocl7/lib/libstdc++.so.6"
      ;;
    intel)
      conda_install intel intel-opencl-rt
      library=$(find "$cache/intel/lib" -name libintelocl.so -print -quit)
      prefer_library intel "$cache/intel/lib/libstdc++.so.6"
      ;;
    oclgrind)
      need_oclgrind
      library=$(find "$(dirname "$(realpath "$(type -P oclgrind)")")"/../lib* -maxdepth 3 -name 'liboclgrind-rt-icd.so' -print -quit)
      ;;
    rusticl)
      enter_rusticl
      library=$(find "$cache/rusticl/usr/lib" -name libRusticlOpenCL.so.1 -print -quit)
      export RUSTICL_ENABLE=llvmpipe RUSTICL_FEATURES=fp64
      ;;
    *) die "unknown driver '$1'. Choose pocl7, intel, rusticl or oclgrind." ;;
  esac
  [[ -e $library ]] || die "$1 is installed without its OpenCL library"
  mkdir -p "$cache/vendors/$1"
  [[ $(cat "$cache/vendors/$1/$1.icd" 2>/dev/null) == "$library" ]] || echo "$library" >"$cache/vendors/$1/$1.icd"
  export OCL_ICD_VENDORS=$cache/vendors/$1
  need_layered_loader
}
