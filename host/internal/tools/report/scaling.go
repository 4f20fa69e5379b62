package report

import (
	"fmt"
	"html/template"
	"io"
	"math"
	"strings"
	"time"

	"wrun/host/internal/job"
	"wrun/host/internal/tools/scaling"
	"wrun/internal/excerpt"
)

// scalingView is what the template of a scaling study is given. The page has no script.
type scalingView struct {
	*scaling.Study
	Plots  []*plot
	Style  template.CSS
	source *excerpt.Sources
}

// Source returns the text at a place, or "".
func (v scalingView) Source(place string) string { return v.source.Line(place) }

// Printed returns a run's output as text that can be shown.
func (scalingView) Printed(r scaling.Run) string { return displayable(r.Output) }

// WriteScaling writes the page of a study.
func WriteScaling(w io.Writer, study *scaling.Study, files map[string][]byte) error {
	page, err := parse("scaling.html")
	if err != nil {
		return err
	}
	return page.Execute(w, scalingView{Study: study, Plots: plots(study), Style: template.CSS(asset("page.css")), source: excerpt.New(files)})
}

func plots(study *scaling.Study) []*plot {
	runs := study.Good()
	if len(runs) == 0 {
		return nil
	}
	base := runs[0]
	growth := func(r scaling.Run) float64 { return float64(r.Ranks) / float64(base.Ranks) }
	perfectTime := func(r scaling.Run) float64 {
		if study.IsWeak {
			return base.Seconds
		}
		return base.Seconds / growth(r)
	}
	span := func(seconds float64) string {
		return job.Span(time.Duration(math.Round(seconds * float64(time.Second))))
	}
	number := func(v float64) string { return fmt.Sprintf("%.5g", v) }
	percent := func(v float64) string { return fmt.Sprintf("%.3g%%", 100*v) }
	all := []*plot{
		{Title: "Speed-up", isLog: true, step: 2, label: number, perfect: growth, value: func(r scaling.Run) float64 { return r.Speedup }},
		{Title: "Time", isLog: true, step: 10, label: span, perfect: perfectTime, value: func(r scaling.Run) float64 { return r.Seconds }},
		{Title: "Efficiency", label: percent, perfect: func(scaling.Run) float64 { return 1 }, value: func(r scaling.Run) float64 { return r.Efficiency }},
		{Title: "Serial fraction", skipsBase: true, label: number, value: func(r scaling.Run) float64 { return r.SerialFraction }},
	}
	for i, p := range all {
		p.lay(runs, func(r scaling.Run) string { return study.Cells(r)[[...]int{1, 0, 2, 3}[i]] })
		p.ID = strings.ToLower(strings.ReplaceAll(p.Title, " ", "-"))
	}
	return all
}
