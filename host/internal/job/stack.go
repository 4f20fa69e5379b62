package job

import (
	"fmt"
	"slices"
	"strings"
)

// Frame is one function of a stack, which lists the innermost first. The variables of an MPI call are its arguments.
type Frame struct {
	Function  string
	Place     string // "ring.c:31", or "" if the module does not say
	Library   bool   // the user did not write it
	Variables []Variable
}

// Variable is a name with its value, as people write it.
type Variable struct{ Name, Value string }

func (v Variable) String() string { return v.Name + " = " + v.Value }

// UserFrames leaves out the frames outside the user's outermost. Unless keepInner is set, it leaves out all the library's.
func UserFrames(frames []Frame, keepInner bool) []Frame {
	isUsers := func(f Frame) bool { return !f.Library }
	if !slices.ContainsFunc(frames, isUsers) {
		return frames
	}
	for !isUsers(frames[len(frames)-1]) {
		frames = frames[:len(frames)-1]
	}
	if keepInner {
		return frames
	}
	return slices.DeleteFunc(frames, func(f Frame) bool { return f.Library })
}

// lineWidth is where a list of variables goes on in the next line.
const lineWidth = 120

// FrameTable lists frames, each after a newline, and a run of frames at one place once.
func FrameTable(frames []Frame) string {
	var rows [][]string
	for i, f := range frames {
		switch repeats := i > 0 && f.Function == frames[i-1].Function && f.Place == frames[i-1].Place; {
		case !repeats:
			rows = append(rows, []string{"in " + f.Function, f.Place, ""})
			for _, v := range f.Variables {
				rows = appendToCell(rows, v.String())
			}
		case !strings.HasSuffix(rows[len(rows)-1][2], "(recursively)"):
			rows = appendToCell(rows, "(recursively)")
		}
	}
	return Table(rows)
}

// appendToCell adds an item to the list in the last row's third cell.
func appendToCell(rows [][]string, item string) [][]string {
	const otherCells = 32
	cell := &rows[len(rows)-1][2]
	switch {
	case *cell == "":
		*cell = item
	case otherCells+len(*cell)+len(item) < lineWidth:
		*cell += ", " + item
	default:
		*cell += ","
		rows = append(rows, []string{"", "", item})
	}
	return rows
}

// Table lays rows out in indented columns, each row after a newline. A column that is all empty is left out.
func Table(rows [][]string) string {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], len(cell))
		}
	}
	var text strings.Builder
	for _, row := range rows {
		line := ""
		for i, cell := range row {
			if widths[i] > 0 {
				line += fmt.Sprintf("  %-*s", widths[i], cell)
			}
		}
		text.WriteString("\n" + strings.TrimRight(line, " "))
	}
	return text.String()
}
