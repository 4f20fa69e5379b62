/* The command line and the environment. */
#include "command.h"

#include <stdio.h>

#include "character.h"

enum { STATUS_TOO_SHORT = -1, STATUS_NO_VARIABLE = 1, STATUS_NO_ARGUMENT = 42 };

/* A program whose main is in C has no arguments, as under gfortran. */
static int argument_count;
static char **arguments;

/* Settings that flang's options leave for the runtime, as variables of the environment. */
struct defaults {
  int count;
  const struct {
    const char *name, *value;
  } *items;
};

void RUNTIME(ProgramStart)(int count, char **values, UNUSED char **environment, const struct defaults *defaults) {
  argument_count = count;
  arguments = values;
  for (int i = 0; defaults && i < defaults->count; i++)
    setenv(defaults->items[i].name, defaults->items[i].value, false);
}

char *wrun_f_path(const char *text, size_t length) {
  return wrun_f_terminated(text, wrun_f_trimmed_length(text, length));
}

char *wrun_f_terminated(const char *text, size_t length) {
  char *copy = wrun_f_reallocate(NULL, length + 1, NULL, 0);
  memcpy(copy, text, length);
  copy[length] = '\0';
  return copy;
}

/* Sets the VALUE, LENGTH and ERRMSG arguments from a text that is null if missing, and returns STATUS. */
static int deliver(const char *text, int if_missing, const struct descriptor *value, const struct descriptor *length,
                   const struct descriptor *errmsg) {
  bool fits = wrun_f_set_text(value, text ? text : "");
  if (is_present(length))
    store_integer(length->base, length->element_size, text ? strlen(text) : 0);
  if (!text) {
    wrun_f_set_text(errmsg, if_missing == STATUS_NO_VARIABLE ? "No such variable" : "No such argument");
    return if_missing;
  }
  if (!fits) {
    wrun_f_set_text(errmsg, "Value too short");
    return STATUS_TOO_SHORT;
  }
  return 0;
}

int RUNTIME(ArgumentCount)(void) { return argument_count > 0 ? argument_count - 1 : 0; }

int RUNTIME(GetCommandArgument)(int number, const struct descriptor *value, const struct descriptor *length,
                                const struct descriptor *errmsg, UNUSED_SOURCE) {
  const char *text = number >= 0 && number < argument_count ? arguments[number] : NULL;
  return deliver(text, STATUS_NO_ARGUMENT, value, length, errmsg);
}

int RUNTIME(GetCommand)(const struct descriptor *value, const struct descriptor *length,
                        const struct descriptor *errmsg, SOURCE) {
  char *command = NULL;
  size_t used = 0;
  for (int i = 0; i < argument_count; i++) {
    command = wrun_f_reallocate(command, used + strlen(arguments[i]) + 2, file, line);
    used += sprintf(command + used, i > 0 ? " %s" : "%s", arguments[i]);
  }
  int status = deliver(command, STATUS_NO_ARGUMENT, value, length, errmsg);
  free(command);
  return status;
}

int RUNTIME(GetEnvVariable)(const struct descriptor *name, const struct descriptor *value,
                            const struct descriptor *length, bool trim_name, const struct descriptor *errmsg,
                            UNUSED_SOURCE) {
  char *key = (trim_name ? wrun_f_path : wrun_f_terminated)(name->base, name->element_size);
  const char *text = getenv(key);
  free(key);
  return deliver(text, STATUS_NO_VARIABLE, value, length, errmsg);
}

/* CMDSTAT is -1 where command lines cannot be run. flang also calls this for gfortran's SYSTEM, and gives that
 * call a CMDSTAT which nobody reads, so the first failure is said aloud as well. */
void RUNTIME(ExecuteCommandLine)(const struct descriptor *command, UNUSED bool wait,
                                 const struct descriptor *exitstat, const struct descriptor *cmdstat,
                                 const struct descriptor *cmdmsg, SOURCE) {
  static const char reason[] = "a wrun rank cannot start other programs";
  char *text = wrun_f_path(command->base, command->element_size);
  if (!is_present(cmdstat))
    wrun_f_fail(file, line, "EXECUTE_COMMAND_LINE: %s, so this was not run: %s", reason, text);
  int status = system(text);
  free(text);
  if (is_present(exitstat))
    store_integer(exitstat->base, exitstat->element_size, status);
  store_integer(cmdstat->base, cmdstat->element_size, -1);
  wrun_f_set_text(cmdmsg, reason);
}
