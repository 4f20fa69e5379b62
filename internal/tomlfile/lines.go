package tomlfile

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// lines holds the line of each key and table of a file, under names such as "title", "case.2" and "case.2.ranks".
type lines map[string]int

// findLines also notices a key that is given twice in different spellings, which TOML itself allows.
func findLines(file []byte) (found lines, repeatedAt int) {
	found = lines{}
	var parser unstable.Parser
	parser.Reset(file)
	table, entries := "", map[string]int{}
	line, counted := 1, 0
	for parser.NextExpression() {
		expression := parser.Expression()
		var parts []string
		for key := expression.Key(); key.Next(); {
			offset := int(key.Node().Raw.Offset)
			line = line + bytes.Count(file[counted:offset], []byte("\n"))
			counted = offset
			parts = append(parts, string(key.Node().Data))
		}
		name := strings.Join(parts, ".")
		switch expression.Kind {
		case unstable.ArrayTable:
			name = Canonical(name)
			entries[name]++
			if _, known := found[name]; !known {
				found[name] = line
			}
			name = fmt.Sprintf("%s.%d", name, entries[name])
			table = name + "."
		case unstable.Table:
			name = Canonical(name)
			if list, rest, isBelow := strings.Cut(name, "."); isBelow && entries[list] > 0 {
				name = fmt.Sprintf("%s.%d.%s", list, entries[list], rest)
			}
			table = name + "."
		default:
			name = table + Canonical(name)
		}
		if _, repeated := found[name]; repeated {
			return found, line
		}
		found[name] = line
	}
	return found, 0
}

// of returns the line of a key or, if it has none of its own, of the table around it.
func (l lines) of(name string) int {
	for l[name] == 0 {
		dot := strings.LastIndex(name, ".")
		if dot < 0 {
			return 1
		}
		name = name[:dot]
	}
	return l[name]
}

// Canonical lets a key be written in any case, and with dashes as on the command line.
func Canonical(key string) string { return strings.ReplaceAll(strings.ToLower(key), "-", "_") }
