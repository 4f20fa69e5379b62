package main

import (
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"wrun/host"
)

const maxHostfile = 16 << 20

// chooseHosts gives the job its hosts. As in Open MPI, a list picks from a hostfile, and may change their slots.
func (o *options) chooseHosts() error {
	o.job.Cluster.MaxSlots = o.filed.MaxSlots
	if len(o.listed) == 0 || len(o.filed.Hosts) == 0 {
		o.job.Cluster.Hosts = slices.Concat(o.listed, o.filed.Hosts)
		return nil
	}
	picked := map[string]bool{}
	for _, wanted := range o.listed {
		entries := slices.DeleteFunc(slices.Clone(o.filed.Hosts), func(h host.Host) bool {
			withoutUser := h.Name[strings.LastIndex(h.Name, "@")+1:]
			return !strings.EqualFold(h.Name, wanted.Name) && !strings.EqualFold(withoutUser, wanted.Name)
		})
		switch {
		case len(entries) == 0:
			return fmt.Errorf("--host names %s, which is not in the hostfile", wanted.Name)
		case wanted.Slots > 0:
			entries = entries[:1]
			entries[0].Slots = wanted.Slots
		case picked[entries[0].Name]:
			continue
		}
		picked[entries[0].Name] = true
		o.job.Cluster.Hosts = append(o.job.Cluster.Hosts, entries...)
	}
	return nil
}

// joinCountedHosts turns the arguments "2 a 1 b 1" or "2 a b" of Intel MPI and MS-MPI into one, as in "a:1,b:1".
// It leaves any others as they are.
func joinCountedHosts(args []string) ([]string, error) {
	isNumber := func(i int) bool {
		return i < len(args) && args[i] != "" && strings.Trim(args[i], "0123456789") == ""
	}
	if !isNumber(0) {
		return args, nil
	}
	var count int
	if err := parseCount(&count, args[0]); err != nil {
		return nil, err
	}
	var entries []string
	for args = args[1:]; len(entries) < count; args = args[1:] {
		if len(args) == 0 || strings.HasPrefix(args[0], "-") {
			return nil, fmt.Errorf("a number must be followed by so many hosts, as in 2 a 1 b 1, and here %d of %d are", len(entries), count)
		}
		entry := args[0]
		if isNumber(1) {
			args = args[1:]
			entry = net.JoinHostPort(entry, args[0]) // which puts brackets round an IPv6 address
		}
		entries = append(entries, entry)
	}
	return append([]string{strings.Join(entries, ",")}, args...), nil
}

// parseHostList reads "a:2,b".
func parseHostList(hosts *[]host.Host, text string) error {
	entries := strings.Fields(strings.ReplaceAll(text, ",", " "))
	if len(entries) == 0 {
		return fmt.Errorf("%q names no host", text)
	}
	for _, entry := range entries {
		h, err := parseHost(entry)
		if err != nil {
			return err
		}
		*hosts = append(*hosts, h)
	}
	return nil
}

// parseHost reads NAME or NAME:SLOTS. An IPv6 address needs brackets only before slots.
func parseHost(entry string) (host.Host, error) {
	h := host.Host{Name: entry}
	_, notAddress := netip.ParseAddr(entry[strings.LastIndex(entry, "@")+1:])
	if colon := strings.LastIndex(entry, ":"); notAddress != nil && colon > strings.LastIndex(entry, "]") {
		h.Name = entry[:colon]
		if err := parseCount(&h.Slots, entry[colon+1:]); err != nil {
			return h, fmt.Errorf("the slots of %s: %w", h.Name, err)
		}
	}
	h.Name = strings.NewReplacer("[", "", "]", "").Replace(h.Name)
	if _, err := netip.ParseAddr(h.Name); err != nil && strings.Contains(entry, "[") && !strings.Contains(entry, "@[") {
		return h, fmt.Errorf("%q is not a host name; list each host of a range", entry)
	}
	return h, nil
}

// readHostfile reads the forms of Open MPI, Hydra and PBS: a host a line, with "slots=N" or ":N" or neither.
func readHostfile(c *host.Cluster, path string) error {
	data, err := readFile(path, maxHostfile)
	if err != nil {
		return err
	}
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(data))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	before := len(c.Hosts)
	for i, line := range lineBreak.Split(text, -1) {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(spacedSign.ReplaceAllString(line, "$1"))
		if len(words) == 0 {
			continue
		}
		h, most, err := parseHostLine(words)
		if err != nil {
			return fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		c.Hosts = append(c.Hosts, h)
		if most > 0 {
			if c.MaxSlots == nil {
				c.MaxSlots = map[string]int{}
			}
			c.MaxSlots[h.Name] += most
		}
	}
	if len(c.Hosts) == before {
		return fmt.Errorf("%s names no host", path)
	}
	return nil
}

var (
	lineBreak  = regexp.MustCompile(`\r\n?|\n`)
	spacedSign = regexp.MustCompile(`\s*([=:])\s*`)
)

func parseHostLine(words []string) (h host.Host, most int, err error) {
	h, err = parseHost(words[0])
	if err != nil {
		return h, most, err
	}
	for _, word := range words[1:] {
		switch key, value, _ := strings.Cut(word, "="); strings.ToLower(key) {
		case "slots", "cpu", "count":
			err = parseCount(&h.Slots, value)
		case "max_slots", "max-slots":
			err = parseCount(&most, value)
		case "user", "username":
			h.Name = value + "@" + h.Name
		case "ifhn", "binding": // nodes find their own addresses, and ranks are not bound
		default:
			err = fmt.Errorf("%q is not understood: write NAME, NAME:4 or NAME slots=4", word)
		}
		if err != nil {
			return h, most, err
		}
	}
	if h.Slots == 0 {
		h.Slots = most
	}
	if most > 0 && h.Slots > most {
		return h, most, fmt.Errorf("%s has slots=%d, which is more than its max_slots=%d", h.Name, h.Slots, most)
	}
	return h, most, nil
}
