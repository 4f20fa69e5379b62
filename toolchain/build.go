package toolchain

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"wrun/internal/cache"
	"wrun/internal/pattern"
)

// IsSource reports whether Build has work to do on the program: whether it is a
// source file, or a folder, which is taken for a Go package.
func IsSource(program string) bool {
	if extension := filepath.Ext(program); extension == ".go" || sourceLanguages[extension] != 0 {
		return true
	}
	info, err := os.Stat(program)
	return err == nil && info.IsDir()
}

// Build returns the path of the module to run for a program. A source file or a
// Go package is built into the cache, unless it and all that it includes are as
// they were last time. Any other file is returned as it is.
func (t Toolchain) Build(ctx context.Context, program string) (string, error) {
	// This comes first, because a module needs no cache, and so no home folder.
	if !IsSource(t.path(program)) {
		return program, nil
	}
	t.Stdin = nil
	t.Stdout = t.Stderr // the program's own streams are not the compiler's
	r, err := t.resolved()
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(r.path(program)); errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s: no such file", program)
	}
	if language := sourceLanguages[filepath.Ext(program)]; language != 0 {
		return r.buildSource(ctx, input{program, language})
	}
	return r.buildGo(ctx, program)
}

var openMPLine = pattern.New(`(?mi)^(?:\x{feff})?[ \t]*(?:#[ \t]*(?:pragma[ \t]+omp\b|include[ \t]*[<"]omp\.h)|[!c*]\$omp\b|use[ \t]+omp_lib)|_Pragma[ \t]*\([ \t]*"omp\b`)

// UsesOpenMP reports whether a source in C, C++ or Fortran has a directive, or names OpenMP's header or module.
func UsesOpenMP(source []byte) bool { return openMPLine().Match(source) }

func moduleName(program string) string {
	return withExtension(filepath.Base(program), ".wasm")
}

func (t *Toolchain) buildSource(ctx context.Context, source input) (string, error) {
	d, err := t.newDriver()
	if err != nil {
		return "", err
	}
	// The name as typed is in the key because it is the program's __FILE__.
	key := []string{t.path(source.arg), source.arg, fmt.Sprint(t.Exact), strings.Join(includePath(), ":")}
	if found, err := findFlang(); err == nil && source.language == Fortran {
		key = append(key, found.identity())
	}
	dir := d.cacheFolder("program", key...)
	module := filepath.Join(dir, moduleName(source.arg))
	return module, cache.Ensure(dir, func(dir string) (*cache.Inputs, error) {
		rule := filepath.Join(dir, "inputs.d")
		inv := &invocation{
			language: source.language,
			inputs:   []input{source},
			output:   module,
			depFlags: []string{"-MMD", "-MF", rule, "-MT", "module"},
		}
		inv.exact = t.Exact
		text, _ := os.ReadFile(t.path(source.arg)) // the compiler will tell of a file that cannot be read
		inv.openMP = UsesOpenMP(text)
		if source.language == Fortran {
			inv.flags = []string{"-J", dir}
		}
		if err := d.compile(ctx, inv); err != nil {
			return nil, err
		}
		read, err := t.prerequisites(rule)
		return &cache.Inputs{Read: read, Absent: t.absentHeaders(read)}, err
	})
}

var (
	makeWord    = pattern.New(`(?:\\.|[^\s\\])+`)
	makeEscapes = strings.NewReplacer(`\ `, " ", `\#`, "#", "$$", "$")
)

// prerequisites lists the files after the target of a Makefile rule.
func (t *Toolchain) prerequisites(rule string) ([]string, error) {
	text, err := os.ReadFile(rule)
	if err != nil {
		return nil, err
	}
	_, list, _ := strings.Cut(string(text), ":")
	files := makeWord().FindAllString(list, -1)
	for i, word := range files {
		files[i] = t.path(makeEscapes.Replace(word))
	}
	return files, nil
}

// includePath returns the folders that the environment has the compiler search.
func includePath() []string {
	var folders []string
	for _, variable := range []string{"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"} {
		folders = append(folders, filepath.SplitList(os.Getenv(variable))...)
	}
	return folders
}

var (
	directive  = pattern.New(`(?mi)^\W*(?:#|include\b)(?:.*\\\r?\n)*.*`)
	headerName = pattern.New(`["<']([\w ./+#-]+)[">']`)
)

// absentHeaders returns the files whose coming could change a build: one that __has_include asks for, or one that would
// be found before a header of the same name. The compiler lists neither, so these are all the names in any
// directive, in all the folders that it searches.
func (t *Toolchain) absentHeaders(read []string) []string {
	folders := map[string]bool{t.Dir: true}
	for _, folder := range includePath() {
		folders[t.path(folder)] = true
	}
	names := map[string]bool{}
	for _, file := range read {
		folders[filepath.Dir(file)] = true
		names[filepath.Base(file)] = true
		text, _ := os.ReadFile(file) // the cache notices a file that has gone
		for _, line := range directive().FindAll(text, -1) {
			for _, found := range headerName().FindAllSubmatch(line, -1) {
				names[string(found[1])] = true
			}
		}
	}
	var absent []string
	for name := range names {
		for folder := range folders {
			candidate := filepath.Join(folder, name)
			if filepath.IsAbs(name) {
				candidate = name
			}
			if !exists(candidate) {
				absent = append(absent, candidate)
			}
		}
	}
	return absent
}
