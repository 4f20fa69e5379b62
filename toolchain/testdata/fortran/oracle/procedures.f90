! Procedures as arguments and as pointers, internal ones above all, and implicit interfaces.
module calculus
  implicit none
  abstract interface
    real(8) function curve(x)
      real(8), intent(in) :: x
    end function
  end interface
  type :: model
    real(8) :: factor
    procedure(curve), pointer, nopass :: f => null()
    procedure(scaled), pointer :: g => null()
  end type
contains
  recursive real(8) function integral(f, a, b) result(area)
    procedure(curve) :: f
    real(8), intent(in) :: a, b
    area = (b - a)/6*(f(a) + 4*f((a + b)/2) + f(b))
  end function

  real(8) function scaled(self, x)
    class(model), intent(in) :: self
    real(8), intent(in) :: x
    scaled = self%factor*self%f(x)
  end function

  ! Each level hands down a procedure that reads its own n, and that calls the one it was handed.
  recursive real(8) function nested(n, outer) result(total)
    integer, intent(in) :: n
    procedure(curve) :: outer
    if (n == 0) then
      total = outer(0d0)
    else
      total = nested(n - 1, inner) + integral(inner, 0d0, 1d0)
    end if
  contains
    recursive real(8) function inner(x)
      real(8), intent(in) :: x
      inner = n*n + outer(x)/2
    end function
  end function

  real(8) function cube(x)
    real(8), intent(in) :: x
    cube = x**3
  end function
end module

program procedures
  use calculus
  implicit none
  type(model) :: m
  real(8) :: shift, total
  integer :: i
  character(3) :: prefix = 'abc'
  external :: report, apply

  total = 0
  do i = 1, 1000
    shift = i
    total = total + integral(shifted, 0d0, 1d0) + nested(1, cube)
  end do
  print '(2f14.4)', total, nested(40, shifted)
  m = model(3d0, cube, scaled)
  print '(f8.2)', m%g(2d0)
  m%f => shifted
  print '(f8.2,2l2)', m%g(2d0), associated(m%f, cube), associated(m%g, scaled)
  call use_kinds(turn, label)

  ! report is passed on before it is called, so its first mention says nothing of its arguments.
  call apply(report)
  call report(2, 'direct')
  call choose(2, *10, *20)
10 print *, 'wrong return'
20 call second_entry(5)
contains
  real(8) function shifted(x)
    real(8), intent(in) :: x
    shifted = x + shift
  end function

  complex function turn(z)
    complex, value :: z
    turn = z*(0, 1) + i
  end function

  character(5) function label(n)
    integer, intent(in) :: n
    write (label, '(a,i2)') prefix, n
  end function

  subroutine use_kinds(f, g)
    procedure(turn) :: f
    procedure(label) :: g
    print *, f((1.0, 2.0)), g(42)
  end subroutine
end program

subroutine apply(action)
  external :: action
  call action(1, 'through a dummy')
end subroutine

subroutine report(n, text)
  character(*) :: text
  print *, n, text, len(text)
end subroutine

subroutine choose(which, *, *)
  integer :: which
  return which
entry second_entry(which)
  print *, 'entry', which
end subroutine
