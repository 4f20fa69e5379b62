// Package buildfile reads what a plain Makefile or CMakeLists.txt would build. It runs nothing, and of a
// compiler's flags it keeps only those that say what the source means.
package buildfile

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"wrun/internal/pattern"
)

// Target is a program that a build file makes. Its paths are those of the files that the reader was given.
type Target struct {
	Sources  []string
	Flags    []string // -D, -U and -std, each as one word
	Includes []string
	AsCXX    []string // sources that a C++ compiler is given
}

// Limits keep a file that refers to itself, or doubles at each line, from taking long.
const (
	maxDepth = 32
	maxText  = 16 << 10 // of what one reference gives
	maxWork  = 4 << 20  // bytes in all
)

// names are those of build files, in the order of preference.
var names = []string{"gnumakefile", "makefile", "cmakelists.txt"}

// Is reports whether a file is one that Read takes.
func Is(name string) bool { return slices.Contains(names, strings.ToLower(path.Base(name))) }

// Find returns the outermost build file, or "".
func Find(files []string) string {
	files = slices.DeleteFunc(slices.Clone(files), func(name string) bool { return !Is(name) })
	if len(files) == 0 {
		return ""
	}
	rank := func(name string) int {
		return len(names)*strings.Count(name, "/") + slices.Index(names, strings.ToLower(path.Base(name)))
	}
	return slices.MinFunc(files, func(a, b string) int { return rank(a) - rank(b) })
}

// Read returns the programs of the build file with a name, the likeliest first.
func Read(name string, files map[string][]byte) []Target {
	t := &tree{dir: path.Dir(name), files: files}
	for name := range files {
		t.names = append(t.names, name)
	}
	slices.Sort(t.names)
	if strings.EqualFold(path.Base(name), "CMakeLists.txt") {
		return readCMake(t, name)
	}
	return readMakefile(t, name)
}

// tree is the submission's files, as seen from the folder of a build file.
type tree struct {
	dir   string
	files map[string][]byte
	names []string
	work  int
}

// afford counts work on so many bytes, and reports whether there was room for it.
func (t *tree) afford(bytes int) bool {
	t.work += bytes + 1
	return t.work < maxWork
}

// find returns the file that a build file means, in any case of letters, or "".
func (t *tree) find(name string) string {
	name = path.Join(t.dir, name)
	if _, found := t.files[name]; found {
		return name
	}
	t.afford(len(t.names))
	i := slices.IndexFunc(t.names, func(other string) bool { return strings.EqualFold(other, name) })
	if i < 0 {
		return ""
	}
	return t.names[i]
}

// glob returns the files that match a pattern, as the build file would name them.
func (t *tree) glob(pattern string) (found []string) {
	if !t.afford(len(t.names)) {
		return nil
	}
	for _, name := range t.names {
		if matches, _ := path.Match(path.Join(t.dir, pattern), name); matches {
			relative, _ := filepath.Rel(t.dir, name) // both are below one folder
			found = append(found, relative)
		}
	}
	return found
}

var (
	sourceName = pattern.New(`(?i)\.(c|cc|cpp|cxx|c\+\+|f|for|f77|f90|f95|f03|f08)$`)
	macroFlag  = pattern.New(`^-(?:D[A-Za-z_]\w*(?:[=(][^\n\x00]*)?|U[A-Za-z_]\w*)$`)
	// These are the standards that wrun's clang has.
	standardFlag = pattern.New(`^-std=(?:c|gnu)(?:89|90|99|11|17|18|2x|23|\+\+(?:98|03|0x|11|14|17|1z|20|2a|23|2b|26))$`)
)

// addFlags takes what matters of a compiler's arguments, and returns those that are no flags.
func (target *Target) addFlags(t *tree, words []string) (operands []string) {
	for i := 0; i < len(words); i++ {
		word := words[i]
		if slices.Contains([]string{"-D", "-U", "-I", "-isystem", "-iquote", "-o", "-L", "-J", "-MF", "-MT"}, word) && i+1 < len(words) {
			i++
			word = strings.NewReplacer("-isystem", "-I", "-iquote", "-I").Replace(word) + words[i]
		}
		switch dir, isInclude := strings.CutPrefix(word, "-I"); {
		case macroFlag().MatchString(word) || standardFlag().MatchString(word):
			target.Flags = appendNew(target.Flags, word)
		case isInclude && !path.IsAbs(dir) && !strings.HasPrefix(path.Join(t.dir, dir), ".."):
			target.Includes = appendNew(target.Includes, path.Join(t.dir, dir))
		case !strings.HasPrefix(word, "-"):
			operands = append(operands, word)
		}
	}
	return operands
}

func (target *Target) add(other Target) {
	target.Sources = appendNew(target.Sources, other.Sources...)
	target.Flags = appendNew(target.Flags, other.Flags...)
	target.Includes = appendNew(target.Includes, other.Includes...)
	target.AsCXX = appendNew(target.AsCXX, other.AsCXX...)
}

// appendNew adds the words that a list lacks, up to far more than any build has.
func appendNew(list []string, words ...string) []string {
	const most = 256
	for _, word := range words {
		if !slices.Contains(list, word) && len(list) < most {
			list = append(list, word)
		}
	}
	return list
}
