/* The atomic operations that musl builds the rest from. */
#define a_cas a_cas
static inline int a_cas(volatile int *place, int expected, int value) {
  return __sync_val_compare_and_swap(place, expected, value);
}

#define a_cas_p a_cas_p
static inline void *a_cas_p(volatile void *place, void *expected, void *value) {
  return __sync_val_compare_and_swap((void *volatile *)place, expected, value);
}

#define a_barrier __sync_synchronize
#define a_crash __builtin_trap
#define a_ctz_32 __builtin_ctz
#define a_ctz_64 __builtin_ctzl
#define a_clz_32 __builtin_clz
#define a_clz_64 __builtin_clzl
