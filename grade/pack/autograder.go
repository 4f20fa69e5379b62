package pack

import (
	"archive/zip"
	"compress/flate"
	"context"
	"debug/elf"
	_ "embed"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"wrun/grade/exercise"
	"wrun/internal/folders"
	"wrun/toolchain"
)

var (
	//go:embed setup.sh
	setup []byte
	//go:embed run_autograder
	runAutograder []byte
)

// Autograder writes the zip that Gradescope takes: all the cases, its two scripts, wrun itself, and the C and C++
// toolchain. That is the one that came with the given wrun, or else the one that is installed here.
func Autograder(ctx context.Context, w io.Writer, e *exercise.Exercise, wrun string) error {
	if err := checkExecutable(wrun); err != nil {
		return err
	}
	cases, err := e.Export(true)
	if err != nil {
		return err
	}
	files := map[string][]byte{"setup.sh": setup, "run_autograder": runAutograder}
	if files["wrun"], err = os.ReadFile(wrun); err != nil {
		return err
	}
	for name, content := range cases {
		files["exercise/"+name] = content
	}
	archive := zip.NewWriter(w)
	// The toolchain has some 400 MB, which the default level takes several times as long to make little smaller.
	archive.RegisterCompressor(zip.Deflate, newCompressor())
	for _, name := range slices.Sorted(maps.Keys(files)) {
		mode := fs.FileMode(0o644)
		if path.Dir(name) == "." {
			mode = 0o755
		}
		if err := add(archive, name, mode, files[name]); err != nil {
			return err
		}
	}
	if err := addToolchain(ctx, archive, wrun); err != nil {
		return err
	}
	return archive.Close()
}

// newCompressor returns a quick compressor that keeps its tables from one file to the next.
func newCompressor() zip.Compressor {
	compressor, _ := flate.NewWriter(nil, flate.BestSpeed) // the level is valid
	return func(w io.Writer) (io.WriteCloser, error) {
		compressor.Reset(w)
		return compressor, nil
	}
}

func add(archive *zip.Writer, name string, mode fs.FileMode, content []byte) error {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate}
	header.SetMode(mode)
	file, err := archive.CreateHeader(header)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return err
}

func addToolchain(ctx context.Context, archive *zip.Writer, wrun string) error {
	bundle := folders.Bundle(wrun)
	if _, err := os.Stat(bundle); err != nil {
		if runtime.GOOS != "linux" {
			return fmt.Errorf("there is no %s: unpack the whole release for Linux on amd64, and give --wrun-path its wrun", bundle)
		}
		if bundle, err = os.MkdirTemp("", "wrun-bundle-"); err != nil {
			return err
		}
		defer os.RemoveAll(bundle)
		if err := (toolchain.Toolchain{}).Bundle(ctx, "amd64", bundle); err != nil {
			return err
		}
	}
	return fs.WalkDir(os.DirFS(bundle), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, err := os.ReadFile(filepath.Join(bundle, name))
		if err != nil {
			return err
		}
		return add(archive, path.Join(folders.BundleName, name), info.Mode().Perm(), content)
	})
}

func checkExecutable(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if program, err := elf.NewFile(file); err != nil || program.Machine != elf.EM_X86_64 || program.Section(".interp") != nil {
		return fmt.Errorf("%s is not a static wrun for Linux on amd64, which Gradescope needs: "+
			"give --wrun-path one from a release, or one built with CGO_ENABLED=0 GOOS=linux GOARCH=amd64", path)
	}
	return nil
}
