! A tab to the left in one statement, whose record the next goes on with.
write (*, '(a,t3,a)', advance='no') '.........', 'ab'
write (*, '(a)') 'cd'
end
