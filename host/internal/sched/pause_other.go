//go:build !amd64

package sched

func pause() {}
