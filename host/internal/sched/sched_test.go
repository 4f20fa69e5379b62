package sched

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// runUntilIdle runs the tasks that add makes, and returns how many were still there when none could run.
func runUntilIdle(cores int, add func(*Scheduler)) (live int) {
	var s *Scheduler
	s = New(cores, func() {
		live = s.Live()
		s.Stop()
	})
	add(s)
	s.Run()
	return live
}

func TestNoWakeIsLostAndNoneIsTakenForIdleness(t *testing.T) {
	const tasks, laps = 9, 2000
	for cores := 1; cores <= 4; cores++ {
		var turn atomic.Int64
		ring := make([]*Task, tasks)
		live := runUntilIdle(cores, func(s *Scheduler) {
			for i := range ring {
				ring[i] = s.Go(func(me *Task) {
					for lap := range laps {
						me.Wait(Func(func() bool { return turn.Load() == int64(lap*tasks+i) }))
						turn.Add(1)
						ring[(i+1)%tasks].Wake()
					}
				})
			}
		})
		if live != 0 || turn.Load() != tasks*laps {
			t.Errorf("%d cores: idle after %d turns, with %d tasks left", cores, turn.Load(), live)
		}
	}
}

func TestRunningTimeLeavesOutSleepAndTheTurnsOfOthers(t *testing.T) {
	const tasks, turns, turn = 4, 5, 2 * time.Millisecond
	var each [tasks]time.Duration
	start := time.Now()
	runUntilIdle(1, func(s *Scheduler) {
		for i := range each {
			s.Go(func(me *Task) {
				for range turns {
					time.Sleep(turn) // this holds the core
					me.Yield()
				}
				me.Sleep(100 * time.Millisecond)
				each[i] = me.RunningTime()
			})
		}
	})
	var total time.Duration
	for _, ran := range each {
		total += ran
	}
	awake := time.Since(start) - 90*time.Millisecond
	if slices.Min(each[:]) < turns*turn || total > awake {
		t.Errorf("the tasks ran for %v, on a core that was busy for at most %v", each, awake)
	}
}

func TestIdleComesOnlyAfterSleepsAndOutsideWaits(t *testing.T) {
	var finished, unwound atomic.Int32
	live := runUntilIdle(2, func(s *Scheduler) {
		for _, wait := range []func(*Task){
			func(me *Task) { me.Sleep(10 * time.Millisecond) },
			func(me *Task) { me.Block(func() { time.Sleep(10 * time.Millisecond) }) },
			func(me *Task) { me.Wait(new(Flag)) },
		} {
			s.Go(func(me *Task) {
				defer unwound.Add(1)
				wait(me)
				finished.Add(1)
			})
		}
	})
	if live != 1 || finished.Load() != 2 || unwound.Load() != 3 {
		t.Errorf("%d live, %d finished, %d unwound; want 1, 2, 3", live, finished.Load(), unwound.Load())
	}
}

func TestYieldingTasksTakeTurnsOnOneCore(t *testing.T) {
	var order string
	runUntilIdle(1, func(s *Scheduler) {
		for _, name := range []string{"a", "b", "c"} {
			s.Go(func(me *Task) {
				for range 3 {
					order += name
					me.Yield()
				}
			})
		}
	})
	if order != "abcabcabc" {
		t.Errorf("ran in the order %s", order)
	}
}

func TestAnErrandRunsInATaskThatWaitsForSomethingElse(t *testing.T) {
	var done Flag
	live := runUntilIdle(2, func(s *Scheduler) {
		waiter := s.Go(func(me *Task) { me.Wait(&done) })
		s.Go(func(me *Task) {
			me.Sleep(time.Millisecond)
			waiter.Interject(func() { done.Raise(waiter) })
		})
	})
	if live != 0 {
		t.Error("the errand did not run")
	}
}

// Here only the network can end the work, and no task ever waits with a core to itself.
func TestBusyTasksGiveTheNetworkATurn(t *testing.T) {
	for _, tasks := range []int{1, 3} {
		var polls atomic.Int32
		live := runUntilIdle(1, func(s *Scheduler) {
			s.SetPoll(func() { polls.Add(1) })
			for range tasks {
				s.Go(func(me *Task) {
					for polls.Load() < 5 {
						me.Yield()
					}
				})
			}
		})
		if live != 0 {
			t.Errorf("%d of %d tasks did not end", live, tasks)
		}
	}
}
