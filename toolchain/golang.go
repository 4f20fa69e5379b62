package toolchain

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"wrun/internal/cache"
)

const (
	sdkModule    = "wrun"
	sdkGoVersion = "1.24" // the first with go:wasmexport
	installGo    = "install Go " + sdkGoVersion + " or later"
)

func findGo() (string, error) {
	path, err := exec.LookPath("go")
	if err != nil {
		return "", errors.New("the go command was not found: " + installGo)
	}
	return path, nil
}

// buildGo builds a package's folder or a single file. The go command itself
// knows whether the module it wrote last time is still current.
func (t *Toolchain) buildGo(ctx context.Context, program string) (string, error) {
	goCommand, err := findGo()
	if err != nil {
		return "", err
	}
	source := t.path(program)
	folder, targets := source, []string{"."}
	files, _ := fs.Glob(os.DirFS(source), "*.go")
	if filepath.Ext(source) == ".go" {
		folder = filepath.Dir(source)
		files = []string{"./" + filepath.Base(source)}
		targets = files
	} else if len(files) == 0 {
		return "", fmt.Errorf("%s is a folder with no Go files: name a module, a source file or a Go package", program)
	}
	goTool := func(args ...string) *exec.Cmd {
		cmd := t.command(ctx, goCommand, args...)
		cmd.Dir = folder
		cmd.Env = append(cmd.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0")
		return cmd
	}
	dir := cache.Folder(t.CacheDir, "go", source)
	module := filepath.Join(dir, moduleName(source))
	return module, cache.Locked(dir, func() error {
		var modules bytes.Buffer
		list := goTool("list", "-m", "-f", "{{.Path}}\t{{.GoVersion}}\t{{.Dir}}")
		list.Stdout = &modules
		if err := run(list); err != nil {
			return err
		}
		workspace, err := t.writeWorkspace(dir, modules.String())
		if err != nil {
			return err
		}
		if strings.HasPrefix(modules.String(), "command-line-arguments\t") {
			targets = files // outside any module, the go command takes files and no folder
		}
		// Build mode exe makes an error of a package that is not a program.
		build := goTool("build", "-buildvcs=false", "-buildmode=exe", "-o", module)
		if workspace != "" {
			// A workspace allows no other mode, whatever GOFLAGS says.
			build.Args = append(build.Args, "-mod=readonly")
			build.Env = append(build.Env, "GOWORK="+workspace)
		}
		build.Args = append(build.Args, targets...)
		return run(build)
	})
}

// writeWorkspace joins the user's modules and the SDK in a go.work file, which
// lets them import it with no change to their go.mod and no download. It writes
// nothing if the SDK is among them already.
func (t *Toolchain) writeWorkspace(dir, modules string) (string, error) {
	goVersion, uses := sdkGoVersion, ""
	for line := range strings.Lines(modules) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), "\t", 3)
		if len(fields) < 3 || fields[2] == "" {
			continue // a file outside any module
		}
		if fields[0] == sdkModule {
			return "", nil
		}
		if version.Compare("go"+fields[1], "go"+goVersion) > 0 {
			goVersion = fields[1]
		}
		uses += fmt.Sprintf("use %q\n", fields[2])
	}
	sdk, err := t.unpackSDK()
	if err != nil {
		return "", err
	}
	workspace := filepath.Join(dir, "go.work")
	return workspace, os.WriteFile(workspace, fmt.Appendf(nil, "go %s\n%suse %q\n", goVersion, uses, sdk), 0o644)
}
