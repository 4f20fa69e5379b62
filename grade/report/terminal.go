package report

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"wrun/grade"
	"wrun/internal/plain"
)

// Feedback writes all that there is to say about one submission.
func Feedback(w io.Writer, title string, r *grade.Result) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n", plain.Line(r.Name), plain.Line(title))
	if r.Message != "" {
		fmt.Fprintf(&text, "  %s\n%s\n", r.Verdict, plain.Indent("      ", r.Message))
	} else {
		for _, c := range r.Cases {
			fmt.Fprintf(&text, "  %-12s %7s  %s\n", c.Verdict, fraction(c.Score(), c.Points), c.Name)
			if feedback := c.Feedback.Text(); feedback != "" {
				fmt.Fprintf(&text, "%s\n", plain.Indent("      ", feedback))
			}
		}
	}
	if r.Warnings != "" {
		fmt.Fprintln(&text, plain.Indent("  ", warnings(r)))
	}
	_, err := fmt.Fprintf(w, "%sscore: %s\n", text.String(), score(r))
	return err
}

// Table writes a line for each submission.
func Table(w io.Writer, results []*grade.Result) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SCORE\tVERDICT\tNAME")
	for _, r := range results {
		fmt.Fprintf(table, "%s\t%s\t%s\n", score(r), r.Verdict, plain.Line(r.Name))
	}
	return table.Flush()
}

// Faults writes why submissions were not graded, with each reason once, and returns how many they are.
func Faults(w io.Writer, results []*grade.Result) (count int) {
	var reasons []string
	names := map[string][]string{}
	for _, r := range results {
		if r.Verdict != grade.NotGraded {
			continue
		}
		count++
		if names[r.Message] == nil {
			reasons = append(reasons, r.Message)
		}
		names[r.Message] = append(names[r.Message], r.Name)
	}
	for _, reason := range reasons {
		who := plain.Line(names[reason][0]) + " was"
		if others := len(names[reason]) - 1; others > 0 {
			who = fmt.Sprintf("%s and %d more were", plain.Line(names[reason][0]), others)
		}
		fmt.Fprintf(w, "wrun: %s not graded: %s\n", who, reason)
	}
	return count
}
