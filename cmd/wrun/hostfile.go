package main

import (
	"fmt"
	"net/netip"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"wrun/host"
)

const maxHostfile = 16 << 20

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
func readHostfile(hosts *[]host.Host, path string) error {
	data, err := readFile(path, maxHostfile)
	if err != nil {
		return err
	}
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(data))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	before := len(*hosts)
	for i, line := range lineBreak.Split(text, -1) {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(spacedSign.ReplaceAllString(line, "$1"))
		if len(words) == 0 {
			continue
		}
		h, err := parseHostLine(words)
		if err != nil {
			return fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		*hosts = append(*hosts, h)
	}
	if len(*hosts) == before {
		return fmt.Errorf("%s names no host", path)
	}
	return nil
}

var (
	lineBreak  = regexp.MustCompile(`\r\n?|\n`)
	spacedSign = regexp.MustCompile(`\s*([=:])\s*`)
)

func parseHostLine(words []string) (host.Host, error) {
	h, err := parseHost(words[0])
	if err != nil {
		return h, err
	}
	most := 0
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
			return h, err
		}
	}
	if h.Slots == 0 {
		h.Slots = most
	}
	return h, nil
}
