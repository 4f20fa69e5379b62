/* Run-time errors. */
#pragma once

/* The place of a statement, as flang passes it to most entry points. The file may be null. */
#define SOURCE const char *file, int line

/* Prints "At line 7 of file a.f90" and "Fortran runtime error: " with the message, as gfortran does,
 * and ends the rank with status 2. */
_Noreturn void wrun_f_fail(SOURCE, const char *format, ...) __attribute__((format(printf, 3, 4), cold));

/* The same where flang gives no line. It ends in a trap, for which wrun shows the stack. */
_Noreturn void wrun_f_trap(const char *format, ...) __attribute__((format(printf, 1, 2), cold));
