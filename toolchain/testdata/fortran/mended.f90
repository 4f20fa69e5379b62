! Data statements, saved variables and temporaries, with no MPI.
program mended
  implicit none
  character(6) :: names(3), line
  integer :: grid(3, 2), i
  integer, external :: next
  data names/'ab', 'it''s', 'too long'/

  if (names(1) /= 'ab' .or. names(2) /= "it's" .or. names(3) /= 'too lo') error stop 'strings in data'
  if (next() /= 116) error stop 'the first call'
  if (next() /= 227) error stop 'the second call'

  grid = 0
  grid(2:3, :) = reshape([1, 2, 3, 4], [2, 2])
  if (any(grid(1, :) /= 0) .or. grid(3, 2) /= 4) error stop 'reshape'
  if (dot_product(grid(2, :), grid(3, :)) /= 14) error stop 'dot_product'

  ! Each turn would leave its temporaries on the stack.
  do i = 1, 400000
    if (names(1) (1:1) == names(2) (mod(i, 2) + 1:)) write (line, '(i6)') i
  end do
  stop 'ok'
end program

integer function next()
  implicit none
  integer :: hundreds, others(2)
  data hundreds/0/
  integer :: tens
  data tens/0/, others/2*5/
  hundreds = hundreds + 100
  tens = tens + 10
  others(2) = others(2) + 1
  next = hundreds + tens + others(2)
end function
