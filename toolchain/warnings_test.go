package toolchain

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"testing"

	"golang.org/x/sync/errgroup"
)

// TestSDKHasNoWarnings reads each file with the flags that it is built with. It goes by the files of the checkout,
// so one that is not embedded fails too.
func TestSDKHasNoWarnings(t *testing.T) {
	resolved, err := Toolchain{CacheDir: t.TempDir(), Stderr: t.Output()}.resolved()
	must(t, err)
	d, err := resolved.newDriver()
	must(t, err)
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU())
	err = fs.WalkDir(os.DirFS("../guest-sdk"), ".", func(source string, _ fs.DirEntry, err error) error {
		if extension := path.Ext(source); extension == ".c" || extension == ".cpp" {
			group.Go(func() error {
				return d.runClang(t.Context(), d.sdkFlags(source), []string{"-fsyntax-only", "-Werror", filepath.Join(d.sdk, source)})
			})
		}
		return err
	})
	must(t, group.Wait())
	must(t, err)
}
