package fortran

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"wrun/abi"

	"wrun/internal/pattern"
)

// A site is one call of an MPI subroutine.
type site struct {
	statement
	symbol  string
	routine abi.Call
}

// routines holds every subroutine by its name in lower case, without mpi_.
var routines = sync.OnceValue(func() map[string]abi.Call {
	variable := abi.Param{Name: "x", Direction: abi.In, Type: "buffer"}
	all := map[string]abi.Call{
		"f_sync_reg": {Name: "F_sync_reg", Params: []abi.Param{variable}},
		"pcontrol":   {Name: "Pcontrol", Params: []abi.Param{{Name: "level", Type: "int"}}},
	}
	sizeof := abi.Call{Name: "Sizeof", Params: []abi.Param{variable, {Name: "size", Direction: abi.Out, Type: "int"}}}
	for _, c := range append(abi.FortranCalls(), sizeof) {
		c.Params = append(c.Params, abi.Param{Name: "ierror", Direction: abi.Out, Type: "int"})
		all[strings.ToLower(c.Name)] = c
	}
	return all
})

var (
	siteName      = pattern.New(`(?i)\b(p?mpi_\w+?)_site\d+\b`)
	callStatement = pattern.New(`(?i)^((?:\d+\s+)?(?:if\s*\(.*\)\s*)?call\s*)(\w+)\s*(?:\((.*)\))?$`)
	onlyList      = pattern.New(`(?i)^(use\b.*\bonly\s*:)(.*)$`)
	externalList  = pattern.New(`(?i)^(external\b\s*(?:::)?)([\w\s,]*)$`)
	keyword       = pattern.New(`^(\w+)\s*=([^=].*)$`)
)

func findRoutine(name string) (abi.Call, bool) {
	name, isMPI := strings.CutPrefix(strings.TrimPrefix(strings.ToLower(name), "p"), "mpi_")
	routine, known := routines()[name]
	return routine, isMPI && known
}

// nameSites renames each MPI call, and takes the old names out of the statements
// that import or declare them.
func (s *Source) nameSites() error {
	var omitting []int
	isRoutine := func(name string) bool { _, is := findRoutine(name); return is }
	for i := range s.statements {
		st := &s.statements[i]
		if found := onlyList().FindStringSubmatch(st.text); found != nil {
			st.text = found[1] + strings.Join(slices.DeleteFunc(splitArguments(found[2]), isRoutine), ", ")
		} else if found := externalList().FindStringSubmatch(st.text); found != nil {
			st.text = ""
			if names := slices.DeleteFunc(splitArguments(found[2]), isRoutine); len(names) > 0 {
				st.text = "external " + strings.Join(names, ", ")
			}
		} else if found := callStatement().FindStringSubmatch(st.text); found != nil && isRoutine(found[2]) {
			routine, _ := findRoutine(found[2])
			arguments := splitArguments(found[3])
			if s.omitsError(len(arguments), len(routine.Params)) {
				arguments, omitting = append(arguments, "ierror="+ignoredError), append(omitting, i)
			}
			arguments, err := inOrder(routine, arguments)
			if err != nil {
				return st.errorf("MPI_%s %v", routine.Name, err)
			}
			name := found[2] + "_site" + strconv.Itoa(i)
			s.sites[strings.ToLower(name)] = site{*st, strings.ToLower(found[2]) + "_", routine}
			st.text = fmt.Sprintf("%s %s(%s)", strings.TrimSpace(found[1]), name, strings.Join(arguments, ", "))
		}
	}
	s.declareIgnoredError(omitting)
	return nil
}

// inOrder checks the number of arguments, and makes positional ones of keywords.
func inOrder(routine abi.Call, arguments []string) ([]string, error) {
	if len(arguments) != len(routine.Params) {
		var names []string
		for _, p := range routine.Params {
			names = append(names, p.Name)
		}
		return nil, fmt.Errorf("takes %d arguments, not %d: %s", len(names), len(arguments), strings.Join(names, ", "))
	}
	ordered := make([]string, len(arguments))
	for i, argument := range arguments {
		if found := keyword().FindStringSubmatch(argument); found != nil {
			name := strings.TrimPrefix(strings.ToLower(found[1]), "array_of_")
			i = slices.IndexFunc(routine.Params, func(p abi.Param) bool { return p.Name == name || p.Name == name+"ions" })
			if argument = found[2]; i < 0 || ordered[i] != "" {
				return nil, fmt.Errorf("cannot take the keyword %s here: pass that argument by position", found[1])
			}
		}
		ordered[i] = argument
	}
	return ordered, nil
}

func splitArguments(list string) []string {
	items, _ := splitList(list)
	return items
}

// splitList splits at the commas outside brackets and quotes. The list ends with
// the text, or at a bracket that it did not open.
func splitList(text string) (items []string, length int) { return splitOutside(text, ',') }

func splitAt(text string, separator rune) []string {
	items, _ := splitOutside(text, separator)
	return items
}

func splitOutside(text string, separator rune) (items []string, length int) {
	var quote rune
	depth, start, list := 0, 0, text
	for i, c := range text {
		if depth < 0 {
			break
		}
		switch {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'' || c == '"':
			quote = c
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			if depth--; depth < 0 {
				list = text[:i]
			}
		case c == separator && depth == 0:
			items, start = append(items, strings.TrimSpace(list[start:i])), i+1
		}
	}
	if last := strings.TrimSpace(list[start:]); last != "" || len(items) > 0 {
		items = append(items, last)
	}
	return items, len(list)
}
