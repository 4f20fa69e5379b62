// Command benchmarks times wrun beside Open MPI, MPICH and native code, and prints Markdown tables.
//
//	go run ./examples/benchmarks [-wrun PATH] [-runs 3] [-chart FILE.svg] [TABLE...]
//
// The tables are node, everyday, families, from-fortran, from-go, crowded, network, compute, ordinary, text, fortran, programs and growth.
// It runs from the top of the repository, and needs Debian's openmpi-bin, libopenmpi-dev, mpich, libmpich-dev, clang-19 and gfortran.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
)

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("benchmarks: ", err)
	}
}

func run() error {
	wrun := flag.String("wrun", "wrun", "the wrun to time: a name on PATH, or an absolute path")
	runs := flag.Int("runs", 3, "runs of each table; a figure is their median")
	chart := flag.String("chart", "", "also draw the ratios in this SVG file")
	flag.Parse()
	folder, err := os.MkdirTemp("", "benchmarks")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	b := &bench{wrun: *wrun, folder: folder, runs: max(*runs, 1)}

	names := flag.Args()
	if len(names) == 0 {
		for _, s := range suites {
			names = append(names, s.name)
		}
		names = append(names, "growth")
	}
	var tables []*table
	for _, name := range names {
		fmt.Printf("\n## %s\n\n", name)
		if name == "growth" {
			if err := b.growth(os.Stdout); err != nil {
				return err
			}
			continue
		}
		i := slices.IndexFunc(suites, func(s suite) bool { return s.name == name })
		if i < 0 {
			return fmt.Errorf("there is no table %q", name)
		}
		t, err := b.table(suites[i])
		if err != nil {
			return err
		}
		t.print(os.Stdout)
		tables = append(tables, t)
	}
	if *chart == "" {
		return nil
	}
	return os.WriteFile(*chart, drawChart(tables), 0o644)
}
