package memcheck

import (
	"fmt"
	"slices"
	"strings"

	"wrun/host/internal/job"
	"wrun/host/internal/module/debuginfo"
)

// search follows the pointers from the rank's variables, to find those that lead into a block.
type search struct {
	*Checker
	memory  debuginfo.Memory
	block   *block
	steps   int
	visited map[int]bool
	root    *debuginfo.Object
	found   []view
}

// How far a search goes.
const maxSteps, maxPointers, maxElements = 20_000, 3, 1024

// viewsOf returns what the program's pointers take a block for, at an address in it.
// If some start closer to the address than others, the block has parts, and only they count.
func (c *Checker) viewsOf(b *block, addr int, site job.Site) []view {
	s := &search{Checker: c, memory: c.View(), block: b, visited: map[int]bool{}}
	for _, root := range slices.Concat(c.Debug.Locals(s.memory, c.calls(c.Guest.Thread(), site)), c.Debug.Globals()) {
		s.root = &root
		s.value(root.Addr, root.Type, 0)
	}
	nearest := 0
	for _, v := range s.found {
		if v.start <= addr {
			nearest = max(nearest, v.start)
		}
	}
	return slices.DeleteFunc(s.found, func(v view) bool { return v.start != nearest })
}

// value looks at a value, which so many pointers have led to.
func (s *search) value(addr int, t *debuginfo.Type, pointers int) {
	s.steps++
	addr, t = debuginfo.Resolve(s.memory, addr, t, 0)
	switch {
	case s.steps > maxSteps || addr == 0:
	case s.block.holds(addr): // a Fortran array
		s.note(addr, t)
	case t.Kind == debuginfo.Pointer:
		s.follow(s.memory.Pointer(addr), t.Element, pointers+1)
	case t.Kind == debuginfo.Array:
		s.elements(span{addr, addr + t.Size}, t.Element, pointers)
	case t.Kind == debuginfo.Struct:
		for _, f := range t.Fields {
			s.value(addr+f.Offset, f.Type, pointers)
		}
	}
}

func (s *search) elements(bytes span, t *debuginfo.Type, pointers int) {
	for i := 0; t.Kind >= debuginfo.Pointer && t.Size > 0 && i < min(bytes.size()/t.Size, maxElements); i++ {
		s.value(bytes.lo+i*t.Size, t, pointers)
	}
}

func (s *search) follow(to int, t *debuginfo.Type, pointers int) {
	if s.block.holds(to) {
		s.note(to, t)
		return
	}
	if t.Kind < debuginfo.Pointer || pointers == maxPointers || s.visited[to] {
		return
	}
	s.visited[to] = true
	if b := s.heap.around(to); b == nil {
		s.value(to, t, pointers)
	} else if !b.isFreed {
		s.elements(span{to, b.hi}, t, pointers)
	}
}

func (s *search) note(addr int, t *debuginfo.Type) {
	if t.Kind == debuginfo.Array {
		t = t.Element
	}
	// A struct may be only the head of what is there, such as the base of a class.
	isHead := t.Kind == debuginfo.Struct && t.Size > 0 &&
		((s.block.hi-addr)%t.Size != 0 || slices.ContainsFunc(t.Fields, func(f debuginfo.Field) bool { return strings.HasPrefix(f.Name, "_vptr") }))
	if t.Size == 0 || isHead {
		return
	}
	text := fmt.Sprintf("by way of %s, the block holds values of type %s", s.root.Name, t)
	s.found = append(s.found, view{addr, t, job.Row{Rank: s.Rank, Place: s.root.Place, Text: text}})
}
