package report

import (
	"encoding/csv"
	"io"
	"strings"

	"wrun/grade"
	"wrun/grade/exercise"
	"wrun/internal/plain"
)

// Gradebook writes a row for each submission, with a column for each case. One that was not graded has no numbers.
func Gradebook(w io.Writer, e *exercise.Exercise, results []*grade.Result) error {
	header := []string{"name", "id", "score", "out of", "verdict"}
	for _, c := range e.Cases {
		header = append(header, Cell(c.Name))
	}
	rows := [][]string{append(header, "from", "note")}
	for _, r := range results {
		earned, cases := "", make([]string, len(e.Cases))
		if total, _ := r.Score(); r.Verdict != grade.NotGraded {
			earned = points(total)
		}
		for i, c := range r.Cases {
			cases[i] = points(c.Score())
		}
		note, _, _ := strings.Cut(r.Message, "\n")
		row := append([]string{Cell(r.Name), Cell(r.ID), earned, points(e.Points()), string(r.Verdict)}, cases...)
		rows = append(rows, append(row, Cell(r.Origin), Cell(note)))
	}
	// Without the mark, Excel garbles names that are not ASCII.
	if _, err := io.WriteString(w, "\ufeff"); err != nil {
		return err
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// Cell keeps a spreadsheet from taking text for a formula, even one that splits rows at semicolons.
func Cell(text string) string {
	parts := strings.Split(plain.Line(text), ";")
	for i, part := range parts {
		if start := strings.TrimLeft(part, ` "`); start != "" && strings.Contains("=+-@", start[:1]) {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
