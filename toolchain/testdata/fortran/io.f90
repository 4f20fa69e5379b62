! Input and output of every kind. io.out is what gfortran 12 prints.
module settings
  integer :: steps = 1, cells(0:3) = 0
  real(8) :: dt = 0
  character(6) :: title = 'none', tags(2) = ''
  logical :: restart = .false.
  namelist /run/ steps, cells, dt, title, tags, restart
end module

program io
  use settings
  implicit none
  type particle
    integer :: id
    integer(8) :: tag
    logical :: alive
    character(3) :: name
    real :: at(2)
  end type
  call edit_reals()
  call edit_others()
  call list_output()
  call read_fields()
  call read_lists()
  call text_files()
  call binary_files()
  call namelists()
contains
  subroutine edit_reals()
    real(8) :: values(12), zero
    integer :: i
    zero = 0
    values = [2d-20, zero, -zero, 0.5d0, 2.5d0, 9.9999996d0, -99.95d0, 1d100, 123456.789d0, 0.04d0, 1 / zero, -1 / zero]
    do i = 1, size(values)
      print '(es12.4,en13.3,e11.3e3,d12.4,g12.4,f9.2,f4.0,1x,g0.3)', spread(values(i), 1, 8)
      print '(1p,e12.4,g12.4,f9.2,-1p,e12.4,0p,sp,f7.1,ss,rz,f7.1,rc,f5.0,f3.2)', spread(real(values(i)), 1, 8)
    end do
    print '(f0.2,1x,f0.0,1x,f6.1,1x,g0,1x,es24.16e3)', 0.25, 3.5, zero / zero, 0.1d0, tiny(zero)
  end subroutine

  subroutine edit_others()
    character(12) :: lines(3)
    character(20) :: format
    integer :: i, j
    print '(i3,i5.3,i2,i0,1x,i3.0,sp,i3,1x,z4.4,o4,b6,i21)', 7, -7, 100, -12, 0, 1, 255, 8, 5, -huge(1_8)
    print '(l3,a5,a2,a,"it''s \n",t30,a,tl5,a,3x)', .true., 'abc', 'abc', '|', 'x', 'y'
    print 10, (i, (i * j, j=1, 2), i=1, 2)
10  format('head', i2/(2('[', i2, ']'), :, ','))
    print '(*(i0,:,", "))', [(i, i=1, 5)]
    print '(2f5.1,2/,a)', (1.0, -2.0), 'after'
    write (format, '(a,i0,a)') '(', 2, 'i3)'
    write (lines, format) 1, 2, 3, 4, 5
    print '(3a)', lines
    write (lines(2)(3:5), '(i3)') 999
    print '(a)', lines(2), 'a'//named(42)//'b'
    write (*, '(a,2x)', advance='no') 'no'
    write (*, '(a)') 'break'
    do 20 i = 1, 2
20  if (i > 1) write (6, *) 'last of a loop', i
    write (lines(1), '(i13)', iostat=i) 1
    print *, i
  end subroutine

  function named(n)
    integer :: n
    character(4) :: named
    write (named, '(i4.4)') n
  end function

  subroutine list_output()
    type(particle) :: p(2)
    integer :: grid(2, 3), i
    character(2) :: words(3)
    grid = reshape([(i, i=1, 6)], [2, 3])
    words = ['ab', 'cd', 'ef']
    do i = 1, 2
      p(i) = particle(i, 5000000000_8, i == 1, 'abc', [1.5, 2.5])
    end do
    print *, 1_1, 2_2, 3, 4_8, .true., 'a', 'b', 1.0, 1d0, 1e-3, 1d20, (1.0, 2e20), (1d0, 2d0)
    print *
    print *, grid(2, :), 2 * grid(:, 3), grid(1, 2:1), words, words(2:3)
    print *, p
    print *, p(2), p%id
  end subroutine

  subroutine read_fields()
    character(40) :: text
    integer :: i, j, status
    real(8) :: x, y, z
    logical :: l
    character(3) :: word
    text = ' 1 2 1234 1.5d2 1.0+1 .t.abcde'
    read (text, '(i4,f5.2,2f6.1,l4,a5)') i, x, y, z, l, word
    print *, i, x, y, z, l, word
    read (text, '(bz,i4,2p,f5.0,t2,z1)') i, x, j
    print *, i, x, j
    read (text, '(10x,i4)', iostat=status) i
    print *, status > 0
  end subroutine

  subroutine read_lists()
    character(60) :: text
    integer :: n, grid(2, 3), status
    real :: x
    complex :: z
    character(8) :: word
    grid = -1
    text = "3, 2*7 ,, 1e-2 (1, -2) 'it''s a' / 9"
    read (text, *) n, grid(1, :), x, z, word, grid(2, 1)
    print *, n, grid, x, z, word
    text = '2 10 20'
    read (text, *) n, (grid(2, status), status=1, n)
    print *, grid
    read (text, *, iostat=status) grid
    print *, status
    text = '1.5 2147483648'
    read (text, *, err=10) n
    print *, 'a real was taken for an integer'
10  read (text, *, iostat=status) x, n
    print *, status > 0
  end subroutine

  subroutine text_files()
    integer :: u, i, n, total, status
    character(8) :: line
    logical :: there
    open (newunit=u, file='io.txt', status='replace')
    write (u, '(i2)') (i, i=1, 5)
    rewind u
    total = 0
10  read (u, *, end=20) n
    total = total + n
    go to 10
20  backspace (u)
    backspace (u)
    read (u, '(i2)') n
    print *, total, n
    rewind (u)
    read (u, *)
    write (u, '(a)', advance='no') 'shorter'
    close (u)
    open (7, file='io.txt', position='append')
    write (7, '(a)') 'x'//achar(13)
    call flush(7)
    inquire (file='io.txt', exist=there, number=u, size=n, action=line)
    print *, there, u, n, line
    rewind (7)
    do i = 1, 4
      read (7, '(a)', advance='no', size=n, iostat=status) line
      if (status /= -1) print *, line, n, status
    end do
    close (7, status='delete')
    open (7, file='io.txt', status='old', iostat=status)
    inquire (file='io.txt', exist=there)
    print *, status, there
  end subroutine

  subroutine binary_files()
    real(8) :: a(2, 2), b(2, 2)
    integer :: n, length
    logical :: l
    character(3) :: word
    a = reshape([1, 2, 3, 4], [2, 2])
    open (8, status='scratch', form='unformatted')
    write (8) 4, a, .true.
    write (8) 'abc'
    rewind (8)
    read (8) n, b(2, :), b(1, :), l
    backspace (8)
    read (8)
    read (8) word
    print *, n, b, l, word
    inquire (iolength=length) a(:, 1)
    open (8, file='io.bin', access='direct', recl=length)
    write (8, rec=2) a(:, 1)
    write (8, rec=1) a(:, 2)
    close (8)
    open (8, file='io.bin', access='stream')
    read (8, pos=9) b(:, 1)
    inquire (8, pos=n)
    print *, length, b(:, 1), n
    close (8, status='delete')
  end subroutine

  subroutine namelists()
    open (9, status='scratch')
    write (9, '(a)') '&other steps=9 /', '&RUN ! a comment', ' Steps = 20, cells(1)=2*5', " dt=1d-3 title='a/b'", ' tags="x","y" restart=t', '/'
    rewind (9)
    read (9, nml=run)
    write (*, run)
  end subroutine
end program
