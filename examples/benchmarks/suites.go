package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// suite is a table's rows, and how to measure them on one system.
type suite struct {
	name, unit string
	rows       []string
	measure    func(b *bench, sys system, s suite) (figures, error)
}

// figures is one run of a suite on one system, by row.
type figures struct {
	times  map[string]float64
	answer map[string]string // what a row computed, which all systems must agree on
}

// sampleRows are the rows of comm.c that are also timed from other languages.
var sampleRows = strings.Fields("put8-create sendrecv8 halo2k bcast8 bcast1m allreduce8 allreduce1m geomean")

var suites = []suite{
	{"node", "µs", strings.Fields(`put8 put8x64 get8 fetch-add put1m acc64k put8-create get8-create fetch-add-create put1m-create
		ticket-create busy-target-create fence pingpong8 pingpong1m barrier allreduce8 start`), communication("comm.c", 2)},
	{"everyday", "µs", strings.Fields(`put-column rget8 acc8 pscw halo2k isend8x64 halo-column sendrecv8 bcast8 bcast1m reduce8 allreduce1m
		iallreduce8 allgather1k alltoall1k iprobe wtime split win-allocate geomean`), communication("comm.c", 2)},
	{"families", "µs", strings.Fields(`ssend/8 ssend/256k bsend/8 persistent/8 persistent/256k probe/8 waitany/8 gather/8 gather/256k
		scatter/8 scatter/256k allgatherv/8 allgatherv/256k alltoallv/8 alltoallv/256k reduce/256k reduce-scatter/8 reduce-scatter/256k
		scan/8 scan/256k user-op/8 user-op/256k ibcast/8 ibcast/256k neighbor/8 neighbor/256k lock-get/8 lock-get/256k swap/8
		attach/8 file/8 file/256k pack/8 pack/256k type/8 dup/8 group/8 query/8 geomean`), communication("families.c", 2)},
	{"from-fortran", "µs", sampleRows, communication("calls.f90", 2)},
	{"from-go", "µs", sampleRows, fromGo},
	{"crowded", "µs", strings.Fields("ticket-create fence barrier allreduce8 pscw halo2k sendrecv8 bcast8 reduce8 alltoall1k start"), communication("comm.c", 40)},
	{"network", "µs", strings.Fields(`put8 put8x64 get8 fetch-add acc8 pingpong8 halo2k put1m bcast1m allreduce1m
		busy-target-create`), communication("comm.c", 2)},
	{"threads", "µs", strings.Fields("region barrier reduction dynamic critical task stencil stencil-one-thread"), hybrid(1, 2)},
	{"crowded-threads", "µs", strings.Fields("region barrier stencil"), hybrid(40, 8)},
	{"compute", "ms", strings.Fields("jacobi matmul mandelbrot histogram spmv recursion geomean"), serial("compute.c")},
	{"ordinary", "ms", strings.Fields("qsort map monte-carlo primes integral nbody life textbook-matmul text geomean"), serial("ordinary.cpp")},
	{"text", "ms", strings.Fields(`printf printf-int fprintf cout cout-int ofstream ofstream-int
		scanf fgets cin ifstream ifstream-int ifstream-double ifstream-string getline geomean`), serial("text.cpp", ".")},
	{"fortran", "ms", strings.Fields(`assign/small assign/large copy/small copy/large sections/small sections/large overlap/small overlap/large
		reductions/small reductions/large reduce-dim/small reduce-dim/large matmul/small matmul/large cshift/small cshift/large
		write read list-directed geomean`), serial("arrays.f90")},
	{"programs", "ms", strings.Fields("stencil/2 stencil/40 hash-table/2 hash-table/40 sample-sort/2 sample-sort/40"), programs},
}

// parse reads lines of a row's name, its time and, optionally, its answer.
func parse(stdout string) figures {
	f := figures{map[string]float64{}, map[string]string{}}
	for line := range strings.Lines(stdout) {
		if words := strings.Fields(line); len(words) >= 2 {
			if time, err := strconv.ParseFloat(words[1], 64); err == nil {
				f.answer[words[0]] = strings.Join(words[2:], " ")
				f.times[words[0]] = time
			}
		}
	}
	return f
}

// addMean adds the geometric mean of the rows as one more.
func (f figures) addMean() {
	f.times["geomean"] = geometricMean(slices.Collect(maps.Values(f.times)))
}

// startUp is the time of the shortest whole job, in seconds.
func (b *bench) startUp(sys system, ranks int) (float64, error) {
	var times []float64
	for range 3 {
		o, err := b.job(sys, "benchmarks/programs/start.c", ranks)
		if err != nil {
			return 0, err
		}
		times = append(times, o.elapsed.Seconds())
	}
	return median(times), nil
}

func communication(source string, ranks int) func(*bench, system, suite) (figures, error) {
	return func(b *bench, sys system, s suite) (figures, error) {
		o, err := b.job(sys, "benchmarks/programs/"+source, ranks, s.rows...)
		if err != nil {
			return figures{}, err
		}
		f := parse(o.stdout)
		f.addMean()
		if !slices.Contains(s.rows, "start") {
			return f, nil
		}
		start, err := b.startUp(sys, ranks)
		f.times["start"] = start * 1e6
		return f, err
	}
}

// fromGo sets a Go program under wrun beside C under the peers, which have no Go binding.
func fromGo(b *bench, sys system, s suite) (figures, error) {
	if sys.name != "wrun" {
		return communication("comm.c", 2)(b, sys, s)
	}
	o, err := execute(".", b.wrun, "-n", "2", "./examples/go/calls")
	f := parse(o.stdout)
	f.addMean()
	return f, err
}

// serial measures a program that runs on one rank, and times its own rows.
func serial(source string, args ...string) func(*bench, system, suite) (figures, error) {
	return func(b *bench, sys system, s suite) (figures, error) {
		o, err := b.job(sys, "benchmarks/programs/"+source, 1, args...)
		// The rows come last, after whatever text the program prints to time that.
		lines := strings.Split(strings.TrimSpace(o.stdout), "\n")
		rows := len(s.rows) - 1
		f := parse(strings.Join(lines[max(len(lines)-rows, 0):], "\n"))
		f.addMean()
		return f, err
	}
}

// programs times whole examples. It takes the start-up off, which would only flatter wrun.
func programs(b *bench, sys system, s suite) (figures, error) {
	sizes := map[string]string{"stencil": "10000", "hash-table": "10000000", "sample-sort": "4000000"}
	f := parse("")
	for _, row := range s.rows {
		name, count, _ := strings.Cut(row, "/")
		ranks, _ := strconv.Atoi(count)
		if sys.name == "MPICH" && ranks > 2 {
			continue // it does not finish
		}
		start, err := b.startUp(sys, ranks)
		if err != nil {
			return f, err
		}
		switch o, err := b.job(sys, name+"/"+name+".c", ranks, sizes[name]); {
		case err == nil:
			f.times[row] = (o.elapsed.Seconds() - start) * 1e3
			f.answer[row] = o.stdout
		case !errors.Is(err, errTooSlow):
			return f, err
		}
	}
	return f, nil
}

// growth prints how wrun's time and memory change when one thing grows tenfold.
func (b *bench) growth(w io.Writer) error {
	wrun := b.systems(suite{})[0]
	fmt.Fprintln(w, "| What | Size | ms | Peak MB | Size ×10: ms | Peak MB | Size ×100: ms | Peak MB |\n|---|--:|--:|--:|--:|--:|--:|--:|")
	for _, row := range []struct {
		what string
		size int
	}{
		{"ranks", 100}, {"messages", 10_000}, {"receives", 10_000}, {"waitany", 1000}, {"testsome", 1000},
		{"regions", 2000}, {"windows", 1000}, {"bytes", 10_000_000},
	} {
		fmt.Fprintf(w, "| %s | %d |", row.what, row.size)
		for size := row.size; size <= 100*row.size; size *= 10 {
			var times, peaks []float64
			for range b.runs {
				ranks := 2
				if row.what == "ranks" {
					ranks = size
				}
				o, err := b.job(wrun, "benchmarks/programs/growth.c", ranks, row.what, strconv.Itoa(size))
				if err != nil {
					return err
				}
				ms := parse(o.stdout).times[row.what] / 1e3
				if row.what == "ranks" {
					ms = o.elapsed.Seconds() * 1e3
				}
				times = append(times, ms)
				peaks = append(peaks, float64(o.peak)/1024)
			}
			fmt.Fprintf(w, " %s | %.0f |", short(median(times)), median(peaks))
		}
		fmt.Fprintln(w)
	}
	return nil
}

// hybrid measures threads.c on so many ranks, of so many threads each.
func hybrid(ranks, threads int) func(*bench, system, suite) (figures, error) {
	return func(b *bench, sys system, _ suite) (figures, error) {
		o, err := b.job(sys, "benchmarks/programs/threads.c", ranks, strconv.Itoa(threads))
		return parse(o.stdout), err
	}
}
