package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"wrun/toolchain"
)

const setupUsage = `Usage:
  wrun setup [c]       install the C and C++ toolchain, and with npm the editor of wrun serve
  wrun setup fortran   install Fortran's too

It needs no root, and writes to ~/.local/share/wrun, or to the folder that WRUN_TOOLCHAIN names.
`

// setup is wrun setup.
func setup(ctx context.Context, tools toolchain.Toolchain, args []string) error {
	switch strings.ToLower(strings.Join(args, " ")) {
	case "", "c", "c++":
		return setupWithPage(ctx, tools, toolchain.C)
	case "fortran":
		return setupWithPage(ctx, tools, toolchain.Fortran)
	case "-h", "-help", "--help":
		_, err := fmt.Print(setupUsage)
		return err
	}
	return usageError{errors.New("setup takes c, which is for C++ too, or fortran")}
}

// setupWithPage succeeds without the editor, which only wrun serve needs.
func setupWithPage(ctx context.Context, tools toolchain.Toolchain, language toolchain.Language) error {
	if err := tools.Setup(ctx, language); err != nil {
		return err
	}
	if _, err := ensurePage(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "wrun: all is ready but wrun serve:", err)
	}
	return ctx.Err()
}
