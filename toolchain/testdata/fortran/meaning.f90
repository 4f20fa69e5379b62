! Statements whose meaning is easy to get wrong. gfortran passes this too.
module checks
  implicit none
  character(3) :: names(2) = ['abc', 'def']
contains
  subroutine expect(what, got, want)
    character(*) :: what
    integer :: got(:), want(:)
    if (size(got) == size(want)) then
      if (all(got == want)) return
    end if
    print *, what, ': got', got, ', want', want
  end subroutine

  function reversed(x)
    integer :: x(:), reversed(size(x)), i
    do i = 1, size(x)
      reversed(i) = x(size(x) + 1 - i)
    end do
  end function

  subroutine from(lower, x, y, absent)
    integer :: lower, x(lower:), y(0:)
    integer, optional :: absent(:)
    call expect('dummy bounds', [lbound(x), x(lower), lbound(y), y(0), merge(1, 0, present(absent))], [lower, 3, 0, 3, 0])
  end subroutine

  integer function calls()
    integer, allocatable, save :: counts(:)
    character(2), save :: words(2)
    if (.not. allocated(counts)) then
      counts = [0]
      words = 'a'
    end if
    counts = counts + len_trim(words(2))
    calls = counts(1)
  end function
end module

program meaning
  use checks
  implicit none
  integer :: a(6), m(2, 3), halo(0:3), order(3), i, j, n, seed(64)
  integer, allocatable :: b(:), c(:, :)
  integer, pointer :: p(:), q(:), view(:, :)
  real :: r(3)
  character(4) :: word = 'soon'
  real(8) :: big

  a = [1, 2, 3, 4, 5, 6]
  a(2:6) = a(1:5)
  call expect('overlap', a, [1, 1, 2, 3, 4, 5])
  a = a(6:1:-1)
  a = a / a(4)
  call expect('element of the target', a, [2, 2, 1, 1, 0, 0])
  where (a(2:6) < 2) a(2:6) = a(1:5)
  call expect('where', a, [2, 2, 2, 1, 1, 0])
  a = reversed(a)
  call expect('function of the target', a, [0, 1, 1, 2, 2, 2])
  order = [3, 1, 2]
  order = order(order)
  b = a(order)
  call expect('vector subscripts', [order, b], [2, 3, 1, 1, 1, 0])
  allocate (p(3))
  p = [1, 2, 3]
  q => p(1:2)
  p(2:3) = q
  call expect('pointers', p, [1, 1, 2])

  i = 77
  forall (i=1:2, j=1:3) m(i, j) = 10 * i + j
  forall (j=2:3, j /= 0)
    m(1, j) = m(1, j - 1)
    m(2, j) = m(1, j)
  end forall
  call expect('forall', [m, i], [11, 21, 11, 11, 12, 12, 77])
  do concurrent(i=1:6, a(i) == 1)
    a(i) = 9
  end do
  call expect('do concurrent', a, [0, 9, 9, 2, 2, 2])

  n = 3
  do i = 1, n
    n = n + 1
  end do
  call expect('loop limit', [i, n], [4, 6])
  outer: do i = 1, n
    do j = 1, n
      if (i * j > 10) exit outer
    end do
  end do outer
  call expect('exit', [i, j], [2, 6])

  halo = [3, 1, 4, 1]
  call from(5, halo, halo)
  b = halo
  call expect('assigned bounds', [lbound(b), b(0)], [0, 3])
  deallocate (b)
  allocate (b, source=halo)
  call expect('source bounds', [lbound(b), b(0)], [0, 3])
  call expect('intrinsics', [maxloc(halo), cshift(halo, 1), pack(halo, halo > 1)], [3, 1, 4, 1, 3, 3, 4])
  m = reshape([1, 2, 3, 4, 5, 6], [2, 3])
  c = cshift(m, 1, dim=2)
  call expect('cshift', [c], [3, 4, 5, 6, 1, 2])
  c = transpose(m)
  call expect('new shape', [shape(c), c], [3, 2, 1, 3, 5, 2, 4, 6])

  n = 2
  c = 2 * reshape(a(1:4), [n, n])
  call expect('reshape in an expression', [c], [0, 18, 18, 4])
  allocate (q(6))
  q = a
  view(1:2, 1:3) => q
  view(0:, 5:) => view
  call expect('remapped pointer', [shape(view), view(0, 6), view(0, 7)], [2, 3, 9, 2])

  n = 700000021
  big = 3d10
  call expect('remainders', [modulo(-n, 10), int(modulo(-n * 100_8, 7_8)), int(modulo(big, 7d0)), int(aint(big * big) / 1d20)], [9, 0, 5, 9])
  call expect('powers and bits', [(-1)**(-n), ishftc(n, 2, 4), len(names(1) (n:2))], [-1, n, 0])
  call expect('complex', [nint(real(exp(cmplx(0, acos(-1.0) * n / n))))], [-1])
  n = calls()
  call expect('saved', [calls()], [2])
  order = 10 * calls()
  select case (calls())
  case (9)
  case (4)
    select case (names(1))
    case ('abc')
      select case (order(3))
      case default
        order = 0
      case (:5, 25:35)
        order(1) = calls()
      end select
    end select
  end select
  call expect('functions are called once', order, [5, 30, 30])

  seed = 7
  call random_seed(put=seed)
  call random_number(r)
  call random_seed(put=seed)
  call random_number(r(3:3))
  call expect('random', [count(r == r(1)), count(r >= 0 .and. r < 1)], [2, 3])

  word = 'late'
  write (word(3:3), '(i1)') 7
  call expect('initial value', [ichar(word(1:1)), index(word(2:), '7')], [ichar('l'), 2])

  n = 0
  do while (advance() < 3)
  end do
  call expect('host variable', [n], [3])
  print '(a)', 'ok'
contains
  integer function advance()
    n = n + 1
    advance = n
  end function
end program
