! Every edit descriptor and mode, on awkward values of each kind, written and read back.
program io_editing
  use, intrinsic :: iso_fortran_env
  implicit none
  call reals()
  call random_reals()
  call integers()
  call fields()
  call control()
  call lists()
  call wide_characters()
  call bad_formats()
contains
  subroutine reals()
    character(*), parameter :: formats(*) = [character(12) :: 'f0.0', 'f0.3', 'f3.0', 'f4.3', 'f9.2', 'f30.20', &
      '2pf9.2', '-3pf9.2', 'e9.3', 'e12.4', 'e12.4e1', 'e14.4e4', '1pe12.4', '3pe12.4', '-2pe12.4', 'd12.4', 'es8.0', &
      'es12.4', 'es30.20e3', 'en12.0', 'en14.3', 'g9.3', 'g12.4', 'g12.1e1', '1pg12.4', 'g0', 'g0.4', 'es0.3', 'e0.3']
    character(2), parameter :: modes(*) = ['rp', 'ru', 'rd', 'rz', 'rc', 'sp', 'dc']
    real(real64) :: values(19), zero
    integer :: i, j, k
    zero = 0
    values = [zero, -zero, 0.5d0, -1.5d0, 2.5d0, 0.125d0, 9.9996d0, -99.96d0, 999.9996d0, 0.099996d0, 4d-4, -6d-4, &
              12345.678d0, 1d10, 1.23d-20, -1d30, 1 / zero, -1 / zero, zero / zero]
    do i = 1, size(formats)
      do j = 1, size(modes)
        ! gfortran 12 rounds tiny values wrongly here.
        if (modes(j) >= 'ru' .and. modes(j) <= 'rz' .and. any(formats(i) == ['f0.0   ', '-3pf9.2'])) cycle
        write (*, '(4a)', advance='no') modes(j), ',', formats(i), ':'
        do k = 1, size(values)
          write (*, '('//modes(j)//','//formats(i)//',"|")', advance='no') values(k)
        end do
        print *
      end do
      print '(*('//formats(i)//',"|"))', real(values)
    end do
    print '(e12.4,es12.4,g12.4,e12.4e2,es25.16e3)', 1d100, 1d-100, 1d300, 1d100, tiny(zero) / 2d10
    print '(f0.0)', huge(zero)
    print *, values, real(values)
    print *, cmplx(values, values(19:1:-1), real64), cmplx(values, 1)
  end subroutine

  ! Bit patterns from a generator of our own, so that both compilers see the same.
  subroutine random_reals()
    integer(int64) :: state
    real(real64) :: x, y, up, down
    real :: single, again
    character(40) :: text
    integer :: i, wrong
    state = 88172645463325252_int64
    wrong = 0
    do i = 1, 3000
      state = ieor(state, ishft(state, 13))
      state = ieor(state, ishft(state, -7))
      state = ieor(state, ishft(state, 17))
      x = transfer(ibclr(state, 52), x)
      single = transfer(ibclr(int(ibits(state, 0, 31)), 23), single)
      write (text, *) x
      read (text, *) y
      write (text, *) single
      read (text, *) again
      if (x /= y .or. single /= again) wrong = wrong + 1
      if (i > 60) cycle
      write (text, '(es20.10e3)') x
      read (text, '(ru,f20.0)') up
      read (text, '(rd,f20.0)') down
      print *, x, single
      print '(2z17,en20.5e3,g20.7)', up, down, x, single
    end do
    print *, wrong
  end subroutine

  subroutine integers()
    integer(1) :: small
    integer(16) :: large
    logical(1) :: l1
    logical(8) :: l8(2)
    character(50) :: text
    integer :: status
    print *, -huge(1_1), huge(1_2), -huge(1), huge(1_8), -huge(1_16), .true._1, .false._8
    print '(i0,1x,i0.0,1x,i4.0,i3.3,i3.3,sp,i4,i0,g0,g5.2)', 0, 0, 0, 5, -5, 0, 7_1, 8_2, 9_8
    print '(b0,1x,o0,1x,z0,1x,b8.6,o3,z9,z17,z0.0,"|")', -1_1, -1_8, -1_16, 5, 512, 1.0, 1d0, 0
    text = '-170141183460469231731687303715884105727 -128 .t. f .TRUEISH'
    read (text, *) large, small, l1, l8(1)
    print *, large, small, l1, l8(1)
    text = '128 ff 1 1 1e3 +  '
    read (text, '(i3)', iostat=status) small
    read (text, '(4x,z2,b4)') small, large
    print *, status, small, large
    read (text, '(bz,7x,i4)') large
    print *, large
  end subroutine

  subroutine fields()
    character(8), parameter :: texts(*) = [character(8) :: '', '1', '1 2', ' -1.5', '.5e1', '1d-2', '1+2', '1q2', '12,34', &
      '1.e 2', '-.', 'inf', '-Inf', 'nan', 'nan(a)', '1e', '1.2.3', 'x', '1e400', '1e-400']
    character(8) :: text
    real(real64) :: x(4)
    integer :: i, status(4)
    do i = 1, size(texts)
      text = texts(i)
      x = 7
      read (text, '(f8.0)', iostat=status(1)) x(1)
      read (text, '(e8.3)', iostat=status(2)) x(2)
      read (text, '(2p,g8.1)', iostat=status(3)) x(3)
      read (text, '(bz,d6.0)', iostat=status(4)) x(4)
      print '(a,4i5,4es12.3e3)', text, status, merge(x, 0d0, status == 0)
    end do
    text = '1,5;2,25'
    read (text, '(2f8.0)', decimal='comma') x(1:2)
    print *, x(1:2)
  end subroutine

  subroutine control()
    character(4) :: pieces(3) = ['(i2,', '"a  ', 'b") ']
    character(6) :: lines(2, 3)
    character(3) :: a, b
    integer :: i, j
    print '(t5,a,t1,a,tr2,a,tl20,a,t12,i1,5x)', 'five', 'ab', 'c', 'X', 1
    print '(i1,2(1x,a,2(i2,:,"+")),/,"end")', 1, 'a', 2, 3, 'b', 4, 5, 'c', 6
    print '(a,2x,a)', 'empty', ''
    print '(3hab ,"x""y",''p''''q'',a2,a5)', 'long', 'ab'
    print '("one"//"two",2/)'
    print '(a,$)', 'no break'
    print pieces, 5
    write (*, '(a,t3,a)', advance='no') 'abcdef', 'X'
    write (*, '(t2,a,tl9,a)') 'Y', 'Z'
    lines = '------'
    write (lines(2, :), '(i3/i4)') 1, 2
    print '(6a7)', lines
    read (lines(2, 1:2), '(t3,i1,t1,a2/a5)') i, a, b
    print *, i, a, b, ((i * j, i=1, 2), j=1, 0)
    write (*, *, delim='apostrophe') 'it''s', 'x', 1
    write (*, *, decimal='comma', sign='plus') 1.5, (1.0, -2.0), 3
  end subroutine

  subroutine lists()
    character(24), parameter :: texts(*) = [character(24) :: '1 2 3 a', ',2,,"q r"', '1/', '3*4 ''a''''b''', '2*,3 x/y', &
      '1 , 2 , 3 , 2*z', '1;2;3 b', '1 2', '', '1 2.5 3', '1 2 99999999999', '0*1', '1 2 3 "a"b', '+1 -2 +3 1*']
    character(24) :: text, lines(3)
    character(60) :: message
    character(4) :: word
    complex :: z(2)
    integer :: i, n(3), status
    do i = 1, size(texts)
      text = texts(i)
      n = -1
      word = '-'
      message = ''
      read (text, *, iostat=status, iomsg=message) n, word
      print *, n, word, status, trim(message)
    end do
    lines = [character(24) :: '2*( 1.5 ,', ' -2 )', ', "ab" 4']
    read (lines, *) z, word, i
    print *, z, word, i
    text = '(1,5;2) 3;4'
    read (text, *, decimal='comma') z(1), n(1:2)
    print *, z(1), n
  end subroutine

  subroutine wide_characters()
    character(kind=4, len=4) :: word, back
    character(kind=4, len=24) :: text
    character(20) :: bytes
    integer :: u, i, n
    word = 4_'a'//char(233, 4)//char(8364, 4)//char(128512, 4)
    write (text, '(i3,a5,f5.1,t2,a1)') 7, word, 2.5, word(3:)
    print '(*(i0,1x))', (ichar(text(i:i)), i=1, 15)
    read (text, '(2x,i1,a5)') n, back
    print *, n, back == word
    open (newunit=u, file='wide.txt', encoding='utf-8')
    write (u, '(a,i2)') word, 5
    write (u, *) word
    rewind (u)
    read (u, '(a4,i2)') back, n
    print *, n, back == word
    read (u, *) back
    print *, back == word
    close (u)
    open (newunit=u, file='wide.txt')
    read (u, '(a)') bytes
    close (u, status='delete')
    print '(*(z2.2))', (ichar(bytes(i:i)), i=1, 12)
    print '(a)', word(1:1)//word(3:3)
  end subroutine

  subroutine bad_formats()
    character(8), parameter :: formats(*) = [character(8) :: '(f3.0)', '(i3,y)', 'i3', '(i3', '(i)', '(1x)', '()', '("a', &
      '(0i3)', '(t0)', '(a0)', '(i30)', '(/i1)']
    character(8) :: format, text
    character(100) :: message
    integer :: i, status
    do i = 1, size(formats)
      format = formats(i)
      write (text, format, iostat=status, iomsg=message) 1
      print '(i0,1x,a)', status, trim(message)
    end do
  end subroutine
end program
