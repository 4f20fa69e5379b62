package fortran

import (
	"cmp"
	"slices"
	"strings"

	"wrun/internal/pattern"
)

// mendSubstrings makes the start of a substring look variable. With constant bounds,
// LFortran takes it from the variable's initial value, whatever has been assigned since.
func (s *Source) mendSubstrings(p *program) {
	e := s.edit()
	for _, u := range s.units() {
		folded := map[string]bool{} // whether each such variable is an array
		for _, i := range u.own {
			st := &s.statements[i]
			if found := lineMarkerCall().FindStringSubmatch(st.text); found != nil {
				folded = p.foldedStrings(p.marked[found[1]])
			} else if text := varyStarts(st.text, folded); text != st.text {
				st.text = text
				e.use(u, "wrun_io")
			}
		}
	}
	e.apply()
}

func (p *program) foldedStrings(statement []scoped) map[string]bool {
	folded := map[string]bool{}
	for _, n := range statement {
		if !n.is("StringSection", "StringItem") || n.at(-1).isEmpty() {
			continue
		}
		if variable := p.resolve(whole(n.at(0))); variable.is("Variable") && !variable.at(storageAt).is("Parameter") {
			name := variable.at(1).kind
			if whole(n.at(0)).is("Var") {
				name = whole(n.at(0)).at(1).kind // it may have been renamed
			}
			folded[name] = rank(variable.at(typeAt)) > 0
		}
	}
	return folded
}

func varyStarts(text string, folded map[string]bool) string {
	if len(folded) == 0 {
		return text
	}
	for _, at := range slices.Backward(subscripted().FindAllStringSubmatchIndex(text, -1)) {
		if at[2] < 0 {
			continue
		}
		isArray, isFolded := folded[strings.ToLower(text[at[2]:at[3]])]
		start := at[1]
		if isArray {
			_, length := splitList(text[start:])
			rest, hasSubstring := strings.CutPrefix(strings.TrimLeft(text[min(start+length+1, len(text)):], " "), "(")
			isFolded, start = hasSubstring, len(text)-len(rest)
		}
		if bounds, length := splitOutside(text[start:], ':'); isFolded && len(bounds) == 2 {
			text = text[:start] + "(" + cmp.Or(bounds[0], "1") + ")*wrun_one:" + bounds[1] + text[start+length:]
		}
	}
	return text
}

// Character constants are matched so that they can be passed over.
var subscripted = pattern.New(`'[^']*'|"[^"]*"|(\w+)\s*\(`)
