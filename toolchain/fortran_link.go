package toolchain

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	guestsdk "wrun/guest-sdk"
	"wrun/internal/cache"
	"wrun/internal/pattern"
	"wrun/toolchain/internal/llvmir"
)

// fortranModules compiles the SDK's modules, once for each toolchain. It returns their folder and their objects.
// A module may use those whose paths come before its own.
func (d *driver) fortranModules(ctx context.Context, compiler *flang) (dir string, objects []string, err error) {
	dir = d.cacheFolder("fortran", compiler.identity())
	sources, err := fs.Glob(guestsdk.Files, "fortran/*/*.f90")
	if err != nil {
		return "", nil, err
	}
	for _, source := range sources {
		objects = append(objects, filepath.Join(dir, withExtension(filepath.Base(source), ".o")))
	}
	return dir, objects, cache.Ensure(dir, func(dir string) (*cache.Inputs, error) {
		scratch, err := os.MkdirTemp("", "wrun-build-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(scratch)
		// flang looks in the current folder first, where the user may have modules of the same names.
		inCache := *d.Toolchain
		inCache.Dir = dir
		builder := *d
		builder.Toolchain = &inCache
		for i, source := range sources {
			u := unit{
				input:   input{filepath.Join(d.sdk, source), Fortran},
				inv:     &invocation{stage: stageObject, optimized: true},
				scratch: filepath.Join(scratch, filepath.Base(source)),
				output:  objects[i],
			}
			options := fortranOptions{level: "-O2", meaning: []string{"-w"}}
			f := fortranUnit{driver: &builder, unit: u, fortranOptions: options, flang: compiler, modules: dir, inSDK: true}
			if err := f.build(ctx); err != nil {
				return nil, fmt.Errorf("%s cannot compile wrun's SDK: %w", compiler.path, err)
			}
		}
		return nil, nil
	})
}

// fortranObjects returns what the linker's inputs need for the Fortran among them, for the linker to take on demand.
func (d *driver) fortranObjects(ctx context.Context, inputs []string, scratch string) ([]string, error) {
	blocks, hasFortran := d.commonBlocks(d.linkedFiles(inputs))
	if !hasFortran {
		return nil, nil
	}
	compiler, err := findFlang()
	if err != nil {
		return nil, err
	}
	_, modules, err := d.fortranModules(ctx, compiler)
	if err != nil {
		return nil, err
	}
	runtime, err := d.sdkObjects(ctx, "fortran/*/*.c")
	if err != nil {
		return nil, err
	}
	ownBlocks, _ := d.commonBlocks(modules)
	definitions, err := defineBlocks(append(blocks, ownBlocks...))
	if err != nil || definitions == "" {
		return slices.Concat(modules, runtime), err
	}
	// This comes last, so that the linker prefers any other definition, such as a block data's in an archive.
	u := unit{inv: &invocation{}, scratch: filepath.Join(scratch, "common"), output: filepath.Join(scratch, "common.o")}
	return slices.Concat(modules, runtime, []string{u.output}), d.assemble(ctx, u, definitions, nil)
}

// linkedFiles returns the objects and archives that the linker's inputs may name.
func (d *driver) linkedFiles(inputs []string) []string {
	var files, folders, libraries []string
	for _, in := range inputs {
		in = strings.TrimPrefix(in, "-Wl,")
		switch {
		case strings.HasPrefix(in, "-L"):
			folders = append(folders, in[len("-L"):])
		case strings.HasPrefix(in, "-l:"):
			libraries = append(libraries, in[len("-l:"):])
		case strings.HasPrefix(in, "-l"):
			libraries = append(libraries, "lib"+in[len("-l"):]+".a")
		case !strings.HasPrefix(in, "-"):
			files = append(files, in)
		}
	}
	for _, library := range libraries {
		at := slices.IndexFunc(folders, func(folder string) bool { return exists(d.path(filepath.Join(folder, library))) })
		if at >= 0 {
			files = append(files, filepath.Join(folders[at], library))
		}
	}
	return files
}

func (d *driver) commonBlocks(files []string) (blocks []llvmir.CommonBlock, hasFortran bool) {
	for _, name := range files {
		// The linker will tell of a file that cannot be read.
		content, _ := os.ReadFile(d.path(name))
		if llvmir.HasFortran(content) {
			hasFortran = true
			blocks = append(blocks, llvmir.CommonBlocks(content)...)
		}
	}
	return blocks, hasFortran
}

// defineBlocks returns IR that defines each common block at the largest size that any file gives it.
func defineBlocks(blocks []llvmir.CommonBlock) (string, error) {
	largest := map[string]llvmir.CommonBlock{}
	for _, block := range blocks {
		if block.Size >= largest[block.Name].Size {
			largest[block.Name] = block
		}
	}
	for _, block := range blocks {
		if size := largest[block.Name].Size; block.Initialized && block.Size < size {
			return "", fmt.Errorf("common block /%s/ has %d bytes in the file that gives it data, but %d in another: declare all of it there",
				strings.TrimSuffix(block.Name, "_"), block.Size, size)
		}
	}
	var ir strings.Builder
	for _, name := range slices.Sorted(maps.Keys(largest)) {
		ir.WriteString(largest[name].Definition())
	}
	return ir.String(), nil
}

var (
	missingEntry = pattern.New(`undefined symbol: _Fortran[AQ](?:io)?(\w+)`)
	wordStart    = pattern.New(`([a-z])([A-Z\d])`)
)

// explainFortran names the features for which the runtime lacks entry points.
func (t *Toolchain) explainFortran(said string) {
	var features []string
	for _, found := range missingEntry().FindAllStringSubmatch(said, -1) {
		feature := strings.ToLower(wordStart().ReplaceAllString(found[1], "${1}_$2"))
		if feature == "fetestexcept" {
			feature = "ieee_get_flag (WebAssembly keeps no floating-point flags)"
		}
		if !slices.Contains(features, feature) {
			features = append(features, feature)
			t.note("the program uses %s, which wrun's Fortran runtime does not have", feature)
		}
	}
}
