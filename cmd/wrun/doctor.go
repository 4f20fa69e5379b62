package main

import (
	"context"
	"fmt"

	"wrun/host"
	"wrun/toolchain"
)

// doctor reports on the toolchains, and then on the walls, which it finds out about by raising them.
func doctor(ctx context.Context, tools toolchain.Toolchain) error {
	if err := tools.Doctor(ctx); err != nil {
		return err
	}
	report := "\nWalls around ranks:\n  WebAssembly  up\n"
	for _, wall := range host.RaiseWalls() {
		state := "up"
		if wall.Err != nil {
			state = "down: " + wall.Err.Error()
		}
		report += fmt.Sprintf("  %-11s  %s\n", wall.Name, state)
	}
	_, err := fmt.Fprint(tools.Stdout, report)
	return err
}
