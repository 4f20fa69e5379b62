#pragma once
#include_next <sched.h>

#ifdef _GNU_SOURCE
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CPU_SETSIZE 1024

typedef struct cpu_set_t {
  unsigned char bits_[CPU_SETSIZE / 8];
} cpu_set_t;

static __inline__ int cpu_has_(size_t cpu, size_t size, const cpu_set_t *set) { return cpu / 8 < size && set->bits_[cpu / 8] >> cpu % 8 & 1; }

static __inline__ void cpu_put_(size_t cpu, size_t size, cpu_set_t *set, int member) {
  if (cpu / 8 < size && cpu_has_(cpu, size, set) != member) set->bits_[cpu / 8] ^= 1 << cpu % 8;
}

static __inline__ int cpu_count_(size_t size, const cpu_set_t *set) {
  int count = 0;
  while (size > 0) count += __builtin_popcount(set->bits_[--size]);
  return count;
}

#define CPU_ALLOC_SIZE(count) (((size_t)(count) + 63) / 64 * 8)
#define CPU_ALLOC(count) ((cpu_set_t *)malloc(CPU_ALLOC_SIZE(count)))
#define CPU_FREE(set) free(set)
#define CPU_ZERO_S(size, set) ((void)memset(set, 0, size))
#define CPU_SET_S(cpu, size, set) cpu_put_(cpu, size, set, 1)
#define CPU_CLR_S(cpu, size, set) cpu_put_(cpu, size, set, 0)
#define CPU_ISSET_S(cpu, size, set) cpu_has_(cpu, size, set)
#define CPU_COUNT_S(size, set) cpu_count_(size, set)
#define CPU_ZERO(set) CPU_ZERO_S(sizeof(cpu_set_t), set)
#define CPU_SET(cpu, set) CPU_SET_S(cpu, sizeof(cpu_set_t), set)
#define CPU_CLR(cpu, set) CPU_CLR_S(cpu, sizeof(cpu_set_t), set)
#define CPU_ISSET(cpu, set) CPU_ISSET_S(cpu, sizeof(cpu_set_t), set)
#define CPU_COUNT(set) CPU_COUNT_S(sizeof(cpu_set_t), set)

int sched_getcpu(void);
int sched_getaffinity(pid_t process, size_t size, cpu_set_t *set);
int sched_setaffinity(pid_t process, size_t size, const cpu_set_t *set);

#ifdef __cplusplus
}
#endif
#endif
