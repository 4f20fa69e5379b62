package llvmir

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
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
}

// A Site is one call of an MPI subroutine.
type Site struct {
	Symbol    string
	Place     Place
	Arguments []Argument
}

var (
	functionName = regexp.MustCompile(`^(?:define|declare) [^@]*@([\w.]+)\(`)
	globalName   = regexp.MustCompile(`@[\w.]+`)
	wideMember   = regexp.MustCompile(`(?m)^%\S+ = type \{.*\bi64\b`)
)

// FromLFortran makes LFortran's IR link against the SDK and behave as Fortran should.
func FromLFortran(ir string, plan Plan) string {
	renames := map[string]string{
		"@main": "@__main_argc_argv",
		// What is left of input and output only tells the SDK of values and their types.
		"@_lcompilers_string_format_fortran": "@wrun_f_value", "@_lfortran_file_write": "@wrun_f_written",
		"@_lfortran_namelist_write": "@wrun_f_namelist",
	}
	for name, symbol := range plan.Symbols {
		if name != "main" {
			renames["@"+name] = "@" + symbol
		}
	}
	// WebAssembly has no common symbols. BLOCK DATA's definition overrides a weak one.
	ir = strings.ReplaceAll(ir, " = common global ", " = weak global ")
	if wideMember.MatchString(ir) {
		renames["@_lfortran_malloc"], renames["@_lfortran_realloc"] = "@wrun_f_padded_malloc", "@wrun_f_padded_realloc"
	}

	lines := newLineTable(plan.File)
	ir = editFunctions(ir, func(body []string) []string {
		name := ""
		if found := functionName.FindStringSubmatch(body[0]); found != nil {
			name = found[1]
		}
		switch {
		case name == "_start": // the SDK's passes the command line
			return nil
		case slices.Contains(plan.Stubs, name):
			return []string{"declare" + strings.TrimSuffix(strings.TrimPrefix(body[0], "define"), "{")}
		}
		return lines.annotate(name, followMarkers(rewriteCalls(skipDataAfterFirstCall(hoistTemporaries(body)), plan.Sites), plan.Places))
	})
	declarations := helperDeclarations
	for _, name := range slices.Sorted(maps.Keys(plan.Sites)) {
		site := plan.Sites[name]
		declarations += fmt.Sprintf("declare void @%s(ptr%s)\n", site.Symbol, strings.Repeat(", ptr", len(site.Arguments)-1))
	}
	return declareOnce(renameGlobals(ir, renames)+"\n"+declarations) + lines.metadata()
}

// declareOnce drops the declarations that renaming has made redundant.
func declareOnce(ir string) string {
	known := map[string]bool{}
	for line := range strings.Lines(ir) {
		if found := functionName.FindStringSubmatch(line); found != nil && strings.HasPrefix(line, "define") {
			known[found[1]] = true
		}
	}
	var out strings.Builder
	for line := range strings.Lines(ir) {
		if found := functionName.FindStringSubmatch(line); found != nil && strings.HasPrefix(line, "declare") {
			if known[found[1]] {
				continue
			}
			known[found[1]] = true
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
		out.WriteString(globalName.ReplaceAllStringFunc(code, func(name string) string { return cmp.Or(renames[name], name) }))
		if hasText {
			out.WriteString(` c"` + text)
		}
	}
	return out.String()
}

var (
	numberedValue = regexp.MustCompile(`%(\d+)\b`)
	numberedLabel = regexp.MustCompile(`^(\d+):`)
	temporary     = regexp.MustCompile(`^  (%\S+ = alloca (i\d+|float|double)|%(stringFormat_desc|Str|array_section_string_desc)\w* = alloca %string_descriptor), align \d+$`)
)

// hoistTemporaries moves short-lived variables to the function's start. LFortran
// allocates them where they are used, so a long loop would overflow the stack.
// Numbered values must come in order, so they are given names.
func hoistTemporaries(body []string) []string {
	var hoisted, rest []string
	for _, line := range body {
		line = numberedLabel.ReplaceAllString(numberedValue.ReplaceAllString(line, "%v.$1"), "v.$1:")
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

// DataBegin and DataEnd name the saved variables whose assignments enclose those
// that LFortran makes of a procedure's data statements.
const (
	DataBegin = "wrun_data_begin"
	DataEnd   = "wrun_data_end"
)

var dataMarker = regexp.MustCompile(`^  store i32 0, ptr (@\S*)(` + DataBegin + "|" + DataEnd + `),`)

func skipDataAfterFirstCall(body []string) []string {
	var out []string
	for _, line := range body {
		switch marker := dataMarker.FindStringSubmatch(line); {
		case marker == nil:
			out = append(out, line)
		case marker[2] == DataBegin:
			out = append(out,
				"  %data.done = load i1, ptr "+marker[1]+DataBegin,
				"  store i1 true, ptr "+marker[1]+DataBegin,
				"  br i1 %data.done, label %data.end, label %data.begin",
				"data.begin:")
		default:
			out = append(out, "  br label %data.end", "data.end:")
		}
	}
	return out
}
