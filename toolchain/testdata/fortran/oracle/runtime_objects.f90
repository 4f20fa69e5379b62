! Allocation, assignment and finalisation of derived types, and pointers.
module things
  implicit none

  type :: node
    integer :: value = -1
    type(node), allocatable :: next
  end type

  type :: base
    integer :: id = 7
  contains
    final :: end_base, end_bases
  end type

  type, extends(base) :: child
    character(:), allocatable :: name
  contains
    final :: end_child
  end type

  type :: counted
    integer :: copies = 0
  contains
    procedure :: copy
    generic :: assignment(=) => copy
  end type

  type :: holder
    type(counted) :: fixed(2)
    real, allocatable :: values(:)
    class(*), allocatable :: anything
    procedure(twice), pointer, nopass :: action => null()
  end type
contains
  subroutine end_base(b)
    type(base), intent(inout) :: b
    print '(a, i0)', 'end base ', b%id
  end subroutine

  subroutine end_bases(b)
    type(base), intent(inout) :: b(:)
    print '(a, *(1x, i0))', 'end bases', b%id
  end subroutine

  impure elemental subroutine end_child(c)
    type(child), intent(inout) :: c
    print '(a, i0, l2)', 'end child ', c%id, allocated(c%name)
  end subroutine

  elemental subroutine copy(to, from)
    class(counted), intent(inout) :: to
    type(counted), intent(in) :: from
    to%copies = from%copies + 1
  end subroutine

  integer function twice(n)
    integer, intent(in) :: n
    twice = 2*n
  end function
end module

program runtime_objects
  use things
  implicit none
  call lists()
  call finals()
  call components()
  call dynamic_types()
  call statuses()
  call pointers()
contains
  subroutine lists()
    type(node), allocatable :: head, rest
    integer :: i
    do i = 1, 1000
      allocate(rest)
      rest%value = i
      call move_alloc(head, rest%next)
      call move_alloc(rest, head)
    end do
    print '(*(1x, i0))', head%value, head%next%next%value
  end subroutine

  subroutine finals()
    class(base), allocatable :: object
    type(base), allocatable :: row(:)
    type(child), pointer :: p
    allocate(child :: object)
    deallocate(object)
    allocate(p)
    p%name = 'named'
    deallocate(p)
    allocate(row(5))
    row%id = [1, 2, 3, 4, 5]
    deallocate(row)
  end subroutine

  subroutine components()
    type(holder) :: a, b
    type(holder), allocatable :: c(:)
    allocate(a%values(-1:1), source=2.5)
    allocate(a%anything, source='text')
    a%action => twice
    allocate(c(2), source=a)
    a%values = 0
    b = c(2)
    print '(*(1x, i0))', c(2)%fixed%copies, b%fixed%copies, lbound(c(1)%values), c(1)%action(4)
    print '(*(f4.1))', c(2)%values
    call describe(c(2)%anything)
  end subroutine

  subroutine describe(x)
    class(*), intent(in) :: x
    select type (x)
    type is (integer)
      print '(a, i0)', 'integer ', x
    type is (character(*))
      print '(a, i0, 1x, a)', 'string ', len(x), x
    class is (counted)
      print '(a, i0)', 'counted ', x%copies
    class default
      print '(a)', 'other'
    end select
  end subroutine

  subroutine dynamic_types()
    class(*), allocatable :: x, y, many(:)
    character(:), allocatable :: text, texts(:)
    x = 3
    call describe(x)
    x = counted(4)
    call describe(x)
    allocate(y, mold=x)
    call describe(y)
    print '(*(l2))', same_type_as(x, y), extends_type_of(x, y)
    deallocate(x)
    allocate(x, source='longer')
    call describe(x)
    deallocate(x)
    allocate(x, source=5)
    call move_alloc(x, y)
    call describe(y)
    allocate(many(2), source=1.5)
    call describe(many(2))
    text = 'abc'
    text = text//text(2:)
    allocate(texts(2), mold=text)
    texts(:) = 'x'
    texts = [character(7) :: texts, text]
    print '(i0, *(a, "|"))', len(texts), texts
  end subroutine

  subroutine statuses()
    real(8), allocatable :: a(:, :)
    character(60) :: message
    integer(8), volatile :: vast
    integer :: status
    message = 'untouched'
    allocate(a(2:1, 3), stat=status, errmsg=message)
    print '(*(i0, 1x))', status, lbound(a), ubound(a)
    print '(a)', trim(message)
    allocate(a(2, 2), stat=status, errmsg=message)
    print '(i0, 1x, a, 1x, i0)', status, trim(message), size(a)
    deallocate(a)
    deallocate(a, stat=status, errmsg=message)
    print '(i0, 1x, a)', status, trim(message)
    vast = 2_8**32
    allocate(a(vast, vast), stat=status)
    print '(*(l2))', status > 0, allocated(a)
  end subroutine

  subroutine pointers()
    integer, target :: a(12)
    integer, pointer :: p(:), q(:, :)
    class(*), pointer :: anything(:), grid(:, :)
    integer :: i
    a = [(i, i = 1, 12)]
    p(0:) => a(::2)
    q(1:2, 0:2) => p
    print '(*(1x, i0))', lbound(p), q(2, :)
    print '(*(l2))', associated(p, a), associated(p, a(::2)), associated(p, a(:6)), is_contiguous(p)
    anything => a
    grid(1:3, 1:4) => anything
    call describe(grid(2, 3))
  end subroutine
end program
