package debuginfo

import (
	"debug/dwarf"
	"fmt"
	"path"
	"slices"
	"sort"
	"strings"

	"wrun/host/internal/job"
	"wrun/host/internal/module/rewrite"
)

// variable is what the debug data says of one.
type variable struct {
	name, place string
	line        int
	kind        *Type
	location    expression
	isParameter bool
}

// Object is a variable that exists at the moment.
type Object struct {
	Name, Place string // the place is that of its declaration
	Function    string // "" for a global
	Addr        int
	Type        *Type
	// Borrowed says that its bytes are another's, whose bounds and type may well differ: it is a Fortran dummy
	// argument, or an array that has a descriptor.
	Borrowed bool
}

// Holds reports whether an address is in the object.
func (o *Object) Holds(addr int) bool { return addr >= o.Addr && addr < o.Addr+o.Type.Size }

// Call is a function of the user's that has not returned.
type Call struct {
	Site job.Site // where it is
	Base int      // of its frame, or 0
}

// maxCalls bounds how much of a deep recursion is looked at.
const maxCalls = 256

// Calls follows the links from the value of rewrite.FrameExport, and returns their calls, innermost first.
func Calls(m Memory, link int) (calls []Call) {
	for link != 0 && len(calls) < maxCalls {
		calls = append(calls, CallAt(m, link))
		link = int(m.unsigned(link+rewrite.LinkCaller, 4))
	}
	return calls
}

// CallAt reads one link.
func CallAt(m Memory, link int) Call {
	return Call{job.Site(m.unsigned(link+rewrite.LinkSite, 4)), int(m.unsigned(link+rewrite.LinkBase, 4))}
}

// InOneFunction reports whether two sites are in the same function of the module.
func (in *Info) InOneFunction(a, b job.Site) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.load()
	return in.module.FunctionAt(uint64(a)) == in.module.FunctionAt(uint64(b))
}

// NameOf gives an address as a program would write it, if it is in one of some variables or is what one points to.
func NameOf(m Memory, variables []Object, addr int) string {
	for _, v := range variables {
		switch {
		case v.Type.Kind == Pointer && m.Pointer(v.Addr) == addr, v.Type.Kind == Array && v.Addr == addr:
			return v.Name
		case v.Addr == addr:
			return "&" + v.Name
		case v.Holds(addr) && v.Type.Kind == Array && v.Type.Element.Size > 0:
			return fmt.Sprintf("%s + %d", v.Name, (addr-v.Addr)/v.Type.Element.Size)
		}
	}
	return ""
}

// readVariable returns nil for one that has no place in memory.
func (t *dwarfTable) readVariable(e *dwarf.Entry) *variable {
	location, ok := e.Val(dwarf.AttrLocation).([]byte)
	if !ok {
		return nil
	}
	return &variable{
		name: t.name(e), line: number(t.attribute(e, dwarf.AttrDeclLine)), location: location,
		kind: t.typeOf(e), isParameter: e.Tag == dwarf.TagFormalParameter,
	}
}

// readVariables returns those that the user has named.
func (t *dwarfTable) readVariables(unit *dwarf.Entry, entries []*dwarf.Entry) (all []*variable) {
	files := t.filesOf(unit)
	for _, e := range entries {
		v := t.readVariable(e)
		if v == nil || v.name == "" || strings.HasPrefix(v.name, "__") || strings.HasPrefix(v.name, ".") {
			continue
		}
		t.wholeTypeOf(e)
		v.name = printable(v.name)
		if file := number(t.attribute(e, dwarf.AttrDeclFile)); file < len(files) && files[file] != nil {
			v.place = fmt.Sprintf("%s:%d", printable(path.Base(files[file].Name)), v.line)
		}
		all = append(all, v)
	}
	return all
}

func (t *dwarfTable) filesOf(unit *dwarf.Entry) []*dwarf.LineFile {
	if lines := t.lineReader(unit); lines != nil {
		return lines.Files()
	}
	return nil
}

// variablesAt returns the variables in scope at a site, for each of its frames. The caller holds the lock.
func (in *Info) variablesAt(site job.Site) (byFrame [][]*variable) {
	if known, ok := in.variables[site]; ok {
		return known
	}
	defer func() {
		if recover() != nil { // as in lookUp
			byFrame = nil
		}
		in.variables[site] = byFrame
	}()
	t, isDWARF := in.table.(*dwarfTable)
	if !isDWARF || len(in.frames(uint32(site))) == 0 {
		return nil
	}
	unit, scopes := t.scopes(in.module.FunctionAt(uint64(site)), uint64(site))
	for _, s := range slices.Backward(scopes) {
		byFrame = append(byFrame, t.readVariables(unit, s.variables))
	}
	return byFrame
}

// at returns a variable as it is in a frame. Its address is 0 if that is not known.
func (v *variable) at(m Memory, base int) Object {
	o := Object{Name: v.name, Place: v.place}
	o.Addr, o.Type = Resolve(m, v.location.evaluate(m, base, 0), v.kind, base)
	o.Borrowed = v.kind.data != nil || v.isParameter && v.location.isIndirect()
	return o
}

// Resolve returns the address and the present type of a value that may be an array whose size is not fixed.
// base is that of its frame, or 0.
func Resolve(m Memory, addr int, t *Type, base int) (int, *Type) {
	if t.Kind != Array || t.Size > 0 || addr == 0 {
		return addr, t
	}
	now := &Type{Kind: Array, Name: t.Name, Element: t.Element, Size: t.Element.Size}
	for _, x := range t.extents {
		count := x.count
		if x.computed != nil {
			count = x.computed.evaluate(m, base, addr)
		} else if v := x.variable; v != nil {
			count = int(m.unsigned(v.location.evaluate(m, base, 0), min(v.kind.Size, 8)))
		}
		now.Size = times(now.Size, count)
	}
	if t.data != nil {
		addr = t.data.evaluate(m, base, addr)
	}
	return addr, now
}

// Locals returns the variables of some calls, innermost first.
func (in *Info) Locals(m Memory, calls []Call) (all []Object) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.load()
	for _, call := range calls {
		frames := in.frames(uint32(call.Site))
		for i, variables := range in.variablesAt(call.Site) {
			for _, v := range variables {
				if o := v.at(m, call.Base); o.Addr != 0 && i < len(frames) {
					o.Function = frames[i].Function
					all = append(all, o)
				}
			}
		}
	}
	return all
}

// Globals returns the variables with a fixed address, in rising order. One that has a descriptor still needs Resolve.
func (in *Info) Globals() []Object {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.load()
	if t, isDWARF := in.table.(*dwarfTable); isDWARF && in.globals == nil {
		in.globals = t.readGlobals()
	}
	return in.globals
}

func (t *dwarfTable) readGlobals() (all []Object) {
	all = []Object{}
	defer func() { _ = recover() }() // as in lookUp
	if t.open() != nil || !t.module.Wide() {
		return all
	}
	byUnit := map[*dwarf.Entry][]*dwarf.Entry{}
	for _, found := range t.indexed().globals {
		byUnit[found.unit] = append(byUnit[found.unit], found.entry)
	}
	for unit, entries := range byUnit {
		for _, v := range t.readVariables(unit, entries) {
			if addr := v.location.evaluate(Memory{}, 0, 0); addr > 0 && addr < maxTypeSize {
				all = append(all, Object{Name: v.name, Place: v.place, Addr: addr, Type: v.kind})
			}
		}
	}
	sort.Slice(all, func(i, j int) bool {
		return all[i].Addr < all[j].Addr || all[i].Addr == all[j].Addr && all[i].Name < all[j].Name
	})
	return all
}

// maxShown bounds the variables of one frame in a report.
const maxShown = 40

// Describe gives the frames of some sites, innermost first. Those that belong to one of the calls have their variables.
func (in *Info) Describe(m Memory, sites []job.Site, calls []Call) (stack []job.Frame) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.load()
	for _, site := range sites {
		var byFrame [][]*variable
		base := 0
		if len(calls) > 0 && in.module.FunctionAt(uint64(calls[0].Site)) == in.module.FunctionAt(uint64(site)) {
			byFrame = in.variablesAt(site)
			base = calls[0].Base
			calls = calls[1:]
		}
		for i, f := range in.frames(uint32(site)) {
			frame := job.Frame{Function: f.Function, Place: f.Place, Library: f.Library || f.Place == ""}
			if i < len(byFrame) && !frame.Library {
				frame.Variables = show(m, byFrame[i], base, f.line)
			}
			stack = append(stack, frame)
		}
	}
	return stack
}

// show leaves out the variables that are declared further down than a line, and argv, whose address says nothing.
func show(m Memory, variables []*variable, base, line int) (shown []job.Variable) {
	for _, v := range variables {
		if v.line > line && !v.isParameter || v.name == "argv" || len(shown) == maxShown {
			continue
		}
		switch o := v.at(m, base); {
		case o.Addr != 0:
			shown = append(shown, job.Variable{Name: v.name, Value: m.Show(o.Addr, o.Type)})
		case v.kind.data != nil:
			shown = append(shown, job.Variable{Name: v.name, Value: "not allocated"})
		}
	}
	return shown
}
