package serve

import (
	"encoding/csv"
	"strings"

	"wrun/grade/report"
	"wrun/serve/internal/roster"
	"wrun/serve/internal/store"
)

// enrol takes a roster as it was saved or pasted, and gives links to those who are new.
func (s *Server) enrol(r *request) error {
	saved, err := r.body()
	if err != nil {
		return err
	}
	rows, err := roster.Parse(saved)
	if err != nil {
		return badRequest("The roster cannot be used: %v.", err)
	}
	var students []store.Person
	for _, row := range rows {
		students = append(students, store.Person{Name: row.Name, Email: row.Email, Number: row.Number})
	}
	links, err := s.store.Enrol(students)
	return r.reply(s.handOut(r, links), err)
}

func (s *Server) student(id int64) (store.Person, error) {
	p, err := s.store.Person(id)
	if err == nil && p.Role != store.Student {
		err = store.ErrNotFound
	}
	return p, err
}

func (s *Server) replaceLinks(r *request) error {
	var ids []int64
	if err := r.decode(&ids); err != nil {
		return err
	}
	var students []store.Person
	for _, id := range ids {
		p, err := s.student(id)
		if err != nil {
			return err
		}
		students = append(students, p)
	}
	links, err := s.store.ReplaceLinks(students)
	return r.reply(s.handOut(r, links), err)
}

func (s *Server) removeStudent(r *request) error {
	p, err := s.student(r.id("student"))
	if err != nil {
		return err
	}
	return r.reply(nil, s.store.Remove(p.ID))
}

// handedOut is new links, to show and to save. The server cannot tell them again.
type handedOut struct {
	Links []namedLink `json:"links"`
	CSV   string      `json:"csv"`
}

type namedLink struct {
	Name string `json:"name"`
	Link string `json:"link"`
}

func (s *Server) handOut(r *request, links []store.Link) handedOut {
	out := handedOut{Links: []namedLink{}}
	rows := [][]string{{"name", "email", "id", "link"}}
	for _, l := range links {
		address := s.origin(r.Request).String() + joinPath + l.Token
		out.Links = append(out.Links, namedLink{l.Name, address})
		rows = append(rows, append(personCells(l.Person), address))
	}
	out.CSV = spreadsheet(rows)
	return out
}

func personCells(p store.Person) []string {
	return []string{report.Cell(p.Name), report.Cell(p.Email), report.Cell(p.Number)}
}

// spreadsheet starts with a byte order mark, without which Excel misreads accents.
func spreadsheet(rows [][]string) string {
	var text strings.Builder
	text.WriteString("\ufeff")
	_ = csv.NewWriter(&text).WriteAll(rows) // a Builder takes anything
	return text.String()
}
