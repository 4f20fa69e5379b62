package llvmir

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"wrun/internal/pattern"
)

// CommonArea starts the name of an area that is a common block, which files share.
const CommonArea = "common."

// An Overlay puts a module's variable in an area of storage that others share.
type Overlay struct {
	Module, Name, Area string
	Offset, Size       int
	// Exported is set if other files may refer to the variable.
	Exported bool
}

var (
	globalDefinition = pattern.New(`^(@[\w.]+) = (?:\w+ )?global (.*)$`)
	characters       = pattern.New(`ptr @[\w.]+`)
)

// layOver replaces variables with places in their areas, and defines the areas.
func layOver(ir string, plan Plan, renames map[string]string) string {
	overlays, sizes, exported := map[string]Overlay{}, map[string]int{}, map[string]bool{}
	for _, o := range plan.Overlays {
		overlays["@__module_"+o.Module+"_"+o.Name] = o
		sizes[o.Area], exported[o.Area] = max(sizes[o.Area], o.Offset+o.Size), exported[o.Area] || o.Exported
	}
	var out strings.Builder
	for line := range strings.Lines(ir) {
		if found := globalDefinition().FindStringSubmatch(strings.TrimSuffix(line, "\n")); found != nil && overlays[found[1]].Area != "" {
			o := overlays[found[1]]
			place := fmt.Sprintf("getelementptr (i8, ptr @wrun.%s, i32 %d)", o.Area, o.Offset)
			switch {
			case strings.HasPrefix(found[2], "%string_descriptor"):
				line = characters().ReplaceAllLiteralString(strings.Replace(line, " = weak ", " = ", 1), "ptr "+place)
			case o.Exported:
				line = fmt.Sprintf("%s = alias [%d x i8], ptr %s\n", found[1], o.Size, place)
			default:
				line, renames[found[1]] = "", place
			}
		}
		out.WriteString(line)
	}
	out.WriteString(defineAreas(sizes, exported, plan.Initializers))
	return out.String()
}

// defineAreas also starts the block data units. The linker keeps one file's definition of a
// common block, with its size, and the program first checks that no other file needs more.
func defineAreas(sizes map[string]int, exported map[string]bool, initializers []string) string {
	var globals, start strings.Builder
	for _, area := range slices.Sorted(maps.Keys(sizes)) {
		linkage := "internal"
		if block, isCommon := strings.CutPrefix(area, CommonArea); isCommon {
			// An alias would not follow its block to another file.
			if linkage = "weak"; exported[area] {
				linkage = "dso_local"
			}
			fmt.Fprintf(&globals, "@wrun.size.%s = %s global i32 %d\n", area, linkage, sizes[area])
			fmt.Fprintf(&globals, "@wrun.name.%s = private constant [%d x i8] c\"%s\\00\"\n", area, len(block)+1, block)
			fmt.Fprintf(&start, "  call void @wrun_f_check_common(ptr @wrun.name.%s, ptr @wrun.size.%[1]s, i32 %d)\n", area, sizes[area])
		}
		fmt.Fprintf(&globals, "@wrun.%s = %s global [%d x i8] zeroinitializer, align 16\n", area, linkage, sizes[area])
	}
	for _, name := range initializers {
		fmt.Fprintf(&start, "  call void @%s()\n", name)
	}
	if start.Len() == 0 {
		return globals.String()
	}
	return globals.String() + "define internal void @wrun.start() {\n" + start.String() + "  ret void\n}\n" +
		"@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @wrun.start, ptr null }]\n"
}
