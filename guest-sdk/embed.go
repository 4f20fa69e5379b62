// Package guestsdk carries the sources that guest programs are built against,
// so that the wrun binary needs no files beside it.
package guestsdk

import "embed"

// Files holds one folder a language.
//
//go:embed all:c fortran go
var Files embed.FS
