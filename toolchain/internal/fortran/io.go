package fortran

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"wrun/internal/pattern"
)

// LFortran's input and output is not used. Each statement becomes calls of the SDK's wrun_io
// module, with a write of each value to a dummy unit, by which the SDK learns its type.
const (
	writeValue = "write(0,*) 0, " // a string alone would go by another route
	startCall  = "call wrun_io_start()"
	getPrefix  = "call wrun_io_get("
)

var (
	ioStatement     = pattern.New(`(?i)^(read|write|print|open|close|inquire|rewind|backspace|end\s*file|flush)(\W.*|\d+(?:\s*,.*)?)$`)
	formatStatement = pattern.New(`(?i)^format\s*(\(.*\))$`)
	plainName       = pattern.New(`^[a-zA-Z]\w*$`)
	digits          = pattern.New(`^\d+$`)
)

// ioActions are in the order of the SDK's enum action.
var ioActions = []string{"read", "write", "open", "close", "inquire", "rewind", "backspace", "endfile", "flush", "data"}

const (
	modeSpecifiers     = "blank decimal delim pad round sign asynchronous "
	transferSpecifiers = modeSpecifiers + "fmt nml advance rec pos"
)

// givenSpecifiers lists what each statement takes beside a unit, and askedSpecifiers what it sets.
var (
	givenSpecifiers = map[string]string{
		"read": transferSpecifiers, "write": transferSpecifiers, "close": "status", "inquire": "file",
		"open": modeSpecifiers + "file status action access form position recl encoding convert",
	}
	askedSpecifiers = map[string]string{
		"read": "size", "open": "newunit",
		"inquire": modeSpecifiers + "exist opened number named name access sequential direct stream form formatted unformatted " +
			"recl nextrec position action read write readwrite size pos pending encoding iolength",
	}
)

// A branch is a specifier that names a label, with its bit for wrun_io_end and the statuses that it is for.
type branch struct {
	bit  int
	test string
}

var branches = map[string]branch{"err": {1, "> 0"}, "end": {2, "== -1"}, "eor": {4, "== -2"}}

const allHandled = 7

// An ioCall is an input or output statement, taken apart.
type ioCall struct {
	action         string
	control, items []string
}

func parseIO(text string) (ioCall, bool) {
	found := ioStatement().FindStringSubmatch(text)
	if found == nil || isAssignment(text) {
		return ioCall{}, false
	}
	call, rest := ioCall{action: strings.ToLower(strings.Join(strings.Fields(found[1]), ""))}, strings.TrimSpace(found[2])
	inside, bracketed := strings.CutPrefix(rest, "(")
	switch list := splitArguments(rest); {
	case len(list) == 0 || rest[0] == ':':
		return call, false
	case call.action == "print":
		return ioCall{"write", []string{"*", list[0]}, list[1:]}, true
	case bracketed:
		var length int
		call.control, length = splitList(inside)
		call.items = splitArguments(strings.TrimLeft(inside[min(length+1, len(inside)):], ", \t"))
	case call.action == "read":
		call.control, call.items = []string{"*", list[0]}, list[1:]
	default:
		call.control = list
	}
	return call, true
}

var bracketsOrConstant = pattern.New(`'[^']*'|"[^"]*"|\([^()'"]*\)`)

// isAssignment reports whether a statement starts with a variable and an equals sign.
func isAssignment(text string) bool {
	if !strings.Contains(text, "=") {
		return false
	}
	for shorter := ""; shorter != text; {
		shorter, text = text, bracketsOrConstant().ReplaceAllString(text, "@")
	}
	return assignedVariable().MatchString(text)
}

var assignedVariable = pattern.New(`^\w+[\s@]*(%\s*\w+[\s@]*)*=`)

// formats holds the text of a unit's format statements, as constants, by their labels.
type formats map[string]string

// lowerIO replaces every input and output statement.
func (s *Source) lowerIO() error {
	e := s.edit()
	var problems []error
	for _, u := range s.units() {
		known := formats{}
		for _, i := range u.own {
			label, rest := splitLabel(s.statements[i].text)
			if found := formatStatement().FindStringSubmatch(rest); found != nil && label != "" && !isAssignment(rest) {
				known[label] = quoted(found[1])
				e.remove(i)
			}
		}
		for _, i := range u.own {
			st := s.statements[i]
			if call, isIO := parseIO(st.action()); isIO {
				lines, err := known.lower(call, st)
				if err != nil {
					problems = append(problems, st.errorf("%v", err))
				}
				e.use(u, "wrun_io")
				e.expand(i, lines...)
			}
		}
	}
	e.apply()
	return errors.Join(problems...)
}

func beginCall(action string) string {
	return fmt.Sprintf("call wrun_io_begin(%d)", slices.Index(ioActions, action))
}

func endCall(handled int, st statement) string {
	return fmt.Sprintf("call wrun_io_end(%d, %s)", handled, quoted(fmt.Sprintf("%s:%d", st.place.File, st.place.Line)))
}

func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func (known formats) lower(call ioCall, st statement) ([]string, error) {
	given := []string{beginCall(call.action)}
	items, handled := lowerItems(call.items, call.action == "read"), 0
	var asked, jumps []string
	for i, specifier := range call.control {
		name, value := nameSpecifier(call, i, specifier)
		among := func(names string) bool { return slices.Contains(strings.Fields(names), name) }
		named := "call wrun_io_name('" + name + "')"
		switch jump, jumpsTo := branches[name]; {
		case jumpsTo:
			handled, jumps = handled|jump.bit, append(jumps, fmt.Sprintf("if (wrun_io_last() %s) go to %s", jump.test, value))
		case among("iostat iomsg " + askedSpecifiers[call.action]):
			if asked = append(asked, "call wrun_io_ask('"+name+"')", getPrefix+value+")"); name == "iostat" {
				handled = allHandled
			}
		case name == "unit":
			if value == "*" {
				value = map[string]string{"read": "5", "write": "6"}[call.action]
			}
			given = append(given, "call wrun_io_unit("+value+")")
		case !among(givenSpecifiers[call.action]):
			return nil, fmt.Errorf("%s cannot take %s", call.action, specifier)
		case name == "nml":
			given, items = append(given, namelistPrefix+value), []string{"write(0, " + value + ")"}
		case name == "fmt" && value == "*":
			given = append(given, "call wrun_io_name('*')")
		case name == "fmt" && digits().MatchString(value):
			format, found := known[strings.TrimLeft(value, "0")]
			if !found {
				return nil, fmt.Errorf("no format statement has the label %s", value)
			}
			given = append(given, named, writeValue+format)
		default:
			given = append(given, named, writeValue+value)
		}
	}
	return slices.Concat(given, []string{startCall}, items, asked, []string{endCall(handled, st)}, jumps), nil
}

// nameSpecifier gives the positional specifiers their keywords. A bare name with no
// items may be a namelist of another file's module, which only LFortran can tell.
func nameSpecifier(call ioCall, index int, specifier string) (name, value string) {
	switch found := keyword().FindStringSubmatch(specifier); {
	case found != nil:
		return strings.ToLower(found[1]), strings.TrimSpace(found[2])
	case index == 0:
		return "unit", specifier
	case index > 1:
		return "", specifier
	case len(call.items) == 0 && plainName().MatchString(specifier):
		return "nml", specifier
	}
	return "fmt", specifier
}

// lowerItems makes loops of the implied ones.
func lowerItems(items []string, reading bool) []string {
	var lines []string
	for _, item := range items {
		inner, control := splitImpliedDo(item)
		switch {
		case control != "":
			lines = append(append(lines, "do "+control), lowerItems(inner, reading)...)
			if reading {
				lines = append(lines, "if (wrun_io_status() /= 0) exit")
			}
			lines = append(lines, "end do")
		case reading:
			lines = append(lines, getPrefix+item+")")
		default:
			lines = append(lines, writeValue+item)
		}
	}
	return lines
}

// splitImpliedDo returns the items and the control of "(a, b, i = 1, n)", or nothing.
func splitImpliedDo(item string) (items []string, control string) {
	inside, bracketed := strings.CutPrefix(item, "(")
	parts, length := splitList(inside)
	first := slices.IndexFunc(parts, keyword().MatchString)
	if !bracketed || length != len(inside)-1 || first < 1 {
		return nil, ""
	}
	return parts[:first], strings.Join(parts[first:], ", ")
}
