package zig

import (
	"archive/tar"
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/ulikunitz/xz"

	"wrun/internal/progress"
)

// A platform is a kind of machine that Zig is released for.
type platform struct {
	name   string // in the name of Zig's archive
	conda  string
	sha256 string // of the archive
}

var platforms = map[string]platform{
	"linux/amd64":  {"x86_64-linux", "linux-64", "02aa270f183da276e5b5920b1dac44a63f1a49e55050ebde3aecc9eb82f93239"},
	"linux/arm64":  {"aarch64-linux", "linux-aarch64", "958ed7d1e00d0ea76590d27666efbf7a932281b3d7ba0c6b01b0ff26498f667f"},
	"darwin/amd64": {"x86_64-macos", "osx-64", "375b6909fc1495d16fc2c7db9538f707456bfc3373b14ee83fdd3e22b3d43f7f"},
	"darwin/arm64": {"aarch64-macos", "osx-arm64", "3cc2bab367e185cdfb27501c4b30b1b0653c28d9f73df8dc91488e66ece5fa6b"},
}

const site = "https://ziglang.org/download"

// archive returns the path of the platform's release on the site.
func (p platform) archive() string {
	return "/" + Version + "/zig-" + p.name + "-" + Version + ".tar.xz"
}

// maxArchive is several times the size of a real one, and keeps a faulty server from filling the disk.
const maxArchive = 256 << 20

// download unpacks the archive's one top folder as dir. Nothing is unpacked before the checksum has matched.
func download(ctx context.Context, url, checksum, dir string, log io.Writer) error {
	archive, err := os.Create(dir + ".tar.xz")
	if err != nil {
		return err
	}
	defer os.Remove(archive.Name())
	defer archive.Close()

	hash := sha256.New()
	size, err := fetch(ctx, url, io.MultiWriter(archive, hash), log)
	if err != nil {
		return fmt.Errorf("cannot download Zig: %w\nInstall Zig %s or micromamba yourself, put it on PATH, and try again", err, Version)
	}
	if got := hex.EncodeToString(hash.Sum(nil)); got != checksum {
		return fmt.Errorf("%s is not Zig's release: its SHA-256 is %s, and should be %s", url, got, checksum)
	}

	bar := progress.New(log, "Unpacking Zig")
	defer bar.Clear()
	if err := unpack(&meter{ctx: ctx, source: io.NewSectionReader(archive, 0, size), total: size, bar: bar}, dir); err != nil {
		return fmt.Errorf("cannot unpack Zig: %w", err)
	}
	return nil
}

func fetch(ctx context.Context, url string, to, log io.Writer) (size int64, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return 0, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("%s: %s", url, response.Status)
	}
	bar := progress.New(log, "Downloading Zig")
	defer bar.Clear()
	return io.Copy(to, &meter{ctx: ctx, source: io.LimitReader(response.Body, maxArchive), total: response.ContentLength, bar: bar})
}

func unpack(compressed io.Reader, dir string) error {
	stream, err := xz.NewReader(bufio.NewReader(compressed))
	if err != nil {
		return err
	}
	archive := tar.NewReader(stream)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if header.Typeflag == tar.TypeDir {
			continue
		}
		_, name, _ := strings.Cut(header.Name, "/")
		if header.Typeflag != tar.TypeReg || !filepath.IsLocal(name) {
			return fmt.Errorf("%s is not a plain file within the archive's folder", header.Name)
		}
		if err := writeFile(filepath.Join(dir, name), header.FileInfo().Mode().Perm(), archive); err != nil {
			return err
		}
	}
}

func writeFile(path string, mode os.FileMode, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// A meter moves a bar as it is read, and fails once its context has ended.
type meter struct {
	ctx         context.Context
	source      io.Reader
	done, total int64
	bar         *progress.Bar
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.source.Read(p)
	m.done += int64(n)
	m.bar.Set(int(m.done), int(m.total))
	return n, err
}
