package toolchain

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"wrun/internal/pattern"
)

// A stage is how far a command line asks the compiler to go.
type stage int

const (
	stageLink     stage = iota
	stageObject         // -c
	stageAssembly       // -S
	stageFront          // -E and others that produce no code
	stageQuery          // --version and others that need no input
	stageShow           // -show and its relatives
)

// An input is a source file, or else a file or flag for the linker. The linker
// needs them in the order given.
type input struct {
	arg      string
	language Language // zero for the linker
}

func (in input) isHeader() bool {
	isFile := in.language == 0 && !strings.HasPrefix(in.arg, "-")
	return isFile && slices.Contains([]string{".h", ".hh", ".hpp", ".hxx", ".H"}, filepath.Ext(in.arg))
}

// An invocation is a compiler's command line, sorted out.
type invocation struct {
	exact     bool // see Toolchain.Exact
	sanitized bool // by -fsanitize=address: the program checks its memory in every run
	language  Language
	stage     stage
	show      string // the flag that asked for stageShow
	output    string
	inputs    []input
	flags     []string // for compiling
	depFlags  []string // -MD and its relatives
	optimized bool     // the user chose an optimisation level
	openMP    bool
}

var sourceLanguages = map[string]Language{
	".c": C, ".i": C,
	".cc": CXX, ".cpp": CXX, ".cxx": CXX, ".c++": CXX, ".C": CXX, ".CPP": CXX,
	".f": Fortran, ".for": Fortran, ".f77": Fortran, ".f90": Fortran, ".f95": Fortran, ".f03": Fortran, ".f08": Fortran,
	".F": Fortran, ".FOR": Fortran, ".F77": Fortran, ".F90": Fortran, ".F95": Fortran, ".F03": Fortran, ".F08": Fortran,
}

func oneOf(patterns ...string) pattern.Lazy {
	return pattern.New("^(?:" + strings.Join(patterns, "|") + ")$")
}

var (
	takesValue = oneOf(`-[oxIDULlJuz]`, `-M[FTQ]`, `-i(nclude|macros|system|quote|dirafter)`, `-X(linker|clang|preprocessor)`, `-mllvm`, `-module-dir`, `--param`)
	// ignored flags tune native code, or name what every program here has anyway.
	ignored = oneOf(
		`-m(arch|tune|cpu|fpmath|cmodel|prefer-vector-width)=.*`, `-m(no-)?(32|64|sse.*|ssse3|avx.*|fma|f16c|bmi2?|popcnt|mmx|aes)`,
		`-x(Host|HOST)`, `-f(no-)?(pic|PIC|pie|PIE|plt|lto.*|stack-protector.*|stack-clash-protection|cf-protection.*|opt-info.*)`,
		`-f(tree-(loop-|vectorizer-).*|no-tree-loop-.*|ipa-.*|loop-.*|graphite.*|vect-cost-model.*)`,
		`-(no-)?pie`, `-pthread`, `-static.*`, `-rdynamic`, `-s`, `-g0`, `-pg`, `-z.*`, `--param.*`,
		`-l(mpi|mpich|mpicxx|mpi_cxx|mpifort|gomp|omp|gfortran)`, `-l(c|m|rt|dl|util|pthread|atomic|gcc|gcc_s|stdc\+\+(fs)?|c\+\+(abi)?)`, `-fexceptions`,
	)
	ignoredByLinker = oneOf(`--?(no-)?as-needed`, `--(start|end)-group`, `--(en|dis)able-new-dtags`, `--?export-dynamic`,
		`-B(static|dynamic)`, `--?rpath(-link)?=.*`, `-s`, `--strip-.*`, `-O\d`)
	ignoredLinkerPair = oneOf(`--?rpath(-link)?`, `-R`)
	showFlag          = oneOf(`--?show(me)?(:(compile|link))?`, `-(compile|link)[-_]info`)
	queryFlag         = oneOf(`--version`, `--help`, `-dump(version|machine)`, `--?print-.*`)
	openMPFlag        = oneOf(`-[fq]?openmp(=.*)?`)
)

func parseArgs(language Language, args []string) (*invocation, error) {
	inv := &invocation{language: language}
	var forced Language // by -x
	for i := 0; i < len(args); i++ {
		words := []string{args[i]}
		if takesValue.MatchString(args[i]) {
			i++
			if i == len(args) {
				return nil, fmt.Errorf("%s needs a value", words[0])
			}
			words = append(words, args[i])
		}
		switch flag := strings.Join(words, ""); {
		case flag == "-" || !strings.HasPrefix(flag, "-"):
			inv.addFile(flag, forced)
		case ignored.MatchString(flag) && !strings.HasPrefix(flag, "-zstack-size"):
		case strings.HasPrefix(flag, "-x"):
			forced = map[string]Language{"-xc": C, "-xc++": CXX, "-xf95": Fortran}[flag]
		default:
			if err := inv.addFlag(flag, words); err != nil {
				return nil, err
			}
		}
	}
	// A Makefile's $^ often has headers in it, which add nothing to what gcc links.
	if inv.stage == stageLink {
		inv.inputs = slices.DeleteFunc(inv.inputs, input.isHeader)
	}
	return inv, inv.check()
}

func (inv *invocation) addFile(name string, language Language) {
	if language == 0 {
		language = sourceLanguages[filepath.Ext(name)]
		if language == C && inv.language == CXX {
			language = CXX // as g++ does
		}
	}
	if name == "-" && language == 0 {
		language = inv.language
	}
	inv.inputs = append(inv.inputs, input{name, language})
}

// addFlag takes a flag both joined to its value and as the words that were typed.
func (inv *invocation) addFlag(flag string, words []string) error {
	switch {
	case flag == "-shared":
		return errors.New("a WebAssembly program cannot load shared libraries: build a static archive instead")
	case showFlag.MatchString(flag):
		inv.stage = stageShow
		inv.show = flag
	case flag == "-c":
		inv.stage = max(inv.stage, stageObject)
	case flag == "-S":
		inv.stage = max(inv.stage, stageAssembly)
	case slices.Contains([]string{"-E", "-M", "-MM", "-fsyntax-only"}, flag):
		inv.stage = max(inv.stage, stageFront)
		inv.flags = append(inv.flags, flag)
	case queryFlag.MatchString(flag):
		inv.stage = max(inv.stage, stageQuery)
		inv.flags = append(inv.flags, flag)
	case strings.HasPrefix(flag, "-fsanitize="):
		return inv.addSanitizers(flag[len("-fsanitize="):])
	case openMPFlag.MatchString(flag):
		inv.openMP = true
	case strings.HasPrefix(flag, "-o"):
		inv.output = flag[len("-o"):]
	case strings.HasPrefix(flag, "-M"):
		inv.depFlags = append(inv.depFlags, words...)
	case strings.HasPrefix(flag, "-Wl,"):
		inv.addLinkerFlags(strings.Split(flag, ",")[1:])
	case words[0] == "-Xlinker":
		inv.addLinkerFlags(words[1:])
	case strings.HasPrefix(flag, "-z"):
		inv.addLinkerFlags([]string{"-z", flag[len("-z"):]})
	case strings.HasPrefix(flag, "-l"), strings.HasPrefix(flag, "-L"), words[0] == "-u":
		inv.inputs = append(inv.inputs, input{arg: flag})
	default:
		inv.optimized = inv.optimized || strings.HasPrefix(flag, "-O")
		inv.flags = append(inv.flags, words...)
	}
	return nil
}

func (inv *invocation) addLinkerFlags(flags []string) {
	for i := 0; i < len(flags); i++ {
		isStackSize := i+1 < len(flags) && strings.HasPrefix(flags[i+1], "stack-size=")
		switch {
		case ignoredLinkerPair.MatchString(flags[i]), flags[i] == "-z" && !isStackSize:
			i++
		case !ignoredByLinker.MatchString(flags[i]):
			inv.inputs = append(inv.inputs, input{arg: "-Wl," + flags[i]})
		}
	}
}

func (inv *invocation) check() error {
	hasFile := slices.ContainsFunc(inv.inputs, func(in input) bool { return in.arg == "-" || !strings.HasPrefix(in.arg, "-") })
	switch {
	case inv.stage >= stageQuery:
	case !hasFile && slices.Contains(inv.flags, "-v"):
		inv.stage = stageQuery
	case !hasFile:
		return errors.New("no input files")
	case inv.output != "" && inv.stage != stageLink && len(inv.sources()) > 1:
		return errors.New("-o cannot name one output for several sources, unless they are linked")
	case slices.ContainsFunc(inv.sources(), func(in input) bool { return filepath.Clean(in.arg) == filepath.Clean(inv.output) && in.arg != "-" }):
		return fmt.Errorf("-o would overwrite the source file %s", inv.output)
	}
	return nil
}

func (inv *invocation) sources() []input {
	return slices.DeleteFunc(slices.Clone(inv.inputs), func(in input) bool { return in.language == 0 })
}
