package toolchain

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// fortranOptions are gfortran's flags, as flang and clang are to take them.
type fortranOptions struct {
	source    []string // for reading the text: its form, macros and include folders
	meaning   []string // for the front end
	level     string   // of optimisation
	folders   []string // those of -I
	moduleDir string   // that of -J
	bounds    bool     // subscripts are to be checked
	unchecked []string // flags that ask for checks which flang cannot make
}

var (
	fixedFormFile = oneOf(`(?i).*\.(f|for|f77)`)
	// flang takes these as gfortran does.
	sourceFlag  = oneOf(`-[DU].+`, `-f(fixed|free)-form`, `-(no)?cpp`, `-P`, `-dM`, `-fd-lines-as-(code|comments)`, `-f(no-)?backslash`)
	meaningFlag = oneOf(`-fdefault-(integer|double)-8`, `-fno-automatic`, `-fimplicit-none`, `-f(no-)?underscoring`, `-f(no-)?realloc-lhs`,
		`-fconvert=(native|swap|big-endian|little-endian)`, `-fwrapv`, `-w`, `-Werror`, `-pedantic`)
	// With or without these a valid program gives the same results. They tune gfortran's code or its messages,
	// or they allow what flang always does.
	harmlessFortranFlag = oneOf(`-g.*`, `-W.*`, `-v`, `-pipe`, `-m.*`, `-std=(gnu|legacy)`, `-E`, `-MM?`, `-fsyntax-only`, `-fcoarray=none`,
		`-ffree-line-length-(none|\d+)`, `-frecord-marker=4`, `-fno-(second-underscore|check-array-temporaries|f2c|align-commons)`,
		`-f(automatic|sign-zero|recursive|dollar-ok|cray-pointer|allow-invalid-boz|preprocessed|openmp-simd)`,
		`-fdec(-(structure|math|intrinsic-ints|static|include|char-conversions))?`,
		`-f(max-(errors|stack-var-size|array-constructor|identifier-length)|diagnostics-.*|message-length|fp-contract|fpe-summary)(=.*)?`,
		`-f(inline-limit|inline-matmul-limit|blas-matmul-limit|excess-precision|visibility|(debug|file|macro)-prefix-map|align-[a-z]+)=.*`,
		`-f(no-)?(backtrace|range-check|stack-arrays|repack-arrays|protect-parens|frontend-.*|aggressive-function-elimination|color-diagnostics)`,
		`-f(no-)?(unroll-.*|peel-loops|inline.*|tree-.*|omit-frame-pointer|strict-aliasing|prefetch-loop-arrays|(function|data)-sections|common)`,
		`-f(no-)?(fast-math|unsafe-math-optimizations|finite-math-only|associative-math|reciprocal-math|math-errno|trapping-math|signed-zeros)`,
		`-f(no-)?(signaling-nans|float-store|cx-.*|whole-file|expensive-optimizations|schedule-insns2?|asynchronous-unwind-tables)`)
	// These only help to find the faults of a program, so it is built without them, with a note.
	checkFlag = oneOf(`-fcheck-array-temporaries`, `-ffpe-trap=.*`, `-finit-real=(s?nan|-?inf)`, `-ftrapv`, `-fsanitize=.*`)
)

// translatedFlags are those that flang spells in another way.
var translatedFlags = map[string][]string{
	// gfortran widens double precision too, but only where there is a real(16).
	"-fdefault-real-8":          {"-fdefault-real-8", "-fdefault-double-8"},
	"-fallow-argument-mismatch": {"-Wno-incompatible-implicit-interfaces", "-Wno-known-bad-implicit-interface"},
	"-pedantic-errors":          {"-pedantic", "-Werror"},
}

var levels = map[string]string{"-O": "-O1", "-Og": "-O1", "-Ofast": "-O3", "-O4": "-O3", "-O5": "-O3"}

// parseFortranFlags refuses every flag that it does not know, as many of gfortran's change what a program means.
func parseFortranFlags(u unit) (fortranOptions, error) {
	o := fortranOptions{level: "-O2", source: []string{"-ffree-form", "-nocpp"}}
	if fixedFormFile.MatchString(u.arg) {
		o.source[0] = "-ffixed-form"
	}
	if strings.HasPrefix(filepath.Ext(u.arg), ".F") {
		o.source[1] = "-cpp"
	}
	if u.inv.openMP {
		o.meaning = append(o.meaning, "-fopenmp", "-fopenmp-version=52")
	}
	for i := 0; i < len(u.inv.flags); i++ {
		flag := u.inv.flags[i]
		if takesValue.MatchString(flag) {
			i++
			flag += u.inv.flags[i]
		}
		if err := o.add(flag); err != nil {
			return o, err
		}
	}
	return o, nil
}

func (o *fortranOptions) add(flag string) error {
	switch {
	case strings.HasPrefix(flag, "-I"):
		o.folders = append(o.folders, flag[len("-I"):])
	case strings.HasPrefix(flag, "-isystem"):
		o.folders = append(o.folders, flag[len("-isystem"):])
	case strings.HasPrefix(flag, "-J"):
		o.moduleDir = flag[len("-J"):]
	case strings.HasPrefix(flag, "-module-dir"): // flang's own name for it, which CMake uses
		o.moduleDir = flag[len("-module-dir"):]
	case levels[flag] != "":
		o.level = levels[flag]
	case slices.Contains([]string{"-O0", "-O1", "-O2", "-O3", "-Os", "-Oz"}, flag):
		o.level = flag
	case strings.HasPrefix(flag, "-ffixed-line-length"):
		o.source = append(o.source, "-ffixed-line-length="+strings.TrimLeft(flag[len("-ffixed-line-length"):], "-="))
	case strings.HasPrefix(flag, "-std=f"):
		o.meaning = append(o.meaning, "-pedantic")
	case translatedFlags[flag] != nil:
		o.meaning = append(o.meaning, translatedFlags[flag]...)
	case sourceFlag.MatchString(flag):
		o.source = append(o.source, flag)
	case meaningFlag.MatchString(flag):
		o.meaning = append(o.meaning, flag)
	case flag == "-fbounds-check", flag == "-fno-bounds-check":
		o.bounds = flag == "-fbounds-check"
	case strings.HasPrefix(flag, "-fcheck="):
		o.addChecks(strings.Split(flag[len("-fcheck="):], ","))
	case checkFlag.MatchString(flag):
		o.unchecked = append(o.unchecked, flag)
	case !harmlessFortranFlag.MatchString(flag):
		return fmt.Errorf("wrun fc does not support %s", flag)
	}
	return nil
}

func (o *fortranOptions) addChecks(checks []string) {
	for _, check := range checks {
		switch {
		case check == "all", check == "bounds":
			o.bounds = true
		case check == "no-all", check == "no-bounds":
			o.bounds = false
		case check == "mem", strings.HasPrefix(check, "no-"): // every allocation is checked anyway
		default:
			o.unchecked = append(o.unchecked, "-fcheck="+check)
		}
	}
}
