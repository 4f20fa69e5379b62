! Fortran benchmark: array statements, intrinsics and formatted transfers, on small and on large arrays.
! Prints "row milliseconds checksum"; checksums must agree between builds.
program arrays
  implicit none
  integer, parameter :: work = 30000000 ! elements that a row handles, whatever the size
  integer(8) :: start

  call run('/small', 8)
  call run('/large', 500)
  call transfer_text()
contains
  subroutine run(suffix, n)
    character(*), intent(in) :: suffix
    integer, intent(in) :: n
    real(8), allocatable :: a(:, :), b(:, :), c(:, :), v(:)
    real(8) :: total
    integer :: i, turns

    turns = work/n**2
    a = reshape([(mod(i, 7), i=1, n**2)], [n, n])
    b = transpose(a)
    c = a

    call system_clock(start)
    do i = 1, turns
      c = a + 0.5d0*b
      call touch(c, a)
    end do
    call report('assign'//suffix, c(2, 3))

    do i = 1, turns
      c = a
      call touch(c, a)
    end do
    call report('copy'//suffix, c(2, 3))

    do i = 1, turns
      c(2:n - 1, 2:n - 1) = 0.25d0*(a(:n - 2, 2:n - 1) + a(3:, 2:n - 1) + a(2:n - 1, :n - 2) + a(2:n - 1, 3:))
      c(1, :) = b(n, :)
      call touch(c, a)
    end do
    call report('sections'//suffix, c(2, 3))

    do i = 1, turns
      c(2:, :) = c(:n - 1, :)
      call touch(c, a)
    end do
    call report('overlap'//suffix, c(2, 3))

    total = 0
    do i = 1, turns/2
      total = total + sum(a) + maxval(abs(b)) + count(a > 3) + dot_product(a(:, 1), b(:, 2))
      call touch(c, a)
    end do
    call report('reductions'//suffix, total)

    do i = 1, turns/2
      v = sum(a, dim=1) + maxval(b, dim=2)
      call touch(c, a)
    end do
    call report('reduce-dim'//suffix, v(2))

    do i = 1, max(4*turns/n, 3)
      c = matmul(a, b)
      call touch(c, a)
    end do
    call report('matmul'//suffix, c(2, 3))

    do i = 1, turns/4
      c = cshift(a, 1, 1) + cshift(a, -1, 2)
      call touch(c, a)
    end do
    call report('cshift'//suffix, c(2, 3))
  end subroutine

  ! Makes each turn depend on the one before.
  subroutine touch(changed, read_next)
    real(8) :: changed(:, :), read_next(:, :)
    read_next(1, 1) = modulo(changed(2, 2), 5d0)
  end subroutine

  subroutine transfer_text()
    integer, parameter :: lines = 100000
    character(60) :: line
    real(8) :: x, total
    integer :: i, k, unit

    open (newunit=unit, file='arrays.txt', status='replace')
    call system_clock(start)
    do i = 1, lines
      write (unit, '(i8, f14.5, es16.7)') i, i*0.7371d0, 1d0/i
    end do
    call report('write', 0d0)

    rewind (unit)
    total = 0
    do i = 1, lines
      read (unit, '(i8, f14.5)') k, x
      total = total + k + x
    end do
    call report('read', total)

    rewind (unit)
    do i = 1, lines
      read (unit, *) k, x
      write (line, *) k, x
      total = total + len_trim(line)
    end do
    call report('list-directed', total)
    close (unit, status='delete')
  end subroutine

  subroutine report(row, checksum)
    character(*), intent(in) :: row
    real(8), intent(in) :: checksum
    integer(8) :: now, rate
    call system_clock(now, rate)
    print '(a, 1x, f0.1, es13.5)', row, 1d3*(now - start)/rate, checksum
    call system_clock(start)
  end subroutine
end program
