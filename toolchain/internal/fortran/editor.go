package fortran

import (
	"slices"
	"strings"
)

// An editor collects changes to the statements of a source, whose indices stay valid until they are applied.
type editor struct {
	*Source
	before, instead, after map[int][]string
}

func (s *Source) edit() *editor {
	return &editor{s, map[int][]string{}, map[int][]string{}, map[int][]string{}}
}

func (e *editor) remove(i int) { e.instead[i] = []string{} }

// use makes a unit use a module.
func (e *editor) use(u *unit, module string) {
	isUse := func(i int) bool { return e.statements[i].text == "use "+module }
	if !slices.Contains(e.after[u.header], "use "+module) && !slices.ContainsFunc(u.own, isUse) {
		e.after[u.header] = slices.Insert(e.after[u.header], 0, "use "+module)
	}
}

// declare adds a declaration to a unit, as early as it may stand.
func (e *editor) declare(u *unit, text string) {
	last := e.preambleEnd(u)
	e.after[last] = append(e.after[last], text)
}

// declareLast adds a statement after the declarations that give types.
func (e *editor) declareLast(u *unit, text string) {
	last := e.preambleEnd(u)
	for i := range e.declarations(u) {
		last = max(last, i)
	}
	e.after[last] = append(e.after[last], text)
}

// expand replaces what a statement does, and keeps its label and its condition.
func (e *editor) expand(i int, lines ...string) {
	label, rest := splitLabel(e.statements[i].text)
	if condition, _ := splitCondition(rest); condition != "" {
		lines = slices.Concat([]string{condition + " then"}, lines, []string{"end if"})
	}
	if label != "" {
		lines = slices.Concat([]string{label + " continue"}, lines)
	}
	e.instead[i] = lines
}

// action returns a statement without its label and its condition.
func (st statement) action() string {
	_, rest := splitLabel(st.text)
	_, rest = splitCondition(rest)
	return rest
}

func (st *statement) setAction(text string) {
	st.text = strings.TrimSuffix(st.text, st.action()) + text
}

func (e *editor) apply() {
	var out []statement
	for i, st := range e.statements {
		lines, replaced := e.instead[i]
		if !replaced {
			lines = []string{st.text}
		}
		for _, text := range slices.Concat(e.before[i], lines, e.after[i]) {
			out = append(out, statement{text, st.place})
		}
	}
	e.statements = out
}
