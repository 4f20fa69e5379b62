#!/usr/bin/env bash
# Gradescope runs this once, to build the autograder's image. All that it needs is in the zip.
set -euo pipefail
source=$(dirname "$(realpath "$0")")

# The compiler's user may not enter /autograder, so wrun and its toolchain go elsewhere.
prefix=/usr/local
umask 022
mkdir -p "$prefix/lib/wrun" "$prefix/bin"
cp -r "$source/wrun" "$source/wrun-toolchain" "$prefix/lib/wrun"
chmod -R a+rX "$prefix/lib/wrun"
chmod a+x "$prefix"/lib/wrun/{wrun,wrun-toolchain/*/bin/zig}
ln -sf "$prefix/lib/wrun/wrun" "$prefix/bin/wrun"

# Grading a program now compiles wrun's SDK for all students, and shows the teacher at once if grading cannot work here.
trial=$(mktemp -d)
cd "$trial"
mkdir -p source/exercise submission results
printf 'version = 1\n[[case]]\nname = "trial run"\nranks = 2\nexpected = ""\n' >source/exercise/exercise.toml
echo 'int main(void) { return 0; }' >submission/trial.c
bash "$source/run_autograder"
grep -q '"status": "passed"' results/results.json
rm -r "$trial"
