package fortran

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"wrun/internal/pattern"
)

var (
	dataStatement = pattern.New(`(?i)^data\b\s*[(a-z].*/$`)
	// A set is some objects, and their values between slashes.
	dataSet = pattern.New(`([^/]*)/((?:'[^']*'|"[^"]*"|[^/])*)/`)
	literal = pattern.New(`'(?:[^']|'')*'|"(?:[^"]|"")*"`)
)

// dataObjects lists what a set of a data statement initialises, in lower case.
func dataObjects(objects string) []string {
	return splitArguments(strings.TrimLeft(strings.ToLower(objects), ", "))
}

// lowerData runs the data statements of each procedure at its first call. LFortran would run
// them at every call, and refuses or mistakes many forms. Those of modules are left to it.
func (s *Source) lowerData() {
	e := s.edit()
	for _, u := range s.units() {
		var lines, saved []string
		for _, i := range u.own {
			if st := s.statements[i]; dataStatement.MatchString(st.text) && !u.isModule() {
				e.remove(i)
				saved = append(saved, dataNames(st.text)...)
				for _, set := range dataSet().FindAllStringSubmatch(e.ownIndices(u, i)[len("data"):], -1) {
					lines = append(lines, lowerDataSet(st, dataObjects(set[1]), splitArguments(set[2]))...)
				}
			}
		}
		if lines == nil {
			continue
		}
		e.use(u, "wrun_io")
		e.declare(u, "logical, save :: wrun_data_done = .false.")
		e.declareLast(u, "save "+strings.Join(slices.Compact(slices.Sorted(slices.Values(saved))), ", "))
		lines = slices.Concat([]string{"if (.not. wrun_data_done) then", "wrun_data_done = .true."}, lines, []string{"end if"})
		start := s.executionStart(u)
		e.before[start] = append(e.before[start], lines...)
		for _, i := range u.own {
			if entryStatement.MatchString(s.statements[i].text) && i > start {
				e.after[i] = lines
			}
		}
	}
	e.apply()
}

var (
	entryStatement = pattern.New(`(?i)^entry\s+\w`)
	impliedIndex   = pattern.New(`,\s*(\w+)\s*=`)
	dataValue      = pattern.New(`^(?:(\w+)\s*\*)?\s*(.*)$`)
	bitPattern     = pattern.New(`(?i)^[boz]['"]`)
	constructor    = pattern.New(`^\w+\s*\(`)
)

// ownIndices returns a data statement with new variables for its implied loops, whose names are its own.
func (e *editor) ownIndices(u *unit, i int) string {
	text := e.statements[i].text
	for _, found := range impliedIndex().FindAllStringSubmatch(literal().ReplaceAllString(text, ""), -1) {
		name := fmt.Sprintf("wrun_%s_%d", found[1], i)
		renamed := regexp.MustCompile(`(?i)'[^']*'|"[^"]*"|\b`+found[1]+`\b`).ReplaceAllStringFunc(text, func(word string) string {
			if strings.EqualFold(word, found[1]) {
				return name
			}
			return word
		})
		if renamed != text {
			e.declare(u, "integer :: "+name)
		}
		text = renamed
	}
	return text
}

func lowerDataSet(st statement, objects, values []string) []string {
	var assignments []string
	lines := []string{beginCall("data")}
	for k, value := range values {
		found := dataValue().FindStringSubmatch(value)
		count, constant := cmp.Or(found[1], "1"), found[2]
		if bitPattern.MatchString(constant) {
			count, constant = "-"+count, "int("+constant+", 8)"
		}
		if len(values) == len(objects) && constructor.MatchString(found[2]) {
			assignments = append(assignments, objects[k]+" = "+constant)
		}
		lines = append(lines, writeValue+count, writeValue+constant)
	}
	if len(assignments) == len(values) {
		return assignments
	}
	return slices.Concat(lines, []string{startCall}, lowerItems(objects, true), []string{endCall(0, st)})
}

// dataNames lists the variables that a statement initialises, if it is a data statement.
func dataNames(text string) []string {
	if !dataStatement().MatchString(text) {
		return nil
	}
	var names []string
	for _, set := range dataSet().FindAllStringSubmatch(text[len("data"):], -1) {
		names = append(names, objectNames(dataObjects(set[1]))...)
	}
	return names
}

func objectNames(objects []string) []string {
	var names []string
	for _, object := range objects {
		if inner, control := splitImpliedDo(object); control != "" {
			names = append(names, objectNames(inner)...)
		} else if name := entityName(object); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// padData gives the constants that initialise a module's array of strings the length of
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
