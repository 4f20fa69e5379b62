package llvmir

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"wrun/internal/pattern"
)

// Passing is a way to hand a Fortran argument to a routine.
type Passing int

// For an array with gaps, Packed passes a copy, Described a datatype in place of
// the next two arguments, and Contiguous stops the program.
const (
	Packed Passing = iota
	Described
	Contiguous
	FirstElement
	Descriptor     // an array's descriptor, or null if it has none
	Characters     // the characters of a string, not its descriptor
	CharacterArray // the same for an array of strings
	Resized        // an integer of another kind
	SizeOnly       // the size of an element, in place of the variable
)

// An Argument says how to pass one argument of a Site.
type Argument struct {
	Passing          Passing
	Written          bool
	Size, WantedSize int // in bytes
}

// helperDeclarations are for the functions in the SDK's fortran folder.
const helperDeclarations = `declare ptr @wrun_f_pack(ptr, i32)
declare void @wrun_f_unpack(ptr, i32, ptr, i32)
declare void @wrun_f_need_contiguous(ptr)
declare ptr @wrun_f_characters(ptr)
declare void @wrun_f_describe(ptr, i32, ptr, ptr, ptr)
declare void @wrun_f_forget(ptr, ptr)
declare void @wrun_f_resize(ptr, i32, ptr, i32)
declare ptr @wrun_f_own_descriptor(ptr, ptr, i32)
declare i64 @wrun_f_times(i64, i32)
declare void @wrun_f_set_lower(ptr, i32, i32)
declare void @wrun_f_check_common(ptr, ptr, i32)
`

var (
	callLine   = pattern.New(`^(  (?:%\S+ = )?call [^@(]*? )([@%][\w.]+)\((.*)\)$`)
	assignment = pattern.New(`^  (%\S+) = (.*)$`)
	// LFortran finds the start of an array by adding its descriptor's offset to its data.
	startOfArray    = pattern.New(`^getelementptr inbounds (.+), ptr (%\S+), i32 (%\S+)$`)
	loaded          = pattern.New(`^load \w+, ptr (%[^\s,]+)`)
	descriptorField = pattern.New(`^getelementptr %array[.\d]*, ptr ([%@][^\s,]+), i32 0, i32 (\d)$`)
)

// A callEditor rewrites the calls of one function.
type callEditor struct {
	definitions   map[string]string // the instruction behind each value
	slots         []string
	before, after []string // the current call's
	names         int
}

// A located line is an instruction with the place that it came from, if known.
type located struct {
	text  string
	place Place
}

// rewriteCalls passes the arguments of MPI calls as planned, and packs the array
// sections that are passed by address to any other procedure.
func rewriteCalls(body []string, sites map[string]Site) []located {
	e := callEditor{definitions: map[string]string{}}
	var out []located
	for _, line := range body {
		if found := assignment().FindStringSubmatch(line); found != nil {
			e.definitions[found[1]] = found[2]
		}
		if before, operands, stops := strings.Cut(line, "@_lcompilers_print_error("); stops {
			out = append(out, e.narrowLengths(before+"@_lcompilers_print_error(", operands)...)
			continue
		}
		if wide := e.widenSize(line); wide != nil {
			out = append(out, wide...)
			continue
		}
		call := callLine().FindStringSubmatch(line)
		if call == nil || strings.HasPrefix(call[2], "@llvm.") || strings.HasPrefix(call[2], "@_l") {
			out = append(out, located{text: line})
			continue
		}
		site, isSite := sites[call[2][1:]]
		arguments := splitOperands(call[3])
		e.before, e.after = nil, nil
		for i := range arguments {
			how := Argument{Written: true}
			if i < len(site.Arguments) {
				how = site.Arguments[i]
			}
			e.pass(arguments[i:], how)
		}
		line = fmt.Sprintf("%s%s(%s)", call[1], call[2], strings.Join(arguments, ", "))
		if isSite {
			line = fmt.Sprintf("  call void @%s(%s) nomerge", site.Symbol, strings.Join(arguments, ", "))
		}
		for _, text := range slices.Concat(e.before, []string{line}, e.after) {
			out = append(out, located{text, site.Place})
		}
	}
	var slots []located
	for _, slot := range e.slots {
		slots = append(slots, located{text: slot})
	}
	return slices.Insert(out, entryIndex(body), slots...)
}

// narrowLengths mends the message of a stop statement, which gives printf a length
// of 64 bits. Registers forgive that, and WebAssembly's variable arguments do not.
func (e *callEditor) narrowLengths(call, list string) []located {
	var out []located
	operands := splitOperands(list)
	for i, operand := range operands {
		if strings.HasPrefix(operand, "i64 ") {
			name := e.newName()
			out, operands[i] = append(out, located{text: fmt.Sprintf("  %s = trunc %s to i32", name, operand)}), "i32 "+name
		}
	}
	return append(out, located{text: call + strings.Join(operands, ", ")})
}

// pass rewrites arguments[0], and for Described the two after it.
func (e *callEditor) pass(arguments []string, how Argument) {
	given := arguments[0]
	array, size := e.arrayBehind(given)
	switch {
	case how.Passing == Descriptor:
		arguments[0] = cmp.Or(array, "ptr null")
	case how.Passing == Characters:
		arguments[0] = e.value("load ptr, %s", given)
	case how.Passing == CharacterArray:
		arguments[0] = e.value("call ptr @wrun_f_characters(%s)", given)
	case how.Passing == SizeOnly:
		arguments[0] = e.slot("i32")
		e.before = append(e.before, fmt.Sprintf("  store i32 %d, %s", how.Size, arguments[0]))
	case how.Passing == Resized:
		arguments[0] = e.slot("i64")
		const resize = "  call void @wrun_f_resize(%s, i32 %d, %s, i32 %d)"
		e.before = append(e.before, fmt.Sprintf(resize, arguments[0], how.WantedSize, given, how.Size))
		if how.Written {
			e.after = append(e.after, fmt.Sprintf(resize, given, how.Size, arguments[0], how.WantedSize))
		}
	case how.Passing != Packed && how.Size > 0 && strings.HasPrefix(given, "ptr %call_arg_value"):
		// LFortran would put the next call's constant in the same place, while MPI still reads this one.
		arguments[0] = e.slot("[2 x i64]")
		e.before = append(e.before, fmt.Sprintf("  store i%d %s, %s", 8*how.Size, e.value("load i%d, %s, align 1", 8*how.Size, given)[len("ptr "):], arguments[0]))
	case array == "" || how.Passing == FirstElement:
	case how.Passing == Contiguous:
		e.before = append(e.before, fmt.Sprintf("  call void @wrun_f_need_contiguous(%s)", array))
	case how.Passing == Described:
		layout := e.slot("[2 x i32]")
		e.before = append(e.before, fmt.Sprintf("  call void @wrun_f_describe(%s, %s, %s, %s, %s)", array, size, arguments[1], arguments[2], layout))
		e.after = append(e.after, fmt.Sprintf("  call void @wrun_f_forget(%s, %s)", arguments[2], layout))
		arguments[1], arguments[2] = layout, e.value("getelementptr i32, %s, i32 1", layout)
	default:
		arguments[0] = e.value("call ptr @wrun_f_pack(%s, %s)", array, size)
		written := map[bool]int{true: 1}[how.Written]
		e.after = append(e.after, fmt.Sprintf("  call void @wrun_f_unpack(%s, %s, %s, i32 %d)", array, size, arguments[0], written))
	}
}

// arrayBehind returns operands for the descriptor that an argument is the start
// of and for the size of its elements, or else empty strings.
func (e *callEditor) arrayBehind(argument string) (descriptor, size string) {
	start := startOfArray().FindStringSubmatch(e.definitions[strings.TrimPrefix(argument, "ptr ")])
	if start == nil || start[1] == "%string_descriptor" {
		return "", ""
	}
	field := func(value, index string) string {
		if load := loaded().FindStringSubmatch(e.definitions[value]); load != nil {
			if found := descriptorField().FindStringSubmatch(e.definitions[load[1]]); found != nil && found[2] == index {
				return found[1]
			}
		}
		return ""
	}
	if descriptor = field(start[2], "0"); descriptor == "" || descriptor != field(start[3], "1") {
		return "", ""
	}
	return "ptr " + descriptor, fmt.Sprintf("i32 ptrtoint (ptr getelementptr (%s, ptr null, i32 1) to i32)", start[1])
}

func (e *callEditor) newName() string {
	e.names++
	return fmt.Sprintf("%%wrun.%d", e.names)
}

// value computes a pointer before the call, and returns it as an operand.
func (e *callEditor) value(format string, args ...any) string {
	name := e.newName()
	e.before = append(e.before, "  "+name+" = "+fmt.Sprintf(format, args...))
	return "ptr " + name
}

// slot returns an operand that points to a new variable.
func (e *callEditor) slot(typ string) string {
	name := e.newName()
	e.slots = append(e.slots, fmt.Sprintf("  %s = alloca %s, align 8", name, typ))
	return "ptr " + name
}

func splitOperands(list string) []string {
	var operands []string
	depth, start := 0, 0
	for i, c := range list {
		switch c {
		case '(', '[', '{', '<':
			depth++
		case ')', ']', '}', '>':
			depth--
		case ',':
			if depth == 0 {
				operands, start = append(operands, list[start:i]), i+len(", ")
			}
		}
	}
	return append(operands, list[start:])
}
