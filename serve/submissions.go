package serve

import (
	"bytes"
	"fmt"
	"net/http"

	"wrun/grade"
	"wrun/grade/report"
	"wrun/serve/internal/store"
)

// Limits on a person's submissions to one exercise, whatever its schedule says.
const (
	maxSubmissions = 100
	maxWaiting     = 3
	maxNonce       = 64
)

// submit answers only once the submission is on the disk.
func (s *Server) submit(r *request) error {
	var sent struct {
		Nonce string      `json:"nonce"`
		Files store.Files `json:"files"`
	}
	if err := r.decodeWork(&sent, &sent.Files); err != nil {
		return err
	}
	f, standing, err := s.exercise(r)
	switch {
	case err != nil:
		return err
	case len(f.Cases) == 0:
		return badRequest("The playground takes no submissions.")
	case sent.Nonce == "" || len(sent.Nonce) > maxNonce:
		return badRequest("A submission needs a nonce of at most %d bytes.", maxNonce)
	}
	kept, err := s.store.Submit(r.person.ID, standing.ID, sent.Nonce, sent.Files, standing.admit)
	s.grading.wake()
	return r.reply(s.entryOf(r, kept), err)
}

// admit says why a submission cannot follow some earlier ones.
func (t standing) admit(earlier []store.Submission) error {
	waiting := 0
	for _, b := range earlier {
		if b.Verdict == "" {
			waiting++
		}
	}
	switch {
	case t.State == "closed":
		return refuse(http.StatusForbidden, "This exercise has closed.")
	case t.Attempts != 0 && len(earlier) >= t.Attempts:
		return refuse(http.StatusForbidden, "You have no attempt left.")
	case len(earlier) >= maxSubmissions:
		return refuse(http.StatusForbidden, "An exercise takes at most %d submissions from you.", maxSubmissions)
	case waiting >= maxWaiting:
		return refuse(http.StatusTooManyRequests, "You have %d submissions waiting. Submit again when one has been graded.", waiting)
	}
	return nil
}

// entry is a submission in a list.
type entry struct {
	store.Submission
	Place int `json:"place"` // in the queue, or 0
}

// entryOf tells a student nothing of how a case has failed, since that case may be hidden.
func (s *Server) entryOf(r *request, b store.Submission) entry {
	if !r.isTeachers() && b.Failure != "" {
		b.Failure = ""
		b.Verdict = string(grade.Failed)
	}
	return entry{b, s.grading.place(b.ID)}
}

func (s *Server) entries(r *request, person int64, exercise string) ([]entry, error) {
	all, err := s.store.SubmissionsOf(person)
	entries := []entry{}
	for _, b := range all {
		if b.Exercise == exercise {
			entries = append(entries, s.entryOf(r, b))
		}
	}
	return entries, err
}

func (s *Server) listSubmissions(r *request) error {
	return r.reply(s.entries(r, r.person.ID, r.PathValue("exercise")))
}

// opened is a submission as far as the person who asks may see it.
type opened struct {
	store.Submission
	author store.Person
	files  store.Files
	result *grade.Result // nil until it has been graded
}

// open does not say whether someone else's submission exists.
func (s *Server) open(r *request) (o opened, err error) {
	if o.Submission, err = s.store.Submission(r.id("submission")); err != nil {
		return o, err
	}
	if o.Person != r.person.ID && !r.isTeachers() {
		return o, store.ErrNotFound
	}
	if o.author, err = s.store.Person(o.Person); err != nil {
		return o, err
	}
	o.files, o.result, err = s.store.Contents(o.ID)
	if o.result != nil && !r.isTeachers() {
		o.result = o.result.ForStudent()
	}
	return o, err
}

func (s *Server) showSubmission(r *request) error {
	o, err := s.open(r)
	if err != nil {
		return err
	}
	var annotations []annotation
	if o.result != nil {
		annotations = outcomeOfGrading(o.result, asBytes(o.files)).Annotations
	}
	siblings, err := s.entries(r, o.Person, o.Exercise)
	return r.reply(map[string]any{"exercise": o.Exercise, "author": o.author, "files": o.files, "annotations": annotations, "siblings": siblings}, err)
}

func (s *Server) showFeedback(r *request) error {
	o, err := s.open(r)
	if err != nil {
		return err
	}
	if o.result == nil {
		return refuse(http.StatusNotFound, "This submission has not been graded yet.")
	}
	title := o.Exercise
	if e := s.course.Find(o.Exercise); e != nil {
		title = e.Title()
	}
	o.result.Name = o.author.Name
	var page bytes.Buffer
	if err := report.Page(&page, title, o.result, func(i int) string { return fmt.Sprintf("cases/%d", i) }); err != nil {
		return err
	}
	return r.show(feedbackPolicy, page.Bytes())
}

func (s *Server) showTimeline(r *request) error {
	o, err := s.open(r)
	if err != nil {
		return err
	}
	index := int(r.id("index"))
	if o.result == nil || index < 0 || index >= len(o.result.Cases) || o.result.Cases[index].Feedback.Timeline == nil {
		return store.ErrNotFound
	}
	page, err := s.store.Timeline(o.ID, index)
	if err != nil {
		return err
	}
	return r.show(reportPolicy, page)
}
