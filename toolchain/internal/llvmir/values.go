package llvmir

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"wrun/internal/pattern"
)

// characterResult is what flang's character functions return. It repeats their first two arguments, and gfortran's return nothing.
const characterResult = "{ ptr, i64 }"

var (
	typeDefinition = pattern.New(`(?m)^(%\S+) = type (.*)$`)
	singleElement  = pattern.New(`^(?:\[1 x (.*)\]|<?\{ ([^,]*) \}>?)$`)
	smallInteger   = map[string]string{"i1": " zeroext", "i8": " signext", "i16": " signext"}
)

// passValuesAsC makes every call and procedure pass complex numbers, characters and bind(c) types as C does in WebAssembly.
// There, a value that holds a single scalar is passed as that scalar, and any other through a pointer to a copy.
//
// For AArch64, flang passes each such value as one aggregate with the same bytes, so its type in the IR gives it away.
func passValuesAsC(ir string) string {
	types := map[string]string{}
	for _, found := range typeDefinition().FindAllStringSubmatch(ir, -1) {
		types[found[1]] = found[2]
	}
	return editFunctions(ir, func(lines []string) []string {
		p := &procedure{types: types, original: lines}
		return p.convert()
	})
}

// A procedure is one function on its way to C's convention.
type procedure struct {
	types    map[string]string // the module's named types
	original []string
	slots    []string // the allocas to add
	body     []string
}

func (p *procedure) convert() []string {
	head := parseSignature(p.original[0])
	declared := head.result
	renamed := p.receiveParameters(head)
	returnsThrough := p.declareResult(head)
	for _, line := range p.original[1:] {
		for _, parameter := range renamed {
			line = parameter.use.ReplaceAllString(line, parameter.name+"$1")
		}
		if call := parseSignature(line); call != nil {
			p.convertCall(call)
		} else if strings.HasPrefix(line, "  ret ") && isAggregate(declared) {
			p.convertReturn(line, head.result, returnsThrough)
		} else {
			p.body = append(p.body, line)
		}
	}
	return slices.Concat([]string{head.String()}, p.slots, p.body)
}

func (p *procedure) emit(format string, args ...any) {
	p.body = append(p.body, "  "+fmt.Sprintf(format, args...))
}

// newSlot returns memory for one value, through which it can be read as another type.
func (p *procedure) newSlot(kind string) string {
	name := fmt.Sprintf("%%copy.%d", len(p.slots))
	p.slots = append(p.slots, fmt.Sprintf("  %s = alloca %s, align 16", name, kind))
	return name
}

// reinterpret defines the value name, of type to, from the bytes of another. The type room must have room for both.
func (p *procedure) reinterpret(name, to, value, from, room string) {
	slot := p.newSlot(room)
	p.emit("store %s %s, ptr %s", from, value, slot)
	p.emit("%s = load %s, ptr %s", name, to, slot)
}

func (p *procedure) newValue() string {
	return fmt.Sprintf("%%passed.%d", len(p.body))
}

type renaming struct {
	use  *regexp.Regexp
	name string
}

// receiveParameters changes the parameters, and starts the body by making their old values under new names.
func (p *procedure) receiveParameters(head *signature) []renaming {
	var renamed []renaming
	for i, old := range head.operands {
		name := p.newValue()
		value := old.value
		actual := p.actualType(old.kind, old.value)
		switch scalar := p.onlyScalar(actual); {
		case !isAggregate(old.kind):
			continue
		case scalar != "":
			head.operands[i] = operand{kind: scalar, value: value}
			p.reinterpret(name, old.kind, value, scalar, old.kind)
		default:
			head.operands[i] = operand{"ptr", " byval(" + actual + ")", value}
			p.emit("%s.actual = load %s, ptr %s", name, actual, value)
			p.reinterpret(name, old.kind, name+".actual", actual, old.kind)
		}
		renamed = append(renamed, renaming{regexp.MustCompile(regexp.QuoteMeta(value) + `([^\w.]|$)`), name})
	}
	return renamed
}

// declareResult changes the result. If that is now stored through a pointer, it returns the type to store.
func (p *procedure) declareResult(head *signature) (returnsThrough string) {
	actual := head.result
	for _, line := range p.original {
		if value, ok := strings.CutPrefix(line, "  ret "+head.result+" "); ok {
			value, _, _ = strings.Cut(value, ",")
			actual = p.actualType(head.result, value)
		}
	}
	switch scalar := p.onlyScalar(actual); {
	case actual == characterResult:
		head.result = "void"
	case scalar != "":
		head.result = scalar
	default:
		head.result = "void"
		head.operands = slices.Insert(head.operands, 0, operand{"ptr", " sret(" + actual + ")", "%result"})
		returnsThrough = actual
	}
	if !strings.HasSuffix(head.before, "ext ") && smallInteger[head.result] != "" {
		head.before += smallInteger[head.result][1:] + " "
	}
	return returnsThrough
}

func (p *procedure) convertReturn(line, result, returnsThrough string) {
	kind, rest := cutType(strings.TrimPrefix(line, "  ret "))
	value, place, hasPlace := strings.Cut(rest[1:], ", !")
	if hasPlace {
		place = ", !" + place
	}
	name := p.newValue()
	switch {
	case returnsThrough != "":
		p.reinterpret(name, returnsThrough, value, kind, kind)
		p.emit("store %s %s, ptr %%result", returnsThrough, name)
		p.emit("ret void%s", place)
	case result == "void":
		p.emit("ret void%s", place)
	default:
		p.reinterpret(name, result, value, kind, kind)
		p.emit("ret %s %s%s", result, name, place)
	}
}

func (p *procedure) convertCall(call *signature) {
	for i, argument := range call.operands {
		call.operands[i] = p.convertArgument(argument)
	}
	if !isAggregate(call.result) {
		p.body = append(p.body, call.String())
		return
	}
	kind := call.result
	name, _, _ := strings.Cut(strings.TrimSpace(call.before), " ")
	actual := p.actualType(kind, name)
	call.before = "  call "
	call.result = "void"
	switch scalar := p.onlyScalar(actual); {
	case kind == characterResult:
		p.body = append(p.body, call.String())
		address := p.newValue()
		p.emit("%s = insertvalue %s poison, ptr %s, 0", address, kind, call.operands[0].value)
		p.emit("%s = insertvalue %s %s, i64 %s, 1", name, kind, address, call.operands[1].value)
	case scalar != "":
		returned := p.newValue()
		call.before = "  " + returned + " = call "
		call.result = scalar
		p.body = append(p.body, call.String())
		p.reinterpret(name, kind, returned, scalar, kind)
	default:
		slot := p.newSlot(kind)
		call.operands = slices.Insert(call.operands, 0, operand{"ptr", " sret(" + actual + ")", slot})
		p.body = append(p.body, call.String())
		p.emit("%s = load %s, ptr %s", name, kind, slot)
	}
}

func (p *procedure) convertArgument(argument operand) operand {
	if isAggregate(argument.kind) {
		actual := p.actualType(argument.kind, argument.value)
		scalar := p.onlyScalar(actual)
		if scalar == "" {
			slot := p.newSlot(argument.kind)
			p.emit("store %s %s, ptr %s", argument.kind, argument.value, slot)
			return operand{"ptr", " byval(" + actual + ")", slot}
		}
		name := p.newValue()
		p.reinterpret(name, scalar, argument.value, argument.kind, argument.kind)
		argument = operand{kind: scalar, value: name}
	}
	if argument.attributes == "" {
		argument.attributes = smallInteger[argument.kind]
	}
	return argument
}

func isAggregate(kind string) bool {
	return strings.ContainsAny(kind[:1], "[{<%")
}

// onlyScalar returns the type of the one scalar that a type holds, or "" if it holds more.
func (p *procedure) onlyScalar(kind string) string {
	if !isAggregate(kind) {
		return kind
	}
	if definition, isNamed := p.types[kind]; isNamed {
		return p.onlyScalar(definition)
	}
	if found := singleElement().FindStringSubmatch(kind); found != nil {
		return p.onlyScalar(found[1] + found[2])
	}
	return ""
}

// actualType returns the derived type for which a value stands. flang passes a small one as an array of i64,
// which it gets by storing the one type in a variable of its own and loading the other.
func (p *procedure) actualType(kind, value string) string {
	if kind != "[1 x i64]" && kind != "[2 x i64]" {
		return kind
	}
	access := regexp.MustCompile(fmt.Sprintf(`(?m)^  (?:%[2]s = load %[1]s|store %[1]s %[2]s), ptr (%%\d+),`, regexp.QuoteMeta(kind), regexp.QuoteMeta(value)))
	text := strings.Join(p.original, "\n")
	variable := access.FindStringSubmatch(text)
	if variable == nil {
		return kind
	}
	other := regexp.MustCompile(`(?:load|store) (%[^\s,]+).*, ptr ` + variable[1] + `,`).FindStringSubmatch(text)
	if other == nil {
		return kind
	}
	return other[1]
}
