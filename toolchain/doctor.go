package toolchain

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"text/tabwriter"
)

// Doctor writes to Stdout, for each language, the toolchain that was found or
// the command that installs it.
func (t Toolchain) Doctor(ctx context.Context) error {
	r, err := t.resolved()
	if err != nil {
		return err
	}
	sdk, err := r.unpackSDK()
	if err != nil {
		return err
	}
	var report strings.Builder
	for _, check := range []struct {
		language string
		describe func(context.Context) (string, error)
	}{{"C", describeC}, {"C++", describeCXX}, {"Fortran", describeFortran}, {"Go", describeGo}} {
		if found, err := check.describe(ctx); err != nil {
			fmt.Fprintf(&report, "%s\tmissing\t%v\n", check.language, err)
		} else {
			fmt.Fprintf(&report, "%s\tok\t%s\n", check.language, found)
		}
	}
	fmt.Fprintf(&report, "SDK\tok\t%s\n", sdk)
	table := tabwriter.NewWriter(r.Stdout, 0, 0, 2, ' ', 0)
	if _, err := table.Write([]byte(report.String())); err != nil {
		return err
	}
	return table.Flush()
}

func describeC(ctx context.Context) (string, error) {
	found, err := findTools()
	if err != nil {
		return "", err
	}
	version, err := describeCommand(ctx, found.zig, "version")
	return "clang of Zig " + version, err
}

func describeCXX(context.Context) (string, error) {
	found, err := findTools()
	return "libc++ (" + string(found.sysroot) + ")", err
}

func describeFortran(ctx context.Context) (string, error) {
	found, err := findFlang()
	if err != nil {
		return "", err
	}
	return describeCommand(ctx, found.path, "--version")
}

func describeGo(ctx context.Context) (string, error) {
	path, err := findGo()
	if err != nil {
		return "", err
	}
	return describeCommand(ctx, path, "version")
}

func describeCommand(ctx context.Context, path, versionFlag string) (string, error) {
	said, err := exec.CommandContext(ctx, path, versionFlag).Output()
	if err != nil {
		return "", fmt.Errorf("%s does not run: %w", path, err)
	}
	version, _, _ := strings.Cut(string(said), "\n")
	return fmt.Sprintf("%s (%s)", version, path), nil
}
