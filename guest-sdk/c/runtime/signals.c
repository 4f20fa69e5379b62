/* POSIX's signal calls, over the C library's signal and raise. Only the rank itself can send one. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define WEAK __attribute__((weak))

static void (*detailed_handlers[_NSIG])(int, siginfo_t *, void *);

static void call_detailed(int number) {
  siginfo_t info = {.si_signo = number, .si_pid = getpid()};
  detailed_handlers[number](number, &info, NULL);
}

WEAK int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  void (*handler)(int) = signal(number, SIG_DFL);
  if (handler == SIG_ERR) return -1;
  struct sigaction was = {.sa_handler = handler};
  if (handler == call_detailed) was = (struct sigaction){.sa_sigaction = detailed_handlers[number], .sa_flags = SA_SIGINFO};
  if (action) handler = action->sa_handler;
  if (action && action->sa_flags & SA_SIGINFO && handler != SIG_DFL && handler != SIG_IGN)
    detailed_handlers[number] = action->sa_sigaction, handler = call_detailed;
  signal(number, handler);
  if (old) *old = was;
  return 0;
}

/* A handler's mask would hold back signals from outside, and none come. The C library's set has no room for members. */
WEAK int sigemptyset(sigset_t *set) { return *set = 0; }
WEAK int sigfillset(sigset_t *set) { return *set = 0; }
WEAK int sigaddset(sigset_t *set, int number) { return (void)number, *set = 0; }

WEAK int kill(pid_t process, int number) {
  if (process == getpid() || process == 0) return number ? raise(number) : 0;
  errno = EPERM;
  return -1;
}

WEAK unsigned alarm(unsigned seconds) {
  static int said;
  if (seconds && !said) said = fputs("alarm: no signal will interrupt a wrun rank; to limit its time, use --timeout\n", stderr) >= 0;
  return 0;
}
