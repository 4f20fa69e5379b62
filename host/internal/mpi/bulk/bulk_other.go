//go:build !amd64

package bulk

func copyLines(_, _ []byte) int { return 0 }
