//go:build !linux

package confine

// HasLandlock says why files cannot be restricted here.
func HasLandlock() error { return ErrUnavailable }

// Compiler says why a compiler cannot be confined here.
func Compiler(_, _ []string) error { return ErrUnavailable }

func restrictRanksFiles(_, _ []string) error { return ErrUnavailable }

func restrictCalls() error { return ErrUnavailable }
