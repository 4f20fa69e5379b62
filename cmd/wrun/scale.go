package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"wrun/host"
	"wrun/internal/plain"
	"wrun/internal/progress"
)

const scaleHelp = `wrun scale simulates a program on several numbers of ranks, and says how it speeds up and what limits it.

Usage:
  wrun scale [flags] PROGRAM [args]

{n} in an argument stands for the number of ranks, and makes the study one of weak scaling.

Examples:
  wrun scale -n 1,2,4,8 sort.c 1000000
  wrun scale -n 1,4,16,64 --simulate ethernet --report weak.html stencil.c {n}00

Flags:
  -n 1,2,4,8,16            the numbers of ranks (default: these)
  --simulate MACHINE       ` + host.MachineNames + ` or a TOML file (default: ideal)
  --csv FILE               write the table as CSV
  --report FILE            write an HTML page with the plots

The flags of wrun for folders, variables, limits, --seed, --nodes and --ppn work too, and hold for each run.
`

// maxSeries is far more runs than a plot has room for.
const maxSeries = 1024

// notForScale are the flags that are about one run.
var notForScale = []string{"explore", "trace", "profile", "summary", "l", "tag-output", "hosts", "hostfile", "launcher"}

func parseScale(args []string) (*options, error) {
	o, err := (&options{series: []int{1, 2, 4, 8, 16}}).parse(args)
	if err == nil && len(o.job.Programs) > 1 {
		return nil, errors.New("wrun scale takes one program")
	}
	return o, err
}

// setRanks takes one number, or for wrun scale a list.
func (o *options) setRanks(text string) error {
	if o.series == nil {
		return parseCount(&o.ranks, text)
	}
	words := strings.FieldsFunc(text, func(c rune) bool { return c == ',' || c == ' ' })
	if len(words) == 0 || len(words) > maxSeries {
		return fmt.Errorf("give from 1 to %d numbers of ranks, as in 1,2,4,8", maxSeries)
	}
	o.series = make([]int, len(words))
	for i, word := range words {
		if err := parseCount(&o.series[i], word); err != nil {
			return fmt.Errorf("%w: list each number of ranks, as in 1,2,4,8", err)
		}
	}
	return nil
}

func setCSV(o *options, path string) error {
	if o.series == nil {
		return errors.New("it is a flag of wrun scale and wrun grade")
	}
	o.csv = path
	return nil
}

// readMachine takes the name of a built-in machine, or of a file.
func readMachine(machine **host.Machine, name string) error {
	const maxMachineFile = 1 << 20
	*machine = host.BuiltInMachine(name)
	if *machine != nil {
		return nil
	}
	text, err := readFile(name, maxMachineFile)
	if errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("%q is neither a file nor one of the built-in machines: %s", name, host.MachineNames)
	}
	if err == nil {
		*machine, err = host.ParseMachine(name, text)
	}
	return err
}

// scale runs a study, and returns 1 if any of its runs has failed.
func scale(ctx context.Context, o *options) (status int, err error) {
	job := o.baseJob()
	job.Notices = false
	program := &job.Programs[0]
	if program.Module, err = load(ctx, locate(program.Name, o.workDir), job.Check); err != nil {
		return 0, err
	}
	documents, err := prepareDocuments(o, []document[*host.Scaling]{{flag: "--csv", path: o.csv, write: (*host.Scaling).WriteCSV}})
	if err != nil {
		return 0, err
	}
	bar := progress.New(os.Stderr, "simulating")
	bar.Set(0, len(o.series))
	study, err := host.Scale(ctx, job, o.series, bar.Set)
	bar.Clear()
	if err != nil {
		return 0, err
	}
	err = errors.Join(writeDocuments(documents, study), study.WriteTable(os.Stdout))
	const shownLines = 20
	for _, r := range study.Runs {
		if !r.IsGood() {
			status = statusError
			fmt.Fprintf(os.Stderr, "wrun: the run with -n %d failed:\n%s\n", r.Ranks, plain.Indent("  ", strings.TrimLeft(
				plain.Excerpt(r.Output, shownLines)+"\n"+r.Message, "\n")))
		}
	}
	return status, err
}
