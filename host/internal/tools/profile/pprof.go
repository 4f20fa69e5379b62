package profile

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"

	pprof "github.com/google/pprof/profile"

	"wrun/host/internal/job"
)

// unknown names the empty stack.
const unknown = "(elsewhere)"

// framesOf returns a stack's frames with its call, the innermost first. There is at least one.
func framesOf(s job.ProfileStack) []job.Frame {
	if s.Call != "" || len(s.Frames) == 0 {
		return slices.Concat([]job.Frame{{Function: cmp.Or(s.Call, unknown), Library: true}}, s.Frames)
	}
	return s.Frames
}

// WritePprof writes a profile as a file that `go tool pprof` opens. Each sample has its rank and its thread as tags.
func WritePprof(w io.Writer, p *job.Profile, program string) error {
	// The mapping tells pprof that there is no executable to look for.
	mapping := &pprof.Mapping{ID: 1, File: program, HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true}
	out := &pprofWriter{functions: map[[2]string]*pprof.Function{}, locations: map[[2]string]*pprof.Location{}}
	out.Mapping = []*pprof.Mapping{mapping}
	out.SampleType = []*pprof.ValueType{{Type: "steps", Unit: "count"}, {Type: "waiting", Unit: "nanoseconds"}}
	out.DefaultSampleType = "steps"
	stacks := make([][]*pprof.Location, len(p.Stacks))
	for i, s := range p.Stacks {
		for _, frame := range framesOf(s) {
			stacks[i] = append(stacks[i], out.location(frame))
		}
	}
	for _, s := range p.Samples {
		out.Sample = append(out.Sample, &pprof.Sample{
			Location: stacks[s.Stack], Value: []int64{int64(s.Steps), int64(s.Waiting)},
			NumLabel: map[string][]int64{"rank": {int64(s.Rank)}, "thread": {int64(s.Thread)}},
			NumUnit:  map[string][]string{"rank": {"count"}, "thread": {"count"}}, // a 0 without a unit would be dropped
		})
	}
	return out.Compact().Write(w)
}

type pprofWriter struct {
	pprof.Profile
	functions map[[2]string]*pprof.Function // by name and file
	locations map[[2]string]*pprof.Location // by function and place
}

func (w *pprofWriter) location(frame job.Frame) *pprof.Location {
	key := [2]string{frame.Function, frame.Place}
	if w.locations[key] == nil {
		colon := strings.LastIndexByte(frame.Place, ':')
		file := frame.Place[:max(colon, 0)]
		line, _ := strconv.ParseInt(frame.Place[colon+1:], 10, 64)
		w.locations[key] = &pprof.Location{
			ID: uint64(len(w.Location) + 1), Mapping: w.Mapping[0], Line: []pprof.Line{{Function: w.function(frame.Function, file), Line: line}},
		}
		w.Location = append(w.Location, w.locations[key])
	}
	return w.locations[key]
}

func (w *pprofWriter) function(name, file string) *pprof.Function {
	key := [2]string{name, file}
	if w.functions[key] == nil {
		w.functions[key] = &pprof.Function{ID: uint64(len(w.Function) + 1), Name: name, Filename: file}
		w.Function = append(w.Function, w.functions[key])
	}
	return w.functions[key]
}
