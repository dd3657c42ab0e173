# shellcheck shell=bash
# Runs Windows programs under wine, on Intel's CPU runtime. Needs tools.sh.

# Sets $WINDOWS_JDK and $windows_natives, and the environment in which `wine` finds the driver.
use_windows() {
  local home=$cache/windows driver=$cache/windows/driver
  [[ $OSTYPE == linux* && $(uname -m) == x86_64 ]] || die "wine is set up on Linux x86-64 only"
  have wine || apt_install wine wine64 || die "wine is missing. Install it with your package manager."
  windows_natives=$root/build/windows
  "$root/scripts/link-release.sh" "$windows_natives" windows-x86_64
  conda_install jdk21-windows openjdk=21 --platform win-64 --no-deps
  export WINDOWS_JDK=$cache/jdk21-windows/Library/lib/jvm
  export WINEPREFIX=$home/prefix WINEDEBUG=-all WINEPATH=Z:$driver LC_ALL=C.UTF-8
  # Intel's loader takes the place of wine's, and a crash opens no debugger.
  export WINEDLLOVERRIDES='opencl=n;mscoree,mshtml,winedbg.exe='
  [[ -e $home/.installed ]] || set_up_wine "$home" "$driver"
}

set_up_wine() {
  local python=$cache/release/bin/python
  say "setting up wine in $1"
  mkdir -p "$2"
  "$python" -m pip install --quiet --root-user-action=ignore --no-deps --upgrade --target "$1/wheels" \
    --platform win_amd64 --only-binary :all: intel-{opencl,cmplr-lib}-rt==2026.2.1 tbb==2023.2.0
  find "$1/wheels" -type f -path '*/bin/*' -exec mv -f {} "$2" ';'
  rm -rf "$1/wheels"
  wineboot --init &>/dev/null
  cp "$2/OpenCL.dll" "$WINEPREFIX/drive_c/windows/system32/opencl.dll"
  wine reg add 'HKLM\Software\Khronos\OpenCL\Vendors' /f /t REG_DWORD /d 0 \
    /v "Z:${2//\//\\}\\intelocl64.dll" &>/dev/null
  # Wine can otherwise make no window without a display, and a JVM that has used Swing never ends.
  wine reg add 'HKCU\Software\Wine\Drivers' /f /v Graphics /d null &>/dev/null
  # Rust's standard library imports this one function, which wine 8 lacks.
  cat >"$1/random.c" <<'C'
unsigned char SystemFunction036(void *bytes, unsigned long count);
__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long count) {
  return SystemFunction036(bytes, count);
}
C
  "$python" -m ziglang cc -target x86_64-windows-gnu -shared "$1/random.c" -ladvapi32 \
    -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
  # The JDK's usual source of random seeds fails under wine.
  sed -i -E 's/^(security\.provider\.[0-9]+)=SunMSCAPI/\1=SUN/; s/^(security\.provider\.1)=SUN\b/\1=SunMSCAPI/' \
    "$WINDOWS_JDK/conf/security/java.security"
  touch "$1/.installed"
}
