/* The ways in which a program ends, with gfortran's messages and statuses. */
#include <stdio.h>

#include "arrays.h"

static void announce(const char *statement, const char *text, size_t length) {
  fflush(stdout);
  fprintf(stderr, "%s %.*s\n", statement, (int)length, text);
}

static void announce_code(const char *statement, int code) {
  char digits[16];
  announce(statement, digits, snprintf(digits, sizeof digits, "%d", code));
}

_Noreturn void RUNTIME(ProgramEndStatement)(void) { exit(EXIT_SUCCESS); }

/* flang passes 0 for a STOP without a code, and 1 for such an ERROR STOP. */
_Noreturn void RUNTIME(StopStatement)(int code, bool is_error, bool quiet) {
  if (!quiet && (is_error || code != 0))
    announce_code(is_error ? "ERROR STOP" : "STOP", code);
  exit(code);
}

_Noreturn void RUNTIME(StopStatementText)(const char *text, size_t length, bool is_error, bool quiet) {
  if (!quiet)
    announce(is_error ? "ERROR STOP" : "STOP", text, length);
  exit(is_error ? EXIT_FAILURE : EXIT_SUCCESS);
}

/* A rank has no operator to wait for, so PAUSE shows its code and goes on. */
void RUNTIME(PauseStatementText)(const char *text, size_t length) { announce("PAUSE", text, length); }
void RUNTIME(PauseStatementInt)(int code) { announce_code("PAUSE", code); }
void RUNTIME(PauseStatement)(void) { announce("PAUSE", "", 0); }

_Noreturn void RUNTIME(Exit)(int status) { exit(status); }

_Noreturn void RUNTIME(Abort)(void) {
  fflush(NULL);
  abort();
}

/* flang's code calls this when a check of its own fails. */
_Noreturn void RUNTIME(ReportFatalUserError)(const char *message, SOURCE) { wrun_f_fail(file, line, "%s", message); }
