package node

import (
	"fmt"
	"slices"
	"strings"

	"wrun/host/internal/guest/engine"
	"wrun/host/internal/job"
	"wrun/host/internal/module/debuginfo"
)

// failure words an ending that is the rank's own doing.
func (r *rank) failure(e engine.Ending) *job.Failure {
	f := *r.cause(e)
	if e.Note != "" {
		f.Message += "\n  " + e.Note
	}
	return &f
}

func (r *rank) cause(e engine.Ending) *job.Failure {
	if e.Failure != nil {
		return e.Failure
	}
	who, at := fmt.Sprintf("rank %d", r.report.Rank), ""
	if e.Place != "" {
		at = " at " + e.Place
	}
	f := &job.Failure{Verdict: e.Verdict, Code: e.Code}
	switch e.Verdict {
	case job.Exit:
		f.Message = fmt.Sprintf("%s exited with status %d%s", who, e.Code, at)
		if r.mpi.Unfinalized() {
			f.Message += " without calling MPI_Finalize"
		}
	case job.Trap:
		f.Message = fmt.Sprintf("%s trapped%s: %s%s", who, at, e.Reason, stackTable(e.Stack))
	default:
		f.Message = r.report.Who() + " " + e.Reason
	}
	return f
}

// stackTable lists frames down to the user's outermost one, and a run of equal frames once.
func stackTable(stack []debuginfo.Frame) string {
	for i, f := range slices.Backward(stack) {
		if !f.Library && f.Place != "" {
			stack = stack[:i+1]
			break
		}
	}
	var rows [][]string
	for i, f := range stack {
		if i == 0 || f != stack[i-1] {
			rows = append(rows, []string{"in " + f.Function, f.Place, ""})
		} else {
			rows[len(rows)-1][2] = "(recursively)"
		}
	}
	return table(rows)
}

// table lays rows out in indented columns, each row after a newline. A column that is all empty is left out.
func table(rows [][]string) string {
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
