// Package roster reads a list of students as a spreadsheet saves it, or as it is pasted from one.
package roster

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"wrun/internal/plain"
)

const (
	// MaxStudents is the most in one list.
	MaxStudents = 5000
	maxCell     = 200
)

// Student is one row. Only the name is sure to be there.
type Student struct{ Name, Email, Number string }

// column is what a heading stands for.
type column int

const (
	fullName column = iota
	firstName
	lastName
	email
	number
	columns
)

// headings are those that course sites and people use, in letters alone, each kind in the order of preference.
var headings = [columns][]string{
	fullName:  {"name", "fullname", "studentname", "student", "displayname"},
	firstName: {"firstname", "first", "givenname", "forename"},
	lastName:  {"lastname", "last", "surname", "familyname"},
	email:     {"email", "emailaddress", "mail"},
	number:    {"studentid", "studentnumber", "idnumber", "sisuserid", "orgdefinedid", "sid", "id", "number", "username", "userid", "login", "netid"},
}

type row struct {
	line  int
	cells []string
}

// Parse reads a table whose cells are set apart by tabs, semicolons or commas. It may have headings, and a title above those.
func Parse(saved []byte) ([]Student, error) {
	if bytes.HasPrefix(saved, []byte("PK\x03\x04")) || bytes.HasPrefix(saved, []byte("\xd0\xcf\x11\xe0")) {
		return nil, errors.New("this is a workbook: save it as CSV UTF-8, or copy its cells and paste them")
	}
	text := plain.Decode(saved)
	if !utf8.Valid(text) {
		line := bytes.Count(text[:bytes.IndexRune(text, utf8.RuneError)], []byte("\n")) + 1
		return nil, fmt.Errorf("line %d is not in UTF-8: save the file as CSV UTF-8, or copy its cells and paste them", line)
	}
	rows, err := split(string(text))
	if err != nil {
		return nil, err
	}
	read := withoutHeadings
	if top := slices.IndexFunc(rows, isHeadings); top >= 0 {
		read = placesOf(rows[top]).read
		rows = slices.DeleteFunc(rows[top+1:], isHeadings)
	}
	return collect(rows, read)
}

// split takes the separator that a table has most of, outside quotes, but any tab or semicolon before the commas of "Last, First".
func split(text string) ([]row, error) {
	var unquoted strings.Builder
	for i, part := range strings.Split(text, `"`) {
		if i%2 == 0 {
			unquoted.WriteString(part)
		}
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.FieldsPerRecord = -1
	reader.LazyQuotes = true
	for _, separator := range ";\t" {
		if 2*strings.Count(unquoted.String(), string(separator)) >= max(strings.Count(strings.TrimSpace(text), "\n"), 1) {
			reader.Comma = separator
		}
	}
	reader.TrimLeadingSpace = reader.Comma != '\t'
	var rows []row
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if err != nil {
			return nil, err
		}
		for i := range cells {
			cells[i] = strings.Join(strings.Fields(cells[i]), " ")
		}
		line, _ := reader.FieldPos(0)
		if strings.ContainsFunc(strings.Join(cells, ""), isLetterOrDigit) && !strings.HasPrefix(cells[0], "sep=") {
			rows = append(rows, row{line, cells})
		}
	}
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// places has the index of each column, or -1.
type places [columns]int

func placesOf(r row) (p places) {
	var words []string
	for _, cell := range r.cells {
		words = append(words, strings.ToLower(strings.Join(strings.FieldsFunc(cell, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }), "")))
	}
	for kind, known := range headings {
		p[kind] = -1
		for _, heading := range slices.Backward(known) {
			if at := slices.Index(words, heading); at >= 0 {
				p[kind] = at
			}
		}
	}
	return p
}

func isHeadings(r row) bool {
	p := placesOf(r)
	hasData := slices.ContainsFunc(r.cells, func(cell string) bool { return strings.Contains(cell, "@") })
	return !hasData && max(p[fullName], min(p[firstName], p[lastName]), p[email]) >= 0
}

func (p places) read(r row) Student {
	cell := func(kind column) string {
		if at := p[kind]; at >= 0 && at < len(r.cells) {
			return r.cells[at]
		}
		return ""
	}
	name := cell(fullName)
	if name == "" || p[lastName] >= 0 {
		name = strings.TrimSpace(cmp.Or(cell(firstName), name) + " " + cell(lastName))
	}
	// Brightspace puts a # before each number.
	return Student{name, cell(email), strings.TrimPrefix(cell(number), "#")}
}

// withoutHeadings tells the cells apart by their looks.
func withoutHeadings(r row) (s Student) {
	var names []string
	for _, cell := range r.cells {
		switch {
		case s.Email == "" && strings.Contains(cell, "@") && !strings.Contains(cell, " "):
			s.Email = cell
		case s.Number == "" && strings.ContainsAny(cell, "0123456789") && !strings.Contains(cell, " "):
			s.Number = cell
		case cell != "":
			names = append(names, cell)
		}
	}
	s.Name = strings.Join(names, " ")
	return s
}

func collect(rows []row, read func(row) Student) (students []Student, err error) {
	lines := map[string]int{}
	for _, r := range rows {
		s := read(r)
		s.Name = cmp.Or(s.Name, s.Email, s.Number)
		identity := strings.ToLower(cmp.Or(s.Number, s.Email, s.Name))
		switch earlier := lines[identity]; {
		case s.Name == "" || s == Student{Name: "Points Possible"}: // Canvas's gradebook has such a row
			continue
		case max(len(s.Name), len(s.Email), len(s.Number)) > maxCell:
			return nil, fmt.Errorf("line %d has a cell of more than %d characters: perhaps a quote is missing", r.line, maxCell)
		case earlier > 0:
			return nil, fmt.Errorf("lines %d and %d both have %q: remove one, or give each student an email or an id of their own", earlier, r.line, cmp.Or(s.Number, s.Email, s.Name))
		case len(students) == MaxStudents:
			return nil, fmt.Errorf("a roster can have at most %d students", MaxStudents)
		}
		lines[identity] = r.line
		students = append(students, s)
	}
	if students == nil {
		return nil, errors.New("there is no student in it: give one a line, with a name and perhaps an email or an id")
	}
	return students, nil
}
