package fortran

import "strings"

// A joiner builds statements from the pieces that continuation lines hold.
type joiner struct {
	done    []statement
	current statement
	quote   rune // of the character constant that is open
}

// add appends a line's text up to any comment, and ends a statement at each semicolon.
func (j *joiner) add(line statement) {
	start := 0
	extend := func(end int) {
		if strings.TrimSpace(j.current.text) == "" {
			j.current.place = line.place
		}
		j.current.text += line.text[start:end]
	}
	for i, c := range line.text {
		switch {
		case j.quote != 0:
			if c == j.quote {
				j.quote = 0
			}
		case c == '\'' || c == '"':
			j.quote = c
		case c == '!':
			extend(i)
			return
		case c == ';':
			extend(i)
			j.finish()
			start = i + 1
		}
	}
	extend(len(line.text))
}

func (j *joiner) finish() {
	if j.current.text = strings.TrimSpace(j.current.text); j.current.text != "" {
		j.done = append(j.done, j.current)
	}
	j.current, j.quote = statement{}, 0
}

func joinFree(lines []statement) []statement {
	var j joiner
	for _, line := range lines {
		trimmed := strings.TrimSpace(line.text)
		if trimmed == "" || trimmed[0] == '!' {
			continue
		}
		if rest, resumes := strings.CutPrefix(trimmed, "&"); resumes {
			line.text = rest
		}
		j.add(line)
		if text, continues := strings.CutSuffix(strings.TrimRight(j.current.text, " \t"), "&"); continues {
			j.current.text = text
		} else {
			j.finish()
		}
	}
	j.finish()
	return j.done
}

// The first five columns of a fixed-form line hold a label, and the sixth marks a continuation.
const labelColumns, bodyColumn = 5, 6

// maxPadding bounds the blanks added to a line when lines have no set length.
const maxPadding = 132

func joinFixed(lines []statement, columns int) []statement {
	var j joiner
	for _, line := range lines {
		text := expandTab(line.text)
		text = text[:min(len(text), columns)]
		first := strings.IndexFunc(text, func(c rune) bool { return c != ' ' && c != '\t' })
		if first < 0 || strings.ContainsRune("cC*dD", rune(text[0])) || text[first] == '!' && first != labelColumns {
			continue
		}
		// A short line ends in blanks, which part its last word from the next line's first.
		text += strings.Repeat(" ", max(min(columns, maxPadding), bodyColumn, len(text))-len(text))
		line.text = text[bodyColumn:]
		if mark := text[labelColumns]; mark == ' ' || mark == '0' {
			j.finish()
			line.text = strings.ReplaceAll(text[:labelColumns], " ", "") + " " + line.text
		}
		j.add(line)
	}
	j.finish()
	return j.done
}

// expandTab follows the old convention: a tab in the label field skips to the
// statement, and a digit after it marks a continuation.
func expandTab(line string) string {
	label, body, found := strings.Cut(line, "\t")
	if !found || len(label) > labelColumns || strings.Trim(label, " 0123456789") != "" {
		return line
	}
	label += strings.Repeat(" ", labelColumns-len(label))
	if body != "" && body[0] >= '1' && body[0] <= '9' {
		return label + body
	}
	return label + " " + body
}
