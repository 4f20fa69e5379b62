package llvmir

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"

	"wrun/internal/pattern"
)

// Each file may give a common block another size, and a native linker takes the largest. WebAssembly's has no such
// symbols. So an object only refers to its blocks, and has a record of each: recordMark, the size in 8 bytes, a
// byte that is 1 if the object gives the block its initial values, and the name with a zero after it.
// wrun reads the records before it links, and defines the blocks. The linker drops the records, which nothing uses.
const (
	recordMark = "wrun: common block"
	// fortranMark is in every object, whether or not it has a block.
	fortranMark = "wrun: compiled from Fortran"
)

// The groups are the name, the word for a block with no initial values, and the type and all that follows it.
// The names of flang's other variables start with _Q. Those with bind(c) are taken for blocks, which does no harm.
var globalVariable = pattern.New(`(?m)^@("[^"]*"|[\w.$-]+) = (common )?global (.*)$`)

func referToCommonBlocks(ir string) string {
	var records strings.Builder
	fmt.Fprintf(&records, "@wrun.fortran = weak constant [%d x i8] c%q\n", len(fortranMark), fortranMark)
	ir = globalVariable().ReplaceAllStringFunc(ir, func(line string) string {
		found := globalVariable().FindStringSubmatch(line)
		name := strings.Trim(found[1], `"`)
		if strings.HasPrefix(name, "_Q") {
			return strings.Replace(line, " = common ", " = weak ", 1) // OpenMP's cache for a variable, whose size is fixed
		}
		kind, _ := cutType(found[3])
		initialized := 1
		if found[2] != "" {
			initialized = 0
			line = fmt.Sprintf("@%q = external global [0 x i8]", name)
		}
		fmt.Fprintf(&records, recordText, name, len(recordMark), recordMark, kind, initialized, len(name)+1)
		return line
	})
	return ir + records.String()
}

const recordText = `@"%[1]s.record" = weak constant <{ [%[2]d x i8], i64, i8, [%[6]d x i8] }> <{ [%[2]d x i8] c"%[3]s", ` +
	`i64 ptrtoint (ptr getelementptr (%[4]s, ptr null, i64 1) to i64), i8 %[5]d, [%[6]d x i8] c"%[1]s\00" }>` + "\n"

// A CommonBlock is one object's view of a block.
type CommonBlock struct {
	Name        string
	Size        uint64
	Initialized bool // the object defines it
}

// HasFortran reports whether an object, or any in an archive, was made by way of FromFlang.
func HasFortran(file []byte) bool {
	return bytes.Contains(file, []byte(fortranMark))
}

// CommonBlocks returns the blocks of an object, or of all those in an archive.
func CommonBlocks(file []byte) []CommonBlock {
	const nameAt = 9
	var blocks []CommonBlock
	for _, record := range bytes.Split(file, []byte(recordMark))[1:] {
		if len(record) > nameAt {
			name, _, _ := bytes.Cut(record[nameAt:], []byte{0})
			blocks = append(blocks, CommonBlock{string(name), binary.LittleEndian.Uint64(record), record[nameAt-1] == 1})
		}
	}
	return blocks
}

// Definition returns IR that defines the block as zeros, unless another object defines it.
func (b CommonBlock) Definition() string {
	return fmt.Sprintf("@%q = weak global [%d x i8] zeroinitializer, align 16\n", b.Name, b.Size)
}
