package buildfile

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"wrun/internal/pattern"
)

// cmake is a project as far as it has been read. Every branch of an if counts.
type cmake struct {
	*tree
	top       string // the outermost file's folder
	variables map[string][]string
	common    Target // what holds for all targets
	targets   map[string]*cmakeTarget
	programs  []string
}

type cmakeTarget struct {
	Target
	links []string
}

var (
	cmakeComment   = pattern.New(`(?m)(?s:#\[\[.*?\]\])|#.*$|("(?:[^"\\]|\\.)*")`)
	cmakeCommand   = pattern.New(`(\w+)[ \t]*\(((?:[^()"]|"(?:[^"\\]|\\.)*"|\([^()]*\))*)\)`)
	cmakeArgument  = pattern.New(`(?:[^\s"]|"(?:[^"\\]|\\.)*")+`)
	cmakeReference = pattern.New(`\$\{(\w+)\}`)
	cmakeFeature   = pattern.New(`^(c|cxx)_std_(\d+)$`)
)

func readCMake(t *tree, name string) (programs []Target) {
	c := &cmake{tree: t, top: t.dir, variables: map[string][]string{}, targets: map[string]*cmakeTarget{}}
	c.read(name, 0)
	for _, language := range []string{"C", "CXX"} {
		c.common.addFlags(t, strings.Fields(strings.Join(c.variables["CMAKE_"+language+"_FLAGS"], " ")))
		c.common.addStandard(t, language, strings.Join(c.variables["CMAKE_"+language+"_STANDARD"], ""))
	}
	for _, name := range c.programs {
		var program Target
		program.add(c.common)
		// Libraries are built with the program that links them.
		for i, linked := 0, []string{name}; i < len(linked) && t.afford(maxText); i++ {
			if target := c.targets[linked[i]]; target != nil {
				program.add(target.Target)
				linked = appendNew(linked, target.links...)
			}
		}
		programs = append(programs, program)
	}
	return programs
}

func (target *Target) addStandard(t *tree, language, year string) {
	target.addFlags(t, []string{"-std=gnu" + strings.Repeat("++", strings.Count(strings.ToUpper(language), "XX")) + year})
}

func (c *cmake) read(name string, depth int) {
	outer := c.dir
	defer func() { c.dir = outer }()
	c.dir = path.Dir(name)
	if depth > maxDepth || !c.afford(len(c.files[name])) {
		return
	}
	for _, match := range cmakeCommand().FindAllStringSubmatch(cmakeComment().ReplaceAllString(string(c.files[name]), "$1"), -1) {
		top, _ := filepath.Rel(c.dir, c.top) // both are below one folder
		c.variables["CMAKE_SOURCE_DIR"] = []string{top}
		c.variables["PROJECT_SOURCE_DIR"] = []string{top}
		c.variables["CMAKE_CURRENT_SOURCE_DIR"] = []string{"."}
		c.variables["CMAKE_CURRENT_LIST_DIR"] = []string{"."}
		if args := c.arguments(match[2]); len(args) > 0 {
			c.run(strings.ToLower(match[1]), args, depth)
		}
	}
}

func (c *cmake) arguments(text string) (args []string) {
	for _, word := range cmakeArgument().FindAllString(text, -1) {
		word = cmakeReference().ReplaceAllStringFunc(word, func(reference string) string {
			value := strings.Join(c.variables[reference[2:len(reference)-1]], ";")
			if !c.afford(len(value)) {
				return ""
			}
			return value
		})
		if len(word) >= 2 && word[0] == '"' {
			word = strings.ReplaceAll(word[1:len(word)-1], `\"`, `"`)
		}
		args = append(args, strings.FieldsFunc(word, func(c rune) bool { return c == ';' })...)
	}
	return args
}

func (c *cmake) run(command string, args []string, depth int) {
	switch first, rest := args[0], args[1:]; {
	case command == "project":
		c.variables["PROJECT_NAME"] = args[:1]
		c.variables["CMAKE_PROJECT_NAME"] = args[:1]
	case command == "set":
		end := slices.Index(append(rest, "CACHE"), "CACHE")
		c.variables[first] = rest[:end]
	case command == "list" && first == "APPEND" && len(rest) > 0:
		c.variables[rest[0]] = slices.Concat(c.variables[rest[0]], rest[1:])
	case command == "file" && strings.HasPrefix(first, "GLOB") && len(rest) > 0:
		c.variables[rest[0]] = c.globAll(rest[1:], first == "GLOB_RECURSE")
	case command == "aux_source_directory" && len(rest) > 0:
		c.variables[rest[0]] = c.globAll([]string{first + "/*"}, false)
	case command == "add_subdirectory":
		if inner := c.find(first + "/CMakeLists.txt"); inner != "" {
			c.read(inner, depth+1)
		}
	case command == "add_executable" || command == "add_library":
		c.targets[first] = new(cmakeTarget)
		c.set(&c.targets[first].Target, "sources", rest)
		if command == "add_executable" {
			c.programs = appendNew(c.programs, first)
		}
	case c.targets[first] == nil || !strings.Contains(command, "target"):
		c.set(&c.common, strings.TrimPrefix(command, "add_"), args)
	case command == "target_link_libraries":
		c.targets[first].links = appendNew(c.targets[first].links, rest...)
	default:
		c.set(&c.targets[first].Target, strings.TrimPrefix(command, "target_"), rest)
	}
}

func (c *cmake) globAll(patterns []string, isRecursive bool) (found []string) {
	const deepest = 4
	for _, pattern := range patterns {
		dir, file := path.Split(pattern)
		for depth := 0; depth == 0 || isRecursive && depth <= deepest; depth++ {
			found = appendNew(found, c.glob(dir+strings.Repeat("*/", depth)+file)...)
		}
	}
	return found
}

// set gives a target what a command such as target_compile_definitions lists.
func (c *cmake) set(target *Target, property string, values []string) {
	for i, value := range values {
		if slices.Contains([]string{"PUBLIC", "PRIVATE", "INTERFACE", "SYSTEM", "BEFORE", "AFTER"}, value) {
			continue
		}
		switch feature := cmakeFeature().FindStringSubmatch(value); {
		case property == "sources" && sourceName().MatchString(value) && c.find(value) != "":
			target.Sources = appendNew(target.Sources, c.find(value))
			if path.Ext(value) == ".C" {
				target.AsCXX = appendNew(target.AsCXX, c.find(value))
			}
		case property == "include_directories":
			target.addFlags(c.tree, []string{"-I" + value})
		case property == "compile_definitions":
			target.addFlags(c.tree, []string{"-D" + strings.TrimPrefix(value, "-D")})
		case property == "definitions" || property == "compile_options":
			target.addFlags(c.tree, strings.Fields(value))
		case property == "compile_features" && feature != nil:
			target.addStandard(c.tree, feature[1], feature[2])
		case property == "set_target_properties" && strings.HasSuffix(value, "_STANDARD") && i+1 < len(values):
			target.addStandard(c.tree, value, values[i+1])
		}
	}
}
