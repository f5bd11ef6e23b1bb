# shellcheck shell=bash

# expect CODE PATTERN COMMAND...: the command exits with the code, and its stderr and stdout match the glob.
expect() {
  local code=$1 pattern=$2 actual=0 output
  shift 2
  output=$("$@" 2>&1) || actual=$?
  # shellcheck disable=SC2053 # The pattern is a glob.
  if [[ $actual != "$code" || $output != $pattern ]]; then
    printf 'FAILED: %s\nexpected exit %s and %s, but got exit %s and:\n%s\n' "$*" "$code" "$pattern" "$actual" "$output"
    exit 1
  fi
  echo "ok: $*"
}
