package mesh

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"syscall"
)

// Binding says where a node listens. The zero value is every interface and any free port.
type Binding struct {
	// Interface is an interface's name or a subnet such as 10.1.0.0/16. The node then uses
	// one address that matches, an IPv4 one if there is a choice.
	Interface string
	// FirstPort and LastPort bound the UDP port, unless both are 0.
	FirstPort, LastPort uint16
}

// Loopback is the Interface of nodes that all run on one machine.
const Loopback = "127.0.0.0/8"

// open returns a socket and the addresses, with their subnets, at which it listens.
func (b Binding) open() (*socket, []netip.Prefix, error) {
	addresses, err := b.addresses()
	if err != nil {
		return nil, nil, err
	}
	var local net.UDPAddr
	if b.Interface != "" {
		addresses = addresses[:1]
		local.IP = addresses[0].Addr().AsSlice()
	}
	for local.Port = int(b.FirstPort); local.Port <= int(b.LastPort); local.Port++ {
		conn, err := net.ListenUDP("udp", &local)
		if errors.Is(err, syscall.EADDRINUSE) {
			continue
		}
		if err != nil {
			return nil, nil, err
		}
		s, err := newSocket(conn)
		return s, addresses, err
	}
	return nil, nil, fmt.Errorf("every UDP port from %d to %d is in use", b.FirstPort, b.LastPort)
}

// addresses lists the machine's usable addresses that match the binding, IPv4 first.
func (b Binding) addresses() ([]netip.Prefix, error) {
	interfaces, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	subnet, _ := netip.ParsePrefix(b.Interface) // a name gives the zero subnet, which contains nothing
	var matches []netip.Prefix
	var all []string
	for _, iface := range interfaces {
		assigned, err := iface.Addrs()
		if err != nil || iface.Flags&net.FlagUp == 0 {
			continue
		}
		for _, address := range assigned {
			prefix, err := netip.ParsePrefix(address.String())
			// An IPv6 link-local address needs a zone, which means nothing on another host.
			if err != nil || prefix.Addr().Is6() && prefix.Addr().IsLinkLocalUnicast() {
				continue
			}
			all = append(all, iface.Name+" "+prefix.String())
			if b.Interface == "" || b.Interface == iface.Name || subnet.Contains(prefix.Addr()) {
				matches = append(matches, prefix)
			}
		}
	}
	switch {
	case len(all) == 0:
		return nil, errors.New("no network interface is up")
	case len(matches) == 0:
		return nil, fmt.Errorf("no network interface matches %q; there are: %s", b.Interface, strings.Join(all, ", "))
	}
	slices.SortStableFunc(matches, func(x, y netip.Prefix) int { return cmp.Compare(x.Addr().BitLen(), y.Addr().BitLen()) })
	return matches, nil
}

// byPromise sorts another node's addresses, the likeliest to work first.
func byPromise(theirs []netip.AddrPort, ours []netip.Prefix) []netip.AddrPort {
	const (
		neighbour = iota // on a subnet of ours
		routed
		alsoOurs // loopback, or a bridge such as docker0 that has the same address on every host
	)
	class := func(address netip.AddrPort) int {
		switch {
		case slices.ContainsFunc(ours, func(p netip.Prefix) bool { return p.Addr() == address.Addr() }):
			return alsoOurs
		case slices.ContainsFunc(ours, func(p netip.Prefix) bool { return p.Contains(address.Addr()) }):
			return neighbour
		}
		return routed
	}
	return slices.SortedStableFunc(slices.Values(theirs), func(x, y netip.AddrPort) int { return class(x) - class(y) })
}
