package serve

import (
	"archive/zip"
	"cmp"
	"io"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"wrun/grade"
	"wrun/grade/report"
	"wrun/serve/internal/store"
)

// class is all that the teacher's screens show.
type class struct {
	Students  []row                `json:"students"`
	Exercises []standing           `json:"exercises"`
	Schedules store.Schedules      `json:"schedules"`
	Failures  map[string][]failure `json:"failures"` // by exercise, the commonest first
	Pending   int                  `json:"pending"`
}

// row is a student's in the gradebook.
type row struct {
	store.Person
	Marks map[string]*mark `json:"marks"` // by exercise
	// latest has the last graded submission to each exercise.
	latest map[string]store.Submission
}

// failure is one way in which students' latest submissions fail.
type failure struct {
	Verdict  string `json:"verdict"`
	Meaning  string `json:"meaning"`
	Case     string `json:"case"`
	Students int    `json:"students"`
	Example  int64  `json:"example"` // a submission
}

func (s *Server) class(teacher store.Person) (c class, err error) {
	c = class{Students: []row{}, Failures: map[string][]failure{}}
	if c.Exercises, err = s.standings(teacher, s.course.Exercises()...); err != nil {
		return c, err
	}
	if c.Schedules, err = s.store.Schedules(); err != nil {
		return c, err
	}
	students, err := s.store.Students()
	if err != nil {
		return c, err
	}
	rows := map[int64]row{}
	for _, p := range students {
		rows[p.ID] = row{p, map[string]*mark{}, map[string]store.Submission{}}
		c.Students = append(c.Students, rows[p.ID])
	}
	all, err := s.store.Submissions()
	for _, b := range all {
		if b.IsPending {
			c.Pending++
		}
		if r, isEnrolled := rows[b.Person]; isEnrolled {
			r.add(b)
		}
	}
	for _, e := range c.Exercises {
		c.Failures[e.ID] = failuresOf(e.ID, c.Students)
	}
	return c, err
}

func (r row) add(b store.Submission) {
	if r.Marks[b.Exercise] == nil {
		r.Marks[b.Exercise] = new(mark)
	}
	r.Marks[b.Exercise].add(b)
	if b.Verdict != "" {
		r.latest[b.Exercise] = b
	}
}

func failuresOf(exercise string, students []row) []failure {
	all := []failure{}
	for _, r := range students {
		b, isGraded := r.latest[exercise]
		if !isGraded || b.Verdict == string(grade.OK) {
			continue
		}
		i := slices.IndexFunc(all, func(f failure) bool { return f.Verdict == b.Verdict && f.Case == b.Failure })
		if i < 0 {
			i = len(all)
			all = append(all, failure{Verdict: b.Verdict, Meaning: grade.Verdict(b.Verdict).Meaning(), Case: b.Failure, Example: b.ID})
		}
		all[i].Students++
	}
	slices.SortStableFunc(all, func(a, b failure) int { return cmp.Compare(b.Students, a.Students) })
	return all
}

func (s *Server) showClass(r *request) error { return r.reply(s.class(r.person)) }

func (s *Server) setSchedule(r *request) error {
	var c store.Schedule
	if err := r.decode(&c); err != nil {
		return err
	}
	switch {
	case s.course.Find(c.Exercise) == nil:
		return refuse(http.StatusNotFound, "There is no such exercise.")
	case c.Opens < 0 || c.Closes < 0 || c.Attempts < 0 || c.Attempts > maxSubmissions:
		return badRequest("Dates start in 1970, and attempts go from 1 to %d.", maxSubmissions)
	case c.Closes != 0 && c.Closes <= c.Opens:
		return badRequest("The exercise would close before it opens.")
	case c.Person != 0:
		if _, err := s.student(c.Person); err != nil {
			return err
		}
	}
	return r.reply(nil, s.store.SetSchedule(c))
}

func (s *Server) regrade(r *request) error {
	s.course.Look() // the teacher may have edited it just now
	_, standing, err := s.exercise(r)
	if err != nil {
		return err
	}
	if standing.Mistake != "" {
		return badRequest("Mend the exercise first. %s", standing.Mistake)
	}
	defer s.grading.wake()
	return r.reply(nil, s.store.Regrade(standing.ID))
}

// downloadMarks writes no number where one may still change, and none where nothing was submitted.
func (s *Server) downloadMarks(r *request) error {
	c, err := s.class(r.person)
	if err != nil {
		return err
	}
	rows := [][]string{{"name", "email", "id"}}
	for _, e := range c.Exercises {
		rows[0] = append(rows[0], report.Cell(e.ID))
	}
	for _, student := range c.Students {
		cells := personCells(student.Person)
		for _, e := range c.Exercises {
			cells = append(cells, student.Marks[e.ID].cell())
		}
		rows = append(rows, cells)
	}
	r.download("marks.csv", "text/csv; charset=utf-8")
	_, _ = io.WriteString(r.w, spreadsheet(rows)) // the browser may have gone
	return nil
}

func (m *mark) cell() string {
	switch {
	case m == nil:
		return ""
	case m.IsPending:
		return "pending"
	}
	return strconv.FormatFloat(*m.Score, 'g', 10, 64)
}

// downloadSources gives each student's best submission to each exercise, in folders that wrun grade can take.
func (s *Server) downloadSources(r *request) error {
	c, err := s.class(r.person)
	if err != nil {
		return err
	}
	var names []*grade.Result
	for _, student := range c.Students {
		names = append(names, &grade.Result{Name: strings.TrimSpace(student.Name + " " + student.Number)})
	}
	r.download("sources.zip", "application/zip")
	archive := zip.NewWriter(r.w)
	for i, name := range report.PageNames(names) {
		for exercise, m := range c.Students[i].Marks {
			if err := s.addSubmission(archive, path.Join(exercise, strings.TrimSuffix(name, ".html")), m.Best); err != nil {
				return err // which leaves the archive without its index, so it cannot pass for a whole one
			}
		}
	}
	_ = archive.Close() // the browser may have gone
	return nil
}

func (s *Server) addSubmission(archive *zip.Writer, folder string, id int64) error {
	b, err := s.store.Submission(id)
	if err != nil {
		return err
	}
	files, _, err := s.store.Contents(id)
	addFiles(archive, folder, files, time.Unix(b.Made, 0))
	return err
}
