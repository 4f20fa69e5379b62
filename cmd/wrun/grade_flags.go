package main

import (
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"wrun/grade"
)

const gradeUsage = `wrun grade runs submissions against an exercise's cases, and scores them.

Usage:
  wrun grade [flags] EXERCISE SUBMISSION...
  wrun grade --handout DIR EXERCISE
  wrun grade --autograder FILE EXERCISE

EXERCISE is a folder with an exercise.toml. A SUBMISSION is a source file, a .wasm, a folder or a zip,
or a course site's export of a whole class.

Examples:
  wrun grade exercises/01-ring ring.c
  wrun grade exercises/01-ring submissions.zip --csv grades.csv --html feedback

Flags:
`

// gradeOptions is the command line of wrun grade.
type gradeOptions struct {
	grade.Options
	exercise    string
	submissions []string

	csv, html, junit, gradescope  string
	handout, autograder, wrunPath string
	feedback, showHidden, help    bool
}

func (o *gradeOptions) flags() *pflag.FlagSet {
	f := pflag.NewFlagSet("wrun grade", pflag.ContinueOnError)
	f.SortFlags = false
	f.StringVar(&o.csv, "csv", "", "write a gradebook to `FILE`")
	f.StringVar(&o.html, "html", "", "write a page for each student in `DIR`")
	f.StringVar(&o.junit, "junit", "", "write JUnit XML to `FILE`")
	f.StringVar(&o.gradescope, "gradescope", "", "write Gradescope's results for one submission to `FILE`")
	f.BoolVarP(&o.feedback, "verbose", "v", false, "print the feedback of every submission")
	f.BoolVar(&o.showHidden, "show-hidden", false, "print what happened in hidden cases too")
	f.IntVarP(&o.Jobs, "jobs", "j", 0, "grade `N` submissions at once (default: one a core)")
	f.BoolVar(&o.Fresh, "fresh", false, "grade again what has been graded before")
	f.BoolVar(&o.Unconfined, "no-confine", false, "leave Landlock and seccomp off, so that #include can read your files")
	f.StringVar(&o.BuildUser, "build-user", "", "run compilers as `USER`; for root where there is no Landlock")
	f.StringVar(&o.handout, "handout", "", "copy the exercise to `DIR` for students, without hidden cases or solution")
	f.StringVar(&o.autograder, "autograder", "", "write a Gradescope autograder to `FILE`, a zip")
	f.StringVar(&o.wrunPath, "wrun-path", "", "put the wrun at `PATH` in the autograder (default: this one)")
	f.BoolVarP(&o.help, "help", "h", false, "print this")
	return f
}

// flagHelp lists a subcommand's flags.
func flagHelp(flags *pflag.FlagSet) (text string) {
	flags.VisitAll(func(f *pflag.Flag) {
		name := dashed(f.Name)
		if f.Shorthand != "" {
			name = dashed(f.Shorthand) + ", " + name
		}
		value, usage := pflag.UnquoteUsage(f)
		if f.NoOptDefVal == "" {
			name += " " + value
		}
		text += fmt.Sprintf("  %-20s %s\n", name, usage)
	})
	return text
}

func parseGrade(args []string) (*gradeOptions, error) {
	o := new(gradeOptions)
	f := o.flags()
	if err := f.Parse(args); err != nil {
		return nil, fmt.Errorf("%w; see wrun grade --help", err)
	}
	if o.help {
		return o, nil
	}
	packs := o.handout != "" || o.autograder != ""
	switch {
	case o.Jobs < 0:
		return nil, errors.New("--jobs cannot be negative")
	case packs && f.NArg() != 1:
		return nil, errors.New("--handout and --autograder take an exercise and no submission")
	case packs && o.csv+o.html+o.junit+o.gradescope != "":
		return nil, errors.New("--handout and --autograder grade nothing, so there are no results to write")
	case !packs && f.NArg() < 2:
		return nil, errors.New("name an exercise and at least one submission: see wrun grade --help")
	case o.gradescope != "" && f.NArg() > 2:
		return nil, errors.New("--gradescope takes one submission")
	}
	o.exercise, o.submissions = f.Arg(0), f.Args()[1:]
	return o, nil
}
