package submission

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"wrun/grade/internal/buildfile"
	"wrun/internal/pattern"
)

// definition matches the start of a function that other files can see, in C, C++ or Go, or of a Fortran program or procedure.
var definition = pattern.New(`(?m)^(?:(?:int|void|double|float|long|unsigned|char|bool|func)\b[\w \t*]*?\b(\w+)\s*\([^;{}]*\{|` +
	`(?i:[ \t]*(program)\s+\w|subroutine\s+(\w+)))`)

// collapsed is the error of what looks like a whole class in a layout that wrun does not know. It is no Rejection, so
// it gives no score.
func (s *Submission) collapsed(reason string) error {
	return fmt.Errorf("%s seems to hold several students' work, in a layout that wrun does not know: %s. "+
		"Unpack it if need be, and name each student's file or folder, as in class/*", s.Origin, reason)
}

// checkIsOne looks for several parts that each define the same function. Two loose files may well be one student's
// two versions, and so may any number under a build file.
func (s *Submission) checkIsOne(files Files) error {
	if built := buildfile.Find(files.names()); !s.mayBeClass || built != "" && !strings.Contains(built, "/") {
		return nil
	}
	parts := map[string]map[string]bool{} // by function
	for name, content := range files {
		part := name
		if folder, _, isInFolder := strings.Cut(name, "/"); isInFolder {
			part = folder + "/"
		}
		for _, function := range definedIn(name, content) {
			if parts[function] == nil {
				parts[function] = map[string]bool{}
			}
			parts[function][part] = true
		}
	}
	for _, function := range slices.Sorted(maps.Keys(parts)) {
		names := slices.Sorted(maps.Keys(parts[function]))
		folders := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasSuffix(name, "/") })
		if len(names) >= 3 || len(folders) >= 2 {
			return s.collapsed(fmt.Sprintf("%d of its parts define %s, such as %s and %s", len(names), function, names[0], names[1]))
		}
	}
	return nil
}

func definedIn(name string, content []byte) (functions []string) {
	switch languageOf(name) {
	case "":
		return nil
	case Wasm:
		return []string{"main"}
	}
	for _, match := range definition().FindAllSubmatch(content, -1) {
		function := string(match[1]) + strings.ToLower(string(match[3]))
		if match[2] != nil {
			function = "main"
		}
		// Go's packages, and C++'s overloads, may share any other name.
		if function == "main" || languageOf(name) == C || languageOf(name) == Fortran {
			functions = append(functions, function)
		}
	}
	return functions
}
