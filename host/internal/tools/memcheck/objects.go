package memcheck

import (
	"fmt"
	"sort"

	"wrun/host/internal/job"
	"wrun/host/internal/module/debuginfo"
	"wrun/host/internal/module/rewrite"
)

// object is a block or a variable.
type object struct {
	span
	name    string // "the block", or a variable's
	noun    string // "a block", "a local array"
	history []job.Row
	block   *block          // or else
	kind    *debuginfo.Type // of a variable
}

func (c *Checker) blockObject(b *block) *object {
	return &object{span: b.span, name: "the block", noun: "a block", history: c.history(b), block: b}
}

func (c *Checker) variableObject(v *debuginfo.Object) *object {
	scope, where := "global", ""
	if v.Function != "" && c.isOnStack(v.Addr) {
		scope, where = "local", " in "+v.Function
	}
	shape := "variable"
	if v.Type.Kind == debuginfo.Array {
		shape = "array"
	}
	declared := fmt.Sprintf("%s is declared%s as %s, of %s", v.Name, where, v.Type, byteCount(v.Type.Size))
	return &object{
		span: span{v.Addr, v.Addr + v.Type.Size}, name: v.Name, noun: "a " + scope + " " + shape, kind: v.Type,
		history: []job.Row{{Rank: c.Rank, Place: v.Place, Text: declared}},
	}
}

func (c *Checker) isOnStack(addr int) bool {
	_, found := c.Guest.ThreadAt(addr)
	return found
}

// variablesNear returns the variables that could hold an address or lie next to it, while the rank is at a site.
func (c *Checker) variablesNear(addr int, site job.Site) []debuginfo.Object {
	if t, found := c.Guest.ThreadAt(addr); found {
		return c.Debug.Locals(c.View(), c.calls(t, site))
	}
	globals := c.Debug.Globals()
	after := sort.Search(len(globals), func(i int) bool { return globals[i].Addr > addr })
	return globals[max(after-1, 0):min(after+1, len(globals))]
}

// objectAt returns the block or the variable that holds an address, or nil.
func (c *Checker) objectAt(addr int, site job.Site) *object {
	if b := c.heap.around(addr); b != nil && b.holds(addr) {
		return c.blockObject(b)
	}
	if v := variableAt(c.variablesNear(addr, site), addr); v != nil {
		return c.variableObject(v)
	}
	return nil
}

// variableAt returns the largest of those that hold an address: Fortran's equivalence lets several.
func variableAt(variables []debuginfo.Object, addr int) (found *debuginfo.Object) {
	for i := range variables {
		v := &variables[i]
		if v.Holds(addr) && !v.Borrowed && (found == nil || v.Type.Size > found.Type.Size) {
			found = v
		}
	}
	return found
}

// objectNear returns the object that a forbidden address most likely belongs to, or nil.
func (c *Checker) objectNear(addr int, site job.Site) *object {
	b := c.heap.around(addr)
	if b == nil && !c.isOnStack(addr) {
		b = c.heap.nearest(addr)
	}
	if b != nil {
		return c.blockObject(b)
	}
	var nearest *debuginfo.Object
	least := 4 * rewrite.LocalGuard
	variables := c.variablesNear(addr, site)
	for i := range variables {
		v := &variables[i]
		if distance := max(v.Addr-addr, addr-v.Addr-v.Type.Size+1); !v.Borrowed && v.Type.Size > 0 && distance < least {
			nearest = v
			least = distance
		}
	}
	if nearest == nil {
		return nil
	}
	return c.variableObject(nearest)
}

// deadVariable looks for the variable that was at an address, by way of a link that its frame has left behind.
func (c *Checker) deadVariable(addr int) *object {
	const farthest = 1 << 16
	pointer := c.Guest.Thread().Pointer
	for link := addr &^ (rewrite.LinkSize - 1); link < min(pointer, addr+farthest); link += rewrite.LinkSize {
		call := debuginfo.CallAt(c.View(), link)
		if call.Base == 0 || call.Base > addr || addr-call.Base > farthest {
			continue
		}
		if v := variableAt(c.Debug.Locals(c.View(), []debuginfo.Call{call}), addr); v != nil {
			return c.variableObject(v)
		}
	}
	return nil
}
