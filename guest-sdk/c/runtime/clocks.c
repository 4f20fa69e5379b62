/* The system calls that tell the time and wait. */
#define _GNU_SOURCE
#include <poll.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/times.h>
#include <unistd.h>

#include "descriptors.h"

/* Returns the host's clock for one of Linux's, or -1, for which the host answers EINVAL. */
static int host_clock(clockid_t clock) {
  switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
      return WASI_REALTIME;
    case CLOCK_MONOTONIC:
    case CLOCK_MONOTONIC_RAW:
    case CLOCK_MONOTONIC_COARSE:
    case CLOCK_BOOTTIME:
      return WASI_MONOTONIC;
    case CLOCK_PROCESS_CPUTIME_ID:
      return WASI_PROCESS_TIME;
    case CLOCK_THREAD_CPUTIME_ID:
      return WASI_THREAD_TIME;
  }
  return -1;
}

static uint64_t read_clock(int clock) {
  uint64_t time = 0;
  wasi_clock_time_get(clock, 1, for_host(&time));
  return time;
}

SYSCALL2(clock_gettime, clockid_t, clock, struct timespec *, time) {
  if (host_clock(clock) < 0) return -EINVAL;
  *time = to_timespec(read_clock(host_clock(clock)));
  return 0;
}

/* musl keeps this in reserve for kernels that lack the one above. */
SYSCALL0(gettimeofday) {
  return -ENOSYS;
}

SYSCALL2(clock_getres, clockid_t, clock, struct timespec *, resolution) {
  if (host_clock(clock) < 0) return -EINVAL;
  if (resolution) *resolution = to_timespec(1);
  return 0;
}

SYSCALL1(times, struct tms *, used) {
  long tick = NANOSECONDS / sysconf(_SC_CLK_TCK);
  if (used) *used = (struct tms){.tms_utime = read_clock(WASI_PROCESS_TIME) / tick};
  return read_clock(WASI_MONOTONIC) / tick;
}

SYSCALL2(getrusage, int, who, struct rusage *, usage) {
  *usage = (struct rusage){0};
  if (who == RUSAGE_CHILDREN) return 0;
  struct timespec time = to_timespec(read_clock(WASI_PROCESS_TIME));
  usage->ru_utime = (struct timeval){time.tv_sec, time.tv_nsec / 1000};
  usage->ru_maxrss = (__builtin_wasm_memory_size(0) * WASM_PAGE - WRUN_NULL_GUARD) / 1024;
  return 0;
}

static bool is_valid(const struct timespec *time) {
  return time->tv_sec >= 0 && time->tv_nsec >= 0 && time->tv_nsec < NANOSECONDS;
}

SYSCALL3(clock_nanosleep, clockid_t, clock, int, flags, const struct timespec *, time) {
  if (!is_valid(time)) return -EINVAL;
  struct wasi_subscription alarm = {
      .kind = WASI_CLOCK_EVENT, .clock_or_fd = host_clock(clock), .time = to_nanoseconds(time), .is_absolute = flags & TIMER_ABSTIME};
  struct wasi_event event;
  uint32_t count;
  return wrun_status(wasi_poll_oneoff(for_host(&alarm), for_host(&event), 1, for_host(&count)));
}

SYSCALL1(nanosleep, const struct timespec *, time) {
  return sys_clock_nanosleep(CLOCK_MONOTONIC, 0, time, 0, 0, 0);
}

/* Only the job's input can keep a rank waiting. Everything else is always ready. */
SYSCALL3(ppoll, struct pollfd *, watched, nfds_t, count, const struct timespec *, timeout) {
  if (count > FD_SETSIZE || (timeout && !is_valid(timeout))) return -EINVAL;
  struct wasi_subscription wanted[count + 1];
  struct wasi_event events[count + 1];
  uint32_t waits = 0, happened = 0;
  long ready = 0;
  for (struct pollfd *w = watched; w < watched + count; w++) {
    int host = wrun_host_descriptor(w->fd);
    w->revents = 0;
    if (w->fd < 0) continue;
    if (host != STDIN_FILENO) {
      w->revents = wrun_descriptor(w->fd) ? w->events & (POLLIN | POLLOUT) : POLLNVAL;
      ready += w->revents != 0;
    } else if (w->events & POLLIN) {
      wanted[waits++] = (struct wasi_subscription){.tag = w - watched, .kind = WASI_READ_EVENT, .clock_or_fd = host};
    }
  }
  uint64_t patience = timeout ? to_nanoseconds(timeout) : INT64_MAX;
  wanted[waits++] = (struct wasi_subscription){.kind = WASI_CLOCK_EVENT, .clock_or_fd = WASI_MONOTONIC, .time = ready ? 0 : patience};
  long status = wrun_status(wasi_poll_oneoff(for_host(wanted), for_host(events), waits, for_host(&happened)));
  if (status) return status;
  for (struct wasi_event *event = events; event < events + happened; event++) {
    if (event->kind != WASI_READ_EVENT) continue;
    watched[event->tag].revents = POLLIN;
    ready++;
  }
  return ready;
}

SYSCALL5(pselect6, int, count, fd_set *, readable, fd_set *, writable, fd_set *, exceptional, const struct timespec *, timeout) {
  if (count < 0 || count > FD_SETSIZE) return -EINVAL;
  struct pollfd watched[count + 1];
  for (int fd = 0; fd < count; fd++) {
    short events = (readable && FD_ISSET(fd, readable) ? POLLIN : 0) | (writable && FD_ISSET(fd, writable) ? POLLOUT : 0);
    if (events && !wrun_descriptor(fd)) return -EBADF;
    watched[fd] = (struct pollfd){.fd = events ? fd : -1, .events = events};
  }
  long status = sys_ppoll(watched, count, timeout, 0, 0, 0);
  if (status < 0) return status;
  long ready = 0;
  for (int fd = 0; fd < count; fd++) {
    short events = watched[fd].revents;
    if (readable && !(events & POLLIN)) FD_CLR(fd, readable);
    if (writable && !(events & POLLOUT)) FD_CLR(fd, writable);
    if (exceptional) FD_CLR(fd, exceptional);
    ready += __builtin_popcount(events);
  }
  return ready;
}
