/* Operations whose buffer is a copy of a section with gaps. */
#pragma once
#include "support.h"

/* Null unless there is such an operation. */
extern struct hold *wrun_f_holds;

enum { EVERY_TARGET = MPI_UNDEFINED };

/* If `buffer` lies in a copy, keeps that until the request completes or, with no request, until the target
 * of the window is synchronised. If MPI writes the buffer, either of the two updates the section. */
void wrun_f_hold(const void *buffer, bool written, MPI_Request request, MPI_Win win, int target);

/* For memory that MPI uses at any time, as a window's is. No copy can stand in for that, so the job
 * ends if `buffer` lies in a copy that is still pinned when its call returns. */
void wrun_f_pin(const void *buffer, const char *call, MPI_Win win);
void wrun_f_unpin(const void *buffer);

/* The steps around the calls of holds_gen.c. */
void wrun_f_before_start(const MPI_Request *requests, int count);
void wrun_f_before_completion(const MPI_Request *requests, int count);
void wrun_f_after_completion(const MPI_Request *requests, int count);
void wrun_f_after_sync(MPI_Win win, int target);
void wrun_f_after_win_free(MPI_Win win);

/* For MPI_Request_free. Returns true if the operation still reads a copy: the request is then freed later. */
bool wrun_f_adopt_request(MPI_Request *request);
void wrun_f_free_adopted_requests(void);
