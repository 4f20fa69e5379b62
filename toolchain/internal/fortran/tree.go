package fortran

import (
	"slices"
	"strconv"
	"strings"
)

// A node is part of LFortran's semantic tree, which it prints as nested lists.
// An atom has only a kind. The methods treat a part that is absent as empty.
type node struct {
	kind  string
	items []*node
}

const listKind = "[]"

var absent = &node{}

// cutToken returns the first bracket, string or atom of a tree's text, or nothing at its end.
// A tree can have hundreds of megabytes, since each expression spells out its derived type.
func cutToken(text string) (token, rest string) {
	start := 0
	for start < len(text) && (text[start] <= ' ' || text[start] == ',') {
		start++
	}
	end := min(start+1, len(text))
	switch {
	case start == len(text) || isBracket(text[start]):
	case text[start] == '"':
		for ; end < len(text) && text[end] != '"'; end++ {
			if text[end] == '\\' {
				end++
			}
		}
		end = min(end+1, len(text))
	default:
		for end < len(text) && text[end] > ' ' && text[end] != ',' && text[end] != '"' && !isBracket(text[end]) {
			end++
		}
	}
	return text[start:end], text[end:]
}

func isBracket(c byte) bool {
	return c == '(' || c == ')' || c == '[' || c == ']' || c == '{' || c == '}'
}

func parseTree(text string) *node {
	root := &node{}
	open := []*node{root}
	named := true // the innermost node's kind is settled
	for token, rest := cutToken(text); token != ""; token, rest = cutToken(rest) {
		top := open[len(open)-1]
		switch token {
		case "(", "[", "{":
			child := &node{}
			if named = token != "("; named {
				child.kind = listKind
			}
			top.items, open = append(top.items, child), append(open, child)
			continue
		case ")", "]", "}":
			open = open[:max(len(open)-1, 1)]
		default:
			if named {
				top.items = append(top.items, &node{kind: token})
			} else {
				top.kind = token
			}
		}
		named = true
	}
	return root.at(0)
}

// at returns an item, counting from the end if i is negative.
func (n *node) at(i int) *node {
	if i < 0 {
		i += len(n.items)
	}
	if i < 0 || i >= len(n.items) {
		return absent
	}
	return n.items[i]
}

func (n *node) is(kinds ...string) bool { return slices.Contains(kinds, n.kind) }

func (n *node) isEmpty() bool { return n.kind == "" && len(n.items) == 0 }

func (n *node) number() int {
	value, _ := strconv.Atoi(n.kind)
	return value
}

// firstOf returns the first item of one of the kinds.
func (n *node) firstOf(kinds ...string) *node {
	if i := slices.IndexFunc(n.items, func(item *node) bool { return item.is(kinds...) }); i >= 0 {
		return n.items[i]
	}
	return &node{}
}

func (n *node) contains(kinds ...string) bool {
	return slices.ContainsFunc(n.items, func(item *node) bool { return item.is(kinds...) || item.contains(kinds...) })
}

// A scope is a symbol table, together with the program, module, procedure or
// block that owns it.
type scope struct {
	owner   *node
	parent  *scope
	symbols map[string]*node
}

// walk visits every node but the root, and records each scope by its number.
func (n *node) walk(in *scope, scopes map[string]*scope, visit func(*node, *scope)) {
	if table := n.at(0); table.is("SymbolTable") {
		in = &scope{n, in, map[string]*node{}}
		scopes[table.at(0).kind] = in
		for pair := range slices.Chunk(table.at(1).items, 2) {
			in.symbols[strings.TrimSuffix(pair[0].kind, ":")] = pair[len(pair)-1]
		}
	}
	for _, item := range n.items {
		visit(item, in)
		item.walk(in, scopes, visit)
	}
}

// isNested reports whether a scope is a block, or a procedure inside another.
func (s *scope) isNested() bool {
	return s.owner.is("Block", "AssociateBlock") || s.parent != nil && s.parent.owner.is("Program", "Function")
}

// element strips a type down to that of its scalar elements.
func element(t *node) *node {
	for t.is("Array", "Pointer", "Allocatable") {
		t = t.at(0)
	}
	return t
}

// rank returns the number of a type's dimensions.
func rank(t *node) int {
	for t.is("Pointer", "Allocatable") {
		t = t.at(0)
	}
	if !t.is("Array") {
		return 0
	}
	return len(t.at(1).items)
}

// byteSize returns the size of a number or a logical, and otherwise zero.
func byteSize(t *node) int {
	switch t = element(t); t.kind {
	case "Integer", "Real":
		return t.at(0).number()
	case "Complex":
		return 2 * t.at(0).number()
	case "Logical":
		return 1
	}
	return 0
}

func (n *node) equals(other *node) bool {
	return n.kind == other.kind && slices.EqualFunc(n.items, other.items, (*node).equals)
}
