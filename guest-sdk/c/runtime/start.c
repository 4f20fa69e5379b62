/* The entry point, and the functions that the host calls in a C guest. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "descriptors.h"
#include "libc.h"
#include "pthread_impl.h"
#include "stdio_impl.h"

#define EXPORT(name) __attribute__((export_name(#name))) name

void __wasm_call_ctors(void);
int __main_argc_argv(int count, char **arguments);

static int argument_count;
static char **arguments;

/* clang gives a main without parameters this name, and one with them the other. */
WEAK int __main_void(void) {
  return __main_argc_argv(argument_count, arguments);
}

/* Makes a list of pointers, which ends with a null one, of the host's 32-bit addresses. */
static void widen(char **list, const wasi_pointer *starts, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) list[i] = (char *)(uintptr_t)starts[i];
  list[count] = NULL;
}

/* Does what musl's own start does with the vectors that Linux hands a process. */
static void start_library(char **environment, char *program) {
  static size_t no_auxiliary_values[1];
  static struct pthread main_thread;
  __environ = environment;
  libc.auxv = no_auxiliary_values;
  libc.page_size = PAGE;
  __progname_full = program ? program : "";
  char *slash = strrchr(__progname_full, '/');
  __progname = slash ? slash + 1 : __progname_full;
  __init_tp(&main_thread);
}

void EXPORT(_start)(void) {
  uint32_t count = 0, size = 0, variable_count = 0, variable_size = 0;
  wasi_args_sizes_get(for_host(&count), for_host(&size));
  wasi_environ_sizes_get(for_host(&variable_count), for_host(&variable_size));

  /* As on Linux, the arguments and the environment lie at the top of the stack. */
  wasi_pointer starts[count + variable_count + 1];
  char text[size + variable_size + 1];
  char *lists[count + 1 + variable_count + 1];
  wasi_args_get(for_host(starts), for_host(text));
  wasi_environ_get(for_host(starts + count), for_host(text + size));
  widen(lists, starts, count);
  widen(lists + count + 1, starts + count, variable_count);
  argument_count = count;
  arguments = lists;

  start_library(lists + count + 1, lists[0]);
  wrun_start_descriptors(getenv("PWD"));
  __wasm_call_ctors();
  exit(__main_void());
}

void *EXPORT(wrun_alloc)(size_t size, size_t alignment) {
  return aligned_alloc(alignment, size);
}

void EXPORT(wrun_free)(void *block) {
  free(block);
}

void EXPORT(wrun_flush)(void) {
  /* A thread that has been stopped may hold any of the locks. */
  libc.need_locks = 0;
  stdout->lock = -1;
  stderr->lock = -1;
  for (FILE *file = *__ofl_lock(); file; file = file->next) file->lock = -1;
  fflush(NULL);
}

SYSCALL1(exit_group, int, status) {
  wasi_proc_exit(status);
}

SYSCALL1(exit, int, status) {
  wasi_proc_exit(status);
}
