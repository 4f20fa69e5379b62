package serve

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"time"

	"wrun/grade"
	"wrun/grade/exercise"
	"wrun/grade/report"
	"wrun/grade/submission"
	"wrun/serve/internal/course"
	"wrun/serve/internal/queue"
	"wrun/serve/internal/store"
)

// event is a line of the answer to a run. It has one of these.
type event struct {
	Place   int         `json:"place,omitempty"` // in the queue
	Stage   string      `json:"stage,omitempty"` // building, running or testing
	Printed []printLine `json:"printed,omitempty"`
	End     *outcome    `json:"end,omitempty"`
}

type printLine struct {
	Rank     int    `json:"rank"` // negative for a line of wrun's own
	Text     string `json:"text"`
	IsStderr bool   `json:"isStderr,omitempty"`
}

// stream sends events as they happen.
type stream struct {
	w    http.ResponseWriter
	stop context.CancelCauseFunc
}

// send stops the run of a browser that has gone, or does not read.
func (s stream) send(e event) {
	control := http.NewResponseController(s.w)
	err := errors.Join(control.SetWriteDeadline(time.Now().Add(10*time.Second)), json.NewEncoder(s.w).Encode(e), control.Flush())
	if err != nil {
		s.stop(err)
	}
}

var errReplaced = errors.New("replaced by a newer run")

// run lasts as long as its request, so a browser stops it by hanging up. A person has one at a time.
func (s *Server) run(r *request) error {
	var c settings
	if err := r.decodeWork(&c, &c.Files); err != nil {
		return err
	}
	f, _, err := s.exercise(r)
	if err != nil {
		return err
	}
	do, err := s.plan(r, f, c)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(r.Context())
	defer stop(nil)
	v := s.visitor(r.person.ID)
	v.replaceRun(stop)
	r.w.Header().Set("Content-Type", "application/x-ndjson")
	r.w.Header().Set("X-Accel-Buffering", "no") // for nginx
	out := stream{r.w, stop}

	pages := runPages{id: rand.Text(), html: map[string][]byte{}}
	var end *outcome
	s.inTurn(ctx, r.person, out, func() { end, err = do(ctx, out, pages) })
	switch {
	case errors.Is(context.Cause(ctx), errReplaced):
		end = &outcome{Verdict: "stopped", Summary: "You have started another run."}
	case ctx.Err() != nil:
		return nil
	case err != nil:
		s.options.Log.Printf("a run of %s: %v", r.PathValue("exercise"), err)
		end = &outcome{Verdict: "fault", Summary: "The server could not do this. Its log says why."}
		if r.person.Role != store.Student {
			end.Details = err.Error()
		}
	default:
		v.keep(pages)
	}
	out.send(event{End: end})
	return nil
}

// task does a run, and adds to its pages.
type task func(ctx context.Context, out stream, pages runPages) (*outcome, error)

func (s *Server) plan(r *request, f *course.Form, c settings) (task, error) {
	if c.Mode != "test" {
		a, err := c.attempt(f, caseNamed(r, f, c.Case))
		return func(ctx context.Context, out stream, pages runPages) (*outcome, error) {
			return s.try(ctx, a, out, pages)
		}, err
	}
	visible := f.Visible()
	if len(visible.Cases) == 0 {
		return nil, badRequest("This exercise has no visible case.")
	}
	return func(ctx context.Context, out stream, pages runPages) (*outcome, error) {
		return s.test(ctx, visible, asBytes(c.Files), out, pages)
	}, nil
}

// inTurn tells a person their place until it is their turn. It does nothing if ctx ends first.
func (s *Server) inTurn(ctx context.Context, person store.Person, out stream, do func()) {
	ticket := s.queue.Join(person.ID, queue.Run)
	defer ticket.Leave()
	for ctx.Err() == nil {
		select {
		case <-ticket.Turn():
			do()
			return
		case <-ctx.Done():
		case <-time.After(300 * time.Millisecond):
			out.send(event{Place: ticket.Place()})
		}
	}
}

func (s *Server) try(ctx context.Context, a grade.Attempt, out stream, pages runPages) (*outcome, error) {
	out.send(event{Stage: "building"})
	var warnings string
	onBuilt := func(said string) {
		warnings = said
		out.send(event{Stage: "running"})
	}
	onPrinted := func(p grade.Printed) {
		var lines []printLine
		for _, line := range p.Lines {
			lines = append(lines, printLine{line.Rank, line.Text, p.IsStderr})
		}
		out.send(event{Printed: lines})
	}
	tried, err := s.grader.Try(ctx, a, onBuilt, onPrinted)
	if err != nil {
		return nil, err
	}
	end := outcomeOfTry(tried, warnings, a.Files)
	end.Report = pages.add("report", tried.Report)
	return end, nil
}

func (s *Server) test(ctx context.Context, e *exercise.Exercise, files submission.Files, out stream, pages runPages) (*outcome, error) {
	out.send(event{Stage: "testing"})
	result := s.grader.Grade(ctx, e, submission.FromFiles("Visible cases", files))
	if result.Verdict == grade.NotGraded {
		return nil, errors.New(result.Message)
	}
	var feedback bytes.Buffer
	err := report.Page(&feedback, e.Title, result, func(i int) string {
		return pages.add(strconv.Itoa(i), result.Cases[i].Feedback.Timeline)
	})
	end := outcomeOfGrading(result, files)
	end.Feedback = pages.add(feedbackPage, feedback.Bytes())
	return end, err
}

// runPages are a run's pages. Only those of a person's last run are kept, and only in memory.
type runPages struct {
	id   string
	html map[string][]byte
}

const feedbackPage = "feedback"

// add returns the page's address, or "" if there is no page.
func (p runPages) add(name string, html []byte) string {
	if html == nil {
		return ""
	}
	p.html[name] = html
	return "/runs/" + p.id + "/" + name
}

func (v *visitor) replaceRun(stop func(error)) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.stopRun != nil {
		v.stopRun(errReplaced)
	}
	v.stopRun = stop
}

func (v *visitor) keep(pages runPages) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.lastRun = pages
}

func (s *Server) showRunPage(r *request) error {
	v := s.visitor(r.person.ID)
	v.mu.Lock()
	pages := v.lastRun
	v.mu.Unlock()
	name := r.PathValue("page")
	switch {
	case pages.id != r.PathValue("run") || pages.html[name] == nil:
		r.w.Header().Set("Content-Security-Policy", feedbackPolicy)
		return refuse(http.StatusNotFound, "Only the pages of your last run are kept. Run it again.")
	case name == feedbackPage:
		return r.show(feedbackPolicy, pages.html[name])
	}
	return r.show(reportPolicy, pages.html[name])
}
