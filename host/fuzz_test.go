package host_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"wrun/abi"
	"wrun/host"
	"wrun/host/internal/guest/guesttest"
)

// The memory of the module that plays a script of MPI calls. None of it is null in either layout.
const (
	argvAt     = abi.NullGuard + 0x0010
	handlesAt  = abi.NullGuard + 0x0400 // a few of each kind, where calls leave new ones
	numbersAt  = abi.NullGuard + 0x1000 // small numbers of 4 bytes
	extremesAt = abi.NullGuard + 0x1800 // numbers of 8 bytes, some of them huge
	stringsAt  = abi.NullGuard + 0x2000
	resultsAt  = abi.NullGuard + 0x4000
	buffersAt  = abi.NullGuard + 0x8000
	scriptAt   = abi.NullGuard + 0x10000 // argv[1]: for each call, its number and its arguments, 8 bytes each
	shortcutAt = abi.NullGuard + 0x30000
	memoryEnd  = abi.NullGuard + 0x40000

	scriptArgs = 16
	indirect   = 0x7e << 56 // marks an argument that is to be loaded from the address in its low half
)

var (
	numbers  = []int32{1, 2, 0, 1, 1, 0, 3, -1}
	extremes = []int64{1, 0, 2, 1 << 32, 1, -1 << 32, 1 << 62, 1, 1<<63 - 9, 0, -1 << 63, 8, buffersAt, 1}
)

// dataSegment spells integers as a data segment of a memory whose addresses have the type $P.
func dataSegment(at int, integers any) string {
	data, _ := binary.Append(nil, binary.LittleEndian, integers)
	var text strings.Builder
	for _, b := range data {
		fmt.Fprintf(&text, `\%02x`, b)
	}
	return fmt.Sprintf(`(data ($P.const %d) "%s")`, at, &text)
}

// player returns that module.
func player(t testing.TB, layout abi.Layout, calls []abi.Call) []byte {
	var imports, wrappers, table strings.Builder
	types := strings.NewReplacer("i", " i32", "I", " i64", "F", " f64")
	for i, c := range calls {
		params, result := c.Signature()
		params = layout.Types(params)
		fmt.Fprintf(&imports, "(import %q \"MPI_%s\" (func $c%d (param%s) (result%s)))\n",
			layout.ImportModule, c.Name, i, types.Replace(params), types.Replace(result))
		fmt.Fprintf(&wrappers, "(func $w%d", i)
		for k, letter := range params {
			fmt.Fprintf(&wrappers, " (call $arg%c ($P.const %d))", letter, 8+8*k)
		}
		fmt.Fprintf(&wrappers, " (call $c%d) drop)\n", i)
		fmt.Fprintf(&table, " $w%d", i)
	}
	text := fmt.Sprintf(`(module %s
  (import "wasi_snapshot_preview1" "args_get" (func $args (param i32 i32) (result i32)))
  (memory $INDEX %[4]d) (table funcref (elem %[2]s)) (global $at (mut $P) ($P.const %[5]d)) %[3]s %[6]s
  (data ($P.const %[7]d) "external32\00\00\00\00\00\00native\00\00\00\00\00\00\00\00\00\00mpi://WORLD")
  (func $argI (param $offset $P) (result i64) (local $at $P) (local $v i64)
    (local.set $at ($P.add (global.get $at) (local.get $offset)))
    (local.set $v (i64.load (local.get $at)))
    (if (result i64) (i64.eq (i64.shr_u (local.get $v) (i64.const 56)) (i64.const 0x7e))
      (then (i64.load32_s ($LOAD32 (local.get $at)))) (else (local.get $v))))
  (func $argi (param $P) (result i32) (i32.wrap_i64 (call $argI (local.get 0))))
  (func (export "wrun_alloc") (param $P $P) (result $P)
    ($P.shl (memory.grow ($P.add ($P.shr_u (local.get 0) ($P.const 16)) ($P.const 1))) ($P.const 16)))
  (func (export "wrun_free") (param $P))
  (func (export "wrun_shortcut") (result $P) ($P.const %[8]d))
  (func (export "wrun_callback") (param i32 $P $P $P $P $P $P $P) (result i32) (i32.const 0))
  (func (export "_start")
    (drop (call $args (i32.const %[9]d) (i32.const %[11]d)))
    (loop $next
      (call_indirect (i32.load (global.get $at)))
      (global.set $at ($P.add (global.get $at) ($P.const %[10]d)))
      (br $next))))`, &imports, &table, &wrappers, memoryEnd>>16, scriptAt,
		dataSegment(numbersAt, numbers)+dataSegment(extremesAt, extremes), stringsAt, shortcutAt, argvAt, 8+8*scriptArgs,
		scriptAt-len("player\x00"))
	widths := strings.NewReplacer("$P", "i32", "$INDEX", "", "$LOAD32", "i32.load")
	if layout == abi.Wasm64 {
		widths = strings.NewReplacer("$P", "i64", "$INDEX", "i64", "$LOAD32", "i64.load32_u")
	}
	return guesttest.Wat(t, widths.Replace(text))
}

// scripter writes calls whose arguments mostly make sense, so that they get past the first checks.
type scripter struct {
	*rand.Rand
	own    *scripter // if set, it now and then gives an argument in which this rank differs from the others
	layout abi.Layout
	calls  []abi.Call
	script []byte
}

var usualHandles = map[string][]int64{
	"Comm": {abi.CommWorld, abi.CommWorld, abi.CommSelf}, "Group": {abi.GroupEmpty}, "Info": {abi.InfoNull},
	"Datatype": {abi.TypeInt, abi.TypeInt, abi.TypeByte, abi.TypeDoubleInt}, "Op": {abi.OpSum, abi.OpReplace, abi.NoOp},
	"Errhandler": {abi.ErrorsReturn}, "Request": {abi.RequestNull}, "Win": nil, "File": nil, "Message": nil, "Session": nil,
}

var handleKinds = []string{"Comm", "Group", "Info", "Datatype", "Op", "Errhandler", "Request", "Win", "File", "Message", "Session"}

func (s *scripter) handleAt(kind string, i int) int64 {
	return int64(handlesAt + 64*slices.Index(handleKinds, kind) + s.layout.PointerSize*i)
}

func (s *scripter) pick(values ...int64) int64 { return values[s.IntN(len(values))] }

func (s *scripter) argument(p abi.Param) int64 {
	usual, isHandle := usualHandles[p.Type]
	switch {
	case s.IntN(25) == 0:
		return s.pick(0, 1, -1, -2, -3, 1<<20, 1<<31-1, -1<<31, memoryEnd-4, 1<<32, 1<<61, 1<<62, 1<<63-1, -1<<63,
			1<<32+buffersAt, -1<<32+resultsAt, 1<<32+abi.TypeInt,
			indirect|s.handleAt(handleKinds[s.IntN(len(handleKinds))], 0))
	case isHandle && p.Direction != abi.ByValue:
		return s.handleAt(p.Type, s.IntN(3))
	case isHandle && (usual == nil || s.IntN(2) == 0):
		return indirect | s.handleAt(p.Type, s.IntN(3))
	case isHandle:
		return s.pick(usual...)
	case p.Type == "buffer" || p.Type == "pointer" && p.Direction == abi.ByValue:
		return buffersAt + s.pick(0, 1, 256, 4096, 8192)
	case p.Direction == abi.In && p.Type == "string":
		return stringsAt + s.pick(0, 16, 32)
	case p.Direction == abi.In && (p.Wide() || p.Type == "Aint" && s.layout == abi.Wasm64):
		return extremesAt + 8*s.Int64N(int64(len(extremes)-1))
	case p.Direction == abi.In && p.Type != "Status":
		return numbersAt + 4*s.Int64N(6)
	case p.Direction != abi.ByValue:
		return resultsAt + 32*s.Int64N(4)
	case strings.Contains(p.Type, "function"):
		return 16
	case (p.Wide() || p.Type == "Aint") && s.IntN(5) == 0:
		return s.pick(extremes...)
	case p.Name == "lock_type":
		return s.pick(abi.LockShared, abi.LockExclusive)
	case p.Name == "amode":
		return abi.ModeCreate | abi.ModeRdwr
	case p.Name == "assert":
		return 0
	case strings.Contains(p.Name, "size"):
		return s.pick(0, 2, 64, 1000)
	}
	return s.pick(0, 0, 1, 1, 1, 2)
}

// add writes a call with the arguments given, and makes up the rest.
func (s *scripter) add(name string, given ...int64) {
	i := slices.IndexFunc(s.calls, func(c abi.Call) bool { return c.Name == name })
	var record [1 + scriptArgs]int64
	record[0] = int64(i)
	for k, p := range s.calls[i].Params {
		record[1+k] = s.argument(p)
		if s.own != nil && p.Type != "Comm" && s.own.IntN(6) == 0 {
			record[1+k] = s.own.argument(p)
		}
	}
	copy(record[1:], given)
	s.script, _ = binary.Append(s.script, binary.LittleEndian, record[:])
}

func (s *scripter) write(rank int64) string {
	s.add("Init", 0, 0)
	s.add("Comm_set_errhandler", abi.CommWorld, abi.ErrorsReturn)
	s.add("Comm_set_errhandler", abi.CommSelf, abi.ErrorsReturn)
	s.add("Comm_group", abi.CommWorld, s.handleAt("Group", 0))
	s.add("Win_create", buffersAt, 256, 4, abi.InfoNull, abi.CommWorld, s.handleAt("Win", 0))
	s.add("Win_allocate", 256, 4, abi.InfoNull, abi.CommWorld, resultsAt, s.handleAt("Win", 1))
	s.add("Win_create_dynamic", abi.InfoNull, abi.CommWorld, s.handleAt("Win", 2))
	s.add("Win_attach", indirect|s.handleAt("Win", 2), buffersAt, 256)
	s.add("Win_lock_all", 0, indirect|s.handleAt("Win", s.IntN(3)))
	s.add("Comm_split", abi.CommWorld, min(rank, 1), 0, s.handleAt("Comm", 0))
	s.add("Intercomm_create", indirect|s.handleAt("Comm", 0), 0, abi.CommWorld, 1-min(rank, 1), 0, s.handleAt("Comm", 1))
	s.add("Cart_create", abi.CommWorld, 1, numbersAt+24, numbersAt, 0, s.handleAt("Comm", 2))
	s.add("Type_vector", 2, 1, 3, abi.TypeInt, s.handleAt("Datatype", 0))
	s.add("Type_commit", s.handleAt("Datatype", 0))
	s.add("Op_create", 16, 0, s.handleAt("Op", 0))
	// Calls of one chapter follow one another, so that they meet what the others have left.
	chapter, apart := s.calls[s.IntN(len(s.calls))].Chapter, s.IntN(2) == 0
	made := "Win"
	for range 400 {
		// Windows start with a fatal handler, and a datatype is no use until it is committed.
		for i := 0; made != "" && i < 3; i++ {
			switch made {
			case "Win":
				s.add("Win_set_errhandler", indirect|s.handleAt(made, i), abi.ErrorsReturn)
			case "Datatype":
				s.add("Type_commit", s.handleAt(made, i))
			}
		}
		c := s.calls[s.IntN(len(s.calls))]
		for near := s.IntN(2) == 0; near && c.Chapter != chapter; {
			c = s.calls[s.IntN(len(s.calls))]
		}
		made = ""
		if (mayEndTheRun.MatchString(c.Name) || apart && meetsOthers.MatchString(c.Name)) && s.IntN(30) > 0 {
			continue
		}
		s.add(c.Name)
		if len(c.Params) > 0 && c.Params[len(c.Params)-1].Direction == abi.Out {
			made = c.Params[len(c.Params)-1].Type
		}
		if len(s.script) > 120<<10 {
			break
		}
	}
	s.add("Abort", abi.CommWorld, 0)
	return string(s.script)
}

var (
	mayEndTheRun = regexp.MustCompile(`^(Abort|Finalize|Recv|Ssend|Sendrecv|M?[Pp]robe|Wait|Win_wait|Intercomm_create|Session_)`)
	// When such a call fails on one rank alone, the others wait for ever.
	meetsOthers = regexp.MustCompile(`^(All[grt]|Bar|Bcast|Exscan|Gather|Neighbor|Reduce|Sca|Win_(all|create|free|start)|` +
		`Comm_(create|dup|split|disc)|Cart_(create|sub)|(Dist_g|G)raph_create|Intercomm|File_(close|set_|.*_ordered))`)
)

// FuzzMPICalls has three ranks make random MPI calls, with either layout or with both.
// They may end in any way but a fault of wrun's or a hang.
func FuzzMPICalls(f *testing.F) {
	for seed := range uint64(36) {
		f.Add(seed)
	}
	calls := slices.DeleteFunc(abi.Calls(), func(c abi.Call) bool { return c.Has(abi.Guest) || strings.HasPrefix(c.Chapter, "Out of scope") })
	layouts := []abi.Layout{abi.Wasm32, abi.Wasm64}
	modules, cache := [][]byte{player(f, layouts[0], calls), player(f, layouts[1], calls)}, f.TempDir()
	f.Fuzz(func(t *testing.T, seed uint64) {
		job := host.Job{
			Grants:   []host.Grant{{Host: t.TempDir(), Guest: "."}},
			Limits:   host.Limits{Timeout: time.Minute, Memory: 64 << 20, Write: 1 << 20},
			CacheDir: cache,
			Stderr:   t.Output(),
		}
		for rank := range uint64(3) {
			version := [][3]int{{0, 0, 0}, {1, 1, 1}, {1, 0, 1}}[seed/12%3][rank]
			s := scripter{Rand: rand.New(rand.NewPCG(seed, 0)), layout: layouts[version], calls: calls}
			if seed%2 == 1 {
				s.own = &scripter{Rand: rand.New(rand.NewPCG(seed, 1+rank)), layout: s.layout}
			}
			program := host.Program{Name: "player", Args: []string{s.write(int64(rank))}, Module: modules[version], Ranks: 1}
			job.Programs = append(job.Programs, program)
		}
		switch seed / 2 % 6 {
		case 1:
			job.Cluster.Nodes = 2
		case 2:
			job.Cluster.Nodes, job.ShareAcrossHosts = 3, true
		case 3:
			job.Seed = &seed
		case 4:
			job.Check = true
		case 5:
			job.Cluster.Nodes, job.Check, job.Trace = 2, true, true
		}
		result, err := host.Run(t.Context(), job)
		if err != nil {
			t.Fatal(err)
		}
		// A trap is no fault: a call may be told to write over the script.
		if v := result.Verdict; v == host.Timeout || v == host.NodeLost {
			t.Fatal(result.Message)
		}
		t.Log(result.Ranks[0].Steps, result.Message)
	})
}
