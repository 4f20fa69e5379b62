// Package excerpt quotes the lines of source that findings name.
package excerpt

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	// contextLines are shown before and after a line that a finding names.
	contextLines = 2
	maxPlaces    = 12 // of a finding
)

// Sources holds the lines of the files that a page may quote.
type Sources struct {
	files map[string][]byte
	split map[string][]string
}

// New takes files by their base names, as places have them.
func New(files map[string][]byte) *Sources {
	return &Sources{files: files, split: map[string][]string{}}
}

// spot is a place that lies in one of the files.
type spot struct {
	file string
	line int
}

// find takes a place such as ring.c:31.
func (s *Sources) find(place string) (spot, bool) {
	colon := strings.LastIndexByte(place, ':')
	line, err := strconv.Atoi(place[colon+1:])
	file := place[:max(colon, 0)]
	if s.split[file] == nil && len(s.files[file]) > 0 {
		text := strings.TrimPrefix(string(s.files[file]), "\uFEFF")
		text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
		s.split[file] = strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	}
	return spot{file, line}, err == nil && line >= 1 && line <= len(s.split[file])
}

func (s *Sources) text(at spot) string {
	return fmt.Sprintf("%.300s", strings.ToValidUTF8(s.split[at.file][at.line-1], "\uFFFD"))
}

// Line returns the text at a place, or "".
func (s *Sources) Line(place string) string {
	if at, ok := s.find(place); ok {
		return strings.TrimSpace(s.text(at))
	}
	return ""
}

// Excerpt is some consecutive lines of a file.
type Excerpt struct {
	File  string
	Lines []SourceLine
}

// SourceLine is a line, which a finding may name.
type SourceLine struct {
	Number int
	Text   string
	Named  bool
}

// Around returns the lines around some places, and the places that it has no lines for.
func (s *Sources) Around(places []string) (found []Excerpt, missing []string) {
	var spots []spot
	for _, place := range places[:min(len(places), maxPlaces)] {
		if at, ok := s.find(place); ok {
			spots = append(spots, at)
		} else if place != "" && !slices.Contains(missing, place) {
			missing = append(missing, place)
		}
	}
	slices.SortFunc(spots, func(a, b spot) int { return cmp.Or(cmp.Compare(a.file, b.file), a.line-b.line) })
	var shown spot // the last line so far
	for _, at := range spots {
		from := max(at.line-contextLines, 1)
		if at.file == shown.file && from <= shown.line+2 {
			from = shown.line + 1
		} else {
			found = append(found, Excerpt{File: at.file})
		}
		e := &found[len(found)-1]
		shown = spot{at.file, min(at.line+contextLines, len(s.split[at.file]))}
		for line := from; line <= shown.line; line++ {
			here := spot{at.file, line}
			e.Lines = append(e.Lines, SourceLine{line, s.text(here), slices.Contains(spots, here)})
		}
	}
	return found, missing
}
