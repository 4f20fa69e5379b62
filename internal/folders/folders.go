// Package folders says where wrun keeps its own files.
package folders

import (
	"fmt"
	"os"
	"path/filepath"
)

const (
	// ToolchainVariable is the environment variable that chooses the toolchain's folder.
	ToolchainVariable = "WRUN_TOOLCHAIN"
	// BundleName is the name of the toolchain's folder where it comes with wrun, beside the executable.
	BundleName = "wrun-toolchain"
)

// Cache returns the folder of all of wrun's caches.
func Cache() (string, error) {
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "wrun"), err
}

// Toolchain returns the folder that `wrun setup` installs to.
func Toolchain() (string, error) {
	if chosen := os.Getenv(ToolchainVariable); chosen != "" {
		return filepath.Abs(chosen)
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("no folder for the toolchain: set %s (%w)", ToolchainVariable, err)
	}
	return filepath.Abs(usualToolchain(user))
}

func usualToolchain(home string) string { return filepath.Join(home, ".local", "share", "wrun") }

// Bundle returns where the toolchain is if it came with the wrun at the given path.
func Bundle(wrun string) string {
	if real, err := filepath.EvalSymlinks(wrun); err == nil {
		wrun = real
	}
	return filepath.Join(filepath.Dir(wrun), BundleName)
}

// Trusted returns every place from which this or a later run of wrun may take machine code. Some may not exist yet.
func Trusted() []string {
	var places []string
	if cache, err := Cache(); err == nil {
		places = append(places, cache)
	}
	if tools, err := Toolchain(); err == nil {
		places = append(places, tools)
	}
	// A run with another environment uses the usual places.
	if home, err := os.UserHomeDir(); err == nil {
		places = append(places, filepath.Join(home, ".cache", "wrun"), usualToolchain(home))
	}
	if self, err := os.Executable(); err == nil {
		places = append(places, self, Bundle(self))
	}
	return places
}
