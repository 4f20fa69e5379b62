! flags: -fconvert=big-endian
! Namelists, and defined input and output.
module shapes
  implicit none
  type point
    integer :: x = 0, y = 0
  contains
    procedure :: write_point, read_point
    generic :: write (formatted) => write_point
    generic :: read (formatted) => read_point
  end type
  type, extends(point) :: marked
    character :: mark = '*'
  contains
    procedure :: write_point => write_marked
  end type
  type segment
    integer :: id = 0
    type(point) :: from, to
  end type
  type series
    real, allocatable :: values(:)
  end type
  interface write (unformatted)
    module procedure write_series
  end interface
  interface read (unformatted)
    module procedure read_series
  end interface
contains
  subroutine write_point(p, unit, iotype, v_list, iostat, iomsg)
    class(point), intent(in) :: p
    integer, intent(in) :: unit, v_list(:)
    character(*), intent(in) :: iotype
    integer, intent(out) :: iostat
    character(*), intent(inout) :: iomsg
    write (unit, '(a,*(1x,i0))', iostat=iostat) iotype, v_list
    write (unit, '("<",i0,":",i0,">")', iostat=iostat) p%x, p%y
    if (p%x >= 0) return
    iostat = 42
    iomsg = 'negative'
  end subroutine

  subroutine write_marked(p, unit, iotype, v_list, iostat, iomsg)
    class(marked), intent(in) :: p
    integer, intent(in) :: unit, v_list(:)
    character(*), intent(in) :: iotype
    integer, intent(out) :: iostat
    character(*), intent(inout) :: iomsg
    write (unit, '(a,dt"inner")', iostat=iostat, iomsg=iomsg) p%mark, p%point
  end subroutine

  subroutine read_point(p, unit, iotype, v_list, iostat, iomsg)
    class(point), intent(inout) :: p
    integer, intent(in) :: unit, v_list(:)
    character(*), intent(in) :: iotype
    integer, intent(out) :: iostat
    character(*), intent(inout) :: iomsg
    if (iotype == 'DT') then
      read (unit, '(2i2)', iostat=iostat, iomsg=iomsg) p%x, p%y
    else
      read (unit, *, iostat=iostat, iomsg=iomsg) p%x, p%y
    end if
  end subroutine

  subroutine write_series(s, unit, iostat, iomsg)
    class(series), intent(in) :: s
    integer, intent(in) :: unit
    integer, intent(out) :: iostat
    character(*), intent(inout) :: iomsg
    write (unit, iostat=iostat, iomsg=iomsg) size(s%values)
    write (unit, iostat=iostat, iomsg=iomsg) s%values
  end subroutine

  subroutine read_series(s, unit, iostat, iomsg)
    class(series), intent(inout) :: s
    integer, intent(in) :: unit
    integer, intent(out) :: iostat
    character(*), intent(inout) :: iomsg
    integer :: n
    read (unit, iostat=iostat, iomsg=iomsg) n
    allocate (s%values(n))
    read (unit, iostat=iostat, iomsg=iomsg) s%values
  end subroutine
end module

program io_objects
  use shapes
  implicit none
  call defined()
  call namelists()
contains
  subroutine defined()
    type(point) :: p, q
    type(segment) :: s
    type(series) :: out, in
    class(point), allocatable :: any
    character(60) :: text
    integer :: i, status, words(7)
    namelist /corner/ p, i
    p = point(1, 2)
    s = segment(7, p, point(3, 4))
    allocate (any, source=marked(5, 6, '#'))
    print *, 'list', p, 1
    print '(i2,dt,1x,dt"kind"(1,20),a)', 1, p, any, '|'
    write (text, '(dt,a)') p, 'after'
    print *, text
    write (text, '(dt)', iostat=status) point(-1, 0)
    print *, status
    text = ' 9 8 7 6 5'
    read (text, '(dt,i2,dt)') p, i, q
    print *, p, i, q
    text = '1, 2, 3, 4 5'
    read (text, *) p, i, q
    write (*, corner)
    text = '&corner p = 10, 20, i=30 /'
    read (text, corner)
    print *, p, i, q
    out%values = [1.0, 2.0, 3.0]
    open (10, file='series', form='unformatted')
    write (10) out, 9
    rewind (10)
    read (10) in, i
    close (10)
    open (10, file='series', access='stream', convert='little_endian')
    read (10) words
    close (10, status='delete')
    print '(3f4.1,i2,7z9.8)', in%values, i, words
  end subroutine

  subroutine namelists()
    type cell
      integer :: n = 0
      real :: v(0:1) = 0
      character(3) :: tag = ''
    end type
    character(44), parameter :: inputs(*) = [character(44) :: &
      '&all grid(2,:)=1,2,3 flag=t /', '&ALL Grid(1,3:1:-2)=2*9, z=(1,-2) /', '&all grid=,,5 2* 6 /', &
      '&all grid(1,2)=7,8 /', '&all cells(2)%v(1)=2.5 cells(1)%tag="a""b"/', '&all cells=1,2,3,"x",4 /', &
      '&all cells(:)%n=5,6 /', '&all words(2)(2:3)=''yz'' words(1)="/!" /', '$all flag=.false. big=-5 $end', &
      '&other big=1 / &all big=2 &end', '&all list(-1)=1d-3,inf flag = f/', '&all none=1 /', '&all big=1,2 /', &
      '&all grid(3,1)=1 /', '&all grid=x /', '&all grid=7*1 /', '&all big 1 /', '&all big(1)=1 /', '&all big%a=1 /', &
      '&all words(1)(2:9)="a" /', '&all grid(1,1,1)=1 /', '&all big=1', '&wrong /']
    type(cell) :: cells(2)
    integer :: grid(2, 3), i, status
    integer(8) :: big
    real(8), allocatable :: list(:)
    complex :: z
    logical :: flag
    character(4) :: words(2)
    character(160) :: message, lines(40)
    namelist /all/ grid, cells, words, z, flag, big, list
    allocate (list(-1:1), source=0d0)
    grid = 0
    words = 'abcd'
    z = 0
    flag = .false.
    big = 0
    do i = 1, size(inputs)
      open (10, status='scratch')
      write (10, '(a)') '! &all big=99 /', trim(inputs(i))
      rewind (10)
      message = ''
      read (10, all, iostat=status, iomsg=message)
      close (10)
      print '(i0,1x,a)', status, trim(message)
      if (status == 0) print '(*(g0,1x))', grid, cells, words, z, flag, big, list
    end do
    grid = 3
    write (*, all)
    write (*, all, delim='apostrophe', decimal='comma')
    write (lines, all)
    grid = 0
    cells = cell()
    read (lines, all)
    print *, grid, cells
    lines(1:6) = [character(80) :: '&all ! comment', 'grid = 1 ! one', ' 2', 'words = "a', 'b" flag', '= t /']
    lines(4)(73:) = ''
    read (lines, all)
    print *, grid, words, flag
  end subroutine
end program
