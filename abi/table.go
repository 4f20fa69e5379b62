package abi

import (
	_ "embed"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:embed calls.txt
var callTable string

//go:embed constants.txt
var constantTable string

// Direction says how a parameter is passed.
type Direction string

// All but ByValue are passed by address.
const (
	ByValue Direction = ""
	In      Direction = "in"
	Out     Direction = "out"
	InOut   Direction = "inout"
)

// Form tells the three forms of a collective apart. Other calls have NotCollective.
type Form int

// The forms of a call.
const (
	NotCollective Form = iota
	Blocking
	Nonblocking
	Persistent
)

// Fact is a word after a call in calls.txt, whose heading says what each means.
type Fact string

// The facts that a call may have.
const (
	Local       Fact = "local"
	Guest       Fact = "guest"
	Shortcut    Fact = "shortcut"
	Unsupported Fact = "unsupported"
	Starts      Fact = "starts"
	Completes   Fact = "completes"
	Syncs       Fact = "syncs"
	Exchanges   Fact = "exchanges"
	Attaches    Fact = "attaches"
	AddressOnly Fact = "address"
	Parentless  Fact = "parentless"
)

var allFacts = []Fact{Local, Guest, Shortcut, Unsupported, Starts, Completes, Syncs, Exchanges, Attaches, AddressOnly, Parentless}

// Has reports whether the table gives the call a fact.
func (c Call) Has(fact Fact) bool { return slices.Contains(c.Facts, fact) }

// Find returns the call with a name such as MPI_Put, or else an empty one.
func Find(name string) Call { return callsByName()[name] }

var callsByName = sync.OnceValue(func() map[string]Call {
	all := map[string]Call{}
	for _, c := range Calls() {
		all["MPI_"+c.Name] = c
	}
	return all
})

// Param is one parameter of a call.
type Param struct {
	Name      string
	Direction Direction
	Type      string // int, bool, Aint, Count, Offset, buffer, pointer, string, Status, a handle, a function type...
	Array     bool
	Nullable  bool
}

// Call is one function of the ABI. The derived forms of a table entry are calls of their own.
type Call struct {
	Name    string // without MPI_
	Base    string // the table entry whose meaning it shares
	Chapter string
	Params  []Param
	Result  string // empty for an error code
	Form    Form
	Large   bool // a _c form
	Facts   []Fact
}

// Constant is a named value. Type is its C type, without MPI_.
type Constant struct {
	Name  string
	Type  string
	Value int
}

// Wide reports whether a value of the parameter's type, or an element of it, takes 8 bytes in either layout.
func (p Param) Wide() bool { return p.Type == "Count" || p.Type == "Offset" }

// PointerSized reports whether a value of the parameter's type, or an element of it, is as wide as a pointer.
func (p Param) PointerSized() bool {
	switch p.Type {
	case "int", "bool", "range", "T_cb_safety", "T_source_order", "Count", "Offset":
		return false
	}
	return true
}

// Signature gives the wasm types of the import, a letter a value: i for i32, I for i64, F for f64,
// and p for the type of a pointer, which Layout.Types fills in.
func (c Call) Signature() (params, result string) {
	for _, p := range c.Params {
		switch {
		case p.Direction != ByValue || p.PointerSized():
			params += "p"
		case p.Wide():
			params += "I"
		default:
			params += "i"
		}
	}
	if c.Result == "double" {
		return params, "F"
	}
	return params, "i"
}

// Constants parses the table of constants.
func Constants() []Constant {
	var all []Constant
	for section, line := range entries(constantTable) {
		name, text, _ := strings.Cut(line, " ")
		value, err := strconv.ParseInt(text, 0, 32)
		if err != nil {
			panic("abi: constants.txt: " + err.Error())
		}
		all = append(all, Constant{name, section, int(value)})
	}
	return all
}

// ConstantName returns the name of a constant of a C type, which is given without MPI_, or else "".
func ConstantName(kind string, value int) string {
	return constantNames()[Constant{Type: kind, Value: value}]
}

var constantNames = sync.OnceValue(func() map[Constant]string {
	names := map[Constant]string{}
	for _, c := range slices.Backward(Constants()) { // of two names for one value, the first
		names[Constant{Type: c.Type, Value: c.Value}] = "MPI_" + c.Name
	}
	return names
})

// Calls parses the table of calls and expands each entry into its forms.
func Calls() []Call {
	var all []Call
	for chapter, line := range entries(callTable) {
		all = append(all, forms(parseCall(chapter, line, false))...)
		if strings.Contains(line, "|") {
			for _, c := range forms(parseCall(chapter, line, true)) {
				c.Name += "_c"
				all = append(all, c)
			}
		}
	}
	return all
}

// entries yields each line of a table with the [section] that it stands under.
func entries(table string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		section := ""
		for line := range strings.Lines(table) {
			line = strings.TrimSpace(line)
			switch {
			case line == "" || line[0] == '#':
			case line[0] == '[':
				section = line[1 : len(line)-1]
			case !yield(section, line):
				return
			}
		}
	}
}

func parseCall(chapter, line string, large bool) Call {
	name, rest, _ := strings.Cut(line, "(")
	params, rest, _ := strings.Cut(rest, ")")
	c := Call{Name: name, Base: name, Chapter: chapter, Large: large || strings.HasSuffix(name, "_c")}
	for text := range strings.SplitSeq(params, ",") {
		if words := strings.Fields(text); len(words) > 0 {
			c.Params = append(c.Params, parseParam(words, large))
		}
	}
	words := strings.Fields(rest)
	for ; len(words) > 0; words = words[1:] {
		switch fact := Fact(words[0]); {
		case words[0] == "->":
			words = words[1:]
			c.Result = words[0]
		case words[0] == "=":
			words = words[1:]
			c.Base = words[0]
		case words[0] == "collective":
			c.Form = Blocking
		case !slices.Contains(allFacts, fact):
			panic("abi: calls.txt: " + name + " has the unknown word " + words[0])
		case fact != Shortcut || !large:
			c.Facts = append(c.Facts, fact)
		}
	}
	return c
}

func parseParam(words []string, large bool) Param {
	p := Param{Name: words[0]}
	if len(words) == 3 {
		p.Direction = Direction(words[1])
	}
	p.Type, p.Array = strings.CutSuffix(words[len(words)-1], "[]")
	p.Type, p.Nullable = strings.CutSuffix(p.Type, "?")
	if small, big, differs := strings.Cut(p.Type, "|"); differs && large {
		p.Type = big
	} else {
		p.Type = small
	}
	return p
}

func forms(c Call) []Call {
	if c.Form != Blocking {
		return []Call{c}
	}
	request := Param{Name: "request", Direction: Out, Type: "Request"}
	started, persistent := c, c
	started.Name = "I" + strings.ToLower(c.Name)
	started.Form = Nonblocking
	started.Params = slices.Concat(c.Params, []Param{request})
	persistent.Name = c.Name + "_init"
	persistent.Form = Persistent
	persistent.Params = slices.Concat(c.Params, []Param{{Name: "info", Type: "Info"}, request})
	return []Call{c, started, persistent}
}
