//go:build !linux

package worker

import "errors"

// CanConfine says why compilers cannot be confined here.
func CanConfine() error { return errors.New("that needs Linux") }

func confine(_, _ []string) error { return CanConfine() }
