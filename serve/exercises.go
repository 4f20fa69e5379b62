package serve

import (
	"net/http"
	"slices"
	"time"

	"wrun/grade/exercise"
	"wrun/grade/submission"
	"wrun/internal/shell"
	"wrun/serve/internal/course"
	"wrun/serve/internal/store"
)

// standing is where a person stands with an exercise.
type standing struct {
	ID       string  `json:"id"`
	Title    string  `json:"title"`
	Points   float64 `json:"points"`
	Opens    int64   `json:"opens"`
	Closes   int64   `json:"closes"`
	Attempts int     `json:"attempts"`
	// State is "early", "open", "closed", or "broken" for one that has never been free of mistakes.
	State   string `json:"state"`
	Mistake string `json:"mistake"` // only for the teacher
	mark
}

// mark sums up a person's submissions to an exercise. The best one counts, and the latest of equals.
type mark struct {
	Used      int      `json:"used"`
	Best      int64    `json:"best"` // the submission; the latest if none has a score
	Score     *float64 `json:"score"`
	OutOf     float64  `json:"outOf"`
	IsPending bool     `json:"isPending"`
}

func (m *mark) add(b store.Submission) {
	m.Used++
	m.IsPending = m.IsPending || b.IsPending
	if m.Score == nil || b.Score != nil && *b.Score >= *m.Score {
		m.Best = b.ID
		m.Score = b.Score
		m.OutOf = b.OutOf
	}
}

// standingOf holds the teacher to no schedule.
func standingOf(person store.Person, e *course.Exercise, schedules store.Schedules, own []store.Submission) standing {
	c := schedules.For(e.ID, person.ID)
	t := standing{ID: e.ID, Title: e.Title(), Opens: c.Opens, Closes: c.Closes, Attempts: c.Attempts, State: "open"}
	for _, b := range own {
		if b.Exercise == e.ID {
			t.add(b)
		}
	}
	if person.Role == store.Teacher {
		t.Mistake = e.Mistake
	}
	if e.Good == nil {
		t.State = "broken"
		return t
	}
	t.Points = e.Good.Points()
	switch now := time.Now().Unix(); {
	case person.Role != store.Student:
		t.Attempts = 0
	case now < c.Opens:
		t.State = "early"
	case c.Closes != 0 && now > c.Closes:
		t.State = "closed"
	}
	return t
}

func (s *Server) standings(person store.Person, exercises ...*course.Exercise) ([]standing, error) {
	schedules, err := s.store.Schedules()
	if err != nil {
		return nil, err
	}
	own, err := s.store.SubmissionsOf(person.ID)
	all := []standing{}
	for _, e := range exercises {
		all = append(all, standingOf(person, e, schedules, own))
	}
	return all, err
}

func (s *Server) overview(r *request) error {
	exercises, err := s.standings(r.person, s.course.Exercises()...)
	return r.reply(map[string]any{"course": s.course.Name(), "person": r.person, "exercises": exercises}, err)
}

// exercise returns the one in a request's path, if the person may see it.
func (s *Server) exercise(r *request) (*course.Form, standing, error) {
	e := s.course.Find(r.PathValue("exercise"))
	if e == nil {
		return nil, standing{}, refuse(http.StatusNotFound, "There is no such exercise.")
	}
	all, err := s.standings(r.person, e)
	switch {
	case err != nil:
		return nil, standing{}, err
	case all[0].State == "early":
		err = refuse(http.StatusForbidden, "This exercise has not opened yet.")
	case all[0].State == "broken":
		err = refuse(http.StatusForbidden, "This exercise is not ready. %s", all[0].Mistake)
	}
	return e.Good, all[0], err
}

// casesFor returns those that a person may see.
func casesFor(r *request, f *course.Form) []*exercise.Case {
	if r.isTeachers() {
		return f.Cases
	}
	return f.Visible().Cases
}

// preset is a case as a start for a run.
type preset struct {
	Name  string `json:"name"`
	Ranks int    `json:"ranks"`
	Nodes int    `json:"nodes"`
	Args  string `json:"args"`
	Input string `json:"input"`
}

func (s *Server) showExercise(r *request) error {
	f, standing, err := s.exercise(r)
	if err != nil {
		return err
	}
	presets := []preset{}
	for _, c := range casesFor(r, f) {
		presets = append(presets, preset{c.Name, c.Ranks, max(c.Nodes, 1), shell.Join(c.Args...), c.Input})
	}
	draft, err := s.store.Draft(r.person.ID, standing.ID)
	return r.reply(map[string]any{
		"standing": standing, "statement": f.Statement, "starter": f.Starter, "provided": texts(f.Provided), "presets": presets, "draft": draft,
		"limits": map[string]int{"files": course.MaxFiles, "bytes": course.MaxWork, "ranks": maxRanks},
	}, err)
}

// texts returns the files that an editor can show.
func texts(files submission.Files) store.Files {
	shown := store.Files{}
	for name, content := range files {
		if exercise.IsText(name, content) && len(content) <= course.MaxWork {
			shown[name] = string(content)
		}
	}
	return shown
}

// caseNamed returns nil if the person has none of that name.
func caseNamed(r *request, f *course.Form, name string) *exercise.Case {
	cases := casesFor(r, f)
	if i := slices.IndexFunc(cases, func(c *exercise.Case) bool { return c.Name == name }); i >= 0 {
		return cases[i]
	}
	return nil
}
