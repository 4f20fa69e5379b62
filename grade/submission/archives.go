package submission

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// maxTar bounds all that a tar unpacks to, since even the files that are passed over must be read.
const maxTar = 8 * MaxBytes

// archiveExtension goes by the name alone, and returns "" for any other file.
func archiveExtension(name string) string {
	for _, extension := range []string{".zip", ".tar", ".tgz", ".tar.gz"} {
		if strings.HasSuffix(strings.ToLower(name), extension) {
			return extension
		}
	}
	return ""
}

func isZip(name string) bool { return archiveExtension(name) == ".zip" }

// listArchive lists one student's archive.
func listArchive(name string, content []byte) ([]entry, error) {
	packed := bytes.NewReader(content)
	switch archiveExtension(name) {
	case ".zip":
		return listZip(packed, packed.Size())
	case ".tar":
		return listTar(packed)
	}
	unpacked, err := gzip.NewReader(packed)
	if err != nil {
		return nil, reject("it is damaged, or is not packed with gzip")
	}
	return listTar(unpacked)
}

func listZip(file io.ReaderAt, size int64) ([]entry, error) {
	archive, err := zip.NewReader(file, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // each submission's names are checked when it is read
		return nil, reject("the zip is damaged, or is no zip")
	}
	if len(archive.File) > maxEntries {
		return nil, errTooManyEntries
	}
	var entries []entry
	for _, f := range archive.File {
		name := f.Name
		if !utf8.ValidString(name) {
			name, _ = charmap.CodePage437.NewDecoder().String(name) // the format's own; every byte has a meaning
		}
		name, wanted := cleanName(name)
		if folder, isHead := strings.CutSuffix(name, gitFolder+"/HEAD"); isHead {
			entries = append(entries, entry{name: folder + gitFolder})
		} else if wanted && f.Mode().IsRegular() {
			entries = append(entries, entry{name: name, open: f.Open, packed: true})
		}
	}
	return entries, nil
}

func listTar(file io.Reader) ([]entry, error) {
	limited := &io.LimitedReader{R: file, N: maxTar}
	archive, room := tar.NewReader(limited), int64(MaxBytes+1)
	var entries []entry
	for len(entries) <= maxEntries {
		header, err := archive.Next()
		switch {
		case limited.N == 0:
			return nil, reject("it unpacks to more than %d MiB", maxTar>>20)
		case errors.Is(err, io.EOF):
			return entries, nil
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return nil, reject("the tar is damaged, or is no tar")
		}
		name, wanted := cleanName(header.Name)
		if !wanted || header.Typeflag != tar.TypeReg {
			continue
		}
		var content []byte
		if IsCode(name) {
			content, _ = io.ReadAll(io.LimitReader(archive, room)) // Next gives the same error
			room -= int64(len(content))
		}
		open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil }
		entries = append(entries, entry{name: name, open: open, packed: true})
	}
	return nil, errTooManyEntries
}

// cleanName spells a name from an archive with slashes, and says whether it is of a file that is no clutter.
func cleanName(name string) (clean string, wanted bool) {
	clean = strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "./")
	return clean, !strings.HasSuffix(clean, "/") && !slices.ContainsFunc(strings.Split(clean, "/"), isClutter)
}
