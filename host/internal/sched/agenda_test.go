package sched

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestAgendaGoesByTimeAndThenByOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var a agenda
		var model []event
		for _, at := range rapid.SliceOf(rapid.IntRange(-4, 9)).Draw(t, "times, or below 0 a taking") {
			if at >= 0 {
				a.add(event{at: time.Duration(at)})
				model = append(model, event{at: time.Duration(at), number: a.added})
				slices.SortStableFunc(model, func(a, b event) int { return int(a.at - b.at) })
			} else if len(model) > 0 {
				if got := a.take(); got.number != model[0].number {
					t.Fatalf("took %+v before %+v", got, model[0])
				}
				model = model[1:]
			}
		}
	})
}
