package worker

import (
	"regexp"
	"strings"
)

// tidy takes the names of temporary files out of what a compiler said.
func (b *Build) tidy(said, sources string) string {
	said = strings.NewReplacer(sources+"/", "", b.Dir+"/", "", b.CacheDir+"/", "").Replace(said)
	said = regexp.MustCompile(`wrun-objects/\d+/(.+?)\.o\b`).ReplaceAllString(said, "$1")
	said = regexp.MustCompile(`wrun-build-\d+/(?:\d+-)?`).ReplaceAllString(said, "")
	said = regexp.MustCompile(`build/sdk-\w+/guest-sdk/\w+/`).ReplaceAllString(said, "")
	if strings.Contains(said, "duplicate symbol") {
		said = "these files do not make one program together: " + strings.Join(b.Program.Sources, ", ") + "\n" + said
	}
	return said
}
