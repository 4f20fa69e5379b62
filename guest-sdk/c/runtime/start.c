/* The entry point, and the functions that the host calls in a C guest. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define EXPORT(name) __attribute__((export_name(#name))) name

void __wasm_call_ctors(void);
int __main_void(void);

/* libc starts in "/". This runs after it has found the root folder, and before the user's constructors. */
__attribute__((constructor(101))) static void enter_working_directory(void) {
  const char *dir = getenv("PWD");
  if (dir)
    chdir(dir);
}

/* This replaces libc's entry point. Older ones leave constructors to the linker,
 * which then runs them, and the destructors, around every exported function. */
void EXPORT(_start)(void) {
  /* Whole lines reach the user as they are printed, as on a terminal. */
  setvbuf(stdout, NULL, _IOLBF, 0);
  __wasm_call_ctors();
  exit(__main_void());
}

void *EXPORT(wrun_alloc)(size_t size, size_t align) {
  void *block;
  if (align < sizeof(void *))
    align = sizeof(void *);
  return posix_memalign(&block, align, size ? size : 1) == 0 ? block : NULL;
}

void EXPORT(wrun_free)(void *block) { free(block); }

void EXPORT(wrun_flush)(void) { fflush(NULL); }
