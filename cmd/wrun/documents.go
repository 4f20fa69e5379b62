package main

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// subject is what documents are written about: a job's result, or a scaling study.
type subject interface {
	WriteReport(w io.Writer, sources map[string][]byte) error
}

// document is a file that a flag has wrun write about a subject.
type document[T subject] struct {
	flag, path string
	write      func(T, io.Writer) error
	file       *os.File
}

// prepareDocuments creates the report and those of some others that have a path, and then goes to the ranks' working
// directory. It comes before the job, so that a wrong path costs no run and no earlier verdict stays behind.
// After the job the process may be confined.
func prepareDocuments[T subject](o *options, wanted []document[T]) (created []document[T], err error) {
	var sources map[string][]byte
	if o.report != "" {
		if sources, err = readSources(o); err != nil {
			return nil, err
		}
	}
	report := document[T]{flag: "--report", path: o.report, write: func(t T, w io.Writer) error { return t.WriteReport(w, sources) }}
	for _, d := range append(wanted, report) {
		if d.path == "" {
			continue
		}
		if err := d.checkPath(o, created); err != nil {
			return nil, usageError{err}
		}
		if d.file, err = os.Create(d.path); err != nil {
			return nil, fmt.Errorf("%s: %w", d.flag, err)
		}
		created = append(created, d)
	}
	if o.workDir != "" {
		if err := os.Chdir(o.workDir); err != nil {
			return nil, fmt.Errorf("--wdir: %w", err)
		}
	}
	return created, nil
}

// checkPath refuses to overwrite a program or another document.
func (d *document[T]) checkPath(o *options, others []document[T]) error {
	own, err := os.Stat(d.path)
	if err != nil || !own.Mode().IsRegular() {
		return nil
	}
	is := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && os.SameFile(own, info)
	}
	for _, p := range o.job.Programs {
		if is(locate(p.Name, o.workDir)) {
			return fmt.Errorf("%s would overwrite the program %s", d.flag, p.Name)
		}
	}
	for _, other := range others {
		if is(other.path) {
			return fmt.Errorf("%s and %s name the same file", other.flag, d.flag)
		}
	}
	return nil
}

func writeDocuments[T subject](documents []document[T], result T) (failed error) {
	for _, d := range documents {
		if err := errors.Join(d.write(result, d.file), d.file.Close()); err != nil && failed == nil {
			failed = fmt.Errorf("%s: %w", d.flag, err)
		}
	}
	return failed
}
