//go:build !linux

package confine

import "wrun/host/internal/job"

func restrictFiles([]job.Grant) error { return ErrUnavailable }

func restrictCalls() error { return ErrUnavailable }
