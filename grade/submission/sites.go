package submission

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// sites are the ways in which course sites name the files of an export. An export that was unpacked
// and zipped again has one more folder around it.
var sites = sync.OnceValue(func() (patterns []*regexp.Regexp) {
	for _, pattern := range []string{
		// Moodle: Ada Lovelace_1234_assignsubmission_file_/ring.c, with or without the folder
		`(?P<name>[^/]+)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)`,
		// Blackboard: Lab 1_ada_attempt_2024-01-31-23-59-00_ring.c, and a receipt that ends in .txt
		`[^/]*?_(?P<name>[^/]+)_attempt_(?P<id>\d{4}(?:-\d\d){5})_?(?P<file>.+)`,
		// Brightspace: 1234-5678 - Ada Lovelace - Jan 31, 2024 1159 PM/ring.c, with or without the folder
		`(?P<id>\d+-\d+) - (?P<name>[^/]+?) ?- [^/]*\d{4}[^/]*?(?:/| - )(?P<file>.+)`,
		// Gradescope: submission_123456/ring.c
		`(?P<name>submission_(?P<id>\d{5,}))/(?P<file>.+)`,
		// Canvas: lovelaceada_LATE_1234_56789_ring-2.c, where -2 counts resubmissions
		`(?P<name>[^/]+?)_(?:(?i:late)_)?(?P<id>\d{2,})_\d{5,}_(?P<file>[^/]+?)(?P<count>-\d+)?(?P<extension>\.[^./]+)`,
	} {
		patterns = append(patterns, regexp.MustCompile(`^(?:[^/]+/)??`+pattern+`$`))
	}
	return patterns
})

// repositories is how GitHub Classroom clones a class: a git repository for each student, side by side.
// It returns nil unless there are several, with none around them.
func repositories(entries []entry) *regexp.Regexp {
	var found []string
	for _, e := range entries {
		if path.Base(e.name) == gitFolder {
			found = append(found, path.Dir(e.name))
		}
	}
	if len(found) < 2 || slices.Contains(found, ".") {
		return nil
	}
	around := path.Dir(slices.MinFunc(found, func(a, b string) int { return cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")) }))
	found = slices.DeleteFunc(found, func(dir string) bool { return path.Dir(dir) != around })
	if len(found) < 2 {
		return nil
	}
	around = strings.TrimPrefix(around+"/", "./")
	pattern, _ := regexp.Compile("^" + regexp.QuoteMeta(around) + `(?P<name>[^/]+)/(?P<file>.+)$`) // nil if the name is no text
	return pattern
}

// siteOf returns the pattern of an export's names, or nil if the entries are no export.
func siteOf(entries []entry) (site *regexp.Regexp) {
	most := 0
	for _, pattern := range sites() {
		matches := 0
		for _, e := range entries {
			if pattern.MatchString(e.name) {
				matches++
			}
		}
		if matches > most {
			site = pattern
			most = matches
		}
	}
	if 2*most < len(entries) { // one student may give a file such a name by chance
		return repositories(entries)
	}
	return site
}

// split returns a submission for each student in an export, or nil if s is not one.
func split(s *Submission) []*Submission {
	site := siteOf(s.entries)
	if site == nil {
		return nil
	}
	type student struct{ name, id string }
	students := map[student]*Submission{}
	var all []*Submission
	for _, e := range s.entries {
		who := student{name: s.Name} // a program that belongs to no one still gets a row
		if match := site.FindStringSubmatchIndex(e.name); match != nil {
			part := func(name string) string { return string(site.ExpandString(nil, "$"+name, e.name, match)) }
			who = student{part("name"), part("id")}
			e.numbered = part("file") + part("count") + part("extension")
			e.name = part("file") + part("extension")
		} else if !IsCode(e.name) {
			continue
		}
		if students[who] == nil {
			students[who] = &Submission{Name: who.name, ID: who.id, Origin: s.Origin}
			all = append(all, students[who])
		}
		students[who].entries = append(students[who].entries, e)
	}
	slices.SortFunc(all, func(a, b *Submission) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
	return all
}
