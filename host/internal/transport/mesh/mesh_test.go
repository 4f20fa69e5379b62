package mesh

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"go.uber.org/goleak"

	"wrun/host/internal/job"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func listen(t testing.TB, cfg Config) *Mesh {
	t.Helper()
	if cfg.Binding.Interface == "" {
		cfg.Binding.Interface = Loopback
	}
	m, err := Listen(cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { m.Close(t.Context()) })
	return m
}

// connect joins meshes, each of which is also said to be at the decoy addresses.
func connect(t testing.TB, meshes []*Mesh, decoys ...netip.AddrPort) {
	t.Helper()
	var contacts []Contact
	for _, m := range meshes {
		contacts = append(contacts, Contact{slices.Concat(decoys, m.Contact().Addresses), m.Contact().Key})
	}
	var all sync.WaitGroup
	for _, m := range meshes {
		all.Go(func() {
			if err := m.Connect(t.Context(), contacts); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
}

func joined(t testing.TB, nodes int, binding Binding) []*Mesh {
	t.Helper()
	var meshes []*Mesh
	for id := range job.NodeID(nodes) {
		meshes = append(meshes, listen(t, Config{Self: id, Nodes: nodes, Binding: binding}))
	}
	connect(t, meshes)
	return meshes
}

func ignore(job.NodeID, []byte) error { return nil }

func never(t testing.TB) func(*PeerError) { return func(err *PeerError) { t.Errorf("lost %v", err) } }

// records returns the same records of all sizes each time that it is asked for one pair of nodes.
func records(from, to job.NodeID) [][]byte {
	source := rand.NewChaCha8([32]byte{byte(from), byte(to)})
	sizes := rand.New(source)
	list := [][]byte{{}, make([]byte, job.MaxRecord)}
	for range 200 {
		record := make([]byte, sizes.IntN(1<<sizes.IntN(16)))
		_, _ = source.Read(record)
		list = append(list, record)
	}
	return list
}

// exchange has every node send to every other and close at once, and checks that all arrives in order.
func exchange(t *testing.T, meshes []*Mesh) {
	var all sync.WaitGroup
	for _, m := range meshes {
		all.Go(func() {
			self := m.identity.self
			got := make([][][]byte, len(meshes))
			m.Start(func(from job.NodeID, record []byte) error {
				got[from] = append(got[from], bytes.Clone(record))
				return nil
			}, never(t))
			var want Counts
			for to := range job.NodeID(len(meshes)) {
				if to == self {
					continue
				}
				for _, record := range records(self, to) {
					m.Send(to, record[:len(record)/3], record[len(record)/3:])
					want.Sent++
					want.Received++
				}
			}
			m.Close(t.Context())
			for from := range job.NodeID(len(meshes)) {
				if from != self && !slices.EqualFunc(got[from], records(from, self), bytes.Equal) {
					t.Errorf("node %d got other records than node %d sent (%d of them)", self, from, len(got[from]))
				}
			}
			if m.Counts() != want {
				t.Errorf("node %d counts %+v, want %+v", self, m.Counts(), want)
			}
		})
	}
	all.Wait()
}

func TestRecordsArriveInOrderBeforeCloseReturns(t *testing.T) {
	t.Run("IPv4", func(t *testing.T) { exchange(t, joined(t, 4, Binding{})) })
	t.Run("IPv6", func(t *testing.T) { exchange(t, joined(t, 2, Binding{Interface: "::1/128"})) })
}

func TestStrangersAreRefusedAndTheJobGoesOn(t *testing.T) {
	meshes := []*Mesh{listen(t, Config{Self: 0, Nodes: 2}), listen(t, Config{Self: 1, Nodes: 2})}
	contacts := []Contact{meshes[0].Contact(), meshes[1].Contact()}
	first := make(chan error)
	go func() { first <- meshes[0].Connect(t.Context(), contacts) }()
	// It has heard all that the launcher's channel carries.
	stranger := listen(t, Config{Self: 1, Nodes: 2})
	err := stranger.Connect(t.Context(), contacts)
	if _, ok := errors.AsType[*PeerError](err); !ok {
		t.Errorf("Connect = %v, want a refusal", err)
	}
	if err := errors.Join(meshes[1].Connect(t.Context(), contacts), <-first); err != nil {
		t.Fatal(err)
	}
	exchange(t, meshes)
}

func TestDifferentVersionsAreToldSo(t *testing.T) {
	older, newer := listen(t, Config{Self: 0, Nodes: 2, Version: "1"}), listen(t, Config{Self: 1, Nodes: 2, Version: "2"})
	contacts := []Contact{older.Contact(), newer.Contact()}
	ctx, cancel := context.WithCancel(t.Context())
	var waiting sync.WaitGroup
	waiting.Go(func() { _ = older.Connect(ctx, contacts) }) // only the dialler learns why
	err := newer.Connect(ctx, contacts)
	cancel()
	waiting.Wait()
	if !errors.Is(err, errVersion) {
		t.Errorf("Connect = %v, want %v", err, errVersion)
	}
}

func TestSilentAndWrongAddressesArePassedOver(t *testing.T) {
	silent, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	var meshes []*Mesh
	for id := range job.NodeID(3) {
		meshes = append(meshes, listen(t, Config{Self: id, Nodes: 3}))
	}
	connect(t, meshes, silent.LocalAddr().(*net.UDPAddr).AddrPort(), meshes[1].Contact().Addresses[0])
	exchange(t, meshes)
}

func TestAddressesOnOurSubnetComeFirstAndOurOwnLast(t *testing.T) {
	ours := []netip.Prefix{netip.MustParsePrefix("172.17.0.1/16"), netip.MustParsePrefix("10.0.0.1/24")}
	docker, far, near := netip.MustParseAddrPort("172.17.0.1:1"), netip.MustParseAddrPort("10.9.0.2:1"), netip.MustParseAddrPort("10.0.0.2:1")
	if got, want := byPromise([]netip.AddrPort{docker, far, near}, ours), []netip.AddrPort{near, far, docker}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBindingErrorsNameTheirCause(t *testing.T) {
	taken := listen(t, Config{Nodes: 1}).socket.port()
	for want, binding := range map[string]Binding{
		"is in use": {Interface: Loopback, FirstPort: taken, LastPort: taken},
		`no network interface matches "nowhere0"; there are: lo`: {Interface: "nowhere0"},
	} {
		if _, err := Listen(Config{Nodes: 1, Binding: binding}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Listen(%+v) = %v, want %q", binding, err, want)
		}
	}
}

func TestASlowReceiverStopsTheSender(t *testing.T) {
	meshes := joined(t, 2, Binding{})
	resume := make(chan struct{})
	meshes[0].Start(ignore, func(*PeerError) {}) // the test ends without goodbyes
	meshes[1].Start(func(job.NodeID, []byte) error { <-resume; return nil }, func(*PeerError) {})
	record, woken := make([]byte, job.MaxRecord), make(chan struct{}, 1)
	for sent := 0; ; sent += len(record) {
		if sent > 16<<20 {
			t.Errorf("there is still room after %d unread bytes", sent)
			break
		}
		meshes[0].Send(1, nil, record)
		if meshes[0].Room(1, func() { woken <- struct{}{} }) {
			continue
		}
		select {
		case <-woken:
			continue
		case <-time.After(300 * time.Millisecond):
		}
		defer func() { <-woken }()
		break
	}
	close(resume)
}

func TestLostAndMalformedPeersAreReported(t *testing.T) {
	for want, fault := range map[string]func(*Mesh){
		"node 1: it closed the connection":          func(m *Mesh) { hangUp(m.peers[0].conn) },
		"node 1: it sent a malformed record: what?": func(m *Mesh) { m.Send(0, []byte("?"), nil) },
	} {
		meshes := joined(t, 2, Binding{})
		lost := make(chan *PeerError, 1)
		meshes[0].Start(func(job.NodeID, []byte) error { return errors.New("what?") }, func(err *PeerError) { lost <- err })
		meshes[1].Start(ignore, func(*PeerError) {})
		fault(meshes[1])
		if got := <-lost; got.Error() != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCloseGivesUpOnANodeThatSaysNoGoodbye(t *testing.T) {
	meshes := joined(t, 2, Binding{})
	for _, m := range meshes {
		m.Start(ignore, func(*PeerError) {})
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	meshes[0].Close(ctx)
	<-meshes[1].peers[0].conn.Context().Done()
}

// FuzzFrames checks that whatever arrives, in whatever pieces, only its own bytes are delivered.
func FuzzFrames(f *testing.F) {
	f.Add([]byte("\x02\x00\x00\x00hi\x00\x00\x00\x00\xff\xff\xff\xff"))
	f.Add([]byte("\x01\x00\x02\x00too long"))
	f.Add([]byte("\x09\x00\x00\x00short"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		var again []byte
		err := readFrames(iotest.HalfReader(bytes.NewReader(stream)), func(record []byte) error {
			again = append(binary.LittleEndian.AppendUint32(again, uint32(len(record))), record...)
			return nil
		})
		if err == nil {
			again = binary.LittleEndian.AppendUint32(again, goodbye)
		}
		if !bytes.HasPrefix(stream, again) && !bytes.Contains(stream, binary.LittleEndian.AppendUint32(nil, pulse)) {
			t.Errorf("read %x out of %x", again, stream)
		}
	})
}
