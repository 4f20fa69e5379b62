// Package gcc gets clang to accept what gcc does, going by the errors that clang prints.
package gcc

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"wrun/internal/pattern"
)

var unknownFlag = pattern.New(`(?m)^\S+: error: (?:unknown argument:?|unsupported option) '(-[fm][^']*)'`)

// WithoutUnknownFlags drops the tuning flags that clang refused.
func WithoutUnknownFlags(flags []string, said string) []string {
	for _, found := range unknownFlag().FindAllStringSubmatch(said, -1) {
		flags = slices.DeleteFunc(flags, func(flag string) bool {
			return flag == found[1] || strings.HasSuffix(found[1], "=") && strings.HasPrefix(flag, found[1])
		})
	}
	return flags
}

// Mends change what clang reads, and neither the user's files nor the number of any line.
type Mends struct {
	Dir     string // where clang runs
	Source  string // the file that it compiles
	Headers string // the SDK's include folder
	Scratch string // the start of the paths of temporary files

	voids     []string // functions that are called before they are declared
	tried     []string // those, and the ones that turned out not to be void
	namespace bool     // the source uses the C++ bindings, which other MPIs have in mpi.h
	copied    bool     // the source has an edited copy
}

// Flags make clang read the mends.
func (m *Mends) Flags() []string {
	var flags []string
	if len(m.voids) > 0 {
		standIn := filepath.Join(m.Headers, "late_voids.h")
		flags = append(flags, "-include", standIn, "-Xclang", "-remap-file", "-Xclang", standIn+";"+m.header())
	}
	if m.namespace {
		flags = append(flags, "-include", "mpi_namespace.h")
	}
	if m.copied {
		flags = append(flags, "-Xclang", "-remap-file", "-Xclang", m.Source+";"+m.copy())
	}
	return flags
}

func (m *Mends) header() string { return m.Scratch + ".h" }
func (m *Mends) copy() string   { return m.Scratch + ".mended" }

// Add mends what it can of the errors, and reports whether there was any such.
func (m *Mends) Add(said string) (bool, error) {
	if !m.namespace && usesNamespace.MatchString(said) {
		m.namespace = true
		return true, nil
	}
	if declared, err := m.declareVoids(said); declared || err != nil {
		return declared, err
	}
	return m.clearArrays(said)
}

var usesNamespace = pattern.New(`error: (?:use of undeclared identifier 'MPI'|expected namespace name\n.*\bMPI\b)`)

var conflict = pattern.New(`error: conflicting types for '(\w+)'.*\n(?:[ \d]*\|.*\n)*(?:In file included .*\n)*.*note: previous (implicit )?declaration`)

// declareVoids is for a function that is called first and then turns out to return nothing. If that
// declaration conflicts too it is taken back, so that the user gets the error of their own text.
func (m *Mends) declareVoids(said string) (changed bool, err error) {
	for _, found := range conflict().FindAllStringSubmatch(said, -1) {
		name, implicit := found[1], found[2] != ""
		if at := slices.Index(m.voids, name); at >= 0 && !implicit {
			m.voids = slices.Delete(m.voids, at, at+1)
			changed = true
		} else if implicit && !slices.Contains(m.tried, name) {
			m.voids = append(m.voids, name)
			m.tried = append(m.tried, name)
			changed = true
		}
	}
	if !changed {
		return false, nil
	}
	return true, os.WriteFile(m.header(), fmt.Appendf(nil, "#pragma GCC system_header\nvoid %s();\n", strings.Join(m.voids, "(), ")), 0o644)
}

var (
	filledArray = pattern.New(`(?m)^(.+):(\d+):(\d+): error: variable-sized object may not be initialized`)
	zeroedArray = pattern.New(`((\w+)\s*(?:\[[^][]*\]\s*)+)=?\s*(?:\{\s*)+(?:0|0\.0*f?|false|NULL|nullptr|'\\0')?(?:\s*\})+`)
)

// clearing declares a second variable, whose initialiser clears the array @. It does not compile if the elements have a constructor.
const clearing = `, *@_cleared_ __attribute__((unused)) = (__builtin_memset(@, 0, sizeof @), ` +
	`(void)sizeof(char[__is_trivial(__remove_all_extents(__typeof__(@))) ? 1 : -1]), nullptr)`

// clearArrays is for `int counts[size] = {0}`, which g++ allows.
func (m *Mends) clearArrays(said string) (bool, error) {
	errors := filledArray().FindAllStringSubmatch(said, -1)
	if len(errors) == 0 || m.Source == "-" {
		return false, nil
	}
	name := m.Source
	if m.copied {
		name = m.copy()
	} else if !filepath.IsAbs(name) {
		name = filepath.Join(m.Dir, name)
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return false, err
	}
	lines, changed := strings.Split(string(text), "\n"), false
	for _, found := range slices.Backward(errors) { // so that no column moves before its turn
		number, _ := strconv.Atoi(found[2])
		column, _ := strconv.Atoi(found[3])
		if found[1] != m.Source || number < 1 || number > len(lines) {
			continue
		}
		line := lines[number-1]
		for _, at := range zeroedArray().FindAllStringSubmatchIndex(line, -1) {
			if at[0] < column && column <= at[1] {
				lines[number-1] = line[:at[3]] + strings.ReplaceAll(clearing, "@", line[at[4]:at[5]]) + line[at[1]:]
				changed = true
			}
		}
	}
	if !changed {
		return false, nil
	}
	m.copied = true
	return true, os.WriteFile(m.copy(), []byte(strings.Join(lines, "\n")), 0o644)
}
