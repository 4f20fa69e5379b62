package record

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"pgregory.net/rapid"

	"wrun/host/internal/guest/memory"
	"wrun/host/internal/job"
	"wrun/host/internal/module/rewrite"
	"wrun/host/internal/module/wasmtest"
	"wrun/host/internal/mpi/datatype"
)

// instruction is a way to access memory. Its text has the address's place as %s.
type instruction struct {
	text  string
	width int
	write bool
}

func instructions() (plain, others []instruction) {
	add := func(list *[]instruction, format string, write bool, names string, widths ...int) {
		for i, name := range strings.Fields(names) {
			kind, _, _ := strings.Cut(name, ".")
			value := map[bool]string{false: "(" + kind + ".const 1)", true: "(v128.const i64x2 1 2)"}[kind == "v128"]
			*list = append(*list, instruction{strings.NewReplacer("OP", name, "VALUE", value).Replace(format), widths[i], write})
		}
	}
	add(&plain, "(drop (OP offset=3 %s))", false, `i32.load i64.load f32.load f64.load i32.load8_s i32.load8_u i32.load16_s i32.load16_u
		i64.load8_s i64.load8_u i64.load16_s i64.load16_u i64.load32_s i64.load32_u v128.load v128.load8x8_s v128.load32x2_u
		v128.load8_splat v128.load16_splat v128.load32_splat v128.load64_splat v128.load32_zero v128.load64_zero`,
		4, 8, 4, 8, 1, 1, 2, 2, 1, 1, 2, 2, 4, 4, 16, 8, 8, 1, 2, 4, 8, 4, 8)
	add(&plain, "(OP offset=3 %s VALUE)", true, "i32.store i64.store f32.store f64.store i32.store8 i32.store16 i64.store8 i64.store16 i64.store32 v128.store",
		4, 8, 4, 8, 1, 2, 1, 2, 4, 16)
	add(&plain, "(drop (OP offset=3 0 %s VALUE))", false, "v128.load8_lane v128.load16_lane v128.load32_lane v128.load64_lane", 1, 2, 4, 8)
	add(&plain, "(OP offset=3 0 %s VALUE)", true, "v128.store8_lane v128.store16_lane v128.store32_lane v128.store64_lane", 1, 2, 4, 8)

	add(&others, "(drop (OP offset=3 %s))", false, "i32.atomic.load i64.atomic.load16_u i64.atomic.load32_u", 4, 2, 4)
	add(&others, "(OP offset=3 %s VALUE)", true, "i64.atomic.store i32.atomic.store8", 8, 1)
	add(&others, "(drop (OP offset=3 %s VALUE))", true, "i32.atomic.rmw.add i64.atomic.rmw8.and_u i32.atomic.rmw16.xchg_u", 4, 1, 2)
	add(&others, "(drop (OP offset=3 %s VALUE VALUE))", true, "i64.atomic.rmw.cmpxchg i64.atomic.rmw32.cmpxchg_u", 8, 4)
	add(&others, "(OP (i32.add %s (i32.const 3)) (i32.const 0) (i32.const 7))", true, "memory.fill", 7)
	add(&others, "(OP 0 (i32.add %s (i32.const 3)) (i32.const 0) (i32.const 5))", true, "memory.init", 5)
	add(&others, "(OP (i32.add %s (i32.const 3)) (i32.const 0) (i32.const 9))", true, "memory.copy", 9)
	add(&others, "(OP (i32.const 0) (i32.add %s (i32.const 3)) (i32.const 9))", false, "memory.copy", 9)
	return plain, others
}

// Of the 64 KiB that the test's modules use, these are watched.
const watchedFrom, watchedTo = 20_000, 40_000

// lazyMemory spares each run the clearing of the room between a memory and its shadow.
type lazyMemory struct{ *memory.Linear }

func (m lazyMemory) Reallocate(size uint64) []byte { return m.Whole()[:size] }
func (lazyMemory) Free()                           {}

// run runs a module's function f with a short turn, and gives the watched bytes that it touched.
func run(t wasmtest.TB, text string) byteSets {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
	}
	m, err := rewrite.Rewrite(wasmtest.Text(t, `(module (memory 1) (data "hello") (func (export "f") (local $i i32) `+text+`))`), rewrite.Options{Check: true})
	must(err)
	ctx := context.Background()
	runtime := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().WithCoreFeatures(rewrite.Features))
	defer runtime.Close(ctx)
	var r *Recorder
	var guest api.Module
	got := byteSets{}
	drain := func() { r.Drain(got.addAll) }
	yield := func() { guest.ExportedGlobal(rewrite.BudgetExport).(api.MutableGlobal).Set(3000) }
	serve := func(_ uint32, _, _, _, _ uint64) uint64 {
		drain()
		return 0
	}
	_, err = runtime.NewHostModuleBuilder(rewrite.YieldModule).
		NewFunctionBuilder().WithFunc(yield).Export(rewrite.YieldName).
		NewFunctionBuilder().WithFunc(serve).Export(rewrite.CheckName).Instantiate(ctx)
	must(err)
	reserved, err := memory.Reserve(rewrite.ShadowAt + memory.PageSize)
	must(err)
	defer reserved.Release()
	spare, err := memory.Reserve(SpareSize)
	must(err)
	defer spare.Release()
	ticks := func() uint32 { return uint32(guest.ExportedGlobal(rewrite.TicksExport).Get()) }
	r = New(Program{m.Walks, func(job.Site) job.Site { return 1 }}, reserved.Whole(), spare.Whole(), ticks, drain)
	r.Watch(watchedFrom, watchedTo, true)
	untouched := experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return lazyMemory{reserved} })
	guest, err = runtime.Instantiate(experimental.WithMemoryAllocator(ctx, untouched), m.Binary)
	must(err)
	_, err = guest.ExportedFunction("f").Call(ctx)
	must(err)
	drain()
	return got
}

// compare checks that got has all of want's watched bytes, and no byte that want has not.
func compare(t wasmtest.TB, got, want byteSets, text string) {
	for _, s := range []source{sourceAt(1, false), sourceAt(1, true)} {
		for at := watchedFrom - 1000; at < 1<<16; at++ {
			has, should := at < len(got[s]) && got[s][at], at < len(want[s]) && want[s][at]
			if has != should && (has || at >= watchedFrom && at < watchedTo) {
				t.Fatalf("%v: byte %d is recorded: %v\n%s", s, at, has, text)
			}
		}
	}
}

func TestEveryInstructionIsRecorded(t *testing.T) {
	plain, others := instructions()
	text, want := "", byteSets{}
	for i, in := range append(plain, others...) {
		at := watchedFrom + 32*i
		text += fmt.Sprintf(in.text+"\n", fmt.Sprintf("(i32.const %d)", at-3))
		want.add(sourceAt(1, in.write), solid(at, in.width))
	}
	// Only the last byte of one, and the first of the other, is watched.
	text += fmt.Sprintf("(drop (v128.load (i32.const %d))) (drop (v128.load (i32.const %d)))", watchedFrom-15, watchedTo-1)
	want.add(sourceAt(1, false), datatype.Run{Addr: watchedFrom - 15, Len: 16, Count: 2, Stride: watchedTo - 1 - (watchedFrom - 15)})
	compare(t, run(t, text), want, text)
}

func TestAnArrayLoopIsOneWalk(t *testing.T) {
	for _, ending := range []string{"", "(br $out)"} {
		m, err := rewrite.Rewrite(wasmtest.Text(t, `(module (memory 1) (func (local $p i32) (block $out (loop $again
			(i32.store (local.get $p) (i32.load offset=4 (local.get $p)))
			(br_if $again (local.tee $p (i32.add (local.get $p) (i32.const 400))))`+ending+`))))`), rewrite.Options{Check: true})
		if err != nil || len(m.Walks) == 0 || slices.ContainsFunc(m.Walks, func(w rewrite.Walk) bool { return !w.First }) {
			t.Errorf("with %q: got %v, %v", ending, m.Walks, err)
		}
	}
}

// TestLoopsAreRecordedExactly tries loops that are walked, unrolled, left in the middle, and interrupted by a full log.
func TestLoopsAreRecordedExactly(t *testing.T) {
	plain, _ := instructions()
	rapid.Check(t, func(t *rapid.T) {
		iterations := rapid.SampledFrom([]int{1, 2, 9, 40, 1200}).Draw(t, "iterations")
		text, want := "", byteSets{}
		var statements []func() // each adds its bytes to want, once it is known where the loop ends
		leftAt := iterations    // the first iteration that does not get this far
		for range rapid.IntRange(1, 6).Draw(t, "statements") {
			in := rapid.SampledFrom(plain).Draw(t, "instruction")
			base := rapid.SampledFrom([]int{watchedFrom, 30_000, watchedTo}).Draw(t, "array") + rapid.IntRange(-20, 20).Draw(t, "offset")
			stride := rapid.SampledFrom([]int{0, 1, 4, -4, 16, -15}).Draw(t, "stride")
			index, scatter, every := "(local.get $i)", 0, 1
			switch rapid.IntRange(0, 5).Draw(t, "form") {
			case 0:
				index, scatter = "(i32.xor (local.get $i) (i32.const 5))", 5
			case 1:
				every = 3
			case 2:
				exit := rapid.IntRange(0, iterations).Draw(t, "exit")
				text += fmt.Sprintf("(br_if $out (i32.eq (local.get $i) (i32.const %d)))\n", exit)
				leftAt, iterations = min(leftAt, exit), min(iterations, exit+1)
			}
			statement := fmt.Sprintf(in.text, fmt.Sprintf("(i32.add (i32.mul %s (i32.const %d)) (i32.const %d))", index, stride, base-3))
			if every > 1 {
				statement = "(if (i32.eqz (i32.rem_u (local.get $i) (i32.const 3))) (then " + statement + "))"
			}
			text += statement + "\n"
			reached := leftAt
			statements = append(statements, func() {
				for i := 0; i < min(reached, iterations); i += every {
					want.add(sourceAt(1, in.write), solid(base+(i^scatter)*stride, in.width))
				}
			})
		}
		for _, model := range statements {
			model()
		}
		more := fmt.Sprintf("(i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const %d))", iterations)
		text = fmt.Sprintf(rapid.SampledFrom([]string{
			"(block $out (loop $again %s (br_if $again %s)))",
			"(block $out (loop $again %s (br_if $again %s) (br $out)))",
			"(loop $again (block $out %s (if %s (then (br $again)))))",
		}).Draw(t, "shape"), text, more)
		compare(t, run(t, text), want, text)
	})
}
