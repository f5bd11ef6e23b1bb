# The half of ./weft that only a checkout needs: builds the jars when they are missing or stale, and sets class_path.
# shellcheck shell=bash disable=SC2034,SC2154 # The caller gives root, module and fail, and reads class_path.

main_jar=$root/$module/target/weft-${module##*/}.jar
# Maven writes this file last, so its age is the age of the build.
dependencies=$root/$module/target/classpath.txt

is_built() {
  [[ -f $main_jar && -f $dependencies ]] || return 1
  local jars jar changed
  # A checkout that was copied still names the jars of its original.
  [[ $(<"$dependencies") == *"$root/compiler/core/target/"* ]] || return 1
  IFS=: read -ra jars <<<"$(<"$dependencies")"
  for jar in "${jars[@]}"; do
    [[ -e $jar ]] || return 1
  done
  # Folders count too: deleting a source file changes nothing else.
  changed=$(cd "$root" && find pom.xml compiler runtime-cpu runtime-cuda models samples "$module" -name target -prune -o \
    \( -name pom.xml -o -path '*/src/main/*' \) -newer "$dependencies" -print -quit)
  [[ -z $changed ]]
}

build() {
  command -v mvn >/dev/null || fail "Weft is not built yet, and Maven (mvn) is not on the PATH. Install Maven 3.8 or newer."
  echo "weft: building with Maven" >&2
  local log=$root/target/launcher-build.log
  if ! (cd "$root" && mvn --batch-mode --quiet -Dmaven.test.skip -pl "$module" -am package) </dev/null >"$log" 2>&1; then
    cat "$log" >&2
    fail "the build failed"
  fi
}

if ! is_built; then
  mkdir -p "$root/target"
  (
    if command -v flock >/dev/null; then
      flock 9 # of several commands started at once, one builds and the others wait
    fi
    is_built || build
  ) 9>"$root/target/launcher.lock"
fi

class_path=$main_jar:$(<"$dependencies")
