package serve

import (
	"archive/zip"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"wrun/grade/submission"
	"wrun/internal/plain"
	"wrun/serve/internal/course"
	"wrun/serve/internal/store"
)

const maxFileName = 120

// checkWork refuses files that could not be written into a folder, or that are too much.
func checkWork(files store.Files) error {
	size := 0
	for name, text := range files {
		size += len(text)
		if !fs.ValidPath(name) || name == "." || len(name) > maxFileName || plain.Line(name) != name || strings.ContainsAny(name, `\:`) {
			return badRequest("%.60q cannot be the name of a file.", name)
		}
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			if _, isFile := files[folder]; isFile {
				return badRequest("%q cannot be both a file and a folder.", folder)
			}
		}
	}
	switch {
	case len(files) == 0:
		return badRequest("There is no file.")
	case len(files) > course.MaxFiles || size > course.MaxWork:
		return refuse(http.StatusRequestEntityTooLarge, "Your work can have at most %d files and %d KiB.", course.MaxFiles, course.MaxWork>>10)
	}
	return nil
}

// decodeWork reads a request whose files are decoded into *files.
func (r *request) decodeWork(into any, files *store.Files) error {
	if err := r.decode(into); err != nil {
		return err
	}
	return checkWork(*files)
}

func asBytes(files store.Files) submission.Files {
	converted := submission.Files{}
	for name, text := range files {
		converted[name] = []byte(text)
	}
	return converted
}

func (s *Server) showDraft(r *request) error {
	return r.reply(s.store.Draft(r.person.ID, r.PathValue("exercise")))
}

// saveDraft answers an edit of a revision that is no longer the latest with the latest, and saves nothing.
func (s *Server) saveDraft(r *request) error {
	var edit store.Draft
	if err := r.decodeWork(&edit, &edit.Files); err != nil {
		return err
	}
	_, standing, err := s.exercise(r)
	if err != nil {
		return err
	}
	kept, isSaved, err := s.store.SaveDraft(r.person.ID, standing.ID, edit)
	if isSaved {
		kept.Files = nil
	}
	return r.reply(map[string]any{"isSaved": isSaved, "draft": kept}, err)
}

func (s *Server) zipWork(r *request) error {
	var files store.Files
	if err := r.decodeWork(&files, &files); err != nil {
		return err
	}
	r.download("work.zip", "application/zip")
	archive := zip.NewWriter(r.w)
	addFiles(archive, "", files, time.Now())
	_ = archive.Close() // the browser may have gone
	return nil
}

// addFiles leaves any error in writing for the archive's Close to return.
func addFiles(archive *zip.Writer, folder string, files store.Files, made time.Time) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if file, err := archive.CreateHeader(&zip.FileHeader{Name: path.Join(folder, name), Method: zip.Deflate, Modified: made}); err == nil {
			_, _ = io.WriteString(file, files[name])
		}
	}
}
