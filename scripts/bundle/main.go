// Command bundle makes the toolchain folder of a Linux release, for scripts/release:
//
//	go run ./scripts/bundle GOARCH DIR
//
// DIR is the folder that holds the release's wrun.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"wrun/internal/folders"
	"wrun/serve/page"
	"wrun/toolchain"
)

func main() {
	if err := bundle(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bundle:", err)
		os.Exit(1)
	}
}

func bundle(ctx context.Context, args []string) error {
	if len(args) != 2 || runtime.GOOS != "linux" {
		return errors.New("usage, on Linux: bundle GOARCH DIR")
	}
	tools := toolchain.Toolchain{Stdout: os.Stderr, Stderr: os.Stderr}
	if err := tools.Setup(ctx, toolchain.C); err != nil {
		return err
	}
	dir := filepath.Join(args[1], folders.BundleName)
	if err := tools.Bundle(ctx, args[0], dir); err != nil {
		return err
	}
	return page.Build(ctx, dir)
}
