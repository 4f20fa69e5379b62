/* Signals. Only the rank itself can send one, so a handler runs within the call that sends or unblocks it. */
#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "kernel.h"
#include "ksigaction.h"

static struct k_sigaction actions[_NSIG];
static uint64_t blocked, pending;

static uint64_t bit(int number) {
  return 1UL << (number - 1);
}

static void act_by_default(int number) {
  if (number == SIGCHLD || number == SIGCONT || number == SIGURG || number == SIGWINCH) return;
  if (number == SIGABRT) __builtin_trap();
  wasi_proc_exit(128 + number); /* as a shell reports it */
}

static void deliver(int number) {
  struct k_sigaction action = actions[number];
  if (action.handler == SIG_IGN) return;
  if (action.handler == SIG_DFL) {
    act_by_default(number);
    return;
  }
  if (action.flags & SA_RESETHAND) actions[number].handler = SIG_DFL;
  uint64_t before = blocked;
  blocked |= action.mask[0] | (uint64_t)action.mask[1] << 32;
  if (!(action.flags & SA_NODEFER)) blocked |= bit(number);
  if (action.flags & SA_SIGINFO) {
    siginfo_t information = {.si_signo = number, .si_code = SI_USER};
    information.si_pid = getpid();
    ((void (*)(int, siginfo_t *, void *))(void *)action.handler)(number, &information, NULL);
  } else {
    action.handler(number);
  }
  blocked = before;
}

static void deliver_pending(void) {
  while (pending & ~blocked) {
    int number = __builtin_ctzl(pending & ~blocked) + 1;
    pending &= ~bit(number);
    deliver(number);
  }
}

SYSCALL3(rt_sigaction, int, number, const struct k_sigaction *, action, struct k_sigaction *, old) {
  if (action && (number == SIGKILL || number == SIGSTOP)) return -EINVAL;
  if (old) *old = actions[number];
  if (action) actions[number] = *action;
  return 0;
}

SYSCALL3(rt_sigprocmask, int, how, const uint64_t *, set, uint64_t *, old) {
  uint64_t before = blocked;
  if (set && how == SIG_BLOCK) blocked |= *set;
  if (set && how == SIG_UNBLOCK) blocked &= ~*set;
  if (set && how == SIG_SETMASK) blocked = *set;
  if (old) *old = before;
  blocked &= ~bit(SIGKILL);
  deliver_pending();
  return 0;
}

SYSCALL1(rt_sigpending, uint64_t *, set) {
  *set = pending;
  return 0;
}

SYSCALL2(kill, pid_t, process, int, number) {
  if (number < 0 || number >= _NSIG) return -EINVAL;
  if (process != 0 && process != getpid()) return -EPERM;
  if (number != 0) pending |= bit(number);
  deliver_pending();
  return 0;
}

SYSCALL2(tkill, pid_t, thread, int, number) {
  return sys_kill(thread, number, 0, 0, 0, 0);
}

/* Programs set another stack to report an overflow from, which wrun does for them. */
SYSCALL2(sigaltstack, const stack_t *, stack, stack_t *, old) {
  if (old) *old = (stack_t){.ss_flags = SS_DISABLE};
  return 0;
}

WEAK unsigned alarm(unsigned seconds) {
  static bool said;
  if (seconds == 0 || said) return 0;
  fputs("alarm: no signal will interrupt a wrun rank; to limit its time, use --timeout\n", stderr);
  said = true;
  return 0;
}

struct __jmp_buf_tag *wrun_save_signal_mask(struct __jmp_buf_tag *place, int save) {
  place->__fl = save;
  place->__ss[0] = blocked;
  return place;
}

_Noreturn void siglongjmp(sigjmp_buf place, int value) {
  if (place->__fl) sys_rt_sigprocmask(SIG_SETMASK, place->__ss, NULL, 0, 0, 0);
  longjmp(place, value);
}
