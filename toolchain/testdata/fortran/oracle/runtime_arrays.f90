! The array intrinsics, on values and dimensions that the compiler cannot see, so that the runtime does the work.
program runtime_arrays
  implicit none
  integer, volatile :: one = 1, two = 2, three = 3, none = 0
  integer :: i, j, k, cube(4, 3, 2)
  logical :: mask(4, 3, 2)

  cube = reshape([(mod(7*i*one, 11) - 4, i = 1, 24)], shape(cube))
  mask = mod(cube, 2) == 0
  call reductions()
  call kinds()
  call special_values()
  call rearrangements()
  call shifts()
  call assignments()
  call products()
contains
  subroutine show(name, values)
    character(*), intent(in) :: name
    integer, intent(in) :: values(:)
    print '(a, *(1x, i0))', name, values
  end subroutine

  subroutine reductions()
    do k = one, three
      call show('sum', [sum(cube, k), sum(cube, k, mask), sum(cube(4:1:-2, :, :), k), sum(cube, k, none > 0)])
      call show('product', [product(cube, k, cube /= 0)])
      call show('bits', [iall(cube, k), iany(cube, k, mask), iparity(cube, k)])
      call show('extrema', [maxval(cube, k), minval(cube, k, mask), maxloc(cube, k), minloc(cube, k, mask, back=.true.)])
      call show('findloc', [findloc(cube, 3, k), findloc(cube, 2.0, k, mask, back=.true.)])
      call show('count', [count(mask, k), merge(1, 0, all(mask, k)), merge(1, 0, any(mask, k)), merge(1, 0, parity(mask, k))])
      print '(*(f8.4))', norm2(real(cube), k)
    end do
    call show('whole', [sum(cube(::two, ::two, :)), maxloc(cube), maxloc(cube, back=.true.), minloc(cube(2:3, :, :), mask(2:3, :, :))])
    call show('found', [findloc(cube, 3), findloc(cube, 3, back=.true.), findloc(cube, 99), findloc(mask, .true._1)])
    call show('empty', [sum(cube(:, :none, :)), maxval(cube(:none, :, :)), maxloc(cube(:, :, :none)), sum(cube(:, :none, :), two)])
  end subroutine

  subroutine kinds()
    integer(1) :: a1(3, 2)
    integer(2) :: a2(3, 2)
    integer(8) :: a8(3, 2)
    integer(16) :: a16(3, 2)
    complex :: c(3, 2)
    complex(8) :: z(3, 2)
    character(3) :: words(2, 2)
    logical(1) :: flags(3, 2)

    a1 = int(cube(:3, :2, 1), 1)
    a2 = a1*300_2
    a8 = a1*2_8**40
    a16 = a1*2_16**100
    c = cmplx(a1, cube(:3, :2, 2))
    z = c
    flags = a1 > 0
    words = reshape(['dog', 'ant', 'cat', 'dog'], [2, 2])
    print '(*(1x, i0))', sum(a1, one, flags), maxval(a2, two), minval(a8, one), sum(a16, two), maxloc(a16, one, kind=2), iany(a16)
    print '(*(1x, i0))', maxval(a1(:none, :), one), minval(a2(:none, :), one), minval(a16(:none, :), one), count(flags, one, kind=8)
    print '(*(f8.1))', sum(c, one), product(z, two), dot_product(c(:, 1), z(:, 2)), dot_product(a1(:, 1), c(3:1:-1, 2))
    print '(*(1x, a))', maxval(words), minval(words, one), maxval(words, two, words < 'd   ' .or. words > 'da')
    call show('words', [maxloc(words), maxloc(words, back=.true.), minloc(words, two), findloc(words, 'cat  '), findloc(z, c(2, 2))])
  end subroutine

  subroutine special_values()
    real(8) :: x(4, 2), zero
    zero = none
    x(:, 1) = zero/zero
    x(:, 2) = [zero/zero, -1/zero, 2d0, 2d0]
    print '(*(1x, es11.3e3))', maxval(x, one), minval(x, one), maxval(x(:2, :), one), maxval(x(:none, :), one)
    call show('nan', [maxloc(x, one), minloc(x, one), maxloc(x)])
    print '(*(1x, es11.3e3))', norm2([3d300, 4d300]*one), norm2(x(:none, 1))
  end subroutine

  subroutine rearrangements()
    integer :: order(3)
    character(5) :: text
    order = [three, one, two]
    call show('reshape', [reshape(cube(::2, :, 1), [2, 3, 2], pad=[8, 9, 7, 6], order=order), reshape(cube, [two, two])])
    do k = one, three
      call show('spread', [spread(cube(:2, ::2, 1), k, two), spread(cube(:, :, 1), k, none)])
    end do
    call show('pack', [pack(cube, mask), pack(cube(1, :, :), one > 0), pack(cube(:, 1, 1), mask(:, 1, 1), [(10*i, i = 1, 5)])])
    call show('unpack', [unpack([(i, i = 1, 24)], mask, 0), unpack(cube(4:1:-1, 1, 1), mask(1, :2, :), cube(2, :2, :))])
    text = 'abcde'
    call show('transfer', [int(transfer(cube(::2, 1, 1), [0_2])), transfer(text(:four()), 0), size(transfer(text(:5*one), [0]))])
    print '(a)', transfer([character :: 'w', 'x', 'y', 'z', text(:one)], text(:three))
  end subroutine

  integer function four()
    four = two*two
  end function

  subroutine shifts()
    integer :: based(-2:2)
    character(2) :: words(2, 2)
    based = [1, 2, 3, 4, 5]
    words = reshape(['aa', 'bb', 'cc', 'dd'], [2, 2])
    do k = -7, 7, 2
      call show('vector', [cshift(based, k), eoshift(based, k), eoshift(based(2:-2:-2), k/2, 9)])
    end do
    do k = one, three
      call show('uniform', [cshift(cube, -1, k), eoshift(cube, 1, 9, k)])
    end do
    call show('each', [cshift(cube, cube(:, 1, :), 2), eoshift(cube, cube(1, :, :), cube(2, :, :), 1), eoshift(cube, -1, cube(:, :, 1), 3)])
    print '(*(a, "|"))', eoshift(words, [one, -one]), cshift(words, one, two)
  end subroutine

  subroutine assignments()
    integer, target :: a(5, 4)
    integer, pointer :: p(:, :), q(:, :)
    integer, allocatable :: grown(:)
    do k = 1, 4
      a = reshape([(i, i = 1, 20)], shape(a))
      p => a(2:, 2:)
      q => a(:4, :3)
      if (k == 1) p = q
      if (k == 2) q = p
      if (k == 3) p(4:1:-1, :) = q
      if (k == 4) p(::2, :) = q(::2, :)
      call show('overlap', [a])
    end do
    grown = [integer ::]
    do k = 1, 20
      grown = [grown, (j, j = 1, mod(k, 3))]
    end do
    grown = grown(size(grown):1:-2)
    call show('grown', grown)
    call double_in_place(a(::2, 4:1:-3), 6)
    forall (i = 1:4) a(:i, i) = a(i:1:-1, 5 - i)
    forall (i = 1:4)
      where (a(:i, i) > 9) a(:i, 5 - i) = -a(:i, i)
    end forall
    call show('temporaries', [a])
  end subroutine

  subroutine double_in_place(values, n)
    integer :: n, values(n)
    values = 2*values
  end subroutine

  ! Small whole numbers make every sum exact, so each product can be checked against plain loops.
  subroutine products()
    integer, parameter :: sizes(3, 6) = reshape([1, 1, 1, 3, 0, 2, 17, 5, 3, 8, 8, 8, 19, 11, 13, 133, 259, 9], [3, 6])
    integer, allocatable :: x(:, :), y(:, :), expected(:, :)
    integer :: m, depth, n
    do k = 1, size(sizes, 2)
      m = sizes(1, k)
      depth = sizes(2, k)
      n = sizes(3, k)
      x = reshape([(mod(i*i, 7) - 3, i = 1, m*depth)], [m, depth])
      y = reshape([(mod(3*i, 5) - 2, i = 1, depth*n)], [depth, n])
      expected = reshape([((sum(x(i, :)*y(:, j)), i = 1, m), j = 1, n)], [m, n])
      print '(i0, *(l2))', sum(abs(expected)), all(matmul(x, y) == expected), all(matmul(real(x), y) == expected), &
        all(matmul(dble(x), dble(y)) == expected), all(matmul(int(x, 2), int(y, 8)) == expected), &
        all(matmul(x(m:1:-1, :), y(:, ::2)) == expected(m:1:-1, ::2)), &
        all(matmul(transpose(dble(y)), transpose(real(x))) == transpose(expected)), &
        all(matmul(x*(1.0, 2.0), y*(3.0, -1.0)) == expected*(5.0, 5.0)), &
        all(matmul(x*(1d0, 2d0), y*(3.0, -1.0)) == expected*(5.0, 5.0)), &
        all(matmul(dble(x), y(:, 1)) == expected(:, 1)), all(matmul(x(1, :), dble(y)) == expected(1, :)), &
        all(matmul(x > 1, logical(y > 1, 1)) .eqv. matmul(merge(1, 0, x > 1), merge(1, 0, y > 1)) > 0)
    end do
  end subroutine
end program
