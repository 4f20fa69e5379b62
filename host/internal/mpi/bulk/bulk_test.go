package bulk

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"
)

func TestCopyIsTheBuiltIn(t *testing.T) {
	original := make([]byte, 50*Least)
	_, _ = rand.NewChaCha8([32]byte{}).Read(original)
	rapid.Check(t, func(t *rapid.T) {
		place, size := rapid.IntRange(0, 30*Least), rapid.OneOf(rapid.IntRange(Least-2, 2*Least), rapid.IntRange(15*Least, 20*Least))
		to, from, room, n := place.Draw(t, "to"), place.Draw(t, "from"), size.Draw(t, "room"), size.Draw(t, "n")
		got, want := bytes.Clone(original), bytes.Clone(original)
		Copy(got[to:][:room], got[from:][:n])
		copy(want[to:][:room], want[from:][:n])
		if !bytes.Equal(got, want) {
			t.Fatal("the copies differ")
		}
	})
}
