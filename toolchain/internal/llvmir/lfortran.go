package llvmir

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"wrun/internal/pattern"
)

// A Place is a line of the user's source.
type Place struct {
	File string
	Line int
}

// A Plan says what one Fortran file's IR needs beyond the edits that all need.
type Plan struct {
	// File is the source's name.
	File string
	// Sites holds each MPI call by the name that it was compiled under.
	Sites map[string]Site
	// Symbols holds the names that procedures have for the linker.
	Symbols map[string]string
	// Places holds the place that each argument of LineMarker stands for.
	Places []Place
	// Stubs are procedures that were defined only to give them an interface.
	Stubs []string
	// Overlays are the variables that share storage.
	Overlays []Overlay
	// Initializers are procedures that run before the main program.
	Initializers []string
}

// A Site is one call of an MPI subroutine.
type Site struct {
	Symbol    string
	Place     Place
	Arguments []Argument
}

var (
	functionName   = pattern.New(`^(?:define|declare) [^@]*@([\w.]+)\(`)
	globalName     = pattern.New(`@[\w.]+`)
	privateStrings = pattern.New(`(?m)^(@__module_\w+) = private global`)
	wideMember     = pattern.New(`(?m)^%\S+ = type \{.*\bi64\b`)
)

// FromLFortran makes LFortran's IR link against the SDK and behave as Fortran should.
func FromLFortran(ir string, plan Plan) string {
	renames := map[string]string{
		"@main": "@__main_argc_argv",
		// What is left of input and output only tells the SDK of values and their types.
		"@_lcompilers_string_format_fortran": "@wrun_f_value", "@_lfortran_file_write": "@wrun_f_written",
		"@_lfortran_namelist_write": "@wrun_f_namelist", "@_lfortran_flush": "@wrun_f_flush",
		"@_lfortran_integer_pow_64": "@wrun_f_integer_power", "@_lfortran_sishftc": "@wrun_f_rotate",
		"@_lfortran_malloc": "@wrun_f_malloc", "@_lfortran_realloc": "@wrun_f_realloc",
	}
	for name, symbol := range plan.Symbols {
		if name != "main" {
			renames["@"+name] = "@" + symbol
		}
	}
	// Each file would have its own copy of a module's array of strings.
	ir = privateStrings().ReplaceAllString(ir, "$1 = weak global")
	if wideMember.MatchString(ir) {
		renames["@_lfortran_malloc"], renames["@_lfortran_realloc"] = "@wrun_f_padded_malloc", "@wrun_f_padded_realloc"
	}

	lines := newLineTable(plan.File)
	ir = editFunctions(ir, func(body []string) []string {
		name := ""
		if found := functionName().FindStringSubmatch(body[0]); found != nil {
			name = found[1]
		}
		switch {
		case name == "_start": // the SDK's passes the command line
			return nil
		case slices.Contains(plan.Stubs, name):
			return []string{"declare" + strings.TrimSuffix(strings.TrimPrefix(body[0], "define"), "{")}
		}
		body = rebaseDummies(hoistTemporaries(mendIntrinsic(mendPointerCalls(body, ir))))
		return lines.annotate(name, followMarkers(rewriteCalls(body, plan.Sites), plan.Places))
	})
	ir = layOver(mendComplexCalls(ir), plan, renames)
	declarations := helperDeclarations
	for _, name := range slices.Sorted(maps.Keys(plan.Sites)) {
		site := plan.Sites[name]
		declarations += fmt.Sprintf("declare void @%s(ptr%s)\n", site.Symbol, strings.Repeat(", ptr", len(site.Arguments)-1))
	}
	return declareOnce(renameGlobals(ir, renames)+"\n"+declarations) + lines.metadata()
}

// declareOnce drops the declarations that renaming has made redundant. It prefers one with
// arguments, since a procedure that is only named in an external statement is declared with none.
func declareOnce(ir string) string {
	kept := map[string]string{}
	for line := range strings.Lines(ir) {
		found := functionName().FindStringSubmatch(line)
		if found != nil && !strings.HasPrefix(kept[found[1]], "define") && (strings.HasPrefix(line, "define") || kept[found[1]] == "" || strings.Contains(kept[found[1]], "()")) {
			kept[found[1]] = line
		}
	}
	var out strings.Builder
	for line := range strings.Lines(ir) {
		if found := functionName().FindStringSubmatch(line); found != nil && strings.HasPrefix(line, "declare") {
			if kept[found[1]] != line {
				continue
			}
			delete(kept, found[1])
		}
		out.WriteString(line)
	}
	return out.String()
}

// renameGlobals leaves string constants alone.
func renameGlobals(ir string, renames map[string]string) string {
	var out strings.Builder
	for line := range strings.Lines(ir) {
		code, text, hasText := strings.Cut(line, ` c"`)
		out.WriteString(globalName().ReplaceAllStringFunc(code, func(name string) string { return cmp.Or(renames[name], name) }))
		if hasText {
			out.WriteString(` c"` + text)
		}
	}
	return out.String()
}

var (
	numberedValue = pattern.New(`%(\d+)\b`)
	numberedLabel = pattern.New(`^(\d+):`)
	temporary     = pattern.New(`^  (%\S+ = alloca (i\d+|float|double)|%(stringFormat_desc|Str|arr_element|array_section_string_desc)\w* = alloca %string_descriptor), align \d+$`)
)

// hoistTemporaries moves short-lived variables to the function's start. LFortran
// allocates them where they are used, so a long loop would overflow the stack.
// Numbered values must come in order, so they are given names.
func hoistTemporaries(body []string) []string {
	var hoisted, rest []string
	for _, line := range body {
		line = numberedLabel().ReplaceAllString(numberedValue().ReplaceAllString(line, "%v.$1"), "v.$1:")
		if temporary.MatchString(line) {
			hoisted = append(hoisted, line)
		} else {
			rest = append(rest, line)
		}
	}
	return slices.Insert(rest, entryIndex(rest), hoisted...)
}

// entryIndex is where a function's first instruction stands.
func entryIndex(body []string) int {
	if labelLine.MatchString(body[1]) {
		return 2
	}
	return 1
}
