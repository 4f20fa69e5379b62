/* Without a libc++ that has exceptions, programs may contain try, catch and throw, but nothing
 * can unwind the stack: a throw that is reached ends the rank, and says why. */
#include <stdio.h>
#include <stdlib.h>

struct type_info {
  const void *vtable;
  const char *name;
};

char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

void *__cxa_allocate_exception(size_t size) { return malloc(size); }

void __cxa_free_exception(void *exception) { free(exception); }

_Noreturn void __cxa_throw(void *exception, const struct type_info *type, void *(*destroy)(void *)) {
  (void)exception;
  (void)destroy;
  const char *name = __cxa_demangle(type->name, NULL, NULL, NULL);
  fprintf(stderr,
      "an exception of type %s was thrown, and this libc++ has no exceptions, so nothing can catch it: "
      "set WASI_SDK_PATH to wasi-sdk 33 or later, and build with -fexceptions\n",
      name ? name : type->name);
  abort();
}

/* Only a handler can rethrow, and none ever runs. */
_Noreturn void __cxa_rethrow(void) { abort(); }
