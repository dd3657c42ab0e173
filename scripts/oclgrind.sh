# shellcheck shell=bash
# Runs the samples' kernels under Oclgrind, which simulates a device. It reports accesses out of
# bounds, data races and misused barriers. Needs tools.sh and drivers.sh.

build_samples() {
  run_gradle --quiet :samples:{basics,laplacian,mjpeg,mpm,risk,sgemm,ultrasound,volume}:launcher
}

# Needs build_samples.
grind_samples() (
  local work sample kernel status=0
  use_driver oclgrind
  unset KERNELBIND_CHECK KERNELBIND_DEVICE JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS
  export OCLGRIND_DATA_RACES=1 OCLGRIND_INST_COUNTS=1 OCLGRIND_MAX_ERRORS=5
  export JAVA_OPTS='-XX:TieredStopAtLevel=1 -XX:+UseSerialGC'
  work=$(mktemp -d) && cd "$work" || exit
  trap 'rm -rf "$work"' EXIT

  grind_each
  for sample in *.out; do
    sample=${sample%.out}
    while read -r kernel; do
      grep -qF "executed for kernel '$kernel'" "$sample.out" && continue
      say "Oclgrind did not run the kernel $kernel of $sample"
      status=1
    done < <(kernels_in "$root/samples/$sample/src/main")
  done
  exit "$status"
)

# Odd sizes, so that groups reach past every edge.
grind_each() {
  grind basics
  grind laplacian --width 19
  grind laplacian --width 19 --filter blur --radius 3 --crop 1,2,17,9
  grind laplacian --width 19 --filter bilateral --radius 3
  grind mjpeg --size 18x10 --frames 3
  printf 'YUV4MPEG2 W18 H10 F25:1 C420\nFRAME\n%0270d' 0 >clip.y4m
  grind mjpeg clip.y4m
  grind mpm --cells 6 --frames 2 --width 15
  grind risk --scenarios 7 --trades 9
  grind sgemm --size 65x17x3
  grind volume --size 5x3x7 --budget 1m
  grind ultrasound --step 35 --patches 1
}

# grind SAMPLE ARG...: Oclgrind reports on the error stream, where a sample prints only progress.
grind() {
  "$root/samples/$1/build/launch" "${@:2}" >>"$1.out" 2>errors || echo "status $?" >>errors
  grep -vE '^\[[#-]+\] ' errors >&2 || return 0
  say "under Oclgrind, that came from: $*"
  status=1
}

kernels_in() {
  find "$1" -type f -exec cat {} + | tr '\n' ' ' |
    grep -oE 'kernel +(__attribute__\S*(, \S*)* +)?void +\w+' | awk '{ print $NF }'
}
