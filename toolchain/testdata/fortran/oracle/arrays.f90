! Array expressions that flang turns into loops, with bounds that do not start at 1 and with sides that overlap.
program arrays
  implicit none
  type :: particle
    integer :: id
    character(4) :: name
  end type
  integer, target :: ring(-1:3), grid(0:2, 2:4), left(3), right(3)
  integer, pointer :: old(:), new(:), spare(:), flat(:, :)
  integer, allocatable :: grown(:)
  type(particle) :: cloud(3)
  real :: u(4)
  real(8) :: pi
  integer :: i, j

  ring = [2, 7, 1, 8, 3]
  grid = reshape([(i*i, i=1, 9)], shape(grid))
  print *, cshift(ring, 2), eoshift(ring, -1, 9)
  print *, cshift(grid, [1, 0, -1], 2), eoshift(grid, 1, dim=1)
  print *, maxloc(ring), minloc(grid), maxloc(grid, 1), findloc(ring, 8), sum(grid, 2), count(grid > 10, 1)
  print *, matmul(grid, transpose(grid)), dot_product(grid(1, :), ring(0:2))
  ring(0:) = ring(:2)
  ring = ring(3:-1:-1)
  where (ring(0:) > 1) ring(0:) = ring(:2) + 10
  forall (i=0:2, j=0:2) grid(i, j + 2) = grid(j, i + 2)
  ring([3, 1]) = ring([1, 3])
  print *, ring, grid

  left = 1
  right = 2
  old => left
  new => right
  do i = 1, 3
    new = old*3
    spare => old
    old => new
    new => spare
  end do
  flat(0:0, 5:7) => old
  print *, old, new, lbound(flat), flat(0, 6)

  grown = [integer ::]
  do i = 1, 4
    grown = [grown, i, size(grown)]
  end do
  print *, grown, pack(grown, mod(grown, 2) == 0)

  cloud = [particle(1, 'one'), particle(2, 'two'), particle(3, 'six')]
  cloud(1:3:2)%name(1:1) = '*'
  call double(cloud%id)
  print *, cloud%name, cloud%id

  u = [0.1, 0.2, 2.5, -2.5]
  pi = 4*atan(1.0)
  print *, sum(dble(u)), pi, nint(u), nint(u*1e9, 8), nint(pi, 2), floor(u), modulo(u, 2.0)
  print '(8f9.4)', sqrt(cmplx(u(3), u(4))), exp(cmplx(pi, 1, 8))/cmplx(u(3), 1, 8), cmplx(u(1), 1)**3, abs(cmplx(u(3), u(4))), pi**i
  call large_locals(3000000)
contains
  subroutine double(values)
    integer, intent(inout) :: values(3)
    values = 2*values
  end subroutine

  ! Each of these is larger than the stack.
  subroutine large_locals(n)
    integer, intent(in) :: n
    real(8) :: fixed(2000000), automatic(n)
    fixed = 1
    automatic = 2
    call touch(fixed, automatic)
    print *, sum(fixed), sum(automatic)
  end subroutine
end program

subroutine touch(a, b)
  real(8) :: a(*), b(*)
  a(2) = b(2)
end subroutine
