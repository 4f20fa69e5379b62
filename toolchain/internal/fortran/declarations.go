package fortran

import (
	"slices"
	"strings"

	"wrun/internal/pattern"
)

// A unit is a program, module or procedure.
type unit struct {
	kind   string // program, module, subroutine and so on
	name   string
	host   *unit
	header int
	start  int   // where execution does, once that is known
	own    []int // its statements, without those of the units inside it
}

var headerName = pattern.New(`(?i)\b(subroutine|function)\s+(\w+)|^module\s+(procedure)\s+(\w+)|^(program|module|submodule)\s*(?:\(.*\))?\s*(\w+)`)

// units lists the source's units as it stands, each host before its guests.
func (s *Source) units() []*unit {
	var all []*unit
	byHeader, owner := map[int]*unit{}, owners(s.statements)
	var open *unit
	for i, header := range owner {
		if header == i {
			open = &unit{host: open, header: i}
			if found := headerName().FindStringSubmatch(strings.ToLower(s.statements[i].text)); found != nil {
				open.kind, open.name = found[1]+found[3]+found[5], found[2]+found[4]+found[6]
			}
			all, byHeader[i] = append(all, open), open
		}
		if u := byHeader[header]; u != nil {
			if u.own = append(u.own, i); anyUnitEnd().MatchString(s.statements[i].text) {
				open = u.host
			}
		}
	}
	return all
}

// path names a unit in a way that edits do not change.
func (u *unit) path() string {
	if u.host == nil {
		return u.name
	}
	return u.host.path() + "__" + u.name
}

func (u *unit) outermost() *unit {
	for u.host != nil {
		u = u.host
	}
	return u
}

func (u *unit) isModule() bool { return strings.HasSuffix(u.kind, "module") }

// scopeOf returns a unit's symbols, or none if LFortran has it under another name.
func (p *program) scopeOf(u *unit) *scope {
	owner := p.global(u.name)
	if u.host != nil {
		owner = p.scopeOf(u.host).symbols[u.name]
	}
	if owner == nil || p.scopes[owner.at(0).at(0).kind] == nil {
		return &scope{owner: &node{}}
	}
	return p.scopes[owner.at(0).at(0).kind]
}

var (
	typeKeyword      = pattern.New(`(?i)^(integer|real|double\s*precision|double\s*complex|complex|logical|character|byte|type\s*\(|class\s*\()\s*(\*\s*\d+|\*?\s*\()?`)
	attributeKeyword = pattern.New(`(?i)^(dimension|allocatable|pointer|target|save|volatile|asynchronous|contiguous)\b`)
	firstName        = pattern.New(`^\s*(/\s*)?(\w*)`)
	typeDefinition   = pattern.New(`(?i)^type\b\s*[^(\s]`)
	typeEnd          = pattern.New(`(?i)^end\s*type\b`)
)

// A declarationList is a statement that gives a type or an attribute to some entities.
type declarationList struct {
	head     string
	entities []string
	types    bool
}

func (d declarationList) String() string { return d.head + " " + strings.Join(d.entities, ", ") }

func entityName(entity string) string {
	return strings.ToLower(firstName().FindStringSubmatch(entity)[2])
}

func parseDeclaration(text string) (declarationList, bool) {
	head := typeKeyword().FindString(text)
	d := declarationList{types: head != ""}
	if !d.types {
		head = attributeKeyword().FindString(text)
	}
	if head == "" || isAssignment(text) && !strings.Contains(text, "::") {
		return d, false
	}
	if strings.HasSuffix(head, "(") {
		_, length := splitList(text[len(head):])
		head = text[:min(len(head)+length+1, len(text))]
	}
	if before, _, found := strings.Cut(text, "::"); found && !strings.ContainsAny(before, "['\"") {
		head = before + "::"
	}
	d.head, d.entities = head, splitArguments(strings.TrimLeft(text[len(head):], ", "))
	return d, true
}

// declarations returns a unit's by the index of their statements, without the components of types.
func (s *Source) declarations(u *unit) map[int]declarationList {
	found, inType := map[int]declarationList{}, false
	for _, i := range u.own[1:] {
		text := s.statements[i].text
		if i == s.executionStart(u) {
			break
		}
		inType = definesType(text, inType)
		if d, is := parseDeclaration(text); is && !inType {
			found[i] = d
		}
	}
	return found
}

// typedNames maps each name that a unit gives a type to its entity.
func (s *Source) typedNames(u *unit) map[string]string {
	names := map[string]string{}
	for _, d := range s.declarations(u) {
		for _, entity := range d.entities {
			if d.types {
				names[entityName(entity)] = entity
			}
		}
	}
	return names
}

var implicitRule = pattern.New(`(?i)^(.*\S)\s*\(([-a-z,\s]*)\)$`)

// implicitTypes returns the type that each initial letter gives a name, and whether any is not the default.
func (s *Source) implicitTypes(u *unit) (types map[byte]string, changed bool) {
	if u.host != nil {
		types, changed = s.implicitTypes(u.host)
	} else {
		types = map[byte]string{}
		for letter := byte('a'); letter <= 'z'; letter++ {
			if types[letter] = "real"; letter >= 'i' && letter <= 'n' {
				types[letter] = "integer"
			}
		}
	}
	for _, i := range u.own {
		text := s.statements[i].text
		if !implicitType().MatchString(text) {
			continue
		}
		for _, rule := range splitArguments(text[len("implicit"):]) {
			if found := implicitRule().FindStringSubmatch(rule); found != nil {
				for span := range strings.FieldsFuncSeq(strings.ToLower(strings.ReplaceAll(found[2], " ", "")), func(c rune) bool { return c == ',' }) {
					for letter := span[0]; letter <= span[len(span)-1]; letter++ {
						types[letter], changed = found[1], true
					}
				}
			}
		}
	}
	return types, changed
}

var (
	implicitType    = pattern.New(`(?i)^implicit\s+(real|double|integer|complex|logical|character)`)
	preamble        = pattern.New(`(?i)^(use|import|implicit|end\s*type)\b`)
	useStatement    = pattern.New(`(?i)^use\b`)
	useOfSDK        = pattern.New(`(?i)^use\b[\s:]*(mpi|mpi_f08|wrun_\w+)\b`)
	startsExecution = pattern.New(`(?i)^(\d+\s+[^f]|\w+\s*:[^:]|(call|associate|block|go\s*to|stop|error\s*stop|return|nullify|allocate|deallocate|` +
		`select|continue|contains|if|do|where|forall|read|write|print|open|close|inquire|rewind|backspace|flush)\b|goto\d)`)
)

func (s *Source) preambleEnd(u *unit) int {
	last := u.header
	for _, i := range u.own[:slices.Index(u.own, s.executionStart(u))] {
		if preamble.MatchString(s.statements[i].text) {
			last = i
		}
	}
	return last
}

// executionStart returns the first statement of a unit after its declarations.
func (s *Source) executionStart(u *unit) int {
	if u.start == 0 {
		u.start = u.own[len(u.own)-1]
		inType, imports, arrays := false, u.host != nil, map[string]bool{}
		for _, i := range u.own[1:] {
			text := s.statements[i].text
			inType = definesType(text, inType)
			imports = imports || useStatement.MatchString(text) && !useOfSDK.MatchString(text)
			d, _ := parseDeclaration(text)
			for _, entity := range d.entities {
				arrays[entityName(entity)] = arrays[entityName(entity)] || strings.Contains(entity, "(") || dimensionAttribute.MatchString(d.head)
			}
			isArray, isDeclared := arrays[entityName(text)]
			isFunction := statementFunction.MatchString(text) && !isArray && (isDeclared || !imports)
			if !inType && !isFunction && (startsExecution.MatchString(text) || isAssignment(text)) {
				u.start = i
				break
			}
		}
	}
	return u.start
}

// definesType reports whether a statement is part of a type's definition, given whether the last was.
func definesType(text string, last bool) bool {
	return typeDefinition.MatchString(text) && !isAssignment(text) || last && !typeEnd.MatchString(text)
}
