package toolchain

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"wrun/toolchain/internal/zig"
)

// Copy fills a new folder with as much of the installed C and C++ toolchain as compiling needs.
// folders.ToolchainVariable may then name it.
func Copy(dir string) error {
	found, err := findTools()
	if err != nil {
		return err
	}
	return found.copyTo(dir)
}

// Bundle is Copy for other machines, whose processor Go calls arch and whose system is this one's.
// It installs the Zig for another processor if need be. The sysroot is the same for all.
func (t Toolchain) Bundle(ctx context.Context, arch, dir string) error {
	r, err := t.resolved()
	if err != nil {
		return err
	}
	found, err := findTools()
	if err != nil {
		return err
	}
	if arch != runtime.GOARCH {
		err := r.inHome(ctx, func(ctx context.Context, home string) error {
			foreign := filepath.Join(home, zig.Folder+"-"+arch)
			found.zig = zig.Program(foreign)
			return zig.NewInstaller(foreign, arch, r.Stdout).Install(ctx)
		})
		if err != nil {
			return err
		}
	}
	if err := zig.CheckPortable(found.zig); err != nil {
		return err
	}
	return found.copyTo(dir)
}

func (t tools) copyTo(dir string) error {
	if err := zig.Copy(t.zig, filepath.Join(dir, zig.Folder)); err != nil {
		return err
	}
	if err := os.CopyFS(sysrootIn(dir), os.DirFS(string(t.sysroot))); err != nil {
		return err
	}
	// The copy is for all users, whatever the umask.
	return filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		if info.Mode()&0o100 != 0 {
			return os.Chmod(path, 0o755)
		}
		return os.Chmod(path, 0o644)
	})
}
