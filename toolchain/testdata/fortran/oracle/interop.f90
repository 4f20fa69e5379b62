! Values pass between Fortran and C, both ways, as they do natively.
module shapes
  use iso_c_binding
  implicit none
  type, bind(c) :: handle
    integer(c_int) :: id
  end type
  type, bind(c) :: pair
    integer(c_int) :: count
    real(c_float) :: weight
  end type
  type, bind(c) :: triple
    integer(c_int) :: v(3)
  end type
  type, bind(c) :: length
    real(c_double) :: metres
  end type
  type, bind(c) :: point
    real(c_double) :: x, y
  end type
  type, bind(c) :: large
    real(c_double) :: v(5)
  end type
  integer(c_int), bind(c) :: counter = 5
  real(c_double), bind(c) :: table(3)

  abstract interface
    type(pair) function pair_map(p) bind(c)
      import
      type(pair), value :: p
    end function
  end interface
  procedure(pair_map), bind(c) :: c_pair

  interface
    type(triple) function c_structs(h, p, t, l, q, big) bind(c)
      import
      type(handle), value :: h
      type(pair), value :: p
      type(triple), value :: t
      type(length), value :: l
      type(point), value :: q
      type(large), value :: big
    end function
    type(handle) function c_handle() bind(c)
      import
    end function
    type(length) function c_length() bind(c)
      import
    end function
    type(large) function c_large() bind(c)
      import
    end function
    complex(c_double_complex) function c_complex(z, w) bind(c)
      import
      complex(c_float_complex), value :: z
      complex(c_double_complex), value :: w
    end function
    integer(c_int) function c_small(c, b, s, flag) bind(c)
      import
      character(kind=c_char), value :: c
      integer(c_int8_t), value :: b
      integer(c_short), value :: s
      logical(c_bool), value :: flag
    end function
    subroutine c_calls_back(out) bind(c)
      import
      real(c_double) :: out(12)
    end subroutine
    integer(c_int) function snprintf(text, room, format, i, j, word) bind(c)
      import
      character(kind=c_char) :: text(*), format(*), word(*)
      integer(c_size_t), value :: room
      integer(c_int), value :: i
      integer(c_long), value :: j
    end function
  end interface
contains
  type(triple) function f_structs(h, t, l, q) bind(c)
    type(handle), value :: h
    type(triple), value :: t
    type(length), value :: l
    type(point), value :: q
    t%v = t%v + [h%id, nint(l%metres), nint(q%x - q%y)]
    f_structs = t
  end function

  type(handle) function f_handle(c) bind(c)
    character(kind=c_char), value :: c
    f_handle%id = iachar(c)
  end function

  complex(c_float_complex) function f_complex(z) bind(c)
    complex(c_double_complex), value :: z
    f_complex = cmplx(conjg(z))
  end function

  integer(c_int8_t) function f_byte(n) bind(c)
    integer(c_int), value :: n
    f_byte = int(n, c_int8_t) - 100_c_int8_t
  end function
end module

character(*) function framed(word, n)
  character(*) :: word
  write (framed, '(a,a,i0,a)') '<', word, n, '>'
end function

program interop
  use shapes
  implicit none
  procedure(pair_map), pointer :: map
  type(triple) :: t
  real(c_double) :: out(12)
  character(40) :: text
  character(6), external :: c_word
  integer :: n, first, second
  common /both/ first, second

  t = triple([1, 2, 3])
  print *, c_structs(handle(7), pair(8, 0.5), t, length(9d0), point(1d0, 2d0), large([1, 2, 3, 4, 5])), t
  print *, c_handle(), c_length(), c_large()
  map => c_pair
  print *, map(pair(1, 2.5))
  print *, c_complex((1.0, 2.0), (3d0, -4d0))
  print *, c_small('A', -3_c_int8_t, -300_c_short, .true._c_bool)
  first = 1
  second = 2
  call c_calls_back(out)
  print '(12f7.1)', out
  print *, counter, table, first, second
  call c_strings('abc', 4, text)
  print *, trim(text), c_word(3)
  n = snprintf(text, 40_c_size_t, '%d %ld %s'//c_null_char, -1, 2_c_long**40, 'end'//c_null_char)
  print *, text(:n)
end program
