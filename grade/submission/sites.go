package submission

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// site is the way in which a course site names the files of an export.
type site struct{ *regexp.Regexp }

// newSite allows for an export that was unpacked and zipped again, which has one more folder around it.
func newSite(pattern string) func() *site {
	return sync.OnceValue(func() *site { return &site{regexp.MustCompile(`^(?:[^/]+/)??` + pattern + `$`)} })
}

// canvasFile is a file's number and name, where -2 counts resubmissions, or what a student typed in instead of a file.
const canvasFile = `_(?:\d+_(?P<file>[^/]+?)(?P<count>-\d+)?(?P<extension>\.[^./]+)?|(?:text|link)\.html)`

// blackboard: Lab 1_ada_attempt_2024-01-31-23-59-00_ring.c, and a receipt that ends in .txt. See nameByBlackboard.
var blackboard = newSite(`(?P<name>[^/]+_[^/]+?)_attempt_(?P<id>\d{4}(?:-\d\d){5})_?(?P<file>.+)`)

// Of two sites that fit an export equally well, the first counts.
var sites = []func() *site{
	// Moodle: Ada Lovelace_1234_assignsubmission_file_/ring.c, with or without the folder. The default group has no number.
	newSite(`(?P<name>[^/]+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)`),
	blackboard,
	// Brightspace: 1234-5678 - Ada Lovelace - Jan 31, 2024 1159 PM/ring.c, with or without the folder
	newSite(`(?P<id>\d+-\d+) - (?P<name>[^/]+?) ?- (?P<attempt>[^/]*?\d{4}[^/]*?)(?:/| - )(?P<file>.+)`),
	// Gradescope: submission_123456/ring.c
	newSite(`(?P<name>submission_(?P<id>\d{5,}))/(?P<file>.+)`),
	// Canvas, when it hides the names: LATE_anon_a1B2c_56789_ring-2.c
	newSite(`(?:(?i:late)_)?(?P<name>anon_(?P<id>[[:alnum:]]+))` + canvasFile),
	// Canvas: lovelaceada_LATE_1234_56789_ring-2.c
	newSite(`(?P<name>[^/]+?)_(?:(?i:late)_)?(?P<id>\d+)` + canvasFile),
}

// repositories is how GitHub Classroom clones a class: a git repository for each student, side by side.
// It returns nil unless there are several, with none around them.
func repositories(entries []entry) *site {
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
	pattern, err := regexp.Compile("^" + regexp.QuoteMeta(around) + `(?P<name>[^/]+)/(?P<file>.+)$`)
	if err != nil { // the name is no text
		return nil
	}
	return &site{pattern}
}

// siteOf returns the pattern of an export's names, or nil if the entries are no export.
func siteOf(entries []entry) (best *site) {
	most := 0
	for _, known := range sites {
		pattern := known()
		matches := 0
		for _, e := range entries {
			if pattern.MatchString(e.name) {
				matches++
			}
		}
		if matches > most {
			best = pattern
			most = matches
		}
	}
	if 2*most < len(entries) { // one student may give a file such a name by chance
		return repositories(entries)
	}
	return best
}

// split returns a submission for each student in an export, or nil if s is not one.
func split(s *Submission) []*Submission {
	export := siteOf(s.entries)
	if export == nil {
		return nil
	}
	type student struct{ name, id string }
	students := map[student]*Submission{}
	var all []*Submission
	for _, e := range s.entries {
		var from *site
		who := student{name: s.Name} // a program that belongs to no one still gets a row
		if match := export.FindStringSubmatchIndex(e.name); match != nil {
			whole := e.name
			from = export
			part := func(name string) string { return string(export.ExpandString(nil, "$"+name, whole, match)) }
			who = student{part("name"), part("id")}
			e.attempt = part("attempt")
			e.numbered = part("file") + part("count") + part("extension")
			e.name = part("file") + part("extension")
		} else if !IsCode(e.name) {
			continue
		}
		if students[who] == nil {
			students[who] = &Submission{Name: who.name, ID: who.id, Origin: s.Origin, site: from}
			all = append(all, students[who])
		}
		students[who].entries = append(students[who].entries, e)
	}
	slices.SortFunc(all, func(a, b *Submission) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
	return all
}
