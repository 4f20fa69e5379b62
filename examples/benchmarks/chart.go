package main

import (
	"bytes"
	"fmt"
	"math"
)

const (
	chartWidth, rowHeight, top = 760, 16, 56
	levelAt, decade            = 520.0, 130.0 // where a ratio of 1 is, and how wide a factor of ten
	lowestRatio                = 0.005
)

func position(ratio float64) float64 { return levelAt + decade*math.Log10(max(ratio, lowestRatio)) }

// drawChart draws each ratio as a bar from 1, on a logarithmic scale.
func drawChart(tables []*table) []byte {
	var bars, svg bytes.Buffer
	y := top
	for _, t := range tables {
		fmt.Fprintf(&bars, `<text x="10" y="%d" font-weight="bold">%s</text>`+"\n", y+11, t.name)
		for _, row := range t.rows {
			ratio := t.ratio(row)
			if math.IsNaN(ratio) {
				continue
			}
			x := position(ratio)
			colour := "#2a7ab0"
			label := -4.0
			anchor := "end"
			if ratio > 1 {
				colour = "#d0702a"
				label = 4
				anchor = "start"
			}
			fmt.Fprintf(&bars, `<text x="76" y="%d">%s</text><rect x="%.1f" y="%d" width="%.1f" height="11" fill="%s"/><text x="%.1f" y="%d" text-anchor="%s">%s</text>`+"\n",
				y+11, row, min(x, levelAt), y+2, math.Abs(x-levelAt), colour, x+label, y+11, anchor, short(ratio))
			y += rowHeight
		}
		y += rowHeight / 2
	}
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="11">`+"\n", chartWidth, y)
	fmt.Fprintln(&svg, `<rect width="100%" height="100%" fill="white"/>`)
	fmt.Fprintln(&svg, `<text x="10" y="20" font-size="14">wrun's time over the fastest peer's: left of 1 is faster</text>`)
	for _, ratio := range []float64{0.01, 0.1, 1, 10} {
		fmt.Fprintf(&svg, `<path d="M%.0f %dV%d" stroke="#ccc"/><text x="%.0[1]f" y="%[4]d" text-anchor="middle">%s</text>`+"\n", position(ratio), top-4, y, top-8, short(ratio))
	}
	return append(append(svg.Bytes(), bars.Bytes()...), "</svg>\n"...)
}
