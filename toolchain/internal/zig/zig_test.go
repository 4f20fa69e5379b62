package zig

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/ulikunitz/xz"
)

// fakeZig is a script that answers "zig env" as that version does.
func fakeZig(version string) string {
	return "#!/bin/sh\n" + `printf '.{\n    .zig_exe = "%s",\n    .lib_dir = "opt/caf\\xc3\\xa9/lib",\n    .version = "` + version + `",\n}\n' "$0"` + "\n"
}

// release returns an archive that is laid out as Zig's, with one more file of the given name.
func release(t *testing.T, other string) []byte {
	var packed bytes.Buffer
	compressor, err := xz.NewWriter(&packed)
	check(t, err)
	archive := tar.NewWriter(compressor)
	check(t, archive.WriteHeader(&tar.Header{Name: "zig-release/", Typeflag: tar.TypeDir, Mode: 0o755}))
	for _, name := range []string{"zig", other} {
		text := fakeZig(Version)
		check(t, archive.WriteHeader(&tar.Header{Name: "zig-release/" + name, Mode: 0o755, Size: int64(len(text))}))
		_, err := io.WriteString(archive, text)
		check(t, err)
	}
	check(t, archive.Close())
	check(t, compressor.Close())
	return packed.Bytes()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newInstaller returns an installer for a machine with nothing on PATH but the scripts, whose only server is the handler.
func newInstaller(t *testing.T, scripts map[string]string, pinned []byte, serve http.HandlerFunc) (Installer, *strings.Builder) {
	bin := t.TempDir()
	for name, text := range scripts {
		check(t, os.WriteFile(filepath.Join(bin, name), []byte(text), 0o755))
	}
	t.Setenv("PATH", bin)
	t.Setenv("MAMBA_EXE", "")
	t.Setenv("CONDA_EXE", "")
	server := httptest.NewServer(serve)
	t.Cleanup(server.Close)
	log := &strings.Builder{}
	in := NewInstaller(filepath.Join(t.TempDir(), Folder), runtime.GOARCH, log)
	in.site = server.URL
	in.platform.sha256 = fmt.Sprintf("%x", sha256.Sum256(pinned))
	return in, log
}

func TestTheArchiveIsTheLastResort(t *testing.T) {
	archive := release(t, "lib/libc/stdio.h")
	requests := make(chan string, 2)
	in, log := newInstaller(t, map[string]string{"zig": fakeZig("0.14.1")}, archive, func(w http.ResponseWriter, r *http.Request) {
		requests <- r.URL.Path
		_, _ = w.Write(archive)
	})
	check(t, in.Install(t.Context()))
	check(t, in.Install(t.Context()))

	if want := "/0.15.2/zig-" + in.platform.name + "-0.15.2.tar.xz"; len(requests) != 1 || <-requests != want {
		t.Errorf("want one request, for %s", want)
	}
	found, err := Inspect(t.Context(), Program(in.dir))
	if err != nil || found.Lib != "/opt/café/lib" {
		t.Errorf("got %+v, %v", found, err)
	}
	_, err = os.Stat(filepath.Join(in.dir, "release/lib/libc/stdio.h"))
	check(t, err)
	if !strings.Contains(log.String(), "is not Zig 0.15.2") || !strings.Contains(log.String(), ": 100%\n") {
		t.Errorf("the log is:\n%s", log)
	}
}

func TestAFailedDownloadInstallsNothing(t *testing.T) {
	good, escaping := release(t, "LICENSE"), release(t, "../../escaped")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	for _, c := range []struct {
		want   string
		pinned []byte
		serve  http.HandlerFunc
	}{
		{"404", good, http.NotFound},
		{"is not Zig's release", good, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(escaping) }},
		{"not a plain file within", escaping, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(escaping) }},
		{"unexpected EOF", good, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", fmt.Sprint(len(good)))
			_, _ = w.Write(good[:10])
		}},
		{"canceled", good, func(_ http.ResponseWriter, r *http.Request) {
			interrupt()
			<-r.Context().Done()
		}},
	} {
		in, _ := newInstaller(t, nil, c.pinned, c.serve)
		if err := in.Install(ctx); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
		if IsInstalled(in.dir) {
			t.Errorf("%s: Zig counts as installed", c.want)
		}
	}
}

func TestPathComesBeforeCondaAndCondaBeforeTheArchive(t *testing.T) {
	// The installer's fifth argument is the prefix.
	const installer = "#!/bin/sh\nPATH=/usr/bin:/bin\nmkdir -p \"$5/bin\" \"$5/conda-meta\"\ncp \"$0.zig\" \"$5/bin/zig\"\necho \"$@\" >\"$5/asked\"\n"
	noServer := func(http.ResponseWriter, *http.Request) { t.Error("the archive was asked for") }

	in, _ := newInstaller(t, map[string]string{"zig": fakeZig(Version), "micromamba": "#!/bin/sh\nexit 1\n"}, nil, noServer)
	check(t, in.Install(t.Context()))
	if target, _ := os.Readlink(Program(in.dir)); target != filepath.Join(os.Getenv("PATH"), "zig") {
		t.Errorf("the link leads to %q", target)
	}
	check(t, os.WriteFile(Program(in.dir), []byte(fakeZig("0.16.0-dev")), 0o755))
	if IsInstalled(in.dir) {
		t.Error("an upgrade of the Zig on PATH goes unnoticed")
	}

	for _, name := range []string{"micromamba", "conda"} {
		in, _ := newInstaller(t, map[string]string{name: installer, name + ".zig": fakeZig(Version)}, nil, noServer)
		check(t, in.Install(t.Context()))
		_, err := Inspect(t.Context(), Program(in.dir))
		check(t, err)
		asked, _ := os.ReadFile(filepath.Join(in.dir, "conda/asked"))
		if !strings.HasSuffix(string(asked), "--override-channels --channel conda-forge zig=0.15.2\n") {
			t.Errorf("%s was asked %q", name, asked)
		}
	}

	in, _ = newInstaller(t, map[string]string{"conda": "#!/bin/sh\necho no space\nexit 1\n"}, nil, noServer)
	if err := in.Install(t.Context()); err == nil || !strings.Contains(err.Error(), "no space") {
		t.Errorf("got %v", err)
	}
}
