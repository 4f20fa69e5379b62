// Package prelude makes a module into a file that the system can run: three lines of shell in front of it hand the file to wrun.
package prelude

import (
	"bytes"

	"wrun/internal/shell"
)

// Flag is the first argument with which a prelude starts wrun. The program's path and its arguments follow.
const Flag = "--run-executable"

// Start tells a prelude from any other script. bash refuses a script with a zero byte in its first two lines.
const Start = "#!/bin/sh\n# A WebAssembly module for wrun follows these lines.\n"

// For returns a prelude that starts the wrun at the given path or, once that is gone, the one on PATH.
// The shell never reads past it.
func For(wrun string) []byte {
	choose := "wrun=" + shell.Join(wrun) + `; [ -x "$wrun" ] || wrun=wrun; `
	return []byte(Start + choose + `exec "$wrun" ` + Flag + ` "$0" "$@"` + "\n")
}

// Skip returns the module in a file, whether or not a prelude comes first.
func Skip(file []byte) []byte {
	if !bytes.HasPrefix(file, []byte(Start)) {
		return file
	}
	// A module starts with a zero byte, and no path holds one.
	module := bytes.IndexByte(file, 0)
	if module < 0 {
		return file
	}
	return file[module:]
}
