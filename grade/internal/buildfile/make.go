package buildfile

import (
	"path"
	"slices"
	"strings"

	"wrun/internal/pattern"
)

// makefile is one that has been parsed.
type makefile struct {
	*tree
	variables variables
	rules     map[string]*rule // by target
	goals     []string         // those targets, in order
	patterns  []*rule

	visited  map[string]bool
	objects  map[string]Target // what went into each object and archive so far
	programs []Target
}

type rule struct {
	target        string
	prerequisites []string
	recipe        *[]string // which the targets of one line share
}

// builtInRules are those of make's own that build programs.
const builtInRules = `
%.o: %.c
	$(CC) $(CPPFLAGS) $(CFLAGS) -c $< -o $@
%.o: %.cpp
	$(CXX) $(CPPFLAGS) $(CXXFLAGS) -c $< -o $@
%.o: %.cc
	$(CXX) $(CPPFLAGS) $(CXXFLAGS) -c $< -o $@
%.o: %.C
	$(CXX) $(CPPFLAGS) $(CXXFLAGS) -c $< -o $@
%.o: %.f
	$(FC) $(FFLAGS) -c $< -o $@
%: %.c
	$(CC) $(CPPFLAGS) $(CFLAGS) $^ -o $@
%: %.cpp
	$(CXX) $(CPPFLAGS) $(CXXFLAGS) $^ -o $@
%: %.cc
	$(CXX) $(CPPFLAGS) $(CXXFLAGS) $^ -o $@
`

func readMakefile(t *tree, name string) []Target {
	m := &makefile{
		tree: t, variables: variables{"CC": "cc", "CXX": "c++", "FC": "f77", "AR": "ar"},
		rules: map[string]*rule{}, visited: map[string]bool{}, objects: map[string]Target{},
	}
	m.parse(string(t.files[name]))
	m.parse(builtInRules)
	// The first is what make builds. The others count too, as that one may only print some help.
	for _, goal := range m.goals {
		m.make(goal, 0)
	}
	return m.programs
}

var (
	assignment = pattern.New(`^(?:(?:export|override)\s+)*([\w.-]+)\s*(=|::?=|\?=|\+=)\s*(.*)$`)
	condition  = pattern.New(`^(?:else\s+)?if(n?)(def|eq)\s*(.*)$`)
	suffixRule = pattern.New(`^(\.\w+)(\.o)$`)
)

// branch is the state of one conditional.
type branch struct{ holds, hasHeld bool }

func (m *makefile) parse(text string) {
	var recipe *[]string
	var branches []branch
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		isCommand := strings.HasPrefix(line, "\t") && recipe != nil
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(line)
		if !m.afford(len(line) + len(branches)) {
			return
		}
		if !isCommand && m.follow(&branches, line) || line == "" || slices.ContainsFunc(branches, func(b branch) bool { return !b.holds }) {
			continue
		}
		switch match := assignment().FindStringSubmatch(line); {
		case match != nil && !isCommand:
			m.assign(match[1], match[2], match[3])
			recipe = nil
		case !isCommand && indexOutside(line, ":") > 0:
			recipe = m.addRule(line)
		case recipe != nil: // an editor may have put spaces for the tab
			*recipe = append(*recipe, line)
		}
	}
}

// follow reports whether a line is part of a conditional, and if so keeps track.
func (m *makefile) follow(branches *[]branch, line string) bool {
	match, last := condition().FindStringSubmatch(line), len(*branches)-1
	holds := match == nil || m.isTrue(match[2], match[3]) != (match[1] == "n")
	switch word, _, _ := strings.Cut(line, " "); {
	case word == "endif" && last >= 0:
		*branches = (*branches)[:last]
	case word == "else" && last >= 0:
		b := &(*branches)[last]
		b.holds = holds && !b.hasHeld
		b.hasHeld = b.hasHeld || holds
	case match != nil:
		*branches = append(*branches, branch{holds, holds})
	default:
		return false
	}
	return true
}

func (m *makefile) isTrue(kind, operands string) bool {
	if kind == "def" {
		return m.variables[strings.TrimSpace(operands)] != ""
	}
	operands = strings.TrimSuffix(strings.TrimPrefix(operands, "("), ")")
	comma := indexOutside(operands, ",")
	return comma >= 0 && strings.TrimSpace(m.expand(operands[:comma], nil, 0)) == strings.TrimSpace(m.expand(operands[comma+1:], nil, 0))
}

func (m *makefile) assign(name, operator, text string) {
	earlier, isSet := m.variables[name]
	switch {
	case operator == "+=" && m.afford(len(earlier)):
		m.variables[name] = earlier + " " + text
	case operator == "=" || operator == "?=" && !isSet:
		m.variables[name] = text
	case strings.HasPrefix(operator, ":"):
		m.variables[name] = m.expand(text, nil, 0)
	}
}

// addRule returns the recipe that the following lines belong to.
func (m *makefile) addRule(line string) *[]string {
	recipe := new([]string)
	line, command, hasCommand := strings.Cut(line, ";")
	if hasCommand {
		*recipe = []string{command}
	}
	parts := strings.Split(strings.ReplaceAll(m.expand(line, nil, 0), "::", ":"), ":")
	if len(parts) < 2 || strings.Contains(parts[1], "=") { // a variable for one target
		return recipe
	}
	parts = parts[len(parts)-2:] // a static pattern rule is as good as its pattern
	needed, _, _ := strings.Cut(parts[1], "|")
	for target := range strings.FieldsSeq(parts[0]) {
		r := &rule{path.Clean(target), strings.Fields(needed), recipe}
		if match := suffixRule().FindStringSubmatch(target); match != nil {
			r = &rule{"%" + match[2], []string{"%" + match[1]}, recipe}
		}
		earlier := m.rules[r.target]
		switch {
		case !m.afford(len(needed)) || strings.HasPrefix(r.target, "."):
		case strings.Contains(r.target, "%"):
			m.patterns = append(m.patterns, r)
		case earlier == nil:
			m.rules[r.target] = r
			m.goals = append(m.goals, r.target)
		case len(*earlier.recipe) == 0:
			r.prerequisites = append(r.prerequisites, earlier.prerequisites...)
			m.rules[r.target] = r
		default:
			earlier.prerequisites = append(earlier.prerequisites, r.prerequisites...)
		}
	}
	return recipe
}

// make goes through the commands that make would run for a target.
func (m *makefile) make(target string, depth int) {
	target = path.Clean(target)
	if m.visited[target] || depth > maxDepth || !m.afford(len(m.patterns)) {
		return
	}
	m.visited[target] = true
	r, found := m.ruleFor(target)
	for _, needed := range r.prerequisites {
		m.make(needed, depth+1)
	}
	automatic := variables{"@": target, "*": found, "^": strings.Join(r.prerequisites, " "), "<": ""}
	automatic["+"] = automatic["^"]
	automatic["?"] = automatic["^"]
	if len(r.prerequisites) > 0 {
		automatic["<"] = r.prerequisites[0]
	}
	for _, line := range *r.recipe {
		for _, command := range strings.FieldsFunc(m.expand(line, automatic, 0), func(c rune) bool { return c == ';' || c == '&' }) {
			m.run(command)
		}
	}
}

// ruleFor returns a target's own rule, with the recipe of a pattern rule if it has none, and then the pattern's stem.
func (m *makefile) ruleFor(target string) (rule, string) {
	own := rule{recipe: new([]string)}
	if r := m.rules[target]; r != nil {
		own = *r
	}
	for _, p := range m.patterns {
		found := stem(p.target, target)
		if len(*own.recipe) > 0 || found == "" || len(p.prerequisites) == 0 {
			continue
		}
		needed := strings.Fields(strings.ReplaceAll(strings.Join(p.prerequisites, " "), "%", found))
		if len(needed) > 0 && m.files[path.Join(m.dir, needed[0])] != nil {
			return rule{target, append(needed, own.prerequisites...), p.recipe}, found
		}
	}
	return own, strings.TrimSuffix(target, path.Ext(target))
}
