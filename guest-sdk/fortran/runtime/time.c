/* Clocks and dates: the standard's, and gfortran's extensions. */
#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "command.h"

enum { NANOSECONDS = 1000000000, SECONDS_A_DAY = 86400 };

static struct timespec read_clock(clockid_t clock) {
  struct timespec now = {0};
  clock_gettime(clock, &now);
  return now;
}

double RUNTIME(CpuTime)(void) {
  struct timespec now = read_clock(CLOCK_PROCESS_CPUTIME_ID);
  return now.tv_sec + (double)now.tv_nsec / NANOSECONDS;
}

/* As in gfortran, SYSTEM_CLOCK counts milliseconds in kind 4 and nanoseconds in larger kinds. Smaller ones have no clock. */
int64_t RUNTIME(SystemClockCountRate)(int kind) {
  if (kind < 4)
    return 0;
  return kind == 4 ? 1000 : NANOSECONDS;
}

int64_t RUNTIME(SystemClockCountMax)(int kind) {
  if (kind < 4)
    return 0;
  return kind == 4 ? INT32_MAX : INT64_MAX;
}

static int64_t huge(size_t kind) { return kind < 8 ? (1L << (8 * kind - 1)) - 1 : INT64_MAX; }

int64_t RUNTIME(SystemClockCount)(int kind) {
  if (kind < 4)
    return -huge(kind);
  struct timespec now = read_clock(CLOCK_MONOTONIC);
  int64_t nanoseconds = now.tv_sec * NANOSECONDS + now.tv_nsec;
  return kind == 4 ? nanoseconds / 1000000 % (huge(4) + 1) : nanoseconds;
}

struct date {
  struct tm local;
  int milliseconds;
};

static struct date read_date(void) {
  struct timespec now = read_clock(CLOCK_REALTIME);
  struct date date = {.milliseconds = now.tv_nsec / 1000000};
  localtime_r(&now.tv_sec, &date.local);
  return date;
}

void RUNTIME(DateAndTime)(char *date, size_t date_length, char *time, size_t time_length, char *zone,
                          size_t zone_length, SOURCE, const struct descriptor *values) {
  struct date now = read_date();
  const struct tm *t = &now.local;
  char text[64];
  strftime(text, sizeof text, "%Y%m%d", t);
  set_string(date, date_length, text);
  snprintf(text, sizeof text, "%02d%02d%02d.%03d", t->tm_hour, t->tm_min, t->tm_sec, now.milliseconds);
  set_string(time, time_length, text);
  strftime(text, sizeof text, "%z", t);
  set_string(zone, zone_length, text);
  if (!is_present(values))
    return;

  if (values->dim[0].extent < 8)
    wrun_f_fail(file, line, "Incorrect extent in VALUE argument to DATE_AND_TIME intrinsic: is %ld, should be >=8",
                (long)values->dim[0].extent);
  const int parts[8] = {t->tm_year + 1900, t->tm_mon + 1, t->tm_mday, t->tm_gmtoff / 60,
                        t->tm_hour,        t->tm_min,     t->tm_sec,  now.milliseconds};
  for (int i = 0; i < 8; i++)
    store_integer(values->base + i * values->dim[0].stride, values->element_size, parts[i]);
}

int64_t RUNTIME(time)(void) { return read_clock(CLOCK_REALTIME).tv_sec; }

void RUNTIME(Sleep)(int64_t seconds) {
  if (seconds > 0)
    sleep(seconds);
}

/* The seconds since midnight, less `start`. */
double RUNTIME(Dsecnds)(const double *start, UNUSED_SOURCE) {
  struct date now = read_date();
  double seconds = now.local.tm_hour * 3600 + now.local.tm_min * 60 + now.local.tm_sec + now.milliseconds / 1000.0;
  double elapsed = seconds - fmod(*start, SECONDS_A_DAY);
  /* A start in single precision may have been rounded up; much less than zero means that midnight has passed. */
  return elapsed < -1 ? elapsed + SECONDS_A_DAY : fmax(elapsed, 0);
}

float RUNTIME(Secnds)(const float *start, SOURCE) {
  double precise = *start;
  return RUNTIME(Dsecnds)(&precise, file, line);
}

/* All of a rank's processor time counts as user time. */
void RUNTIME(Etime)(const struct descriptor *values, const struct descriptor *total, SOURCE) {
  if (values->dim[0].extent < 2)
    wrun_f_fail(file, line, "Insufficient number of elements in TARRAY.");
  float seconds = RUNTIME(CpuTime)();
  *(float *)values->base = seconds;
  *(float *)(values->base + values->dim[0].stride) = 0;
  *(float *)total->base = seconds;
}

EXTENSION float dtime_(float values[2]) {
  static double last;
  double now = RUNTIME(CpuTime)();
  values[0] = now - last;
  values[1] = 0;
  last = now;
  return values[0];
}

EXTENSION int mclock_(void) { return (int64_t)(RUNTIME(CpuTime)() * CLOCKS_PER_SEC); }

EXTENSION void fdate_(char *date, size_t length) {
  struct date now = read_date();
  char text[64];
  strftime(text, sizeof text, "%a %b %e %H:%M:%S %Y", &now.local);
  set_string(date, length, text);
}

EXTENSION void itime_(int values[3]) {
  struct date now = read_date();
  values[0] = now.local.tm_hour;
  values[1] = now.local.tm_min;
  values[2] = now.local.tm_sec;
}

EXTENSION void idate_(int values[3]) {
  struct date now = read_date();
  values[0] = now.local.tm_mday;
  values[1] = now.local.tm_mon + 1;
  values[2] = now.local.tm_year + 1900;
}
