// Package zig finds or installs the one release of Zig that wrun builds with. wrun uses nothing of the
// language: Zig is a small download that holds clang, its linker, and the sources of musl and libc++.
package zig

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"

	"wrun/internal/pattern"
	"wrun/toolchain/internal/conda"
)

// Version is pinned, because another compiler would give a program other step counts.
const Version = "0.15.2"

// Folder is the name of Zig's folder within a toolchain's.
const Folder = "zig-" + Version

// Program returns the path of the executable in a folder of Zig's.
func Program(dir string) string {
	return filepath.Join(dir, "bin", "zig")
}

// IsInstalled reports whether Install has run to its end in a folder, and the executable is still the one that it found.
// One from PATH may since have been upgraded.
func IsInstalled(dir string) bool {
	name, err := marker(dir)
	if err == nil {
		_, err = os.Stat(name)
	}
	return err == nil
}

// marker names an empty file after the executable's size, which a copy keeps and another version has not.
func marker(dir string) (string, error) {
	info, err := os.Stat(Program(dir))
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "installed-"+strconv.FormatInt(info.Size(), 10)), nil
}

func markInstalled(dir string) error {
	name, err := marker(dir)
	if err != nil {
		return err
	}
	return os.WriteFile(name, nil, 0o644)
}

// An Installation is what a Zig says about itself.
type Installation struct {
	// Program is the executable itself, and not a link or a script that starts it.
	Program string
	// Lib holds the sources of the C and C++ libraries.
	Lib string
}

var envField = pattern.New(`(?m)^\s*\.(\w+) = (".*"),$`)

// Inspect runs a Zig, and refuses it unless it is of the right version.
func Inspect(ctx context.Context, program string) (Installation, error) {
	cmd := exec.CommandContext(ctx, program, "env")
	cmd.Dir = "/" // Zig gives paths relative to where it runs
	// Zig wants a name for its cache even where there is no home folder. It writes nothing there.
	cmd.Env = append(os.Environ(), "ZIG_GLOBAL_CACHE_DIR="+os.TempDir())
	said, err := cmd.CombinedOutput()
	if err != nil {
		return Installation{}, fmt.Errorf("%s does not run: %w %s", program, err, bytes.TrimSpace(said))
	}
	fields := map[string]string{}
	for _, match := range envField().FindAllStringSubmatch(string(said), -1) {
		fields[match[1]], _ = strconv.Unquote(match[2])
	}
	if fields["version"] != Version {
		return Installation{}, fmt.Errorf("%s is not Zig %s", program, Version)
	}
	return Installation{Program: filepath.Join("/", fields["zig_exe"]), Lib: filepath.Join("/", fields["lib_dir"])}, nil
}

// An Installer puts Zig in a folder. The caller must keep other processes from doing the same.
type Installer struct {
	dir      string
	log      io.Writer
	foreign  bool // Zig is for another machine, and cannot be run here
	platform platform
	site     string // where the archives are
}

// NewInstaller returns an installer of the Zig for this system and the processor that Go calls arch.
// It tells log what it is doing.
func NewInstaller(dir, arch string, log io.Writer) Installer {
	return Installer{dir: dir, log: log, foreign: arch != runtime.GOARCH, platform: platforms[runtime.GOOS+"/"+arch], site: site}
}

// Install makes Program(dir) lead to the right Zig, unless it does already. It takes the one on PATH,
// else conda-forge's, else Zig's own archive.
func (in Installer) Install(ctx context.Context) error {
	if IsInstalled(in.dir) {
		return nil
	}
	if err := os.RemoveAll(in.dir); err != nil {
		return err
	}
	link := Program(in.dir)
	if err := os.MkdirAll(filepath.Dir(link), 0o755); err != nil {
		return err
	}
	target, err := in.obtain(ctx)
	if err != nil {
		return err
	}
	if err := os.Symlink(target, link); err != nil {
		return err
	}
	return markInstalled(in.dir)
}

// obtain returns the path of a Zig: an absolute one, or one relative to the folder of Program(dir).
func (in Installer) obtain(ctx context.Context) (string, error) {
	if onPath, err := exec.LookPath("zig"); err == nil && !in.foreign {
		found, err := Inspect(ctx, onPath)
		if err == nil {
			in.say("Using Zig %s from PATH, %s", Version, onPath)
			return found.Program, nil
		}
		in.say("Passing over the Zig on PATH: %v", err)
	}
	if in.platform.name == "" {
		return "", fmt.Errorf("wrun knows no download of Zig for this kind of machine: put Zig %s on PATH", Version)
	}
	if _, err := conda.Find(); errors.Is(err, conda.ErrMissing) {
		url := in.site + in.platform.archive()
		in.say("Downloading %s", url)
		return "../release/zig", download(ctx, url, in.platform.sha256, filepath.Join(in.dir, "release"), in.log)
	}
	in.say("Installing Zig %s from conda-forge", Version)
	packages := conda.Environment{Prefix: filepath.Join(in.dir, "conda"), Packages: []string{"zig=" + Version}}
	if in.foreign {
		packages.Platform = in.platform.conda
	}
	return "../conda/bin/zig", packages.Create(ctx)
}

func (in Installer) say(format string, args ...any) {
	_, _ = fmt.Fprintf(in.log, format+"\n", args...)
}
