package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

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

func parseGrant(grants *[]host.Grant, text string) error {
	var g host.Grant
	paths := strings.Split(text, ":")
	if mode := strings.ToLower(paths[len(paths)-1]); len(paths) > 1 && (mode == "ro" || mode == "rw") {
		g.ReadOnly = mode == "ro"
		paths = paths[:len(paths)-1]
	}
	if len(paths) > 2 || paths[0] == "" || paths[len(paths)-1] == "" {
		return fmt.Errorf("%q is not HOST[:GUEST][:ro]", text)
	}
	g.Host = paths[0]
	if len(paths) == 2 {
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
