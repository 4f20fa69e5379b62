package queue

import (
	"testing"
	"testing/synctest"
	"time"
)

func places(tickets ...*Ticket) (all [4]int) {
	for i, t := range tickets {
		all[i] = t.Place()
	}
	return all
}

func TestOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := New(1)
		heavy := q.Join(1, Run)
		time.Sleep(time.Second)
		heavy.Leave()
		running := q.Join(9, Run)
		regrade, grade, again, light := q.Join(2, Regrade), q.Join(3, Grade), q.Join(1, Run), q.Join(4, Run)
		if got := places(light, again, grade, regrade); got != [4]int{1, 2, 3, 4} {
			t.Errorf("the places are %v", got)
		}
		again.Leave()
		running.Leave()
		if got := places(light, grade, regrade); got != [4]int{0, 1, 2} {
			t.Errorf("then they are %v", got)
		}
		for _, ticket := range []*Ticket{regrade, grade, light} {
			ticket.Leave()
		}
	})
}

func TestRunawaysAndFloodsHoldNoOneUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := New(2)
		var all []*Ticket
		for range 50 {
			all = append(all, q.Join(1, Run), q.Join(2, Run))
		}
		start := time.Now()
		honest := q.Join(3, Run)
		if err := honest.Wait(t.Context()); err != nil || time.Since(start) != slowAfter {
			t.Errorf("it waited for %v: %v", time.Since(start), err)
		}
		if got := places(all[:4]...); got != [4]int{0, 0, 1, 2} {
			t.Errorf("the others' places are %v", got)
		}
		for _, ticket := range append(all, honest) {
			ticket.Leave()
		}
		if q.inSlots != 0 || len(q.running)+len(q.waiting) != 0 {
			t.Errorf("%+v is left", q)
		}
	})
}
