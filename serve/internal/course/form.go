package course

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/util"

	"wrun/grade/exercise"
	"wrun/grade/submission"
	"wrun/internal/plain"
)

// MaxWork is the most bytes that a student's files for one exercise may have together, and MaxFiles the most files.
const (
	MaxWork  = 512 << 10
	MaxFiles = 40
)

// Form is an exercise with what a student is shown of it.
type Form struct {
	*exercise.Exercise
	Statement string            // HTML
	Starter   map[string]string // less the provided files
}

func load(dir string) (*Form, error) {
	e, err := exercise.Load(dir)
	if err != nil {
		return nil, err
	}
	f := &Form{Exercise: e, Starter: map[string]string{}}
	if name, err := exercise.Locate(dir, "README.md"); err == nil {
		text, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		f.Statement = render(plain.Decode(text))
	}
	if starter, err := exercise.Locate(dir, "starter"); err == nil {
		if err := f.addStarter(os.DirFS(starter)); err != nil {
			return nil, fmt.Errorf("%s: %w", starter, err)
		}
	}
	if len(f.Starter) == 0 {
		f.Starter[firstName(e.Languages)] = ""
	}
	return f, nil
}

func firstName(languages []submission.Language) string {
	names := map[submission.Language]string{submission.CXX: "answer.cpp", submission.Fortran: "answer.f90", submission.Go: "answer.go"}
	if len(languages) == 0 || slices.Contains(languages, submission.C) || names[languages[0]] == "" {
		return "answer.c"
	}
	return names[languages[0]]
}

// addStarter follows no link, which might lead to the solution, and leaves out what is not text.
func (f *Form) addStarter(folder fs.FS) error {
	size := 0
	return fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || strings.Contains("/"+name, "/.") || f.Provided[path.Base(name)] != nil {
			return err
		}
		content, err := fs.ReadFile(folder, name)
		content = plain.Decode(content)
		if err != nil || !exercise.IsText(name, content) {
			return err
		}
		f.Starter[name] = string(content)
		size += len(content)
		if size > MaxWork || len(f.Starter) > MaxFiles {
			return fmt.Errorf("a starter can have at most %d files and %d KiB: give data with a case's files", MaxFiles, MaxWork>>10)
		}
		return nil
	})
}

// render turns Markdown into HTML. It does not know HTML itself, so tags in a statement stay text.
func render(markdown []byte) string {
	without := func(all []util.PrioritizedValue, unwanted any) []util.PrioritizedValue {
		return slices.DeleteFunc(all, func(v util.PrioritizedValue) bool { return reflect.TypeOf(v.Value) == reflect.TypeOf(unwanted) })
	}
	reader := parser.NewParser(
		parser.WithBlockParsers(without(parser.DefaultBlockParsers(), parser.NewHTMLBlockParser())...),
		parser.WithInlineParsers(without(parser.DefaultInlineParsers(), parser.NewRawHTMLParser())...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...))
	var html strings.Builder
	_ = goldmark.New(goldmark.WithParser(reader), goldmark.WithExtensions(extension.Table)).Convert(markdown, &html) // a Builder takes anything
	return html.String()
}

//go:embed playground
var playground embed.FS

// Playground returns a course with no cases, and a program to start from in each language.
func Playground() *Course {
	c := new(Course)
	for _, p := range []struct{ id, title, file string }{
		{"c", "C", "main.c"}, {"cpp", "C++", "main.cpp"}, {"fortran", "Fortran", "main.f90"}, {"go", "Go", "main.go"},
	} {
		text, _ := playground.ReadFile("playground/" + p.file + ".txt") // it is compiled in
		form := &Form{Exercise: &exercise.Exercise{Title: p.title}, Starter: map[string]string{p.file: string(text)}}
		c.exercises = append(c.exercises, &Exercise{ID: p.id, Good: form})
	}
	return c
}
