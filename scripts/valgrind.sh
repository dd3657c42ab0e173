# shellcheck shell=bash
# Runs the runtime's real calls under valgrind. A bad access, a use of undefined memory or a block
# that is definitely lost fails it, unless valgrind.supp explains it. Needs tools.sh and drivers.sh.

grind_runtime() (
  local program pocl=/etc/OpenCL/vendors/pocl.icd
  # The suppressions are for PoCL, whichever driver the other tests run on.
  need_layered_loader
  if [[ -e $pocl ]]; then export OCL_ICD_VENDORS=$pocl; else use_driver pocl7; fi
  program=$(cargo test --workspace --locked --no-run --color never 2>&1 | sed -nE 's|.*tests/calls/main.rs \((.*)\)$|\1|p')
  [[ -x $program ]] || die "the runtime's tests were not built"
  # Valgrind poses as an older processor, for which a CPU driver compiles anew. Without the checks
  # that goes several times faster, and fills the driver's cache.
  valgrind --quiet --tool=none "$program" a_job_that_is_dropped >/dev/null || exit
  valgrind --quiet --error-exitcode=1 --num-callers=40 --leak-check=full \
    --show-leak-kinds=definite --errors-for-leak-kinds=definite \
    --suppressions="$root/scripts/valgrind.supp" "$program"
)
