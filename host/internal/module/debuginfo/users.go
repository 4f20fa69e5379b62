package debuginfo

import (
	"debug/dwarf"
	"slices"
	"strings"

	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/module/rewrite"
	"wrun/host/internal/module/wasm"
)

// Survey returns the options for rewriting a module that follow from its debug data.
func Survey(module []byte) (options rewrite.Options) {
	defer func() {
		if recover() != nil { // as in lookUp
			options = rewrite.Options{}
		}
	}()
	in := New(module, nil)
	in.load()
	users := make([]bool, len(in.module.Functions))
	in.table.markUsers(users)
	if !slices.Contains(users, true) {
		return options
	}
	options.Users = users
	if t, ok := in.table.(*dwarfTable); ok {
		t.surveyBuild(&options)
	}
	return options
}

var builds = map[string]rewrite.Build{
	abi.ProducerUnoptimized: rewrite.PlainBuild, abi.ProducerChecked: rewrite.CheckedBuild, abi.ProducerSanitized: rewrite.SanitizedBuild,
}

// buildOf reports whether a unit was built to have its variables shown.
func buildOf(unit *dwarf.Entry) (rewrite.Build, bool) {
	producer, _ := unit.Val(dwarf.AttrProducer).(string)
	mark, _, _ := strings.Cut(producer, " ")
	build, ok := builds[mark]
	return build, ok
}

// surveyBuild finds the functions whose variables can be shown.
func (t *dwarfTable) surveyBuild(options *rewrite.Options) {
	for _, unit := range t.units() {
		if build, ok := buildOf(unit); ok {
			options.Build = max(options.Build, build)
			options.Frames = map[int]uint32{}
		}
	}
	if options.Frames == nil {
		return
	}
	for function, found := range t.indexed().functions {
		_, isShown := buildOf(found.unit)
		base, _ := found.entry.Val(dwarf.AttrFrameBase).([]byte)
		if isShown && function < len(options.Users) && options.Users[function] && len(base) > 2 && base[0] == opWasmLocation && base[1] == 0 {
			options.Frames[function] = wasm.NewReader(base[2:]).U32()
		}
	}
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
	seen := make([]bool, len(users))
	for _, unit := range t.units() {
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
