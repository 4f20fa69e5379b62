package worker

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"wrun/grade/submission"
	"wrun/toolchain"
)

func (b *Build) compile(ctx context.Context, tools toolchain.Toolchain) error {
	p := b.Program
	if p.Language == submission.Go {
		return b.compileGo(ctx, tools)
	}
	common := b.commonFlags(tools.Dir)
	link := append(common, "-o", b.module())
	for i, source := range p.Sources {
		err := os.MkdirAll(filepath.Dir(b.object(i)), 0o755)
		if object := b.Objects[source]; err == nil && object != nil {
			err = os.WriteFile(b.object(i), object, 0o644)
		} else if err == nil { // the file's name tells its language
			err = tools.Compile(ctx, toolchain.C, slices.Concat(common, p.Flags[source], []string{"-c", "-o", b.object(i), asOperand(source)}))
		}
		if err != nil {
			return err
		}
		link = append(link, b.object(i))
	}
	if b.OnlyObjects {
		return nil
	}
	linkers := map[submission.Language]toolchain.Language{submission.C: toolchain.C, submission.CXX: toolchain.CXX, submission.Fortran: toolchain.Fortran}
	return tools.Compile(ctx, linkers[p.Language], link)
}

// asOperand keeps a name from being taken for a flag, or for a file of flags.
func asOperand(name string) string {
	if strings.ContainsAny(name[:1], "-@") {
		return "./" + name
	}
	return name
}

func (b *Build) commonFlags(sources string) (flags []string) {
	p := b.Program
	if slices.ContainsFunc(slices.Collect(maps.Values(p.Files)), toolchain.UsesOpenMP) {
		flags = append(flags, "-fopenmp")
	}
	if p.Language != submission.Fortran {
		flags = append(flags, "-Wall", "-Wno-unused", "-Wno-misleading-indentation")
	}
	for _, dir := range p.Includes {
		dir = filepath.Join(sources, dir)
		if p.Language == submission.Fortran {
			flags = append(flags, "-I", dir)
		} else {
			// With -I, a header of the student's would stand in for <mpi.h> even in the teacher's files.
			flags = append(flags, "-iquote", dir, "-idirafter", dir)
		}
	}
	return slices.Clip(flags)
}

func (b *Build) compileGo(ctx context.Context, tools toolchain.Toolchain) error {
	tools.CacheDir = b.Dir // the module is built there
	built, err := tools.Build(ctx, b.Program.MainPackage())
	if err != nil {
		return err
	}
	module, err := os.ReadFile(built) // Landlock's first version lets no file move between folders
	if err != nil {
		return err
	}
	return os.WriteFile(b.module(), module, 0o644)
}
