package fortran

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"wrun/toolchain/internal/llvmir"
)

var (
	dataStatement = pattern(`(?i)^data\b\s*[(a-z].*/$`)
	// A set is some objects, and their values between slashes.
	dataSet         = pattern(`([^/]*)/((?:'[^']*'|"[^"]*"|[^/])*)/`)
	objectName      = pattern(`^[(\s]*(\w+)`)
	procedureHeader = pattern(`(?i)\b(subroutine|function)\s+\w`)
	literal         = pattern(`'(?:[^']|'')*'|"(?:[^"]|"")*"`)
)

// dataObjects lists what a set of a data statement initialises, in lower case.
func dataObjects(objects string) []string {
	return splitArguments(strings.TrimLeft(strings.ToLower(objects), ", "))
}

// runDataOnce saves the variables of each procedure's data statements, and puts
// markers round the statements. LFortran makes assignments of them, which would
// run at every call; the IR skips from one marker to the other after the first.
func (s *Source) runDataOnce() {
	var out []statement
	marked := map[int]int{} // where in out the last data statement of a unit has been closed
	for _, st := range s.statements {
		unit := -1
		if dataStatement().MatchString(st.text) {
			unit = openUnit(out)
		}
		if unit < 0 || !procedureHeader().MatchString(out[unit].text) {
			out = append(out, st)
			continue
		}
		add := func(text string) { out = append(out, statement{text, st.place}) }
		if end, seen := marked[unit]; seen {
			out = slices.Delete(out, end, end+1)
		} else {
			add("integer, save :: " + llvmir.DataBegin + ", " + llvmir.DataEnd)
			add("data " + llvmir.DataBegin + " /0/")
		}
		for _, set := range dataSet().FindAllStringSubmatch(st.text[len("data"):], -1) {
			for _, object := range dataObjects(set[1]) {
				if name := objectName().FindStringSubmatch(object); name != nil && !isInCommon(out[unit:], name[1]) {
					add("save " + name[1])
				}
			}
		}
		out = append(out, st)
		marked[unit] = len(out)
		add("data " + llvmir.DataEnd + " /0/")
	}
	s.statements = out
}

func isInCommon(unit []statement, name string) bool {
	word := regexp.MustCompile(`(?i)[/,\s]` + name + `\s*($|[,(])`)
	return slices.ContainsFunc(unit, func(st statement) bool { return commonBlock().MatchString(st.text) && word.MatchString(st.text) })
}

// padData gives the constants that initialise an array of strings the length of
// its elements. LFortran would lay them end to end as they are.
func (s *Source) padData(lengths map[string][]int) error {
	var problems []error
	for i := range s.statements {
		st := &s.statements[i]
		if !dataStatement().MatchString(st.text) {
			continue
		}
		st.text = "data " + dataSet().ReplaceAllStringFunc(st.text[len("data"):], func(text string) string {
			set := dataSet().FindStringSubmatch(text)
			var wanted []int
			for _, object := range dataObjects(set[1]) {
				wanted = append(wanted, lengths[object]...)
			}
			if len(wanted) == 0 {
				return text
			}
			if slices.Min(wanted) != slices.Max(wanted) {
				problems = append(problems, st.errorf("give arrays of strings of different lengths different names and data statements"))
			}
			return set[1] + "/" + literal().ReplaceAllStringFunc(set[2], func(constant string) string { return withLength(constant, wanted[0]) }) + "/"
		})
	}
	return errors.Join(problems...)
}

func withLength(constant string, length int) string {
	quote := constant[:1]
	text := strings.ReplaceAll(constant[1:len(constant)-1], quote+quote, quote) + strings.Repeat(" ", length)
	return quote + strings.ReplaceAll(text[:length], quote, quote+quote) + quote
}
