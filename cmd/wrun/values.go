package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"wrun/host"
)

func parseCount(count *int, text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > host.MaxRanks {
		return fmt.Errorf("%q is not a whole number from 1 to %d", text, host.MaxRanks)
	}
	*count = n
	return nil
}

// parseDuration takes a bare number for seconds, as mpirun does.
func parseDuration(duration *time.Duration, text string) error {
	d, err := time.ParseDuration(text)
	if err != nil && strings.Trim(text, "0123456789.") == "" {
		d, err = time.ParseDuration(text + "s")
	}
	if err != nil || d <= 0 {
		return fmt.Errorf("%q is not a length of time such as 500ms, 10s or 2m", text)
	}
	*duration = d
	return nil
}

var sizeSyntax = regexp.MustCompile(`^([0-9.]+) ?(?:([KMGT])I?)?B?$`)

// parseSize counts in powers of 1024, however the unit is spelled.
func parseSize(size *uint64, text string) error {
	if match := sizeSyntax.FindStringSubmatch(strings.ToUpper(text)); match != nil {
		n, _ := strconv.ParseFloat(match[1], 64)
		if match[2] != "" {
			n = math.Ldexp(n, 10*(1+strings.Index("KMGT", match[2])))
		}
		if n >= 1 && n < math.MaxInt64 {
			*size = uint64(n)
			return nil
		}
	}
	return fmt.Errorf("%q is not a size such as 4096, 64K, 256M or 1.5G", text)
}

func parseSteps(steps *uint64, text string) error {
	n, _ := strconv.ParseFloat(text, 64)
	if n >= 1 && n < math.MaxInt64 && n == math.Trunc(n) {
		*steps = uint64(n)
		return nil
	}
	return fmt.Errorf("%q is not a number of steps such as 5000000 or 1e9", text)
}

func parseGrant(grants *[]host.Grant, text string) error {
	var g host.Grant
	paths := strings.Split(text, ":")
	if mode := strings.ToLower(paths[len(paths)-1]); len(paths) > 1 && (mode == "ro" || mode == "rw") {
		g.ReadOnly, paths = mode == "ro", paths[:len(paths)-1]
	}
	if len(paths) > 2 || paths[0] == "" || paths[len(paths)-1] == "" {
		return fmt.Errorf("%q is not HOST[:GUEST][:ro]", text)
	}
	if g.Host = paths[0]; len(paths) == 2 {
		g.Guest = paths[1]
	}
	*grants = append(*grants, g)
	return nil
}

// parsePorts takes one port, FIRST-LAST, or FIRST:LAST as MPICH writes it.
func parsePorts(c *host.Cluster, text string) error {
	from, to, isRange := strings.Cut(strings.Replace(text, ":", "-", 1), "-")
	if !isRange {
		to = from
	}
	first, errFirst := strconv.ParseUint(from, 10, 16)
	last, errLast := strconv.ParseUint(to, 10, 16)
	if errFirst != nil || errLast != nil || first == 0 || first > last {
		return fmt.Errorf("%q is not a range of ports such as 50000-50100", text)
	}
	c.FirstPort, c.LastPort = uint16(first), uint16(last)
	return nil
}

// parseLauncher splits a command into words as a shell would, and expands nothing.
func parseLauncher(launcher *[]string, text string) error {
	if text == "slurm" { // Hydra's name for it
		text = "srun"
	}
	words, err := shellquote.Split(text)
	if err == nil && len(words) == 0 {
		err = errors.New("the command is empty")
	}
	*launcher = words
	return err
}

// readFile reads a file of at most limit bytes.
func readFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err == nil && int64(len(data)) > limit {
		err = fmt.Errorf("%s is larger than the limit of %d MiB", path, limit>>20)
	}
	return data, err
}

func parseSeed(seed **uint64, text string) error {
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return fmt.Errorf("%q is not a whole number from 0 to 2^64-1", text)
	}
	*seed = &n
	return nil
}
