/* Keeps each copy of a section for as long as an operation uses it, and the two up to date. */
#include "holds.h"

#include "../../c/imports.h"
#include "../../c/waiting.h"
#include "copies.h"

/* The imports themselves, without the steps of holds_gen.c. */
WRUN_IMPORT("MPI_Request_free") int host_MPI_Request_free(MPI_Request *request);
WRUN_IMPORT("MPI_Request_get_status") int host_MPI_Request_get_status(MPI_Request request, int *flag, MPI_Status *status);

struct hold {
  struct hold *next;
  struct copy *copy;
  bool written;
  bool adopted; /* the program has freed the request */
  bool over;    /* to be dropped by the next sweep */
  MPI_Request request;
  const MPI_Request *slot; /* where the request is, during a call that may complete it */
  MPI_Win win;
  int target;
  const void *pinned; /* the start of a window's memory or of an attached buffer */
};

static int adopted_count;
static struct wrun_guard guard;

static struct hold *add_hold(const void *buffer) {
  struct copy *copy = wrun_f_find_copy(buffer);
  if (!copy)
    return NULL;
  wrun_f_retain_copy(copy);
  struct hold *hold = wrun_f_mpi_allocate(sizeof *hold);
  *hold = (struct hold){.next = wrun_f_holds, .copy = copy, .request = MPI_REQUEST_NULL, .win = MPI_WIN_NULL};
  wrun_f_holds = hold;
  return hold;
}

static void sweep(void) {
  struct hold **link = &wrun_f_holds;
  while (*link) {
    struct hold *hold = *link;
    if (!hold->over) {
      link = &hold->next;
      continue;
    }
    *link = hold->next;
    if (hold->pinned)
      hold->copy->pinned_by = NULL;
    wrun_f_release_copy(hold->copy);
    free(hold);
  }
}

static void deliver(struct hold *hold) {
  if (hold->written)
    wrun_f_update_section(hold->copy);
}

static bool is_complete(MPI_Request request) {
  int complete = 0;
  host_MPI_Request_get_status(request, &complete, MPI_STATUS_IGNORE);
  return complete;
}

static void free_adopted(struct hold *hold) {
  host_MPI_Request_free(&hold->request);
  hold->adopted = false;
  adopted_count--;
}

static void drop_finished_sends(void) {
  for (struct hold *hold = wrun_f_holds; hold; hold = hold->next) {
    if (hold->adopted && is_complete(hold->request)) {
      free_adopted(hold);
      hold->over = true;
    }
  }
  sweep();
}

void wrun_f_hold(const void *buffer, bool written, MPI_Request request, MPI_Win win, int target) {
  WRUN_GUARDED_BY(guard);
  if (request == WRUN_REQUEST_FINISHED)
    return;
  struct hold *hold = add_hold(buffer);
  if (!hold)
    return;
  hold->written = written;
  hold->request = request;
  hold->win = win;
  hold->target = target;
  if (adopted_count > 0)
    drop_finished_sends();
}

void wrun_f_pin(const void *buffer, const char *call, MPI_Win win) {
  WRUN_GUARDED_BY(guard);
  struct hold *hold = add_hold(buffer);
  if (!hold)
    return;
  hold->pinned = buffer;
  hold->win = win;
  hold->copy->pinned_by = call;
}

void wrun_f_unpin(const void *buffer) {
  WRUN_GUARDED_BY(guard);
  for (struct hold *hold = wrun_f_holds; hold; hold = hold->next)
    hold->over = buffer && hold->pinned == buffer;
  sweep();
}

/* Returns where a hold's request is in an array, or null. */
static const MPI_Request *find_request(const struct hold *hold, const MPI_Request *requests, int count) {
  if (!requests || hold->request == MPI_REQUEST_NULL || hold->adopted)
    return NULL;
  for (int i = 0; i < count; i++) {
    if (requests[i] == hold->request)
      return &requests[i];
  }
  return NULL;
}

void wrun_f_before_start(const MPI_Request *requests, int count) {
  WRUN_GUARDED_BY(guard);
  for (struct hold *hold = wrun_f_holds; hold; hold = hold->next) {
    if (find_request(hold, requests, count))
      wrun_f_update_copy(hold->copy);
  }
}

void wrun_f_before_completion(const MPI_Request *requests, int count) {
  WRUN_GUARDED_BY(guard);
  for (struct hold *hold = wrun_f_holds; hold; hold = hold->next) {
    const MPI_Request *slot = find_request(hold, requests, count);
    if (slot)
      hold->slot = slot;
  }
}

/* A request that is still there may be complete too, if it is persistent or was only asked about.
 * Delivering early does no harm, so there is no need to know. */
void wrun_f_after_completion(const MPI_Request *requests, int count) {
  WRUN_GUARDED_BY(guard);
  for (struct hold *hold = wrun_f_holds; hold; hold = hold->next) {
    /* A callback may complete requests of its own during another call. */
    if (!hold->slot || hold->slot < requests || hold->slot >= requests + count)
      continue;
    deliver(hold);
    hold->over = *hold->slot == MPI_REQUEST_NULL;
    hold->slot = NULL;
  }
  sweep();
}

void wrun_f_after_sync(MPI_Win win, int target) {
  WRUN_GUARDED_BY(guard);
  for (struct hold *hold = wrun_f_holds; hold; hold = hold->next) {
    if (hold->win != win || hold->pinned)
      continue;
    if (target == EVERY_TARGET || target == hold->target) {
      deliver(hold);
      hold->over = hold->request == MPI_REQUEST_NULL;
    }
  }
  sweep();
}

void wrun_f_after_win_free(MPI_Win win) {
  WRUN_GUARDED_BY(guard);
  for (struct hold *hold = wrun_f_holds; hold; hold = hold->next)
    hold->over = hold->win == win && hold->request == MPI_REQUEST_NULL;
  sweep();
}

bool wrun_f_adopt_request(MPI_Request *request) {
  WRUN_GUARDED_BY(guard);
  bool adopted = false;
  for (struct hold *hold = wrun_f_holds; hold; hold = hold->next) {
    if (!find_request(hold, request, 1))
      continue;
    if (hold->win != MPI_WIN_NULL) {
      hold->request = MPI_REQUEST_NULL; /* the window's synchronisation completes it */
    } else if (is_complete(hold->request)) {
      deliver(hold);
      hold->over = true;
    } else if (hold->written) {
      wrun_f_mpi_refuse("MPI_Request_free cannot take an unfinished receive into an array section with gaps: wait for it");
    } else {
      hold->adopted = true;
      adopted_count++;
      adopted = true;
    }
  }
  sweep();
  if (adopted)
    *request = MPI_REQUEST_NULL;
  return adopted;
}

/* The copies stay, since MPI_Finalize may have yet to send them. */
void wrun_f_free_adopted_requests(void) {
  WRUN_GUARDED_BY(guard);
  for (struct hold *hold = wrun_f_holds; hold; hold = hold->next) {
    if (hold->adopted)
      free_adopted(hold);
  }
}
