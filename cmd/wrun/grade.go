package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"wrun/grade"
	"wrun/grade/exercise"
	"wrun/grade/pack"
	"wrun/grade/report"
	"wrun/grade/submission"
	"wrun/internal/progress"
)

// gradeCommand is wrun grade. Its status is 0 if every submission got a score, however low.
func gradeCommand(ctx context.Context, args []string) (int, error) {
	o, err := parseGrade(args)
	if err != nil {
		return 0, usageError{err}
	}
	if o.help {
		_, err := fmt.Print(gradeUsage + flagHelp(new(gradeOptions).flags()))
		return 0, err
	}
	e, err := exercise.Load(o.exercise)
	if err != nil {
		return 0, usageError{err}
	}
	if len(o.submissions) == 0 {
		return 0, o.pack(ctx, e)
	}
	class, err := submission.Find(o.submissions, o.gradescope != "")
	if err != nil {
		return 0, usageError{err}
	}
	defer class.Close()
	if err := o.checkOutputs(); err != nil {
		return 0, err
	}
	results, err := o.batch(ctx, e, class.Submissions)
	if err != nil {
		return 0, err
	}
	err = errors.Join(o.save(e, results), o.print(e, results))
	switch ungraded := report.Faults(os.Stderr, results); {
	case ungraded == 0 || err != nil:
		return 0, err
	case ctx.Err() != nil:
		without := ""
		if o.Fresh {
			without = ", without --fresh,"
		}
		fmt.Fprintf(os.Stderr, "wrun: finished results are kept: the same command%s goes on from here\n", without)
		return statusInterrupted, nil
	}
	return statusError, nil
}

func (o *gradeOptions) batch(ctx context.Context, e *exercise.Exercise, all []*submission.Submission) ([]*grade.Result, error) {
	if progress.IsTerminal(os.Stderr) {
		bar := progress.New(os.Stderr, "Grading")
		defer bar.Clear()
		done := 0
		bar.Set(done, len(all))
		o.Finished = func(*grade.Result) {
			done++
			bar.Set(done, len(all))
		}
	}
	o.Timelines = o.html != ""
	return grade.Batch(ctx, e, all, o.Options)
}

// checkOutputs comes before the batch, so that a wrong path costs no wait.
func (o *gradeOptions) checkOutputs() error {
	for flag, path := range map[string]string{"--csv": o.csv, "--junit": o.junit, "--gradescope": o.gradescope} {
		// In "--csv class/*" the first submission is taken for the file's name.
		if submission.IsCode(path) || strings.EqualFold(filepath.Base(path), exercise.FileName) {
			return usageError{fmt.Errorf("%s takes the name of a file to write, and %s looks like one to grade", flag, path)}
		}
	}
	if o.html != "" {
		if err := os.MkdirAll(o.html, 0o755); err != nil {
			return err
		}
		if err := unix.Access(o.html, unix.W_OK); err != nil {
			return fmt.Errorf("cannot write in %s: %w", o.html, err)
		}
	}
	for _, path := range []string{o.csv, o.junit, o.gradescope} {
		if err := canWrite(path); path != "" && err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
	}
	return nil
}

func canWrite(path string) error {
	switch info, err := os.Stat(path); {
	case err != nil:
		path = filepath.Dir(path)
	case info.IsDir():
		return unix.EISDIR
	}
	return unix.Access(path, unix.W_OK)
}

func (o *gradeOptions) print(e *exercise.Exercise, results []*grade.Result) error {
	if o.feedback || len(results) == 1 {
		for _, r := range results {
			if !o.showHidden {
				r = r.ForStudent()
			}
			if err := report.Feedback(os.Stdout, e.Title, r); err != nil {
				return err
			}
		}
	}
	if len(results) == 1 {
		return nil
	}
	return report.Table(os.Stdout, results)
}

func (o *gradeOptions) save(e *exercise.Exercise, results []*grade.Result) error {
	errs := []error{
		createFile(o.csv, func(w io.Writer) error { return report.Gradebook(w, e, results) }),
		createFile(o.junit, func(w io.Writer) error { return report.JUnit(w, e.Title, results) }),
		createFile(o.gradescope, func(w io.Writer) error { return report.Gradescope(w, results[0]) }),
	}
	if o.html != "" {
		for i, name := range report.PageNames(results) {
			errs = append(errs, o.savePage(name, e.Title, results[i].ForStudent()))
		}
	}
	return errors.Join(errs...)
}

// savePage writes a student's page, and beside it the timeline of each case that failed.
func (o *gradeOptions) savePage(name, title string, r *grade.Result) error {
	timeline := func(index int) string {
		return fmt.Sprintf("%s.case-%d.html", strings.TrimSuffix(name, ".html"), index+1)
	}
	errs := []error{createFile(filepath.Join(o.html, name), func(w io.Writer) error { return report.Page(w, title, r, timeline) })}
	for i, c := range r.Cases {
		if c.Feedback.Timeline != nil {
			errs = append(errs, os.WriteFile(filepath.Join(o.html, timeline(i)), c.Feedback.Timeline, 0o644))
		}
	}
	return errors.Join(errs...)
}

func (o *gradeOptions) pack(ctx context.Context, e *exercise.Exercise) (err error) {
	if o.handout != "" {
		if err := pack.Handout(e, o.handout); err != nil {
			return err
		}
	}
	if o.wrunPath == "" {
		if o.wrunPath, err = os.Executable(); err != nil {
			return err
		}
	}
	return createFile(o.autograder, func(w io.Writer) error { return pack.Autograder(ctx, w, e, o.wrunPath) })
}

// createFile does nothing if there is no path, and leaves an older file alone if fill fails.
func createFile(path string, fill func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	var content bytes.Buffer
	if err := fill(&content); err != nil {
		return err
	}
	return os.WriteFile(path, content.Bytes(), 0o644)
}
