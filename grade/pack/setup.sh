#!/usr/bin/env bash
# Gradescope runs this once, to build the autograder's image.
set -euo pipefail
source=/autograder/source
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
mkdir "$trial/submission" "$trial/results"
echo 'int main(void) { return 0; }' >"$trial/submission/trial.c"
cp -r "$source" "$trial/source"
(cd "$trial" && bash source/run_autograder)
rm -r "$trial"
