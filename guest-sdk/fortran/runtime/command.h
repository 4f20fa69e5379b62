/* What gfortran's extensions share with the standard's procedures for the command line. */
#pragma once
#include "arrays.h"

/* Marks a procedure that gfortran has built in, and that a program may define for itself. */
#define EXTENSION __attribute__((weak))

/* C strings from Fortran's, for the caller to free. A path loses its trailing blanks. */
char *wrun_f_terminated(const char *text, size_t length);
char *wrun_f_path(const char *text, size_t length);

static inline void set_string(char *variable, size_t length, const char *text) {
  struct descriptor d = {.base = variable, .element_size = length, .type = TYPE_CHARACTER1};
  wrun_f_set_text(&d, text);
}

int RUNTIME(ArgumentCount)(void);
int RUNTIME(GetCommandArgument)(int number, const struct descriptor *value, const struct descriptor *length,
                                const struct descriptor *errmsg, SOURCE);
