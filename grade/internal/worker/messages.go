package worker

import (
	"regexp"
	"strings"
)

// tidy takes the names of temporary files out of what a compiler said.
func (b *Build) tidy(said, sources string) string {
	said = strings.NewReplacer(sources+"/", "", b.Dir+"/", "", b.CacheDir+"/", "").Replace(said)
	said = regexp.MustCompile(`wrun-build-\d+/(?:\d+-)?`).ReplaceAllString(said, "")
	if strings.Contains(said, "duplicate symbol") {
		said = b.clash() + "\n" + said
	}
	return said
}

func (b *Build) clash() string {
	return "these files do not make one program together: " + strings.Join(b.Program.Sources, ", ")
}

// traceMain has the linker say who defines main. In WebAssembly one with parameters and one without are
// different symbols, so the linker takes both, and a student's could run in place of the teacher's.
const traceMain = "-Wl,--trace-symbol=__main_void,--trace-symbol=__main_argc_argv"

// secondMain refuses a program in whose trace several of its own files define main.
func (b *Build) secondMain(traced string) (refused string) {
	files := map[string]bool{}
	for _, match := range regexp.MustCompile(`(?m)/wrun-build-\d+/(\d+)-.*: definition of __main_`).FindAllStringSubmatch(traced, -1) {
		files[match[1]] = true
	}
	if len(files) < 2 {
		return ""
	}
	return b.clash() + "\nmore than one of them has a main"
}
