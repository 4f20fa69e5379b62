// Package hlfir edits the text of flang's high-level IR, in which arrays still have their names and bounds.
package hlfir

import (
	"fmt"
	"regexp"
	"strings"

	"wrun/internal/pattern"
)

var (
	definition = pattern.New(`^\s+(%\w+)(?::\d+)? = (.*)$`)
	// The groups are the array, its component and the shape of that, the subscripts, the operands' types and the place.
	designator = pattern.New(`^hlfir\.designate (%[\w#]+)(?:\{"(\w+)"\} <(%\w+)>)? +\(([^)]*)\).*? : \((.*)\) -> .* loc\((#loc\d*)\)$`)
	// The groups are the variable's shape, if it has one, and its name after those of its scopes.
	declaration = pattern.New(`^hlfir\.declare %[\w#]+(?:\((%\w+)\))? .*uniq_name = "_Q(?:Q|.*EC?([a-z_][\w$]*)")`)
	component   = pattern.New(`^hlfir\.designate %[\w#]+\{"(\w+)"\}`)
	load        = pattern.New(`^fir\.load (%[\w#]+) `)
	shape       = pattern.New(`^fir\.(shape|shape_shift|shift) ([^:]*) : \(([^)]*)\)`)
	// The groups are the alias, and either a file and a line, or the alias of a place in an included file.
	location = pattern.New(`(?m)^(#loc\d*) = loc\((?:"(.*)":(\d+):\d+|fused.*?\[(#loc\d*))`)
)

// check is the SDK's function. Its arguments are the triplet, the lower bound, the extent, the dimension,
// the array's name, the file and the line.
const (
	check     = "@wrun_f_check_subscript"
	checkType = "(i64, i64, i64, i64, i64, i64, !fir.ref<i8>, !fir.ref<i8>, i64) -> ()"
)

// CheckSubscripts puts a check of the bounds before each element and section of an array.
func CheckSubscripts(ir string) string {
	c := checker{definitions: map[string]string{}, places: map[string][]string{}, texts: map[string]string{}}
	for _, found := range location().FindAllStringSubmatch(ir, -1) {
		c.places[found[1]] = found
	}
	for line := range strings.Lines(ir) {
		if found := definition().FindStringSubmatch(strings.TrimSuffix(line, "\n")); found != nil {
			c.definitions[found[1]] = found[2]
			if reference := designator().FindStringSubmatch(found[2]); reference != nil {
				c.checkReference(reference)
			}
		}
		if strings.HasPrefix(line, "} loc(") { // the end of the module
			fmt.Fprintf(&c.out, "%s  func.func private %s%s\n", &c.globals, check, checkType)
		}
		c.out.WriteString(line)
	}
	return c.out.String()
}

type checker struct {
	out, globals strings.Builder
	definitions  map[string]string   // the latest operation to define each value
	places       map[string][]string // the matches of location, by alias
	texts        map[string]string   // the name of the global that holds each text
	place        string              // of the reference at hand
	values       int                 // how many have been added
}

// A value is an operand with its type.
type value struct{ name, kind string }

// A dimension's lower bound or extent has no name while it is unknown.
type dimension struct{ lower, extent value }

func (c *checker) checkReference(found []string) {
	array := found[1]
	name := found[2]
	shapeName := found[3]
	subscripts := strings.Split(found[4], ", ")
	types := splitTypes(found[5])
	base := value{array, types[0]}
	c.place = found[6]
	types = types[1:]
	// Only the descriptor of a pointer or an allocatable has the array's lower bounds.
	isLoaded := load.MatchString(c.definitionOf(array))
	switch declared := declaration().FindStringSubmatch(c.definitionOf(array)); {
	case shapeName != "":
		types = types[1:]
	case declared != nil:
		shapeName = declared[1]
		name = declared[2]
	case isLoaded:
		name = c.nameOf(load().FindStringSubmatch(c.definitionOf(array))[1])
	default:
		return // a temporary of flang's own
	}
	dimensions := c.dimensions(shapeName, len(subscripts))
	file, line := c.fileAndLine()
	for i, subscript := range subscripts {
		var triplet []string
		for part := range strings.SplitSeq(subscript, ":") {
			triplet = append(triplet, c.widen(value{part, types[0]}))
			types = types[1:]
		}
		if len(triplet) == 1 {
			triplet = append(triplet, triplet[0], c.constant(1).name)
		}
		d := dimensions[i]
		if d.extent.name == "" {
			bounds := c.define(":3", "fir.box_dims %s, %s : (%s, i64) -> (index, index, index)", base.name, c.constant(i).name, base.kind)
			d.extent = value{bounds + "#1", "index"}
			if isLoaded {
				d.lower = value{bounds + "#0", "index"}
			}
		}
		if d.lower.name == "" {
			d.lower = c.constant(1)
		}
		arguments := append(triplet, c.widen(d.lower), c.widen(d.extent), c.constant(i+1).name, c.text(name), c.text(file), c.constant(line).name)
		fmt.Fprintf(&c.out, "    fir.call %s(%s) : %s loc(%s)\n", check, strings.Join(arguments, ", "), checkType, c.place)
	}
}

func (c *checker) definitionOf(name string) string {
	name, _, _ = strings.Cut(name, "#")
	return c.definitions[name]
}

// nameOf returns the name of the variable or component that a value stands for.
func (c *checker) nameOf(address string) string {
	for _, expression := range []*regexp.Regexp{declaration(), component()} {
		if found := expression.FindStringSubmatch(c.definitionOf(address)); found != nil {
			return found[len(found)-1]
		}
	}
	return ""
}

// dimensions returns what a shape, if there is one, says of each dimension.
func (c *checker) dimensions(shapeName string, rank int) []dimension {
	dimensions := make([]dimension, rank)
	found := shape().FindStringSubmatch(c.definitionOf(shapeName))
	if found == nil {
		return dimensions
	}
	names := strings.Split(found[2], ", ")
	types := strings.Split(found[3], ", ")
	operand := func(i int) value { return value{names[i], types[i]} }
	for i := range dimensions {
		switch found[1] {
		case "shape":
			dimensions[i].extent = operand(i)
		case "shift":
			dimensions[i].lower = operand(i)
		default:
			dimensions[i] = dimension{operand(2 * i), operand(2*i + 1)}
		}
	}
	return dimensions
}

func (c *checker) fileAndLine() (file, line string) {
	found := c.places[c.place]
	for found != nil && found[4] != "" {
		found = c.places[found[4]]
	}
	if found == nil {
		return "", "0"
	}
	return found[2], found[3]
}

// define adds an operation, and returns the name of its result. If it has several, results is their number after a colon.
func (c *checker) define(results, format string, args ...any) string {
	c.values++
	name := fmt.Sprintf("%%check%d", c.values)
	fmt.Fprintf(&c.out, "    %s%s = %s loc(%s)\n", name, results, fmt.Sprintf(format, args...), c.place)
	return name
}

func (c *checker) constant(number any) value {
	return value{c.define("", "arith.constant %v : i64", number), "i64"}
}

func (c *checker) widen(v value) string {
	return c.define("", "fir.convert %s : (%s) -> i64", v.name, v.kind)
}

var escape = pattern.New(`\\(?:[0-9A-F]{2}|.)`)

// text returns the address of a C string. What needs it is already escaped, as in the IR.
func (c *checker) text(content string) string {
	length := len(escape().ReplaceAllString(content, " ")) + 1
	kind := fmt.Sprintf("!fir.char<1,%d>", length)
	if c.texts[content] == "" {
		c.texts[content] = fmt.Sprintf("@_QQcheck%d", len(c.texts))
		fmt.Fprintf(&c.globals, "  fir.global internal %s constant : %s {\n", c.texts[content], kind)
		fmt.Fprintf(&c.globals, "    %%0 = fir.string_lit \"%s\\00\"(%d) : %[3]s\n    fir.has_value %%0 : %[3]s\n  }\n", content, length, kind)
	}
	address := c.define("", "fir.address_of(%s) : !fir.ref<%s>", c.texts[content], kind)
	return c.define("", "fir.convert %s : (!fir.ref<%s>) -> !fir.ref<i8>", address, kind)
}

// splitTypes splits a list at the commas that are outside every type.
func splitTypes(list string) []string {
	var types []string
	depth, start := 0, 0
	for i := range len(list) {
		switch {
		case list[i] == '<':
			depth++
		case list[i] == '>' && list[i-1] != '-':
			depth--
		case list[i] == ',' && depth == 0:
			types = append(types, list[start:i])
			start = i + len(", ")
		}
	}
	return append(types, list[start:])
}
