package toolchain

import (
	"context"
	"errors"
)

// compileFortran makes a unit's output.
func (d *driver) compileFortran(context.Context, unit) error {
	return errors.New("this build of wrun cannot compile Fortran")
}

// fortranObjects returns what a program with Fortran in it links against, for the linker to take on demand.
func (d *driver) fortranObjects(ctx context.Context) ([]string, error) {
	return d.sdkObjects(ctx, "fortran/*/*.c")
}

// queryFortran answers --version and the other flags that need no input.
func (d *driver) queryFortran(ctx context.Context, inv *invocation) error {
	compiler, err := findFlang()
	if err != nil {
		return err
	}
	return run(d.command(ctx, compiler.path, inv.flags...))
}
