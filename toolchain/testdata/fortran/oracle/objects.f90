! Derived types: type-bound procedures, finalisation, deep copies and input.
module zoo
  implicit none
  type, abstract :: animal
    character(:), allocatable :: name
  contains
    procedure(counting), deferred :: legs
    procedure :: describe
  end type
  type, extends(animal) :: bird
    real, allocatable :: eggs(:)
  contains
    procedure :: legs => bird_legs
  end type
  type :: cage
    class(animal), allocatable :: inmate
  end type
  type :: lease
    integer :: id = 0
  contains
    final :: end_lease
  end type
  type :: vector
    real :: x, y
  contains
    procedure, private :: add
    generic :: operator(+) => add
  end type
  abstract interface
    integer function counting(self)
      import
      class(animal), intent(in) :: self
    end function
  end interface
  interface
    module subroutine describe(self)
      class(animal), intent(in) :: self
    end subroutine
  end interface
contains
  integer function bird_legs(self)
    class(bird), intent(in) :: self
    bird_legs = 2
  end function

  subroutine end_lease(self)
    type(lease), intent(inout) :: self
    print *, 'lease ends', self%id
  end subroutine

  elemental type(vector) function add(a, b)
    class(vector), intent(in) :: a, b
    add = vector(a%x + b%x, a%y + b%y)
  end function
end module

submodule(zoo) signs
contains
  module procedure describe
    print *, self%name, self%legs()
    select type (self)
    type is (bird)
      print *, self%eggs
    end select
  end procedure
end submodule

program objects
  use zoo
  implicit none
  type(bird) :: wren
  type(cage) :: first, second
  type(lease), allocatable :: held
  type(vector) :: path(2)
  character(30) :: text = '1.5 2.5 3.5 4.5'

  wren%name = 'wren'
  wren%eggs = [1.0, 2.0]
  allocate (first%inmate, source=wren)
  second = first
  first%inmate%name = 'nightingale'
  call first%inmate%describe()
  call second%inmate%describe()
  block
    type(lease) :: brief
    brief%id = 1
  end block
  allocate (held)
  held%id = 2
  deallocate (held)
  read (text, *) path
  print *, path + vector(1, 1)
  stop 3
end program
