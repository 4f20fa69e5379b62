package host

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"wrun/host/internal/job"
	"wrun/host/internal/simulate"
	"wrun/internal/quantity"
	"wrun/internal/tomlfile"
)

// Machine is the cost model of a simulated run, and Channel what a message costs on it. docs/scaling.md explains them.
type (
	Machine = job.Machine
	Channel = job.Channel
)

// MachineVersion is the version of the files that [ParseMachine] reads.
const MachineVersion = 1

// The bounds of a machine's figures.
const (
	leastSpeed, mostSpeed = 1e6, 1e13
	leastBandwidth        = 1e3
	longestLatency        = time.Minute
)

var sharedMemory = Channel{Latency: 200 * time.Nanosecond, Overhead: 25 * time.Nanosecond, Bandwidth: 10e9}

// The two clusters have one rank a node unless told otherwise, so that even two ranks feel the network.
var machines = []Machine{
	{Name: "ideal", Speed: simulate.DefaultSpeed},
	{Name: "ethernet", Cores: 16, RanksPerNode: 1, Speed: simulate.DefaultSpeed, Within: sharedMemory,
		Between: Channel{Latency: 25 * time.Microsecond, Overhead: 250 * time.Nanosecond, Bandwidth: 10e9 / 8}},
	{Name: "infiniband", Cores: 16, RanksPerNode: 1, Speed: simulate.DefaultSpeed, Within: sharedMemory,
		Between: Channel{Latency: 1500 * time.Nanosecond, Overhead: 25 * time.Nanosecond, Bandwidth: 100e9 / 8}},
}

// MachineNames lists the built-in machines.
const MachineNames = "ideal, ethernet, infiniband"

// BuiltInMachine returns one of MachineNames, or nil.
func BuiltInMachine(name string) *Machine {
	i := slices.IndexFunc(machines, func(m Machine) bool { return strings.EqualFold(m.Name, name) })
	if i < 0 {
		return nil
	}
	return new(machines[i])
}

// ParseMachine reads a TOML file that describes a machine. The error has a line, starting NAME:LINE, for each mistake.
func ParseMachine(name string, text []byte) (*Machine, error) {
	file, err := tomlfile.Parse(name, text, MachineVersion)
	if err != nil {
		return nil, err
	}
	m := &Machine{Name: name}
	for key, v := range file.Top {
		var err error
		switch key {
		case "cores":
			err = tomlfile.Count(&m.Cores, v, MaxRanks)
		case "ranks_per_node":
			err = tomlfile.Count(&m.RanksPerNode, v, MaxRanks)
		case "speed":
			if tomlfile.Decimal(&m.Speed, v, mostSpeed) != nil || m.Speed < leastSpeed {
				err = fmt.Errorf("%#v is not a number of steps a second from %g to %g, such as 4e9", v, leastSpeed, mostSpeed)
			}
		case "within":
			err = readChannel(file, key, &m.Within)
		case "between":
			err = readChannel(file, key, &m.Between)
		default:
			err = errors.New("no such key at the top of the file, which may have version, cores, ranks_per_node, speed, [within] and [between]")
		}
		if err != nil {
			file.Fail(key, "%s: %v", key, err)
		}
	}
	for _, key := range []string{"cores", "speed", "within", "between"} {
		if file.Top[key] == nil && file.Mistakes() == 0 {
			file.Fail("version", "the machine needs cores, speed, [within] and [between], and %s is missing", key)
		}
	}
	return m, file.Err()
}

func readChannel(file *tomlfile.File, name string, c *Channel) error {
	table, isTable := tomlfile.NewTable(file.Top[name])
	if !isTable {
		return fmt.Errorf("write [%s] on a line of its own, and below it the latency, bandwidth and overhead", name)
	}
	before := file.Mistakes()
	for key, v := range table {
		var err error
		switch text := fmt.Sprint(v); key {
		case "latency":
			err = quantity.ParseDelay(&c.Latency, text, longestLatency)
		case "overhead":
			err = quantity.ParseDelay(&c.Overhead, text, longestLatency)
		case "bandwidth":
			err = quantity.ParseRate(&c.Bandwidth, text, leastBandwidth)
		default:
			err = fmt.Errorf("no such key under [%s], which may have latency, bandwidth and overhead", name)
		}
		if err != nil {
			file.Fail(name+"."+key, "%s: %v", key, err)
		}
	}
	if file.Mistakes() == before && (table["latency"] == nil || table["bandwidth"] == nil) {
		return errors.New("it needs both a latency and a bandwidth")
	}
	return nil
}

// checkMachine is for one that a Go program has filled in.
func checkMachine(m *Machine) error {
	isValid := m.Speed >= leastSpeed && m.Speed <= mostSpeed && m.Cores >= 0 && m.RanksPerNode >= 0
	for _, c := range []Channel{m.Within, m.Between} {
		isValid = isValid && min(c.Latency, c.Overhead) >= 0 && (c.Bandwidth == 0 || c.Bandwidth >= leastBandwidth)
	}
	if !isValid {
		return fmt.Errorf("the machine %q needs a speed from %g to %g steps a second, and no figure below 0", m.Name, leastSpeed, mostSpeed)
	}
	return nil
}
