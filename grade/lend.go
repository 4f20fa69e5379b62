package grade

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"wrun/toolchain"
)

// lendToolchain gives the build user a copy of the C and C++ toolchain, if that user cannot reach the original.
// wrun setup installs it in a home folder, and root's is closed to others.
func (c *compiler) lendToolchain() error {
	original, err := toolchain.Installed(toolchain.C)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(original.Folders, isPrivate) {
		c.toolchain = filepath.Join(c.builder.cacheDir, fmt.Sprintf("toolchain-%.8x", sha256.Sum256([]byte(original.Identity))))
		if err := copyToolchain(c.toolchain); err != nil {
			return fmt.Errorf("copy the toolchain for --build-user: %w", err)
		}
		c.Folders = slices.DeleteFunc(c.Folders, func(folder string) bool { return slices.Contains(original.Folders, folder) })
		c.Folders = append(c.Folders, c.toolchain)
	}
	if i := slices.IndexFunc(c.Folders, isPrivate); i >= 0 {
		return fmt.Errorf("--build-user cannot reach %s: keep compilers and XDG_CACHE_HOME where all users may read", c.Folders[i])
	}
	return nil
}

// copyToolchain makes dir, whole or not at all, unless it is there.
func copyToolchain(dir string) error {
	if _, err := os.Stat(dir); err == nil {
		return nil
	}
	partial, err := os.MkdirTemp(filepath.Dir(dir), "partial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(partial)
	if err := toolchain.Copy(partial); err != nil {
		return err
	}
	if err := os.Rename(partial, dir); err != nil && !os.IsExist(err) { // another batch may have been quicker
		return err
	}
	return nil
}

// isPrivate reports whether a path, or a folder on the way to it, is closed to users in general.
func isPrivate(path string) bool {
	const othersRead, othersEnter = 0o004, 0o001
	path, _ = filepath.EvalSymlinks(path) // empty if there is no such file
	for needed := os.FileMode(othersRead); path != "/"; path, needed = filepath.Dir(path), othersEnter {
		info, err := os.Stat(path)
		if err != nil || info.Mode()&needed == 0 {
			return true
		}
	}
	return false
}
