/* WebAssembly has no register for the thread pointer, so it is a thread-local variable. */
extern _Thread_local uintptr_t wrun_thread_pointer;

static inline uintptr_t __get_tp(void) {
  return wrun_thread_pointer;
}

#define MC_PC __gregs[0]
