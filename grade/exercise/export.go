package exercise

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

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
		s := maps.Clone(c.settings)
		s["name"] = c.Name
		for key, content := range map[string]string{"input": c.Input, "expected": c.Expected} {
			delete(s, key+"_file")
			if strings.TrimSpace(content) == "" {
				s[key] = content
			} else {
				name := fmt.Sprintf("cases/%d.%s", len(cases)+1, key)
				delete(s, key)
				files[name] = []byte(content)
				s[key+"_file"] = name
			}
		}
		cases = append(cases, s)
	}
	if cases == nil {
		return nil, errors.New("the exercise has no visible case")
	}
	top["case"] = cases
	file, err := toml.Marshal(top)
	files[FileName] = file
	return files, err
}
