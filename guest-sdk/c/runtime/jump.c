/* What LLVM turns setjmp and longjmp into. A longjmp is an exception, which each function that has called setjmp
 * catches, and throws again unless the jump is meant for it. */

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
