package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"wrun/host"
)

// document is a file that a flag has wrun write about the job.
type document struct {
	flag, path string
	write      func(*host.Result, io.Writer) error
	file       *os.File
}

// createDocuments comes before the job, so that a wrong path costs no run and no earlier verdict stays behind.
// After it the process may be confined.
func createDocuments(o *options) (created []document, err error) {
	var sources map[string][]byte
	if o.report != "" {
		if sources, err = readSources(o); err != nil {
			return nil, err
		}
	}
	for _, d := range []document{
		{flag: "--summary", path: o.summary, write: (*host.Result).WriteSummary},
		{flag: "--trace", path: o.trace, write: (*host.Result).WriteTrace},
		{flag: "--report", path: o.report, write: func(r *host.Result, w io.Writer) error { return r.WriteReport(w, sources) }},
	} {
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
	return created, nil
}

// checkPath refuses to overwrite a program or another document.
func (d *document) checkPath(o *options, others []document) error {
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

func writeDocuments(documents []document, result *host.Result) (failed error) {
	for _, d := range documents {
		if err := errors.Join(d.write(result, d.file), d.file.Close()); err != nil && failed == nil {
			failed = fmt.Errorf("%s: %w", d.flag, err)
		}
	}
	return failed
}
