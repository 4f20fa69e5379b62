package serve

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"wrun/grade/submission"
	"wrun/host"
)

const maxAnnotations = 50

// annotation is something to say under a line in the editor.
type annotation struct {
	File    string          `json:"file"`
	Line    int             `json:"line"`
	IsError bool            `json:"isError"`
	Text    string          `json:"text"`
	Values  []host.Variable `json:"values"`
}

// annotator gathers the annotations of some files.
type annotator struct {
	files submission.Files
	all   []annotation
}

// locate turns FILE:LINE into one of the files. A run knows a file only by its last name.
func (a *annotator) locate(place string) (file string, line int, ok bool) {
	name, digits, _ := strings.Cut(place, ":")
	line, err := strconv.Atoi(digits)
	names := []string{path.Clean(name)}
	if a.files[names[0]] == nil {
		names = slices.DeleteFunc(slices.Collect(maps.Keys(a.files)), func(own string) bool { return path.Base(own) != name })
	}
	if err != nil || len(names) != 1 {
		return "", 0, false
	}
	return names[0], line, true
}

func (a *annotator) add(place string, isError bool, text string, values []host.Variable) {
	file, line, ok := a.locate(place)
	// Each case of a test may find the same fault, with other ranks and values.
	isRepeat := slices.ContainsFunc(a.all, func(n annotation) bool {
		return n.File == file && n.Line == line && headline(n.Text) == headline(text)
	})
	if ok && !isRepeat && len(a.all) < maxAnnotations {
		a.all = append(a.all, annotation{file, line, isError, text, values})
	}
}

func headline(text string) string {
	first, _, _ := strings.Cut(text, "\n")
	return first
}

// addCompilers reads what clang, flang or go has said. Only go gives no word for how bad a thing is.
func (a *annotator) addCompilers(said string) {
	diagnostic := regexp.MustCompile(`(?m)^([^:\n]+:\d+)(?::\d+)?: (?:(fatal error|error|warning|portability|note|because): )?(.+)$`)
	for _, match := range diagnostic.FindAllStringSubmatch(said, -1) {
		if place, kind, text := match[1], match[2], match[3]; kind != "note" && kind != "because" {
			a.add(place, kind == "" || strings.HasSuffix(kind, "error"), text, nil)
		}
	}
}

func (a *annotator) addFinding(f host.Finding) {
	for _, place := range f.Places {
		var values []host.Variable
		if i := slices.IndexFunc(f.Stack, func(frame host.Frame) bool { return frame.Place == place }); i >= 0 {
			values = f.Stack[i].Variables
		}
		a.add(place, !f.IsNote(), linesAbout(f.Message, place), values)
	}
}

// linesAbout returns a message's first line, and the others that name a place.
func linesAbout(message, place string) string {
	const most = 6
	named := regexp.MustCompile(regexp.QuoteMeta(place) + `\b`)
	lines := strings.Split(message, "\n")
	kept := lines[:1]
	for _, line := range lines[1:] {
		if named.MatchString(line) {
			kept = append(kept, strings.Trim(line, " ,"))
		}
	}
	if len(kept) > most {
		kept = append(kept[:most-1], "…")
	}
	return strings.Join(kept, "\n")
}

// addResult marks the findings, and the innermost line of the person's own at which each rank was.
func (a *annotator) addResult(r *host.Result) {
	for _, f := range r.Findings {
		f.Message, _, _ = strings.Cut(f.Message, "\nstack of ") // the result has the same values, by name
		a.addFinding(f)
	}
	for _, stack := range r.Stacks {
		own := slices.IndexFunc(stack.Frames, func(frame host.Frame) bool {
			_, _, ok := a.locate(frame.Place)
			return ok
		})
		if own < 0 {
			continue
		}
		frame := stack.Frames[own]
		values := frame.Variables
		if own > 0 && len(stack.Frames[own-1].Variables) > 0 {
			call := stack.Frames[own-1]
			values = append([]host.Variable{{Name: call.Function, Value: arguments(call)}}, values...)
		}
		a.addValues(frame.Place, fmt.Sprintf("%s: here at the end", ranksInWords(stack.Ranks)), values)
	}
}

// addValues gives them to a finding on that line that has none yet, if there is one.
func (a *annotator) addValues(place, text string, values []host.Variable) {
	file, line, _ := a.locate(place)
	if i := slices.IndexFunc(a.all, func(n annotation) bool { return n.File == file && n.Line == line && n.IsError && n.Values == nil }); i >= 0 {
		a.all[i].Values = values
		return
	}
	a.add(place, true, text, values)
}

func arguments(call host.Frame) string {
	var words []string
	for _, v := range call.Variables {
		words = append(words, v.Name+" = "+v.Value)
	}
	return "(" + strings.Join(words, ", ") + ")"
}

func ranksInWords(ranks []int) string {
	if len(ranks) == 1 {
		return fmt.Sprint("rank ", ranks[0])
	}
	return "ranks " + strings.ReplaceAll(strings.Trim(fmt.Sprint(ranks), "[]"), " ", ", ")
}
