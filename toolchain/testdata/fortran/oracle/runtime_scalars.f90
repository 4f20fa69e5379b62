! Strings, the numeric model, random numbers and the environment, on values that the compiler cannot see.
program runtime_scalars
  implicit none
  integer, volatile :: one = 1
  call strings()
  call model()
  call random_numbers()
  call environment()
contains
  subroutine strings()
    character(24) :: text
    character(8, kind=4) :: wide
    text = repeat(' ', 2*one)//'to be or not to be'
    wide = repeat(4_' ', one)//4_'ab'//char(955, 4)//4_'b'
    print '(*(a, "|"))', trim(text), adjustl(text), adjustr(text), trim(text(21*one:)), repeat(text(3:4), 3*one)
    print '(*(1x, i0))', index(text, 'be'), index(text, 'be', .true.), index(text, ''), index(text, '', .true.), &
      index(text(:one), 'to'), scan(text, 'rn'), scan(text, 'rn', .true.), verify(text, ' to'), verify(text, ' ', .true.)
    print '(*(1x, i0))', len(trim(wide)), index(adjustl(wide), char(955, 4)), scan(adjustr(wide), 4_'b'), verify(wide, 4_' ab')
    print '(*(l2))', text == '  to be or not to be', text < '  to be or not to bf', text(:20*one) > text(:20)//achar(9), &
      wide > 4_' abz', text(:one) < char(200)
    call search(text, .false.)
    call search(text, .true.)
  end subroutine

  subroutine search(text, back)
    character(*), intent(in) :: text
    logical, intent(in), optional :: back
    print '(*(1x, i0))', index([text, text(3:)//'be'], 'be', back), scan(text, 'o', back, kind=1), verify(text, ' ', back)
  end subroutine

  subroutine model()
    real(8) :: values(5), x
    real :: y
    integer :: i
    values = [0d0, -3.75d0, 1d-30, 0.1d0, 12345.678d0]*one
    do i = 1, size(values)
      x = values(i)
      y = real(x)
      print '(2(1x, i0), *(1x, es23.15e3))', exponent(x), exponent(y), fraction(x), spacing(x), rrspacing(x), set_exponent(x, 3), scale(x, -i)
      print '(*(1x, es14.6))', fraction(y), spacing(y), rrspacing(y), mod(y, 0.7), modulo(y, -0.7), modulo(x, 1.25d0)
    end do
    print '(*(1x, es20.12))', erfc_scaled([-3d0, 0.5d0, 11d0, 13d0, 1d6]*one)
    print '(*(1x, es16.8))', bessel_jn(one, 4, 2.5d0), bessel_yn(0, 3*one, 2.5d0), bessel_jn(0, one, values(1))
    print '(*(1x, f0.6))', (1.5, -2.0)**(5*one), (1.5d0, -2d0)**(-3_8*one), 1.5**(-2*one)
    print '(*(1x, i0))', (selected_int_kind(i*one), i = 0, 40, 5), selected_real_kind(7*one), selected_real_kind(r=38*one), &
      selected_real_kind(40*one), selected_real_kind(6, radix=10*one), selected_char_kind(repeat('ISO_10646', one))
  end subroutine

  subroutine random_numbers()
    integer, allocatable :: seed(:), saved(:)
    real(8) :: x(3, 2), again(3, 2)
    real :: y
    integer :: n, i
    call random_seed(size=n)
    seed = [(37*i - 100, i = 1, n)]
    saved = seed
    call random_seed(put=seed)
    call random_number(y)
    call random_seed(get=saved)
    call random_number(x)
    call random_seed(put=saved)
    call random_number(again(3:1:-1, :))
    print '(i0, l2, f11.8, *(f19.16))', n, all(x == again(3:1:-1, :)), y, x(:, 2)
    call random_seed()
    call random_number(again)
    call srand(42)
    i = irand()
    print '(l2, 1x, i0, f11.8)', any(x == again), i, rand()
  end subroutine

  subroutine environment()
    character(10) :: text, time, zone
    integer :: length, status, values(8), rate
    integer(8) :: start, finish, long_rate
    real :: seconds
    text = 'unchanged'
    call get_command_argument(5, text, length, status)
    print '(a, "|", 2(1x, i0), l2)', text, command_argument_count(), length, status > 0
    call get_command_argument(0, text(:1), status=status)
    print '(i0)', status
    call get_environment_variable('NO_SUCH_VARIABLE ', text, length, status)
    print '(a, "|", 2(1x, i0))', text, length, status
    call system_clock(start, long_rate)
    call system_clock(count_rate=rate)
    call date_and_time(text, time, zone, values)
    call cpu_time(seconds)
    call system_clock(finish)
    read (text, '(i4)') length
    print '(2(i0, 1x), *(l2))', rate, long_rate, finish >= start, seconds >= 0, length == values(1), time(7:7) == '.'
  end subroutine
end program
