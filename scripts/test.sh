# shellcheck shell=bash
# `./dev test`. Needs tools.sh, drivers.sh, oclgrind.sh, valgrind.sh and windows.sh.

# Every step runs, whatever failed before it. Add new ones here; $full is set under --full.
# Most steps keep only one core busy, so those that are not Gradle's run beside Gradle's.
all_steps() {
  if [[ $windows ]]; then
    step "Tests under wine" gradle_checks windowsTest "-Pnatives=$windows_natives" -Pquick
    return
  fi
  rust_steps >"$results/rust.out" 2>&1 &
  if [[ $OSTYPE == linux* ]]; then
    step "Building the samples" build_samples
    step "Samples under Oclgrind" grind_samples >"$results/oclgrind.out" 2>&1 &
  fi
  # The longest suite starts first, so that the short ones fill the end.
  step "Gradle checks" gradle_checks :tests:integration:test check
  wait
  cat "$results"/*.out
}

rust_steps() {
  step rustfmt cargo fmt --all --check
  step clippy cargo clippy --workspace --all-targets --locked -- -D warnings
  step "Rust tests" cargo test --workspace --locked --no-fail-fast
  # Valgrind cannot start on the C library that rusticl brings.
  if [[ $OSTYPE == linux* && ! ${KERNELBIND_IN_RUSTICL-} ]]; then step "Rust calls under valgrind" grind_runtime; fi
}

# Tests spend much of their time waiting, so there is one worker more than there are cores.
gradle_checks() {
  local status=0
  touch "$results/start"
  run_gradle "$@" --continue --console=plain --max-workers=$(($(getconf _NPROCESSORS_ONLN) + 1)) \
    ${full:+-Pfull} || status=$?
  junit_counts "$results/start" >"$counts"
  return "$status"
}

need_test_tools() {
  need_rust_tool fmt rustfmt
  need_rust_tool clippy clippy
  need_gradle
  need_jdk 17
  need_jdk 21
  need_jdk 25
  need ffmpeg
  need mvn maven
  if [[ $OSTYPE == linux* ]]; then
    need_driver
    need_layered_loader
    need valgrind
    need_clblast
    need_oclgrind
  fi
}

# step NAME COMMAND...: counts the Rust tests that the command runs, and those that it lists in the
# file $counts. If it fails with no failed test to show for it, as a lint does, that counts as one
# failure. So does a step that never reaches its end.
step() {
  local name=$1 log=$results/$1.log counts=$results/$1.counts began=$SECONDS status=0 good bad left
  shift
  say "$name"
  : >"$counts"
  echo "0 1 0 $name" >"$results/$name.total"
  "$@" </dev/null 2>&1 | tee "$log" || status=$?
  read -r good bad left < <({ rust_counts "$log" && cat "$counts"; } | add_up)
  [[ $status != 0 && $bad == 0 ]] && bad=1
  echo "$good $bad $left $name" >"$results/$name.total"
  say "$name took $((SECONDS - began)) s"
}

# These print lines of "passed failed skipped".
rust_counts() {
  sed -nE 's/^test result: .* ([0-9]+) passed; ([0-9]+) failed; ([0-9]+) ignored.*/\1 \2 \3/p' "$1"
}
junit_counts() {
  find "$root"/{java,samples,tests} -mindepth 5 -maxdepth 5 -name 'TEST-*.xml' -newer "$1" -exec \
    sed -nE 's/^<testsuite .* tests="([0-9]+)" skipped="([0-9]+)" failures="([0-9]+)" errors="([0-9]+)".*/\1 \2 \3 \4/p' {} + |
    awk '{ print $1 - $2 - $3 - $4, $3 + $4, $2 }'
}
add_up() {
  awk '{ good += $1; bad += $2; left += $3 } END { print good + 0, bad + 0, left + 0 }' "$@"
}

# The end of a long log is what gets read, so the reports of failures are given again there.
repeat_failures() {
  awk '/ FAILED$/ { left = 12 } left && left--' "$results"/*.log | cut -c -400 | head -n 60 || true
}

# stop_tree PID: a script's background jobs ignore Ctrl-C, and so does all that they start.
stop_tree() {
  local child children
  children=$(ps -A -o pid= -o ppid= | awk -v parent="$1" '$2 == parent { print $1 }')
  kill "$1" 2>/dev/null || true
  for child in $children; do stop_tree "$child"; done
}

run_tests() {
  local full='' windows='' results=$root/build/test-steps passed failed skipped bad name
  while [[ $# -gt 0 ]]; do
    case $1 in
      --full) full=true ;;
      --on)
        if [[ ${2-} == windows ]]; then windows=true && use_windows; else use_driver "${2-}"; fi
        shift
        ;;
      *) die "usage: ./dev test [--full] [--on pocl7|intel|rusticl|windows]" ;;
    esac
    shift
  done
  [[ $windows ]] || need_test_tools
  cd "$root" || exit
  rm -rf "$results"
  mkdir -p "$results"
  trap 'for job in $(jobs -p); do stop_tree "$job"; done' EXIT
  all_steps
  repeat_failures
  while read -r _ bad _ name; do
    [[ $bad == 0 ]] || say "FAILED: $name" 2>&1
  done < <(cat "$results"/*.total)
  read -r passed failed skipped < <(add_up "$results"/*.total)
  [[ $skipped == 0 ]] || echo "$skipped tests were skipped."
  echo "$passed passed, $failed failed"
  [[ $failed == 0 && $passed != 0 ]]
}
