package exercise

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"wrun/grade/submission"
	"wrun/internal/tomlfile"

	"github.com/pelletier/go-toml/v2"
)

// Export returns the files, by name, of an exercise that grades as this one does, with or without its hidden cases.
// It is written afresh, so nothing travels in a comment, a default or a file that only other cases use.
func (e *Exercise) Export(withHidden bool) (map[string][]byte, error) {
	files := map[string][]byte{}
	top := maps.Clone(e.settings)
	top["version"] = Version
	top["title"] = e.Title
	var provided []string
	for _, name := range slices.Sorted(maps.Keys(e.Provided)) {
		provided = append(provided, "provided/"+name)
		files["provided/"+name] = e.Provided[name]
	}
	if provided != nil {
		top["provided"] = provided
	}
	var cases []tomlfile.Table
	for _, c := range e.Cases {
		if c.Hidden && !withHidden {
			continue
		}
		cases = append(cases, c.export(fmt.Sprint("cases/", len(cases)+1), files))
	}
	if cases == nil {
		return nil, errors.New("the exercise has no visible case")
	}
	top["case"] = cases
	file, err := toml.Marshal(top)
	files[FileName] = file
	return files, err
}

// export returns a case's keys, and adds the files that they name, whose names start with prefix.
func (c *Case) export(prefix string, files map[string][]byte) tomlfile.Table {
	s := maps.Clone(c.settings)
	s["name"] = c.Name
	add := func(name string, content []byte) string {
		files[prefix+name] = content
		return prefix + name
	}
	for key, content := range map[string]string{"input": c.Input, "expected": c.Expected} {
		isGiven := s[key] != nil || s[key+"_file"] != nil
		delete(s, key)
		delete(s, key+"_file")
		if strings.TrimSpace(content) != "" {
			s[key+"_file"] = add("."+key, []byte(content))
		} else if isGiven {
			s[key] = content
		}
	}
	for key, named := range map[string]submission.Files{"files": c.Files, "expected_files": c.ExpectedFiles} {
		table := map[string]string{}
		for name, content := range named {
			table[name] = add("/"+key+"/"+name, content)
			if !IsText(name, content) || bytes.ContainsRune(content, '\r') { // it may have had .bin only in the exercise
				delete(files, table[name])
				table[name] = add("/"+key+"/"+name+".bin", content)
			}
		}
		if named != nil {
			s[key] = table
		}
	}
	if c.Checker != nil {
		s["checker"] = add("/"+c.Checker.Name, c.Checker.Source)
	}
	if c.machineFile != nil {
		files[path.Clean(c.Machine.Name)] = c.machineFile // under its own name, which feedback shows
	}
	return s
}
