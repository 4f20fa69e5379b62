package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"wrun/grade"
)

// Submission is all of one but its files and its feedback.
type Submission struct {
	ID        int64    `json:"id"`
	Person    int64    `json:"person"`
	Exercise  string   `json:"exercise"`
	Made      int64    `json:"made"`
	IsPending bool     `json:"isPending"` // it is to be graded, perhaps again
	Verdict   string   `json:"verdict"`   // empty until it has been
	Failure   string   `json:"failure"`   // the first case that failed
	Score     *float64 `json:"score"`
	OutOf     float64  `json:"outOf"`
	Wanted    int      `json:"-"` // counts the requests to grade it
}

func submissions(q querier, where string, args ...any) ([]Submission, error) {
	fields := func(b *Submission) []any {
		return []any{&b.ID, &b.Person, &b.Exercise, &b.Made, &b.IsPending, &b.Verdict, &b.Failure, &b.Score, &b.OutOf, &b.Wanted}
	}
	return list(q, fields, "SELECT id, person, exercise, made, graded < wanted, verdict, failure, score, out_of, wanted FROM submissions WHERE "+where+" ORDER BY id", args...)
}

// Submission returns one by its number.
func (s *Store) Submission(id int64) (Submission, error) {
	return first(submissions(s.db, "id = ?", id))
}

// SubmissionsOf returns a person's, the oldest first.
func (s *Store) SubmissionsOf(person int64) ([]Submission, error) {
	return submissions(s.db, "person = ?", person)
}

// Submissions returns everyone's.
func (s *Store) Submissions() ([]Submission, error) { return submissions(s.db, "true") }

// Pending returns those that are to be graded.
func (s *Store) Pending() ([]Submission, error) { return submissions(s.db, "graded < wanted") }

// Submit keeps a submission if admit, which is given the person's earlier ones to the exercise, returns nil.
// If one of those has the same nonce, it returns that.
func (s *Store) Submit(person int64, exercise, nonce string, files Files, admit func(earlier []Submission) error) (kept Submission, err error) {
	const own = "person = ? AND exercise = ?"
	err = s.change(func(tx *sql.Tx) error {
		kept, err = first(submissions(tx, own+" AND nonce = ?", person, exercise, nonce))
		if !errors.Is(err, ErrNotFound) {
			return err
		}
		earlier, err := submissions(tx, own, person, exercise)
		if err != nil {
			return err
		}
		if err := admit(earlier); err != nil {
			return err
		}
		kept = Submission{Person: person, Exercise: exercise, Made: time.Now().Unix(), IsPending: true}
		err = tx.QueryRow("INSERT INTO submissions (person, exercise, nonce, made) VALUES (?, ?, ?, ?) RETURNING id", person, exercise, nonce, kept.Made).Scan(&kept.ID)
		if err == nil {
			_, err = tx.Exec("INSERT INTO contents (submission, files) VALUES (?, ?)", kept.ID, files)
		}
		return err
	})
	return kept, err
}

// Contents returns a submission's files, and its result or nil. A case that has a timeline has an empty one, and not nil.
func (s *Store) Contents(id int64) (files Files, result *grade.Result, err error) {
	var text sql.NullString
	if err := s.db.QueryRow("SELECT files, result FROM contents WHERE submission = ?", id).Scan(&files, &text); err != nil || !text.Valid {
		return files, nil, err
	}
	positions, err := list(s.db, func(p *int) []any { return []any{p} }, "SELECT position FROM timelines WHERE submission = ?", id)
	if err := errors.Join(err, json.Unmarshal([]byte(text.String), &result)); err != nil {
		return nil, nil, err
	}
	for i := range result.Cases {
		if slices.Contains(positions, i) {
			result.Cases[i].Feedback.Timeline = []byte{}
		}
	}
	return files, result, nil
}

// Timeline returns that of a submission's case.
func (s *Store) Timeline(id int64, position int) (page []byte, err error) {
	err = s.db.QueryRow("SELECT page FROM timelines WHERE submission = ? AND position = ?", id, position).Scan(&page)
	return page, err
}

// timelineBytes is how much room the timelines of one submission may take.
const timelineBytes = 1 << 20

// SaveResult keeps what came of grading a submission, and takes the result's timelines out of it.
// One that is not graded stays pending, and keeps any score that it had.
func (s *Store) SaveResult(b Submission, r *grade.Result) error {
	return s.change(func(tx *sql.Tx) error {
		if r.Verdict == grade.NotGraded && b.Score != nil {
			return nil
		}
		_, err := tx.Exec("DELETE FROM timelines WHERE submission = ?", b.ID)
		room := timelineBytes
		for i := range r.Cases {
			page := r.Cases[i].Feedback.Timeline
			r.Cases[i].Feedback.Timeline = nil
			if err == nil && page != nil && len(page) <= room {
				room -= len(page)
				_, err = tx.Exec("INSERT INTO timelines VALUES (?, ?, ?)", b.ID, i, page)
			}
		}
		text, encodeErr := json.Marshal(r)
		if err := errors.Join(err, encodeErr); err != nil {
			return err
		}
		earned, most := r.Score()
		score, graded := &earned, b.Wanted
		if r.Verdict == grade.NotGraded {
			score = nil
			graded = 0
		}
		_, err = tx.Exec(`UPDATE contents SET result = ?2 WHERE submission = ?1;
			UPDATE submissions SET graded = ?3, verdict = ?4, failure = ?5, score = ?6, out_of = ?7 WHERE id = ?1`,
			b.ID, string(text), graded, string(r.Verdict), firstFailure(r), score, most)
		return err
	})
}

func firstFailure(r *grade.Result) string {
	i := slices.IndexFunc(r.Cases, func(c grade.CaseResult) bool { return c.Verdict != grade.OK })
	if i < 0 || r.Message != "" {
		return ""
	}
	return r.Cases[i].Name
}

// Regrade asks for all of an exercise's submissions to be graded again. Each keeps its result until then.
func (s *Store) Regrade(exercise string) error {
	_, err := s.db.Exec("UPDATE submissions SET wanted = wanted + 1 WHERE exercise = ?", exercise)
	return err
}
