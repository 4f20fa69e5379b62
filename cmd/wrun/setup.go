package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"wrun/toolchain"
)

const setupUsage = `Usage:
  wrun setup [c]       install the C and C++ toolchain
  wrun setup fortran   install Fortran's too

It needs no root, and writes to ~/.local/share/wrun, or to the folder that WRUN_TOOLCHAIN names.
`

// setup is wrun setup.
func setup(ctx context.Context, tools toolchain.Toolchain, args []string) error {
	switch strings.ToLower(strings.Join(args, " ")) {
	case "", "c", "c++":
		return tools.Setup(ctx, toolchain.C)
	case "fortran":
		return tools.Setup(ctx, toolchain.Fortran)
	case "-h", "-help", "--help":
		_, err := fmt.Print(setupUsage)
		return err
	}
	return usageError{errors.New("setup takes c, which is for C++ too, or fortran")}
}
