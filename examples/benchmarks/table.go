package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// table is the runs of a suite. wrun is its first system.
type table struct {
	suite
	systems []system
	runs    [][]figures // by run, then by system
}

func (b *bench) table(s suite) (*table, error) {
	t := &table{suite: s, systems: b.systems(s)}
	for range b.runs {
		var run []figures
		for _, sys := range t.systems {
			f, err := s.measure(b, sys, s)
			if err != nil {
				return nil, fmt.Errorf("%s on %s: %w", s.name, sys.name, err)
			}
			run = append(run, f)
			for row, answer := range f.answer {
				if answer != run[0].answer[row] {
					return nil, fmt.Errorf("%s: %s computed %q, and wrun %q", row, sys.name, answer, run[0].answer[row])
				}
			}
		}
		t.runs = append(t.runs, run)
	}
	return t, nil
}

// median returns NaN if there are no values.
func median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func (t *table) time(row string, system int) float64 {
	var times []float64
	for _, run := range t.runs {
		if time, ok := run[system].times[row]; ok {
			times = append(times, time)
		}
	}
	return median(times)
}

// ratio is the median, over the runs, of wrun's time over that of the fastest peer in the same run.
// That of the mean is the mean of the other rows', as each may have a different fastest peer.
func (t *table) ratio(row string) float64 {
	var ratios []float64
	if row == "geomean" {
		for _, other := range t.rows[:len(t.rows)-1] {
			ratios = append(ratios, t.ratio(other))
		}
		return geometricMean(ratios)
	}
	for _, run := range t.runs {
		best := math.Inf(1)
		for _, peer := range run[1:] {
			if time, ok := peer.times[row]; ok {
				best = min(best, time)
			}
		}
		if time, ok := run[0].times[row]; ok && !math.IsInf(best, 1) {
			ratios = append(ratios, time/best)
		}
	}
	return median(ratios)
}

// short writes a figure with three significant digits and no exponent, or a dash if there is none.
func short(x float64) string {
	if math.IsNaN(x) {
		return "–"
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 2, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func (t *table) print(w io.Writer) {
	fmt.Fprint(w, "| Row |")
	for _, sys := range t.systems {
		fmt.Fprintf(w, " %s, %s |", sys.name, t.unit)
	}
	fmt.Fprintf(w, " Ratio |\n|---|%s\n", strings.Repeat("--:|", len(t.systems)+1))
	for _, row := range t.rows {
		fmt.Fprintf(w, "| %s |", row)
		for i := range t.systems {
			fmt.Fprintf(w, " %s |", short(t.time(row, i)))
		}
		fmt.Fprintf(w, " %s |\n", short(t.ratio(row)))
	}
}

func geometricMean(values []float64) float64 {
	logs := 0.0
	for _, value := range values {
		logs += math.Log(value)
	}
	return math.Exp(logs / float64(len(values)))
}
