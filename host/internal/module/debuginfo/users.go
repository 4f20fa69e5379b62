package debuginfo

import (
	"debug/dwarf"
	"slices"

	"wrun/host/internal/job"
	"wrun/host/internal/module/wasm"
)

// UserFunctions reports which of a module's defined functions the user wrote, or gives nil if it does not say.
func UserFunctions(module []byte) (users []bool) {
	defer func() {
		if recover() != nil { // as in lookUp
			users = nil
		}
	}()
	in := New(module, nil)
	in.load()
	users = make([]bool, len(in.module.Functions))
	in.table.markUsers(users)
	if !slices.Contains(users, true) {
		return nil
	}
	return users
}

// Line returns one and the same site for all the sites on a line of the user's, and 0 for any other site.
func (in *Info) Line(site job.Site) job.Site {
	in.mu.Lock()
	defer in.mu.Unlock()
	frames := in.frames(uint32(site))
	i := slices.IndexFunc(frames, func(f Frame) bool { return f.Place != "" && !f.Library })
	if i < 0 {
		return 0
	}
	first, ok := in.lines[frames[i].Place]
	if !ok {
		first = site
		in.lines[frames[i].Place] = site
	}
	return first
}

// markUsers goes by the file of each function's first line, which inlining does not change.
func (t *dwarfTable) markUsers(users []bool) {
	if t.open() != nil {
		return
	}
	seen, r := make([]bool, len(users)), t.data.Reader()
	for range len(t.module.Custom(".debug_info")) { // as in scopes
		unit, err := r.Next()
		if err != nil || unit == nil {
			return
		}
		r.SkipChildren()
		var row dwarf.LineEntry
		starts := true
		for lines := t.lineReader(unit); lines != nil && lines.Next(&row) == nil; starts = row.EndSequence {
			if !starts || wasm.IsRemoved(row.Address) {
				continue
			}
			i := t.module.FunctionAt(row.Address)
			if i < len(users) && !seen[i] {
				users[i] = !filePosition(row.File, row.Line).library
				seen[i] = true
			}
		}
	}
}

func (t *goTable) markUsers(users []bool) {
	if !t.open() {
		return
	}
	for i := range users {
		users[i] = !isGoLibrary(t.name(i))
	}
}
