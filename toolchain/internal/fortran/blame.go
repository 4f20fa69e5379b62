package fortran

import (
	"slices"
	"sort"

	"wrun/internal/pattern"
)

var simpleStatement = pattern.New(`(?i)^(call\b|write\(0|allocate\b|deallocate\b|where\s*\(.*\)\s*\w.*=)`)

// Blame adds a line to diagnostics that name none, as after a crash. It looks for the
// first statement with which LFortran fails, by leaving out those that follow.
func (s *Source) Blame(diagnostics string, fails func() bool) string {
	if diagnostic.MatchString(advice().ReplaceAllString(diagnostics, "")) {
		return diagnostics
	}
	var suspects []int
	for _, u := range s.units() {
		for _, i := range u.own[slices.Index(u.own, s.executionStart(u)):] {
			if text := s.statements[i].action(); isAssignment(text) || simpleStatement.MatchString(text) {
				suspects = append(suspects, i)
			}
		}
	}
	slices.Sort(suspects)
	all := s.statements
	defer func() { s.statements = all }()
	kept := sort.Search(len(suspects)+1, func(count int) bool {
		s.statements = slices.Clone(all)
		for _, i := range suspects[count:] {
			if label, _ := splitLabel(all[i].text); label != "" {
				s.statements[i].text = label + " continue"
			} else {
				s.statements[i].text = ""
			}
		}
		return fails()
	})
	if kept == 0 || kept > len(suspects) {
		return diagnostics
	}
	culprit := all[suspects[kept-1]]
	return culprit.errorf("LFortran cannot compile this statement\n    %s\n%s", culprit.text, diagnostics).Error()
}
