package report

import (
	"fmt"
	"math"
	"slices"

	"wrun/host/internal/tools/scaling"
)

// The area of a plot, within a picture of 400 by 260.
const (
	plotLeft, plotRight = 62, 384
	plotTop, plotBottom = 12, 218
	mostTicks           = 7
)

// plot is one figure of a study against the ranks, which are on a logarithmic axis.
type plot struct {
	Title, ID      string
	XTicks, YTicks []mark
	Points         []mark
	Line, Perfect  string // SVG's lists of points

	value, perfect func(scaling.Run) float64 // perfect may be nil
	label          func(float64) string
	isLog          bool
	step           float64 // between the ticks of a logarithmic axis
	skipsBase      bool
}

type mark struct {
	X, Y float64
	Text string
}

// lay places the runs. cell gives a run's figure as the table has it.
func (p *plot) lay(runs []scaling.Run, cell func(scaling.Run) string) {
	first, last := math.Log(float64(runs[0].Ranks)), math.Log(float64(runs[len(runs)-1].Ranks))
	x := func(r scaling.Run) float64 {
		return between(math.Log(float64(r.Ranks)), first, last, plotLeft+12, plotRight-12)
	}
	var values []float64
	for _, r := range runs {
		values = append(values, p.value(r))
		if p.perfect != nil {
			values = append(values, p.perfect(r))
		}
	}
	ticks := p.ticks(slices.Min(values), slices.Max(values))
	y := func(v float64) float64 {
		if p.isLog {
			return between(math.Log(v), math.Log(ticks[0]), math.Log(ticks[len(ticks)-1]), plotBottom, plotTop)
		}
		return between(v, ticks[0], ticks[len(ticks)-1], plotBottom, plotTop)
	}
	for _, v := range ticks {
		p.YTicks = append(p.YTicks, mark{Y: y(v), Text: p.label(v)})
	}
	const labelWidth = 34
	for i, r := range runs {
		if n := len(p.XTicks); n == 0 || x(r)-p.XTicks[n-1].X >= labelWidth {
			p.XTicks = append(p.XTicks, mark{X: x(r), Text: fmt.Sprint(r.Ranks)})
		}
		if p.perfect != nil {
			p.Perfect += fmt.Sprintf("%g,%g ", x(r), y(p.perfect(r)))
		}
		if i > 0 || !p.skipsBase {
			p.Line += fmt.Sprintf("%g,%g ", x(r), y(p.value(r)))
			p.Points = append(p.Points, mark{x(r), y(p.value(r)), fmt.Sprintf("%s at -n %d", cell(r), r.Ranks)})
		}
	}
}

// between maps a value from one range to another, to a tenth of a pixel.
func between(v, lo, hi, from, to float64) float64 {
	part := 0.5
	if hi > lo {
		part = (v - lo) / (hi - lo)
	}
	return math.Round(10*(from+part*(to-from))) / 10
}

// ticks returns round values, ascending, that cover a range. A linear axis includes 0.
func (p *plot) ticks(least, most float64) (all []float64) {
	const slack = 1e-3 // a speed-up of 8.001 needs no room for 16
	if p.isLog {
		lo := math.Floor(math.Log(least)/math.Log(p.step) + slack)
		hi := max(math.Ceil(math.Log(most)/math.Log(p.step)-slack), lo+1)
		stride := math.Ceil((hi - lo) / mostTicks)
		for power := lo; power < hi+stride; power += stride {
			all = append(all, math.Pow(p.step, power))
		}
		return all
	}
	least = min(least, 0)
	most = max(most, 0.01)
	step := math.Pow(10, math.Floor(math.Log10((most-least)/mostTicks)))
	for i := 0; (most-least)/step > mostTicks; i++ {
		step *= [...]float64{2, 2.5, 2}[i%3]
	}
	for i := math.Floor(least/step + slack); i <= math.Ceil(most/step-slack); i++ {
		all = append(all, i*step+0) // adding 0 turns -0 into 0
	}
	return all
}
