package wire

import (
	"math"
	"reflect"
	"testing"

	"wrun/host/internal/mpi/datatype"
)

// examples has a record of each kind, with no field left at zero.
var examples = []Record{
	&Message{math.MaxUint64, 1, 2, 3, 4, maxSize, 6, 7},
	&Accept{1, 2, 3, true},
	&Data{1},
	&Cancel{1, 2, 3, 4},
	&Credit{1, 2},
	&Piece{1, 2, math.MaxUint32, 4, true, true},
	&Access{1, 2, 3, Swap, 5, 6, 7, []datatype.Run{{Addr: 900, Len: 8, Count: 3, Stride: -16}}},
	&Reply{1},
	&Flush{1, true, 2},
	&Lock{1, 2, AllTargets, true, true, true, 3, 4},
	&Signal{1, 2, 3, true},
	&Fault{1, 2},
	&Update{1, []uint64{0, 5}, 2, []datatype.Run{{Addr: 1, Len: 2, Count: 1}}},
	&Observation{true, 1},
	&Clock{1, 2, 3},
	&Gaps{1, 2},
}

func TestEveryKindComesBackAsItWent(t *testing.T) {
	if len(examples) != len(blank)-1 {
		t.Fatalf("there are %d kinds and %d examples", len(blank)-1, len(examples))
	}
	for _, want := range examples {
		got, body, err := new(Parser).Parse(append(Append(nil, want), "body"...))
		if err != nil || !reflect.DeepEqual(got, want) || string(body) != "body" {
			t.Errorf("%#v came back as %#v with %q, %v", want, got, body, err)
		}
	}
}

func TestARecordThatIsCutShortIsRefused(t *testing.T) {
	for _, record := range examples {
		whole := Append(nil, record)
		for length := range whole {
			if got, _, err := new(Parser).Parse(whole[:length]); err == nil {
				t.Errorf("%d bytes of %#v gave %#v", length, record, got)
			}
		}
	}
}

func TestFieldsOutOfRangeAreRefused(t *testing.T) {
	access := func(run datatype.Run, runs int) Record {
		a := &Access{Runs: make([]datatype.Run, runs)}
		for i := range a.Runs {
			a.Runs[i] = run
		}
		return a
	}
	for name, record := range map[string]Record{
		"a negative size":    &Message{Size: -1},
		"too large a size":   &Credit{Bytes: maxSize + 1},
		"an empty run":       access(datatype.Run{Count: 1}, 1),
		"too long a run":     access(datatype.Run{Len: MaxBody + 1, Count: 1}, 1),
		"the least stride":   access(datatype.Run{Len: 1, Count: 2, Stride: math.MinInt}, 1),
		"too many runs":      access(datatype.Run{Len: 1, Count: 1}, MaxRuns+1),
		"a negative address": access(datatype.Run{Addr: -1, Len: 1, Count: 1}, 1),
	} {
		if got, _, err := new(Parser).Parse(Append(nil, record)); err == nil {
			t.Errorf("%s gave %#v", name, got)
		}
	}
}
