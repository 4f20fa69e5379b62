// Package debuginfo turns call sites and wazero's stack traces into places in the user's source.
package debuginfo

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"wrun/host/internal/job"
	"wrun/host/internal/module/rewrite"
	"wrun/host/internal/module/wasm"
	"wrun/internal/pattern"
)

// Frame is one function of a stack.
type Frame struct {
	Function string
	Place    string // "ring.c:31", or "" if the module does not say
	Library  bool   // its place is in the SDK or in the language's own library
	line     int
}

// position is a frame as debug data gives it. Any field may be missing.
type position struct {
	function string
	file     string
	line     int
	library  bool
}

// lineTable is one kind of debug data.
type lineTable interface {
	// positions gives the source of the instruction at an offset in the i'th defined function:
	// its own position first, and then those of the calls that were inlined to put it there.
	positions(function int, offset uint32) []position
	// markUsers sets the entry of each defined function that the user wrote.
	markUsers(users []bool)
}

// Info is the debug information of one module. It is safe for concurrent use.
type Info struct {
	original  []byte
	rewritten *rewrite.Module

	mu     sync.Mutex
	module *wasm.Module // nil until first needed
	names  []string
	table  lineTable
	known  map[uint32][]Frame  // by original offset
	moved  map[uint32]uint32   // original offsets by rewritten ones
	lines  map[string]job.Site // the first site that was asked about at each place

	variables map[job.Site][][]*variable
	globals   []Object // nil until first needed
}

// New returns the debug information of a module, given its rewritten form. It reads nothing until asked.
func New(original []byte, m *rewrite.Module) *Info {
	return &Info{
		original: original, rewritten: m, known: map[uint32][]Frame{}, moved: map[uint32]uint32{},
		lines: map[string]job.Site{}, variables: map[job.Site][][]*variable{},
	}
}

// Place names the innermost line of the user's at a call site, as "ring.c:31".
// Without line information it gives the function's name, and for an unknown site "".
func (in *Info) Place(site job.Site) string {
	in.mu.Lock()
	defer in.mu.Unlock()
	return UserPlace(in.frames(uint32(site)))
}

// Frames gives the functions that hold some sites, each after any that were inlined there.
func (in *Info) Frames(sites ...job.Site) (stack []Frame) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, site := range sites {
		stack = append(stack, in.frames(uint32(site))...)
	}
	return stack
}

// UserPlace names the innermost line of the user's in a stack, or else the best there is.
func UserPlace(stack []Frame) string {
	for _, f := range stack {
		if f.Place != "" && !f.Library {
			return f.Place
		}
	}
	switch {
	case len(stack) == 0:
		return ""
	case stack[0].Place != "":
		return stack[0].Place
	default:
		return stack[0].Function
	}
}

const traceHeading = "\nwasm stack trace:\n"

// traceOffset matches the line under a frame of a rewritten module in wazero's trace.
var traceOffset = regexp.MustCompile(`(?m)^\t\t0x([0-9a-f]+): `)

// Trace returns where each of the guest's functions was in an error from wazero, innermost first.
// A trap in a callback has one trace for each time that the host entered the guest; Trace joins them.
func (in *Info) Trace(err error) (sites []job.Site) {
	in.mu.Lock()
	defer in.mu.Unlock()
	_, trace, _ := strings.Cut(err.Error(), traceHeading)
	for _, match := range traceOffset.FindAllStringSubmatch(trace, -1) {
		if offset, err := strconv.ParseUint(match[1], 16, 32); err == nil {
			sites = append(sites, job.Site(in.originalOffset(uint32(offset))))
		}
	}
	return sites
}

// Site returns the site of an offset in the rewritten module's code.
func (in *Info) Site(rewritten uint32) job.Site {
	in.mu.Lock()
	defer in.mu.Unlock()
	return job.Site(in.originalOffset(rewritten))
}

// Callee names the function that the instruction at a site calls, or gives "".
func (in *Info) Callee(site job.Site) string {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.load()
	i := in.module.FunctionAt(uint64(site))
	if i == len(in.module.Functions) || uint32(site) < in.module.Functions[i].At {
		return ""
	}
	f := &in.module.Functions[i]
	code := wasm.NewReader(f.Code[uint32(site)-f.At:])
	if wasm.Op(code.Byte()) != wasm.Call {
		return ""
	}
	if callee := code.U32(); int(callee) < len(in.names) {
		return printable(in.names[callee])
	}
	return ""
}

func (in *Info) originalOffset(rewritten uint32) uint32 {
	offset, ok := in.moved[rewritten]
	if !ok {
		offset = in.rewritten.OriginalOffset(rewritten)
		in.moved[rewritten] = offset
	}
	return offset
}

func (in *Info) load() {
	if in.module != nil {
		return
	}
	m, err := wasm.Decode(in.original)
	if err != nil {
		m = &wasm.Module{}
	}
	in.names = m.FunctionNames()
	in.module = m
	if m.Custom(".debug_info") != nil {
		in.table = &dwarfTable{module: m}
	} else {
		in.table = &goTable{module: m}
	}
}

func (in *Info) frames(offset uint32) []Frame {
	if frames, ok := in.known[offset]; ok || offset == 0 {
		return frames
	}
	in.load()
	functions := in.module.Functions
	i := sort.Search(len(functions), func(i int) bool { return functions[i].At > offset }) - 1
	if i < 0 || int(offset-functions[i].At) >= len(functions[i].Code) {
		return nil
	}
	positions := in.lookUp(i, offset)
	if len(positions) == 0 {
		positions = []position{{}}
	}
	if outer := &positions[len(positions)-1]; outer.function == "" {
		index := len(in.module.Imports) + i
		outer.function = cmp.Or(in.names[index], fmt.Sprintf("function %d", index))
	}
	frames := make([]Frame, len(positions))
	for k, p := range positions {
		frames[k] = p.frame()
	}
	in.known[offset] = frames
	return frames
}

// lookUp asks the line table. The data is the guest's, and the standard library's readers
// are not hardened against it, so a panic only means that there is no line.
func (in *Info) lookUp(function int, offset uint32) (positions []position) {
	defer func() {
		if recover() != nil {
			positions = nil
		}
	}()
	return in.table.positions(function, offset)
}

// otherNamesOfMain are those that the toolchain gives it, by its type.
var otherNamesOfMain = []string{"__original_main", "__main_argc_argv", "main.body"}

// outlined matches the functions that compilers make of OpenMP's regions and tasks. The group is the user's function.
var outlined = pattern.New(`^(?:_Q\w*[PQ])?(\w*)(?:\(.*\) \()?\.+omp_(?:outlined|par|task)`)

func (p position) frame() Frame {
	f := Frame{Function: printable(p.function), Library: p.library, line: p.line}
	if slices.Contains(otherNamesOfMain, f.Function) {
		f.Function = "main"
	}
	if found := outlined().FindStringSubmatch(f.Function); found != nil {
		f.Function = strings.TrimPrefix(found[1]+"'s OpenMP region", "'s ")
	}
	if p.file != "" && p.line > 0 {
		f.Place = fmt.Sprintf("%s:%d", printable(path.Base(p.file)), p.line)
	}
	return f
}

// printable keeps a name from the module short, and on one line of the terminal.
func printable(name string) string {
	return fmt.Sprintf("%.200s", strings.Map(func(c rune) rune {
		if unicode.IsPrint(c) {
			return c
		}
		return '?'
	}, name))
}
