/* Procedures that gfortran has built in and old programs use. A program may define its own. */
#include <unistd.h>

#include "io.h"

#define WEAK __attribute__((weak))

int _lpython_get_argc(void);
char *_lpython_get_argv(int index);

WEAK int iargc_(void) { return _lpython_get_argc() - 1; }

WEAK void getarg_(const int *index, struct string *value) {
  const char *text = *index >= 0 && *index < _lpython_get_argc() ? _lpython_get_argv(*index) : "";
  wrun_f_set_string((struct item){CHARACTER, value->length, value->data}, text, strlen(text));
}

WEAK void sleep_(const int *seconds) { sleep(*seconds); }

/* Serves call flush(unit), for which a unit need not be open. */
void wrun_f_flush(int unit) {
  (void)unit;
  fflush(NULL);
}
