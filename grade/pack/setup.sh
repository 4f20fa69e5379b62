#!/usr/bin/env bash
# Gradescope runs this once, to build the autograder's image.
set -euo pipefail
source=$(dirname "$(realpath "$0")")
install -m 755 "$source/wrun" /usr/local/bin/wrun

export DEBIAN_FRONTEND=noninteractive
apt-get update
if ! apt-get install -y clang-19 lld-19 wasi-libc libclang-rt-19-dev-wasm32 libc++-19-dev-wasm32 libc++abi-19-dev-wasm32; then
  # Ubuntu 22.04 has no clang that is new enough.
  apt-get install -y curl ca-certificates
  mkdir -p /opt/wasi-sdk
  curl -fsSL https://github.com/WebAssembly/wasi-sdk/releases/download/wasi-sdk-25/wasi-sdk-25.0-x86_64-linux.tar.gz |
    tar -xz --strip-components=1 -C /opt/wasi-sdk
fi

# Grading a program now compiles wrun's SDK for all students, and shows the teacher at once if grading cannot work here.
trial=$(mktemp -d)
cd "$trial"
mkdir -p source/exercise submission results
printf 'version = 1\n[[case]]\nname = "trial run"\nranks = 2\nexpected = ""\n' >source/exercise/exercise.toml
echo 'int main(void) { return 0; }' >submission/trial.c
bash "$source/run_autograder"
grep -q '"status": "passed"' results/results.json
rm -r "$trial"
