! Tabs across statements and over UTF-8.
program io_tabs
  implicit none
  integer, parameter :: wide = selected_char_kind('ISO_10646')
  character(kind=wide) :: letter
  write (*, '(a,t3,a)', advance='no') '.........', 'ab'
  write (*, '(a)') 'cd'
  open (10, status='scratch', encoding='utf-8')
  write (10, '(3a)') char(960, wide), char(8364, wide), char(955, wide)
  rewind (10)
  read (10, '(2x,a1)') letter
  print *, ichar(letter)
end program
