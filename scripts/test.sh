# shellcheck shell=bash
# `./dev test`. Needs tools.sh, drivers.sh, oclgrind.sh and valgrind.sh.

# Every step runs, whatever failed before it. Add new ones here; $full is set under --full.
all_steps() {
  step rustfmt cargo fmt --all --check
  step clippy cargo clippy --workspace --all-targets --locked -- -D warnings
  step "Rust tests" cargo test --workspace --locked --no-fail-fast
  if [[ $OSTYPE == linux* ]]; then step "Rust calls under valgrind" grind_runtime; fi
  step "Gradle checks" run_gradle check --continue --console=plain ${full:+-Pfull}
  if [[ $OSTYPE == linux* ]]; then step "Samples under Oclgrind" grind_samples; fi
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
    need_oclgrind
  fi
}

# step NAME COMMAND...: counts the Rust and JUnit tests that the command runs. If it fails with no
# failed test to show for it, as a lint does, that counts as one failure.
step() {
  local name=$1 log=$root/build/test-step.log status=0 good bad left
  shift
  say "$name"
  touch "$log.start"
  "$@" </dev/null 2>&1 | tee "$log" || status=$?
  read -r good bad left < <({ rust_counts "$log" && junit_counts "$log.start"; } |
    awk '{ good += $1; bad += $2; left += $3 } END { print good + 0, bad + 0, left + 0 }')
  [[ $status != 0 && $bad == 0 ]] && bad=1
  [[ $bad == 0 ]] || say "FAILED: $name" 2>>"$root/build/test-failures.log"
  passed=$((passed + good)) failed=$((failed + bad)) skipped=$((skipped + left))
}

# Both print lines of "passed failed skipped".
rust_counts() {
  sed -nE 's/^test result: .* ([0-9]+) passed; ([0-9]+) failed; ([0-9]+) ignored.*/\1 \2 \3/p' "$1"
}
junit_counts() {
  find "$root"/{java,samples,tests} -mindepth 5 -maxdepth 5 -name 'TEST-*.xml' -newer "$1" -exec \
    sed -nE 's/^<testsuite .* tests="([0-9]+)" skipped="([0-9]+)" failures="([0-9]+)" errors="([0-9]+)".*/\1 \2 \3 \4/p' {} + |
    awk '{ print $1 - $2 - $3 - $4, $3 + $4, $2 }'
}

run_tests() {
  local full='' passed=0 failed=0 skipped=0
  while [[ $# -gt 0 ]]; do
    case $1 in
      --full) full=true ;;
      --on) use_driver "${2-}" && shift ;;
      *) die "usage: ./dev test [--full] [--on pocl7|intel]" ;;
    esac
    shift
  done
  need_test_tools
  cd "$root" || exit
  mkdir -p build
  : >build/test-failures.log
  all_steps
  cat build/test-failures.log
  [[ $skipped == 0 ]] || echo "$skipped tests were skipped."
  echo "$passed passed, $failed failed"
  [[ $failed == 0 && $passed != 0 ]]
}
