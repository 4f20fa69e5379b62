package memcheck

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/module/rewrite"
	"wrun/internal/pattern"
)

// Origin stands for a Source in the guest.
type Origin = rewrite.Origin

// Source says where an unset value comes from.
type Source struct {
	Made job.Row // the block or the variable that it was read from
	Sent job.Row // the call that first sent it to another rank; empty if none has

	// An error code that MPI has returned is followed in the same way, to learn whether anything looks at it.
	isErrorCode bool
}

const (
	originGranule = 4
	originPage    = 1024 // granules
	maxSources    = 1 << 16
)

// unsetValues holds the origins that the host has given out.
type unsetValues struct {
	sources []Source // from rewrite.HostOrigins on
	origins map[Source]rewrite.Origin
	ofBlock map[job.Site]rewrite.Origin         // by where it was allocated
	carried map[int]*[originPage]rewrite.Origin // of the bytes that are rewrite.Carried
	noticed map[rewrite.Origin]bool             // error codes
}

func (u *unsetValues) originOf(s Source) rewrite.Origin {
	origin, known := u.origins[s]
	if known || len(u.sources) == maxSources {
		return origin
	}
	if u.origins == nil {
		u.origins = map[Source]rewrite.Origin{}
	}
	origin = rewrite.HostOrigins + rewrite.Origin(len(u.sources))
	u.origins[s] = origin
	u.sources = append(u.sources, s)
	return origin
}

// carriedAt returns 0 unless a byte is a copy of an unset one.
func (u *unsetValues) carriedAt(s shadow, addr int) rewrite.Origin {
	page := u.carried[addr/originGranule/originPage]
	if page == nil || s[addr]&rewrite.Carried == 0 {
		return 0
	}
	return page[addr/originGranule%originPage]
}

// carry marks bytes as holding an unset value from elsewhere.
func (c *Checker) carry(to span, origin rewrite.Origin) {
	if origin == 0 {
		return
	}
	u := &c.unset
	if u.carried == nil {
		u.carried = map[int]*[originPage]rewrite.Origin{}
	}
	c.shadow.update(to, rewrite.Watched|rewrite.Forbidden, rewrite.Unset|rewrite.Carried)
	var page *[originPage]rewrite.Origin
	for granule := to.lo / originGranule; granule*originGranule < to.hi; granule++ {
		if page == nil || granule%originPage == 0 {
			page = u.pageAt(granule / originPage)
		}
		page[granule%originPage] = origin
	}
}

func (u *unsetValues) pageAt(number int) *[originPage]rewrite.Origin {
	if u.carried[number] == nil {
		u.carried[number] = new([originPage]rewrite.Origin)
	}
	return u.carried[number]
}

// originAt returns the origin of an unset byte, while the rank is at a site.
func (c *Checker) originAt(addr int, site job.Site) rewrite.Origin {
	u := &c.unset
	if origin := u.carriedAt(c.shadow, addr); origin != 0 {
		return origin
	}
	if b := c.heap.around(addr); b != nil {
		if u.ofBlock[b.made] == 0 {
			if u.ofBlock == nil {
				u.ofBlock = map[job.Site]rewrite.Origin{}
			}
			u.ofBlock[b.made] = u.originOf(Source{Made: c.row(b.made, "it comes from a block that "+c.calleeOr(b.made, "a call")+" gave")})
		}
		return u.ofBlock[b.made]
	}
	made := job.Row{Rank: c.Rank, Text: "it comes from a local variable"}
	if v := variableAt(c.variablesNear(addr, site), addr); v != nil {
		made = c.fromVariable(v.Place, v.Name)
	}
	return u.originOf(Source{Made: made})
}

func (c *Checker) fromVariable(place, name string) job.Row {
	return job.Row{Rank: c.Rank, Place: place, Text: "it comes from the variable " + name}
}

var variableText = pattern.New(`^([[:print:]]{1,200}:\d+) ([\pL\d_$]{1,200})$`)

func (c *Checker) sourceOf(origin rewrite.Origin) Source {
	if number := int(origin) - int(rewrite.HostOrigins); number >= 0 && number < len(c.unset.sources) {
		return c.unset.sources[number]
	}
	const longest = 512
	at := c.inMemory(uint64(origin), longest)
	text, _, _ := bytes.Cut(c.Guest.Memory()[at.lo:at.hi], []byte{0})
	if found := variableText().FindSubmatch(text); found != nil {
		return Source{Made: c.fromVariable(string(found[1]), string(found[2]))}
	}
	return Source{Made: job.Row{Rank: c.Rank, Text: "it comes from a local variable"}}
}

func (c *Checker) isErrorCode(origin rewrite.Origin) bool {
	return origin >= rewrite.HostOrigins && c.sourceOf(origin).isErrorCode
}

// notices reports whether an origin is that of an error code, and notes that the program has looked at it.
func (c *Checker) notices(origin rewrite.Origin) bool {
	if !c.isErrorCode(origin) {
		return false
	}
	if c.unset.noticed == nil {
		c.unset.noticed = map[rewrite.Origin]bool{}
	}
	c.unset.noticed[origin] = true
	return true
}

var printing = pattern.New(`printf|^f?put[sc]|^putchar|^f?write|operator<<|_FortranAioOutput|put_character`)

// used takes an unset value that a program has come to depend on.
func (c *Checker) used(origin rewrite.Origin, how rewrite.Request, probe rewrite.Probe) {
	if c.notices(origin) || c.findings.repeatsAt(probe, c.Guest.Caller()) {
		return
	}
	site := c.siteOf(probe)
	what, text := "decides a branch", "a condition depends on it"
	switch inLibrary := site != job.Site(probe.Offset()); {
	case inLibrary && printing.MatchString(c.Debug.Callee(site)):
		what, text = "is printed", c.calleeOr(site, "a call")+" prints it"
	case how == rewrite.Address:
		what, text = "forms an address", "an index, a pointer or a length depends on it"
	case inLibrary:
		text = c.calleeOr(site, "a call") + " depends on it"
	}
	c.reportUnset(origin, what, site, text)
}

// reportUnset reports each origin once: all that is computed from it would follow.
func (c *Checker) reportUnset(origin rewrite.Origin, what string, site job.Site, text string) {
	s := c.sourceOf(origin)
	rows := []job.Row{c.row(site, text), s.Made}
	if s.Sent.Text != "" {
		rows = slices.Insert(rows, 1, s.Sent)
	}
	key := s.Made.Place + s.Made.Text
	if s.Made.Place == "" {
		key = rows[0].Place
	}
	c.reportAs(key, job.UnsetKind, "a value that was never set "+what, "give it a value before it is used", site, rows...)
}

// ReturnedError returns the origin for an error code that a call is about to return.
func (c *Checker) ReturnedError(call string, class int, cause string, site job.Site) rewrite.Origin {
	key := Source{Made: c.row(site, ""), isErrorCode: true}
	origin := c.unset.originOf(key)
	if origin != 0 && c.sourceOf(origin).Made.Text == "" {
		c.unset.sources[origin-rewrite.HostOrigins].Made.Text = fmt.Sprintf("%s returned %s: %s", call, abi.ErrorClassName(class), cause)
	}
	return origin
}

// NoticeErrors takes word that the program has asked about an error code.
func (c *Checker) NoticeErrors() {
	for number := range c.unset.sources {
		c.notices(rewrite.HostOrigins + rewrite.Origin(number))
	}
}

// ignoredErrors lists the error codes that nothing has looked at.
func (c *Checker) ignoredErrors() (notes []job.Finding) {
	for number, s := range c.unset.sources {
		if s.isErrorCode && !c.unset.noticed[rewrite.HostOrigins+rewrite.Origin(number)] {
			note := job.NewFinding(job.IgnoredErrorKind, "note: a call failed, and the program did not look at its error code", "", s.Made)
			call, _, _ := strings.Cut(s.Made.Text, " ")
			note.Key = s.Made.Place + call
			notes = append(notes, note)
		}
	}
	return notes
}
