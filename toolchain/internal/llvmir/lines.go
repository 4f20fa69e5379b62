package llvmir

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"wrun/internal/pattern"
)

// LineMarker is a subroutine whose calls only say where the statement after them stands.
const LineMarker = "wrun_line"

var markerArgument = pattern.New(`^  store i32 (\d+), `)

// followMarkers drops the calls of LineMarker, and gives their places to the instructions that follow.
func followMarkers(body []located, places []Place) []located {
	var out []located
	var current Place
	for _, line := range body {
		if !strings.HasPrefix(line.text, "  call void @"+LineMarker+"(") {
			line.place = cmp.Or(line.place, current)
			out = append(out, line)
		} else if found := markerArgument().FindStringSubmatch(out[len(out)-1].text); found != nil {
			if i, _ := strconv.Atoi(found[1]); i < len(places) {
				current, out = places[i], out[:len(out)-1]
			}
		}
	}
	return out
}

// A lineTable builds the debug information that places statements. LFortran's own
// has wrong lines after an include, and fails on any program that uses a module.
type lineTable struct {
	nodes []string
	file  string
	unit  string
}

// firstNode leaves room for the metadata that LFortran numbers from zero.
const firstNode = 1_000_000

func newLineTable(file string) *lineTable {
	t := &lineTable{}
	t.file = t.addFile(file)
	t.unit = t.add("distinct !DICompileUnit(language: DW_LANG_Fortran95, file: %s, emissionKind: LineTablesOnly)", t.file)
	return t
}

func (t *lineTable) add(format string, args ...any) string {
	name := fmt.Sprintf("!%d", firstNode+len(t.nodes))
	t.nodes = append(t.nodes, name+" = "+fmt.Sprintf(format, args...)+"\n")
	return name
}

func (t *lineTable) addFile(name string) string {
	var escaped strings.Builder
	for _, b := range []byte(name) {
		fmt.Fprintf(&escaped, `\%02X`, b)
	}
	return t.add(`!DIFile(filename: "%s", directory: "")`, &escaped)
}

// annotate gives every instruction of a function its place. Those with none get
// line 0, or they would be taken for part of the call before them.
func (t *lineTable) annotate(name string, body []located) []string {
	function := t.add(`distinct !DISubprogram(name: "%s", file: %s, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: %s)`,
		strings.TrimPrefix(name, "__module_"), t.file, t.unit)
	locations := map[Place]string{{}: t.add("!DILocation(line: 0, scope: %s)", function)}
	lines := []string{strings.TrimSuffix(body[0].text, "{") + "!dbg " + function + " {"}
	for _, line := range body[1:] {
		if locations[line.place] == "" {
			scope := t.add("!DILexicalBlockFile(scope: %s, file: %s, discriminator: 0)", function, t.addFile(line.place.File))
			locations[line.place] = t.add("!DILocation(line: %d, scope: %s)", line.place.Line, scope)
		}
		// The cases of a switch are indented further, and its place follows the last.
		if strings.HasPrefix(line.text, "  ") && !strings.HasPrefix(line.text, "   ") && !strings.HasSuffix(line.text, "[") {
			line.text += ", !dbg " + locations[line.place]
		}
		lines = append(lines, line.text)
	}
	return lines
}

func (t *lineTable) metadata() string {
	version := t.add(`!{i32 2, !"Debug Info Version", i32 3}`)
	return fmt.Sprintf("!llvm.dbg.cu = !{%s}\n!llvm.module.flags = !{%s}\n%s", t.unit, version, strings.Join(t.nodes, ""))
}
