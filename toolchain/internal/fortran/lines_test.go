package fortran

import (
	"slices"
	"strings"
	"testing"
)

func TestOnlyStatementsThatRunAreMarked(t *testing.T) {
	const program = `subroutine s(a, n)
		real(kind=8) :: a(n), b = 1
		f(x, y) = x + y
		a(1) = 2 ! marked
		a(n) = 3 ! marked
		if (a(1) > 0) then ! marked
		else if (a(2) > 0) then ! marked
		end if
		mask: where (a > 0) ! marked
		a = 1
		end where mask
		where (a > 0) a = (1) ! marked
		10 format('a=', i5)
		select case (n) ! marked
		case (1)
		call t(a) ! marked
		end select
		contains
		subroutine inner
		g(x) = x
		end subroutine
		end`
	s, err := Read("a.f90", program, Options{})
	if err != nil {
		t.Fatal(err)
	}
	s.MarkLines()
	var got, want []int
	for _, place := range s.places {
		got = append(got, place.Line)
	}
	for i, line := range strings.Split(program, "\n") {
		if strings.HasSuffix(line, "! marked") {
			want = append(want, i+1)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("marked lines %v, want %v", got, want)
	}
}
