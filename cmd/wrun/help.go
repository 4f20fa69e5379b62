package main

import (
	"fmt"
	"strings"
)

const usage = `wrun runs WebAssembly modules as the ranks of an MPI job.

Usage:
  wrun [flags] PROGRAM [args] [: [-n N] PROGRAM [args]]...
  wrun cc|c++|fc ARGS    compile and link, like mpicc, mpicxx and mpif90
  wrun scale -n 1,2,4,8 PROGRAM [args]
                         simulate a speed-up curve: see wrun scale --help
  wrun grade EXERCISE SUBMISSION...
                         score submissions: see wrun grade --help
  wrun serve [COURSE]    a playground or a class, in a browser: see wrun serve --help
  wrun setup [c|fortran] install the C and C++ toolchain, or Fortran's too; needs no root
  wrun doctor            say which toolchains were found, and how to install the rest

PROGRAM is a module, or C, C++ or Fortran source or a Go package, which is built first.
A program linked without a .wasm suffix also runs as ./prog. WRUN_FLAGS holds flags for every run.

Examples:
  wrun -n 4 ring.c
  wrun -n 4 --dir data:ro --timeout 10s sort.wasm data/input.txt
  wrun -n 8 --nodes 2 ./gopackage
  wrun -H alpha:4,beta:4 stencil.wasm
  wrun -n 1 manager.wasm : -n 7 worker.wasm
`

func help() string {
	var text strings.Builder
	text.WriteString(usage)
	for _, section := range sections {
		fmt.Fprintf(&text, "\n%s:\n", section.title)
		for _, f := range section.flags {
			if f.help != "" {
				fmt.Fprintf(&text, "  %-24s %s\n", dashed(f.name())+" "+f.values, f.help)
			}
		}
	}
	text.WriteString("\nThe spellings of mpirun and mpiexec work too, such as -np, -H, -f, -genv and --oversubscribe.\n")
	return text.String()
}

func dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}
