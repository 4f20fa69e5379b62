! C code that makes and changes descriptors through ISO_Fortran_binding.h.
module seen_from_c
  use iso_c_binding
  implicit none
  type, bind(c) :: point
    integer(c_int) :: label
    real(c_double) :: weight
  end type
  interface
    subroutine take_sections(grid) bind(c)
      import
      integer(c_int) :: grid(:, :)
    end subroutine
    subroutine take_weights(points) bind(c)
      import
      type(point) :: points(:)
    end subroutine
    subroutine allocate_both(values, alias) bind(c)
      import
      integer(c_int), allocatable :: values(:)
      integer(c_int), pointer :: alias(:)
    end subroutine
  end interface
contains
  subroutine show_integers(values) bind(c)
    integer(c_int) :: values(:)
    print '(l1, *(1x, i0))', is_contiguous(values), values, sum(values)
  end subroutine

  subroutine show_reals(values) bind(c)
    real(c_double) :: values(:)
    print '(*(f5.1))', values
  end subroutine
end module

program runtime_binding
  use seen_from_c
  implicit none
  integer(c_int) :: grid(4, 3), i
  integer(c_int), allocatable :: values(:)
  integer(c_int), pointer :: alias(:) => null()
  type(point) :: points(2) = [point(1, 0.5d0), point(2, 1.5d0)]
  grid = reshape([(i, i = 1, 12)], shape(grid))
  call take_sections(grid)
  call take_weights(points)
  call allocate_both(values, alias)
  print '(*(1x, i0))', lbound(values), values, lbound(alias), size(alias)
  deallocate(values, alias)
end program
