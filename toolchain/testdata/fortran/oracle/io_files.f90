! Files of each access and form, their bytes, what inquire says of them, and the errors. Ends with one that is not handled.
program io_files
  use, intrinsic :: iso_fortran_env
  implicit none
  character(120) :: message
  integer :: status, n
  call sequential_text()
  call nonadvancing()
  call unformatted()
  call direct()
  call streams()
  call errors()
  read (*, *) n
  read (input_unit, '(a)') message
  print *, n, trim(message)
  read (*, *, err=10) n
10 print *, 'err= must not catch the end of a file'
contains
  subroutine report()
    if (status == 0) message = ''
    print '(i0,1x,a)', status, trim(message)
  end subroutine

  subroutine dump(path)
    character(*), intent(in) :: path
    integer(int8), allocatable :: bytes(:)
    integer :: u, size
    inquire (file=path, size=size)
    allocate (bytes(size))
    open (newunit=u, file=path, access='stream', action='read')
    read (u) bytes
    close (u, status='delete')
    print '(a,i7,1x,*(z2.2))', path, size, bytes(:min(size, 100)), bytes(max(101, size - 15):)
  end subroutine

  subroutine describe(u)
    integer, intent(in) :: u
    character(20) :: words(19)
    integer :: numbers(4), i
    logical :: facts(3)
    words = '?'
    inquire (u, access=words(1), action=words(2), asynchronous=words(3), blank=words(4), decimal=words(5), &
             delim=words(6), direct=words(7), encoding=words(8), form=words(9), formatted=words(10), name=words(11), &
             pad=words(12), position=words(13), read=words(14), readwrite=words(15), round=words(16), sign=words(17), &
             stream=words(18), write=words(19), number=numbers(1), recl=numbers(2), nextrec=numbers(3), &
             size=numbers(4), exist=facts(1), opened=facts(2), named=facts(3))
    print '(*(g0,1x))', (trim(words(i)), i=1, 19), numbers, facts
  end subroutine

  subroutine sequential_text()
    character(8) :: line
    integer :: i
    open (10, file='text', status='new', delim='quote', blank='zero', pad='no', round='up', sign='plus')
    call describe(10)
    write (10, *) 'a', 1
    open (10, delim='none', sign='suppress', pad='yes')
    write (10, '(a)') repeat('long', 300), '', 'last'
    call describe(10)
    do i = 1, 5
      backspace (10)
    end do
    read (10, *) line, i
    print *, line, i
    read (10, *)
    backspace (10)
    read (10, '(1196x,a)') line
    print *, line
    endfile (10)
    read (10, *, iostat=status, iomsg=message) i
    call report()
    backspace (10)
    write (10, '(a)') 'again'
    rewind (10)
    inquire (10, position=line)
    print *, line
    read (10, *)
    write (10, '(a)') 'cut'
    close (10)
    open (10, file='text', position='append', action='write', asynchronous='yes')
    call describe(10)
    write (10, '(a)', asynchronous='yes', id=i) 'more'
    wait (10, id=i)
    flush (10)
    close (10)
    call describe(10)
    call dump('text')
    write (11, *) 'unopened'
    close (11)
    call dump('fort.11')
  end subroutine

  subroutine nonadvancing()
    character(3) :: piece
    integer :: i, count
    open (10, file='pieces', access='stream')
    write (10) 'abcd'//achar(13)//achar(10)//'efg'//achar(10)//achar(10)//'hi'
    close (10)
    open (10, file='pieces')
    do i = 1, 7
      piece = '-'
      read (10, '(a)', advance='no', size=count, iostat=status) piece
      print *, piece, count, is_iostat_eor(status), status == iostat_end
      if (status == iostat_end) exit
    end do
    rewind (10)
    read (10, '(a2)', advance='no') piece
    write (10, '(a,2x)', advance='no') 'XY'
    write (10, '(i1)', advance='no') 5
    close (10)
    call dump('pieces')
  end subroutine

  subroutine unformatted()
    type padded
      integer(1) :: small
      real(8) :: x(2)
      character(3) :: name
    end type
    type(padded) :: p(2)
    real(8), allocatable :: large(:, :)
    complex :: z
    logical(2) :: l
    integer :: i, length
    p = padded(1, [2, 3], 'abc')
    inquire (iolength=length) p, z, l, p%small
    large = reshape([(i, i=1, 30000)], [100, 300])
    open (10, file='records', form='unformatted')
    write (10) p, (1.0, 2.0), .true._2
    write (10)
    write (10) 7, large, large(1:50, :), large(::2, 3)
    write (10) 8
    backspace (10)
    backspace (10)
    large = 0
    read (10) i, large(:, 300:1:-1)
    print *, length, i, large(2, 1), sum(large)
    read (10, iostat=status, iomsg=message) i, length
    call report()
    rewind (10)
    read (10) p(2:1:-1), z, l
    print *, p, z, l
    close (10)
    call dump('records')
    open (10, file='swapped', form='unformatted', convert='big_endian')
    write (10) 1_2, 2, 3_8, (4.0, 5.0), [6d0, 7d0], 'ab', 4_'c'
    rewind (10)
    read (10) l, i, large(1, 1), z
    print *, i, z
    close (10)
    call dump('swapped')
  end subroutine

  subroutine direct()
    integer :: i, j
    open (10, file='direct', access='direct', recl=6)
    write (10, rec=3) 3
    write (10, rec=1) 1, 2_2
    write (10, rec=2) 'abc'
    read (10, rec=3) i
    read (10, rec=1) j
    print *, i, j
    call describe(10)
    read (10, rec=9, iostat=status, iomsg=message) i
    call report()
    rewind (10, iostat=status, iomsg=message)
    call report()
    write (10, rec=3, iostat=status, iomsg=message) 1_8
    call report()
    close (10, status='delete')
    open (10, file='direct', access='direct', recl=4, form='formatted')
    write (10, '(i2)', rec=2) 1, 2, 3
    write (10, '(a)', rec=1) 'top'
    read (10, '(i4/i2)', rec=3) i, j
    print *, i, j
    close (10)
    call dump('direct')
  end subroutine

  subroutine streams()
    character(4) :: word
    integer :: u, at, i
    open (newunit=u, status='scratch', access='stream')
    write (u, pos=9) 5
    write (u, pos=1) 'abcd'
    read (u) i
    inquire (u, pos=at, size=n)
    print *, i, at, n
    read (u, iostat=status) i, i
    read (u, pos=1) word
    print *, status, word
    close (u)
    open (newunit=u, file='stream', access='stream', form='formatted')
    write (u, '(a)') 'first'
    inquire (u, pos=at)
    write (u, '(a)') 'second', 'third'
    read (u, '(a2)', pos=at, advance='no') word
    inquire (u, pos=i)
    print *, at, word, i
    write (u, '(a)', pos=at) '2nd'
    close (u)
    call dump('stream')
  end subroutine

  subroutine errors()
    character(8) :: word
    integer :: u
    open (10, file='none', status='old', iostat=status, iomsg=message)
    call report()
    word = 'wrong'
    open (10, status=word, iostat=status, iomsg=message)
    call report()
    u = -3
    write (u, *, iostat=status, iomsg=message) 1
    call report()
    read (output_unit, *, iostat=status, iomsg=message) u
    call report()
    backspace (77, iostat=status, iomsg=message)
    call report()
    open (10, file='short', recl=5)
    open (12, file='short', status='new', iostat=status, iomsg=message)
    call report()
    open (10, access='stream', iostat=status, iomsg=message)
    call report()
    write (10, iostat=status, iomsg=message) 1
    call report()
    write (10, '(i1)', rec=1, iostat=status, iomsg=message) 1
    call report()
    write (10, '(i6)', iostat=status, iomsg=message) 1
    call report()
    close (10, status='delete')
  end subroutine
end program
