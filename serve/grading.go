package serve

import (
	"context"
	"errors"
	"sync"
	"time"

	"wrun/grade"
	"wrun/grade/submission"
	"wrun/serve/internal/queue"
	"wrun/serve/internal/store"
)

// retryAfter is how soon a submission is tried again after a fault of the machine's.
const retryAfter = 15 * time.Second

// grading grades what the database says is pending. It keeps nothing that a restart would lose.
type grading struct {
	*Server
	woken chan struct{}

	mu      sync.Mutex
	tickets map[int64]*queue.Ticket // by submission
}

func newGrading(s *Server) *grading {
	return &grading{Server: s, woken: make(chan struct{}, 1), tickets: map[int64]*queue.Ticket{}}
}

// wake says that more may be pending.
func (g *grading) wake() {
	select {
	case g.woken <- struct{}{}:
	default:
	}
}

// place returns a submission's in the queue, or 0.
func (g *grading) place(id int64) int {
	g.mu.Lock()
	defer g.mu.Unlock()
	if ticket := g.tickets[id]; ticket != nil {
		return ticket.Place()
	}
	return 0
}

func (g *grading) run(ctx context.Context) {
	var jobs sync.WaitGroup
	defer jobs.Wait()
	for ctx.Err() == nil {
		pending, err := g.store.Pending()
		if err != nil {
			g.options.Log.Printf("list the submissions to grade: %v", err)
		}
		for _, b := range pending {
			if ticket := g.join(b); ticket != nil {
				jobs.Go(func() { g.see(ctx, b.ID, ticket) })
			}
		}
		select {
		case <-g.woken:
		case <-time.After(retryAfter):
		case <-ctx.Done():
		}
	}
}

// join returns nil for a submission that is in hand already.
func (g *grading) join(b store.Submission) *queue.Ticket {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.tickets[b.ID] != nil {
		return nil
	}
	kind := queue.Grade
	if b.Score != nil {
		kind = queue.Regrade
	}
	g.tickets[b.ID] = g.queue.Join(b.Person, kind)
	return g.tickets[b.ID]
}

// see sees a submission through. One that fails stays in hand for a while, so that it is not tried again at once.
func (g *grading) see(ctx context.Context, id int64, ticket *queue.Ticket) {
	err := ticket.Wait(ctx)
	if err == nil {
		err = g.grade(ctx, id)
	}
	ticket.Leave()
	if err != nil && ctx.Err() == nil {
		g.options.Log.Printf("submission %d is not graded yet: %v", id, err)
		select {
		case <-time.After(retryAfter):
		case <-ctx.Done():
		}
	}
	g.mu.Lock()
	delete(g.tickets, id)
	g.mu.Unlock()
	g.wake() // it may have been asked for again meanwhile
}

func (g *grading) grade(ctx context.Context, id int64) error {
	b, err := g.store.Submission(id)
	if err != nil || !b.IsPending {
		return err
	}
	e := g.course.Find(b.Exercise)
	if e == nil || e.Good == nil {
		return errors.New("its exercise, " + b.Exercise + ", is missing or has a mistake")
	}
	files, _, err := g.store.Contents(id)
	if err != nil {
		return err
	}
	result := g.grader.Grade(ctx, e.Good.Exercise, submission.FromFiles("", asBytes(files)))
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err := g.store.SaveResult(b, result); err != nil || result.Verdict != grade.NotGraded {
		return err
	}
	return errors.New(result.Message)
}
