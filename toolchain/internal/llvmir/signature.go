package llvmir

import (
	"strings"

	"wrun/internal/pattern"
)

// A signature is a line that defines, declares or calls a function, in its parts.
type signature struct {
	before   string // "define internal " or "  %7 = call contract "
	result   string
	name     string // "@f", or "%5" for a call through a pointer
	operands []operand
	after    string // from the closing parenthesis on
}

// An operand is a parameter or an argument.
type operand struct {
	kind       string // its type
	attributes string // each after a space
	value      string // empty in a declaration
}

var (
	signatureStart = pattern.New(`^(?:define|declare|  (?:%\S+ = )?call) `)
	functionName   = pattern.New(` ([@%](?:"[^"]*"|[\w.$-]+))\(`)
	attributes     = pattern.New(`^(?: (?:(?:byval|sret)\(.*\) align \d+|align \d+|captures\(\w+\)|noalias|nest|signext|zeroext|noundef|readonly))*`)
)

// parseSignature returns nil for any other line, and for LLVM's intrinsics, which follow no calling convention.
func parseSignature(line string) *signature {
	if !signatureStart.MatchString(line) {
		return nil
	}
	at := functionName().FindStringSubmatchIndex(line)
	if at == nil || strings.HasPrefix(line[at[2]:], "@llvm.") {
		return nil
	}
	head := line[:at[0]]
	start := lastTypeStart(head)
	s := &signature{before: head[:start], result: head[start:], name: line[at[2]:at[3]]}
	var list []string
	list, s.after = splitArguments(line[at[1]:])
	for _, text := range list {
		kind, rest := cutType(text)
		found := attributes().FindString(rest)
		s.operands = append(s.operands, operand{kind, found, strings.TrimSpace(rest[len(found):])})
	}
	return s
}

func (s *signature) isDefinition() bool  { return strings.HasPrefix(s.before, "define") }
func (s *signature) isDeclaration() bool { return strings.HasPrefix(s.before, "declare") }

func (s *signature) String() string {
	list := make([]string, len(s.operands))
	for i, o := range s.operands {
		list[i] = strings.TrimSpace(o.kind + o.attributes + " " + o.value)
	}
	return s.before + s.result + " " + s.name + "(" + strings.Join(list, ", ") + s.after
}

// nesting is how a character changes the depth of brackets.
func nesting(c byte) int {
	switch c {
	case '(', '[', '{', '<':
		return 1
	case ')', ']', '}', '>':
		return -1
	}
	return 0
}

// cutType splits a text that starts with a type at the end of that.
func cutType(text string) (kind, rest string) {
	depth := 0
	for i := range len(text) {
		depth += nesting(text[i])
		if depth == 0 && (text[i] == ' ' || text[i] == ',') {
			return text[:i], text[i:]
		}
	}
	return text, ""
}

// lastTypeStart finds the start of the type with which a text ends.
func lastTypeStart(text string) int {
	depth := 0
	for i := len(text) - 1; i >= 0; i-- {
		depth += nesting(text[i])
		if depth == 0 && text[i] == ' ' {
			return i + 1
		}
	}
	return 0
}
