package scaling

import (
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"wrun/host/internal/job"
	"wrun/internal/plain"
)

// Kind says "strong scaling" or "weak scaling".
func (s *Study) Kind() string {
	if s.IsWeak {
		return "weak scaling"
	}
	return "strong scaling"
}

// Cells returns a run's time, speed-up, efficiency and serial fraction as people read them.
func (s *Study) Cells(r Run) [4]string {
	if !r.IsGood() {
		return [4]string{r.Verdict, "-", "-", "-"}
	}
	cells := [4]string{
		job.Span(time.Duration(r.Seconds * float64(time.Second))), fmt.Sprintf("%.2f", r.Speedup),
		fmt.Sprintf("%.0f%%", 100*r.Efficiency), fmt.Sprintf("%.3f", r.SerialFraction),
	}
	if r.Ranks == s.Good()[0].Ranks {
		cells[3] = "-"
	}
	return cells
}

// Verdict says in a sentence what limits the largest run, or gives "" if that cannot be told.
func (s *Study) Verdict() string {
	good := s.Good()
	switch {
	case len(good) == 0 || good[len(good)-1].Ranks == 1:
		return ""
	case len(s.Bottlenecks) == 0:
		return fmt.Sprintf("Nothing limits %d ranks: no cause takes %.0f%% of their time.", good[len(good)-1].Ranks, 100*leastShare)
	}
	return fmt.Sprintf("What limits %d ranks is %s.", good[len(good)-1].Ranks, s.Bottlenecks[0].Kind)
}

// WriteTable writes the study for a terminal.
func (s *Study) WriteTable(w io.Writer) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%s of %s, simulated on %s\n", s.Kind(), plain.Line(s.Command), plain.Line(s.Machine))
	if good := s.Good(); len(good) > 0 && good[0].Ranks > 1 {
		fmt.Fprintf(&text, "speed-ups are over %d ranks\n", good[0].Ranks)
	}
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "\nranks\tnodes\ttime\tspeed-up\tefficiency\tserial fraction\t\n")
	for _, r := range s.Runs {
		cells := s.Cells(r)
		fmt.Fprintf(table, "%d\t%d\t%s\t\n", r.Ranks, r.Nodes, strings.Join(cells[:], "\t"))
	}
	_ = table.Flush() // a Builder takes anything
	if verdict := s.Verdict(); verdict != "" {
		fmt.Fprintf(&text, "\n%s\n", verdict)
	}
	for _, b := range s.Bottlenecks {
		var rows [][]string
		for _, l := range b.Lines {
			within := "in " + l.Function
			if l.Callers != "" {
				within += ", from " + l.Callers
			}
			rows = append(rows, []string{fmt.Sprintf("%5.1f%%", 100*l.Share), l.Place, l.Reason, within})
		}
		fmt.Fprintf(&text, "%s takes %.0f%% of the time:%s\n", b.Kind, 100*b.Share, job.Table(rows))
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// WriteCSV writes a row for each run. The figures that a run lacks are empty.
func (s *Study) WriteCSV(w io.Writer) error {
	rows := [][]string{{"ranks", "nodes", "seconds", "speedup", "efficiency", "serial_fraction", "verdict"}}
	for _, r := range s.Runs {
		row := []string{strconv.Itoa(r.Ranks), strconv.Itoa(r.Nodes), "", "", "", "", r.Verdict}
		for i, figure := range []float64{r.Seconds, r.Speedup, r.Efficiency, r.SerialFraction} {
			if r.IsGood() && s.Cells(r)[i] != "-" {
				row[2+i] = strconv.FormatFloat(figure, 'g', 6, 64)
			}
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(w).WriteAll(rows)
}
