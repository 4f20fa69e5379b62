package fortran

import (
	"slices"
	"strings"

	"wrun/internal/pattern"
)

var (
	// Character constants and Hollerith-bearing formats are matched so that they can be passed over.
	oldSpelling = pattern.New(`(?i)\bx'[0-9a-f]+'|'[^']*'|"[^"]*"|^\d+\s+format\s*\(.*|\.\s*(?:and|or|not|eqv?|ne|neqv|lt|le|gt|ge|true|false)\s*\.|` +
		`\(\s*:[\s,:]*\)\s*%|\s{2,}`)
	randomCall = pattern.New(`(?i)^call\s*(random_number|random_seed|random_init)\b(.*)$`)
)

// modernizeSpelling respells what LFortran does not take:
// blanks inside an operator, X before a hexadecimal constant, and a(:)%b for a%b.
func (s *Source) modernizeSpelling() {
	for i, st := range s.statements {
		s.statements[i].text = oldSpelling().ReplaceAllStringFunc(st.text, func(text string) string {
			switch text[0] {
			case 'x', 'X':
				return "Z" + text[1:]
			case '(':
				return "%"
			case '.':
				return strings.Join(strings.Fields(text), "")
			case ' ', '\t':
				return " "
			}
			return text
		})
	}
}

// useOwnRandomNumbers calls the SDK's generator. LFortran's gives every rank the
// same numbers, can return 1, and ignores most of a seed.
func (s *Source) useOwnRandomNumbers() {
	e, units := s.edit(), s.units()
	for _, u := range units {
		for _, i := range u.own {
			found := randomCall().FindStringSubmatch(s.statements[i].action())
			if found != nil && !slices.ContainsFunc(units, func(own *unit) bool { return strings.EqualFold(own.name, found[1]) }) {
				e.use(u, "wrun_random")
				e.expand(i, "call wrun_"+found[1]+found[2])
			}
		}
	}
	e.apply()
}
