package main

import (
	"slices"
	"strings"

	"wrun/abi"
)

// A dummy is one dummy argument of an interface.
type dummy struct {
	name        string
	declaration string // the type and the attributes
	shape       string
	unchecked   string // the letters of flang's ignore_tkr: what the actual argument need not match
}

// anyType declares a dummy whose type is not checked. With integer, flang would pass the value of a
// type(c_ptr) in place of its address, and type(*) takes no type that has bound procedures.
const anyType = "real"

// A procedure is one interface body.
type procedure struct {
	name    string // without MPI_
	result  string // empty for a subroutine
	dummies []dummy
}

// A grouping collects names under keys, which keep the order in which they came.
type grouping struct {
	keys    []string
	members map[string][]string
}

func (g *grouping) add(key, name string) {
	if g.members == nil {
		g.members = map[string][]string{}
	}
	if g.members[key] == nil {
		g.keys = append(g.keys, key)
	}
	g.members[key] = append(g.members[key], name)
}

// fortranHandles writes the types that both modules export.
func fortranHandles(t *text) {
	t.line("! %s", notice)
	t.line("module wrun_mpi_handles\n  implicit none\n  private\n  public :: operator(==), operator(/=)\n")
	t.line("  type, bind(c), public :: MPI_Status")
	t.line("    integer :: MPI_SOURCE, MPI_TAG, MPI_ERROR\n    integer, private :: internal(5)\n  end type")
	for _, handle := range handleTypes {
		t.line("  type, bind(c), public :: MPI_%s\n    integer :: MPI_VAL\n  end type", handle)
	}
	operators := []struct{ symbol, word string }{{"==", "same"}, {"/=", "different"}}
	for _, operator := range operators {
		t.line("\n  interface operator(%s)", operator.symbol)
		for _, handle := range handleTypes {
			t.line("    module procedure %s_%s", operator.word, handle)
		}
		t.line("  end interface")
	}
	t.line("contains")
	for _, operator := range operators {
		for _, handle := range handleTypes {
			t.line("  elemental logical function %s_%s(a, b) result(answer)", operator.word, handle)
			t.line("    type(MPI_%s), intent(in) :: a, b", handle)
			t.line("    answer = a%%MPI_VAL %s b%%MPI_VAL\n  end function", operator.symbol)
		}
	}
	t.line("end module")
}

func fortranModule(t *text) {
	startModule(t, "mpi")
	declareConstants(t, integerHandles)
	for _, c := range fortranCalls(integerHandles) {
		p := describe(integerHandles, c)
		if hasParam(c, "baseptr") {
			declareGeneric(t, c.Name, []procedure{p, withCPointer(p)})
		} else {
			declareSpecific(t, p)
		}
	}
	for _, p := range fortranOnly(integerHandles) {
		declareSpecific(t, p)
	}
	t.line("end module")
}

func fortranModuleF08(t *text) {
	startModule(t, "mpi_f08")
	t.line("  abstract interface")
	for _, callback := range callbackInterfaces() {
		interfaceBody(t, procedure{name: callback.name, dummies: callback.dummies})
	}
	t.line("  end interface\n")
	declareConstants(t, typedHandles)

	var names []string
	overloads := map[string][]procedure{}
	for _, c := range fortranCalls(typedHandles) {
		name := c.Name
		// Procedures as arguments cannot tell overloads apart, so those calls keep their _c.
		if !slices.ContainsFunc(c.Params, isProcedure) {
			name = strings.TrimSuffix(name, "_c")
		}
		if overloads[name] == nil {
			names = append(names, name)
		}
		overloads[name] = append(overloads[name], describe(typedHandles, c))
	}
	for _, name := range names {
		declareGeneric(t, name, overloads[name])
	}
	for _, p := range fortranOnly(typedHandles) {
		name := p.name[:strings.LastIndex(p.name, "_f08")]
		declareGeneric(t, name, []procedure{p})
	}
	t.line("end module")
}

func startModule(t *text, name string) {
	t.line("! %s", notice)
	t.line("module %s\n  use wrun_mpi_handles\n  implicit none\n", name)
}

// withCPointer gives the overload of a call that returns memory as a type(c_ptr).
func withCPointer(p procedure) procedure {
	p.name += "_cptr"
	p.dummies = slices.Clone(p.dummies)
	i := slices.IndexFunc(p.dummies, func(d dummy) bool { return d.name == "baseptr" })
	p.dummies[i].declaration = "type(c_ptr), intent(out)"
	return p
}

// fortranOnly lists the procedures that C does not have. They are defined in fortran_only.c.
func fortranOnly(b binding) []procedure {
	plain, withBuffer := "", ""
	if b == typedHandles {
		plain = "_f08"
		withBuffer = "_f08ts"
	}
	return []procedure{
		syncRegister(b),
		{name: "Sizeof" + withBuffer, dummies: []dummy{
			{name: "x", declaration: "type(*)", shape: "(..)"},
			{name: "size", declaration: "integer, intent(out)"},
			ierrorDummy(b)}},
		{name: "Status_f2f08" + plain, dummies: []dummy{
			{name: "f_status", declaration: "integer, intent(in)", shape: "(8)"},
			{name: "f08_status", declaration: "type(MPI_Status), intent(out)"},
			ierrorDummy(b)}},
		{name: "Status_f082f" + plain, dummies: []dummy{
			{name: "f08_status", declaration: "type(MPI_Status), intent(in)"},
			{name: "f_status", declaration: "integer, intent(out)", shape: "(8)"},
			ierrorDummy(b)}},
	}
}

func syncRegister(b binding) procedure {
	if b == typedHandles {
		return procedure{name: "F_sync_reg_f08ts", dummies: []dummy{{name: "buf", declaration: "type(*), asynchronous", shape: "(..)"}}}
	}
	return procedure{name: "F_sync_reg", dummies: []dummy{{name: "buf", declaration: anyType, unchecked: "tkrc"}}}
}

func ierrorDummy(b binding) dummy {
	if b == typedHandles {
		return dummy{name: "ierror", declaration: "integer, optional, intent(out)"}
	}
	return dummy{name: "ierror", declaration: "integer, intent(out)"}
}

func describe(b binding, c abi.Call) procedure {
	described := procedure{name: specificName(b, c)}
	if c.Result != "" {
		described.result = resultType(c)
	}
	for _, p := range c.Params {
		if !onlyInC(c, p) {
			described.dummies = append(described.dummies, describeParam(b, c, p))
		}
	}
	if hasIerror(c) {
		described.dummies = append(described.dummies, ierrorDummy(b))
	}
	return described
}

func describeParam(b binding, c abi.Call, p abi.Param) dummy {
	if p.Type == "buffer" || p.Name == "buffer_addr" && b == integerHandles {
		return describeBuffer(b, c, p)
	}
	d := dummy{name: keyword(c, p), declaration: fortranType(b, c, p) + intent(p)}
	switch {
	case p.Type == "Status" && b == integerHandles && p.Array:
		d.shape = "(8,*)"
	case p.Type == "Status" && b == integerHandles:
		d.shape = "(8)"
	case p.Type == "range":
		d.shape = "(3,*)"
	case p.Type == "argvs":
		d.shape = "(count,*)"
	case p.Array, p.Type == "argv":
		d.shape = "(*)"
	case p.Name == "count" && hasParam(c, "partitions") && b == integerHandles:
		d.unchecked = "k" // MPI_COUNT_KIND in MPI 4, and a default integer since
	}
	return d
}

// describeBuffer declares a choice buffer. mpi_f08 takes a descriptor. The mpi module takes an
// address, as mpif.h does, so flang copies a section with gaps: see copies.c.
func describeBuffer(b binding, c abi.Call, p abi.Param) dummy {
	life := bufferLifetime(c)
	// As an array, the dummy could not be given an element of an assumed-shape array.
	d := dummy{name: p.Name, declaration: anyType, unchecked: "tkr"}
	if life == addressOnly {
		d.unchecked = "tkrc"
	}
	if b == typedHandles {
		d = dummy{name: p.Name, declaration: "type(*)", shape: "(..)"}
		if life != duringCall {
			d.declaration += ", asynchronous"
		}
	}
	switch {
	case life == addressOnly, life == untilDetached:
	case p.Direction == abi.In && (life == duringCall || b == typedHandles):
		// Not for a copy of flang's that must last: with intent(in), it may free that without telling the runtime.
		d.declaration += ", intent(in)"
	case p.Direction == abi.Out && life != duringCall && c.Form == abi.NotCollective:
		// This refuses a vector subscript, which would receive into a temporary.
		// Ranks may pass a constant for a buffer that a collective does not use.
		d.declaration += ", intent(inout)"
	}
	return d
}

func fortranType(b binding, c abi.Call, p abi.Param) string {
	typed := b == typedHandles
	switch {
	case isProcedure(p) && typed:
		return "procedure(MPI_" + p.Type + ")"
	case isProcedure(p):
		return "external"
	case typed && (isFortranHandle(p.Type) || p.Type == "Status"):
		return "type(MPI_" + p.Type + ")"
	case typed && (p.Name == "baseptr" || p.Name == "buffer_addr"):
		return "type(c_ptr)"
	case p.Type == "bool":
		return "logical"
	case slices.Contains([]string{"string", "argv", "argvs"}, p.Type):
		return "character(*)"
	case slices.Contains([]string{"Aint", "Count", "Offset", "pointer"}, p.Type) && !fromMPI1(c):
		return "integer(8)"
	}
	return "integer"
}

func intent(p abi.Param) string {
	switch {
	case isProcedure(p), mayBeSpecial(p) && p.Direction == abi.Out:
		return ""
	case p.Direction == abi.ByValue:
		return ", intent(in)"
	}
	return ", intent(" + string(p.Direction) + ")"
}

// keyword gives the standard's name for a parameter, which the table shortens.
func keyword(c abi.Call, p abi.Param) string {
	switch {
	case p.Name == "assertions":
		return "assert"
	case c.Name == "Comm_spawn_multiple" && (p.Array || strings.HasPrefix(p.Type, "argv")):
		return "array_of_" + p.Name
	case p.Array && (c.Name == "Comm_spawn" || c.Name == "Pready_list" || strings.HasPrefix(c.Name, "Type_") || hasParam(c, "requests")):
		return "array_of_" + p.Name
	}
	return p.Name
}

// declareSpecific and declareGeneric give each PMPI_ name its twin's interface by reference.
// flang reads a whole module for each file that uses it, and this halves the text.
func declareSpecific(t *text, p procedure) {
	t.line("\n  interface")
	interfaceBody(t, p)
	t.line("  end interface")
	t.line("  procedure(MPI_%s) :: PMPI_%[1]s", p.name)
}

func declareGeneric(t *text, name string, overloads []procedure) {
	t.line("\n  interface MPI_%s", name)
	for _, p := range overloads {
		interfaceBody(t, p)
	}
	t.line("  end interface")
	var profiled []string
	for _, p := range overloads {
		t.line("  procedure(MPI_%s) :: PMPI_%[1]s", p.name)
		profiled = append(profiled, "PMPI_"+p.name)
	}
	t.line("  interface PMPI_%s\n    procedure %s\n  end interface", name, strings.Join(profiled, ", "))
}

func interfaceBody(t *text, p procedure) {
	var names []string
	var declared grouping
	for _, d := range p.dummies {
		names = append(names, d.name)
		declared.add(d.declaration, d.name+d.shape)
	}
	kind := "subroutine"
	if p.result != "" {
		kind = "function"
	}
	continued(t, "    "+strings.TrimSpace(p.result+" "+kind)+" MPI_"+p.name+"("+strings.Join(names, ", ")+")")
	all := strings.Join(declared.keys, " ")
	if strings.Contains(all, "c_ptr") {
		t.line("      use, intrinsic :: iso_c_binding, only: c_ptr")
	}
	if strings.Contains(all, "MPI_") {
		t.line("      import")
	}
	for _, d := range p.dummies {
		if d.unchecked != "" {
			t.line("      !dir$ ignore_tkr(%s) %s", d.unchecked, d.name)
		}
	}
	for _, declaration := range declared.keys {
		continued(t, "      "+declaration+" :: "+strings.Join(declared.members[declaration], ", "))
	}
	t.line("    end %s", kind)
}

// continued writes a statement, broken after commas to fit free form's lines.
func continued(t *text, statement string) {
	const width = 128
	for len(statement) > width {
		end := strings.LastIndex(statement[:width], ", ") + 1
		t.line("%s &", statement[:end])
		statement = "       " + statement[end:]
	}
	t.line("%s", statement)
}
