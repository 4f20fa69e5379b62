package buildfile

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// variables are a Makefile's, with their references not yet expanded.
type variables map[string]string

// expand replaces the references in a text. A function that it does not know, such as shell, gives nothing.
func (m *makefile) expand(text string, v variables, depth int) string {
	var out strings.Builder
	for depth < maxDepth && out.Len() < maxText && m.afford(len(text)) {
		before, after, found := strings.Cut(text, "$")
		out.WriteString(before)
		if !found || after == "" {
			break
		}
		reference, length := after[:1], 1
		if after[0] == '(' || after[0] == '{' {
			length = min(closing(after)+1, len(after))
			reference = after[1:max(length-1, 1)]
		}
		out.WriteString(m.value(reference, v, depth+1))
		text = after[length:]
	}
	return out.String()
}

// closing returns the place of the bracket that matches the one with which a text starts, or else the text's length.
func closing(text string) int {
	if at := indexOutside(text[1:], ")}"); at >= 0 {
		return at + 1
	}
	return len(text)
}

// indexOutside is strings.IndexAny for what lies outside brackets.
func indexOutside(text, characters string) int {
	depth := 0
	for i, c := range text {
		switch {
		case depth == 0 && strings.ContainsRune(characters, c):
			return i
		case c == '(' || c == '{':
			depth++
		case c == ')' || c == '}':
			depth = max(depth-1, 0)
		}
	}
	return -1
}

func (m *makefile) value(reference string, v variables, depth int) string {
	if space := indexOutside(reference, " \t"); space > 0 && indexOutside(reference[:space], ":") < 0 {
		return m.call(reference[:space], reference[space+1:], v, depth)
	}
	name, change, _ := strings.Cut(m.expand(reference, v, depth), ":")
	text, isOwn := v[name]
	if !isOwn {
		text = m.variables[name]
	}
	text = m.expand(text, v, depth)
	if from, to, found := strings.Cut(change, "="); found && !strings.Contains(from, "%") {
		return substitute("%"+from, "%"+to, text)
	} else if found {
		return substitute(from, to, text)
	}
	return text
}

func (m *makefile) call(function, arguments string, v variables, depth int) string {
	var raw, a [3]string
	for i := range raw {
		comma := indexOutside(arguments, ",")
		if comma < 0 || i == len(raw)-1 {
			raw[i] = arguments
			break
		}
		raw[i] = arguments[:comma]
		arguments = arguments[comma+1:]
	}
	for i := range raw {
		a[i] = strings.TrimSpace(m.expand(raw[i], v, depth))
	}
	switch function {
	case "wildcard":
		return eachWord(a[0], func(pattern string) string { return strings.Join(m.glob(pattern), " ") })
	case "patsubst":
		return substitute(a[0], a[1], a[2])
	case "subst":
		return eachWord(a[2], func(word string) string { return strings.Replace(word, a[0], a[1], maxDepth) })
	case "addprefix":
		return eachWord(a[1], func(word string) string { return a[0] + word })
	case "addsuffix":
		return eachWord(a[1], func(word string) string { return word + a[0] })
	case "notdir":
		return eachWord(a[0], path.Base)
	case "basename":
		return eachWord(a[0], func(word string) string { return strings.TrimSuffix(word, path.Ext(word)) })
	case "filter", "filter-out":
		return eachWord(a[1], func(word string) string {
			m.afford(len(a[0]))
			matches := slices.ContainsFunc(strings.Fields(a[0]), func(pattern string) bool { return stem(pattern, word) != "" })
			if matches == (function == "filter") {
				return word
			}
			return ""
		})
	case "foreach":
		inner := variables{}
		maps.Copy(inner, v)
		return eachWord(a[1], func(word string) string {
			inner[a[0]] = word
			return m.expand(raw[2], inner, depth)
		})
	case "strip", "sort":
		return a[0]
	}
	return ""
}

func eachWord(text string, change func(string) string) string {
	var out strings.Builder
	for word := range strings.FieldsSeq(text) {
		if out.Len() < maxText {
			out.WriteString(change(word) + " ")
		}
	}
	return strings.TrimSpace(out.String())
}

// stem returns what the % of a pattern stands for in a word, the word if the pattern is just that, or "" if it does not match.
func stem(pattern, word string) string {
	prefix, suffix, hasStem := strings.Cut(pattern, "%")
	switch {
	case !hasStem && pattern == word:
		return word
	case hasStem && len(word) > len(prefix)+len(suffix) && strings.HasPrefix(word, prefix) && strings.HasSuffix(word, suffix):
		return word[len(prefix) : len(word)-len(suffix)]
	}
	return ""
}

func substitute(from, to, text string) string {
	return eachWord(text, func(word string) string {
		if found := stem(from, word); found != "" {
			return strings.Replace(to, "%", found, 1)
		}
		return word
	})
}
