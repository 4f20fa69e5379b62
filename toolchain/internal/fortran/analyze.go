package fortran

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"wrun/internal/pattern"
	"wrun/toolchain/internal/llvmir"
)

// A program is a source as LFortran understood it.
type program struct {
	scopes map[string]*scope
	calls  []scoped
	// procedures are all that are defined or declared, implicitly too.
	procedures []scoped
	// captured are the variables of procedures that their internal procedures use.
	captured map[*node]bool
	// located gives the rank of each array with a descriptor that c_loc is applied to.
	located map[string]int
	// lengths holds the element lengths of the arrays of strings with each name.
	lengths map[string][]int
	// measured are the variables whose bounds or size are asked for.
	measured map[*node]bool
	// marked holds the nodes that follow each line marker, by its argument.
	marked map[string][]scoped
}

var markedKinds = []string{
	"Assignment", "DoLoop", "Allocate", "SubroutineCall", "ArraySection",
	"IntrinsicArrayFunction", "IntrinsicElementalFunction", "ArrayReshape", "StringLen", "BitCast", "Select", "WhileLoop", "StringSection", "StringItem", "StructInstanceMember", "StringFormat",
}

type scoped struct {
	*node
	in *scope
}

func readProgram(tree string) *program {
	p := &program{
		scopes: map[string]*scope{}, captured: map[*node]bool{},
		located: map[string]int{}, lengths: map[string][]int{}, measured: map[*node]bool{}, marked: map[string][]scoped{},
	}
	marker := ""
	parseTree(tree).walk(nil, p.scopes, func(n *node, in *scope) {
		switch {
		case n.is("SubroutineCall") && n.at(1).is(llvmir.LineMarker) && !in.isImported():
			marker = n.firstOf(listKind).at(0).at(0).at(0).kind
		case n.is("SymbolTable") && !in.owner.is("Block", "AssociateBlock"):
			marker = ""
		case marker != "" && (n.is(markedKinds...) || n.is("ArrayItem") && n.at(0).is("StructInstanceMember")):
			p.marked[marker] = append(p.marked[marker], scoped{n, in})
		}
		switch n.kind {
		case "SubroutineCall":
			p.calls = append(p.calls, scoped{n, in})
		case "Function":
			p.procedures = append(p.procedures, scoped{n, in})
		case "ArrayBound", "ArraySize":
			p.measured[p.symbol(whole(n.at(0)))] = true
		case "GetPointer":
			p.noteLocated(n.at(0), n.at(1))
		case "Variable":
			if length := n.firstOf("Array").firstOf("String").firstOf("IntegerConstant"); !length.isEmpty() && !in.isImported() {
				p.lengths[n.at(1).kind] = append(p.lengths[n.at(1).kind], max(length.at(0).number(), 0))
			}
		case "Var":
			if home := p.scopes[n.at(0).kind]; home != nil && home != in && home.owner.is("Function") && in.owner.is("Function") {
				p.captured[p.symbol(n)] = true
			}
		}
	})
	return p
}

// symbol returns what a node refers to by its first two items: a scope and a name.
func (p *program) symbol(reference *node) *node {
	if in := p.scopes[reference.at(0).kind]; in != nil && in.symbols[reference.at(1).kind] != nil {
		return in.symbols[reference.at(1).kind]
	}
	return &node{}
}

// global returns the program unit of that name.
func (p *program) global(name string) *node {
	return p.symbol(&node{items: []*node{{kind: "1"}, {kind: name}}})
}

// isDeclaredExternal reports whether a procedure is known only from an external
// statement, which LFortran takes for a function with a result of this name.
func (p *program) isDeclaredExternal(procedure *node) bool {
	return p.scopes[procedure.at(0).at(0).kind].symbols[procedure.at(1).kind+"_return_var_name"] != nil
}

func (p *program) noteLocated(target, pointer *node) {
	name := target.at(1).kind
	if target.is("StructInstanceMember") {
		name = p.symbol(&node{items: target.items[1:]}).at(6).kind
	}
	if target.is("Var", "StructInstanceMember") && pointer.at(0).at(2).is("DescriptorArray") {
		p.located[name] = rank(pointer)
	}
}

// Analyze takes LFortran's semantic tree of the source's text, and checks each MPI
// call. It returns the edits that the IR will need, and changes the text where
// LFortran would mistranslate it.
func (s *Source) Analyze(tree string) (llvmir.Plan, error) {
	p := readProgram(tree)
	s.analysed = p
	plan := llvmir.Plan{Sites: maps.Clone(s.helpers), Symbols: s.symbols(p), Places: s.places}
	var problems []error
	line := func(call scoped) int { return s.sites[call.at(1).kind].place.Line }
	slices.SortStableFunc(p.calls, func(a, b scoped) int { return line(a) - line(b) })
	for _, call := range p.calls {
		name := call.at(1).kind
		// A module that another file compiled brings its own sites along.
		if at, isSite := s.sites[name]; isSite && !call.in.isImported() {
			arguments, err := p.planArguments(at, call.node)
			plan.Sites[name] = llvmir.Site{Symbol: at.symbol, Place: at.place, Arguments: arguments}
			problems = append(problems, err)
		}
	}
	s.mendSubstrings(p)
	problems = append(problems, s.mendIntrinsics(p), s.keepOrder(p))
	s.flattenSelects()
	s.giveNamelistBounds(p)
	s.mendDummyArrays(p)
	problems = append(problems, s.placeVariables(p, &plan))
	s.locateFirstElements(p.located)
	s.separateDefinitions(p, plan.Symbols)
	return plan, errors.Join(append(problems, s.padData(p.lengths))...)
}

func (s *scope) isImported() bool {
	for ; s != nil; s = s.parent {
		if s.owner.is("Module") && s.owner.at(4).is(".true.") {
			return true
		}
	}
	return false
}

var bindC = pattern.New(`(?i)\b(?:subroutine|function)\s+(\w+).*\bbind\s*\(`)

// symbols adds an underscore to the names of external procedures, as gfortran
// does. LFortran adds none, so a subroutine called time would replace C's.
func (s *Source) symbols(p *program) map[string]string {
	inC := map[string]bool{}
	for _, st := range s.statements {
		if found := bindC().FindStringSubmatch(st.text); found != nil {
			inC[strings.ToLower(found[1])] = true
		}
	}
	symbols := map[string]string{}
	for _, procedure := range p.procedures {
		name, signature := procedure.at(1).kind, procedure.at(2)
		// LFortran marks implicit interfaces as C's too.
		if signature.at(2).is("BindC") && (inC[name] || procedure.in.owner.is("Module") && !p.isDeclaredExternal(procedure.node)) {
			inC[name] = true
		} else if _, isSite := s.sites[name]; !isSite {
			symbols[name] = strings.TrimSuffix(name, externalSuffix) + "_"
		}
	}
	maps.DeleteFunc(symbols, func(name, _ string) bool { return inC[name] })
	return symbols
}
