/* What LLVM turns setjmp and longjmp into. A longjmp is an exception, which each function that has called setjmp
 * catches, and throws again unless the jump is meant for it. */
#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>

/* The start of a jmp_buf. */
struct jump {
  void *invocation; /* of the function that called setjmp */
  unsigned label;   /* which of its calls that was */
  struct {
    struct jump *jump;
    int value;
  } thrown;
};

enum { LONGJMP_TAG = 1 };

void __wasm_setjmp(struct jump *jump, unsigned label, void *invocation) {
  jump->invocation = invocation;
  jump->label = label;
}

unsigned __wasm_setjmp_test(struct jump *jump, void *invocation) {
  return jump->invocation == invocation ? jump->label : 0;
}

void wrun_throw_jump(struct jump *jump, int value) __asm__("__wasm_longjmp");

void wrun_throw_jump(struct jump *jump, int value) {
  jump->thrown.jump = jump;
  jump->thrown.value = value ? value : 1;
  __builtin_wasm_throw(LONGJMP_TAG, &jump->thrown);
}

struct __jmp_buf_tag *wrun_save_signal_mask(struct __jmp_buf_tag *place, int save) {
  place->__fl = save;
  if (save) sigprocmask(SIG_SETMASK, 0, (sigset_t *)place->__ss);
  return place;
}

_Noreturn void siglongjmp(sigjmp_buf place, int value) {
  if (place->__fl) sigprocmask(SIG_SETMASK, (sigset_t *)place->__ss, 0);
  wrun_throw_jump((struct jump *)place, value);
  __builtin_unreachable();
}
