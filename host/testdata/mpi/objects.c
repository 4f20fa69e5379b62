/* What hangs on MPI's objects: attributes, hints and error handlers. Also error codes and sessions. */
#include "check.h"

static int deleted[16], deletions, refusal;

static int add_one(MPI_Comm comm, int key, void *state, void *value, void *copy, int *flag) {
  (void)comm, (void)key, (void)state;
  *(intptr_t *)copy = (intptr_t)value + 1;
  *flag = 1;
  return refusal;
}

static int note(MPI_Comm comm, int key, void *value, void *state) {
  (void)comm, (void)key;
  CHECK(state == deleted);
  deleted[deletions++] = (int)(intptr_t)value;
  return MPI_SUCCESS;
}

static void attributes(void) {
  MPI_Comm a, b;
  int plain, counting, flag, *bound;
  intptr_t value;
  MPI_Comm_create_keyval(MPI_COMM_DUP_FN, note, &plain, deleted);
  MPI_Keyval_create(add_one, note, &counting, deleted);
  MPI_Comm_dup(WORLD, &a);
  MPI_Comm_set_attr(a, plain, (void *)1);
  MPI_Comm_set_attr(a, plain, (void *)2);
  MPI_Attr_put(a, counting, (void *)10);
  refusal = MPI_ERR_OTHER;
  FAILS(OTHER, MPI_Comm_dup(a, &b));
  CHECK(b == MPI_COMM_NULL && deletions == 2 && HOLDS(deleted, 1, 2));
  refusal = deletions = 0;
  MPI_Comm_dup(a, &b);
  CHECK(MPI_Comm_get_attr(b, counting, &value, &flag) == MPI_SUCCESS && flag && value == 11);
  MPI_Comm_delete_attr(a, plain);
  CHECK(MPI_Comm_get_attr(a, plain, &value, &flag) == MPI_SUCCESS && !flag);
  MPI_Comm_set_attr(MPI_COMM_SELF, plain, (void *)99);
  FAILS(KEYVAL, MPI_Type_set_attr(MPI_INT, plain, NULL));
  MPI_Comm_free_keyval(&plain);
  MPI_Comm_free(&b);
  CHECK(plain == MPI_KEYVAL_INVALID && deletions == 3 && HOLDS(deleted, 2, 11, 2));
  CHECK(MPI_Comm_get_attr(WORLD, MPI_TAG_UB, &bound, &flag) == MPI_SUCCESS && flag && *bound >= 32767);
  FAILS(KEYVAL, MPI_Comm_set_attr(WORLD, MPI_TAG_UB, NULL));

  MPI_Datatype type;
  MPI_Type_create_keyval(MPI_TYPE_DUP_FN, (MPI_Type_delete_attr_function *)note, &plain, deleted);
  MPI_Type_set_attr(MPI_INT, plain, (void *)5);
  MPI_Type_dup(MPI_INT, &type);
  MPI_Type_free(&type);

  MPI_Win win;
  MPI_Aint *bytes;
  MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, (MPI_Win_delete_attr_function *)note, &plain, deleted);
  MPI_Win_create(deleted, 12, 4, MPI_INFO_NULL, WORLD, &win);
  MPI_Win_set_attr(win, plain, (void *)6);
  MPI_Win_get_attr(win, MPI_WIN_SIZE, &bytes, &flag);
  MPI_Win_get_attr(win, MPI_WIN_CREATE_FLAVOR, &bound, &flag);
  MPI_Win_get_attr(win, MPI_WIN_BASE, &value, &flag);
  CHECK(*bytes == 12 && *bound == MPI_WIN_FLAVOR_CREATE && value == (intptr_t)deleted);
  MPI_Win_free(&win);
  CHECK(deletions == 5 && HOLDS(deleted + 3, 5, 6));
  deletions = 0;
}

/* Whether a key has a value, or with NULL has none. */
static int says(MPI_Info info, const char *key, const char *want) {
  char value[MPI_MAX_INFO_VAL + 1];
  int flag;
  MPI_Info_get(info, key, MPI_MAX_INFO_VAL, value, &flag);
  return want ? flag && strcmp(value, want) == 0 : !flag;
}

static void hints(void) {
  MPI_Info info, copy;
  char text[MPI_MAX_INFO_KEY];
  int room = 3, flag, n;
  MPI_Info_create(&info);
  MPI_Info_set(info, "first", "1");
  MPI_Info_set(info, "colour", "green");
  MPI_Info_set(info, "mpi_assert_no_any_tag", "true");
  MPI_Info_dup(info, &copy);
  MPI_Info_delete(info, "first");
  FAILS(INFO_NOKEY, MPI_Info_delete(info, "first"));
  FAILS(INFO_KEY, MPI_Info_set(info, "", "x"));
  MPI_Info_get_nkeys(info, &n);
  MPI_Info_get_nthkey(info, 0, text);
  CHECK(n == 2 && strcmp(text, "colour") == 0 && says(copy, "first", "1"));
  MPI_Info_get_string(info, "colour", &room, text, &flag);
  CHECK(flag && room == 6 && strcmp(text, "gr") == 0);
  MPI_Comm_set_info(MPI_COMM_SELF, info);
  MPI_Comm_get_info(MPI_COMM_SELF, &copy);
  CHECK(says(copy, "mpi_assert_no_any_tag", "true") && says(copy, "colour", NULL));
  snprintf(text, sizeof text, "%d", size);
  MPI_Info_set(info, "thread_level", "many");
  FAILS(INFO_VALUE, MPI_Session_init(info, MPI_ERRORS_RETURN, &(MPI_Session){0}));
  MPI_Comm host;
  MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_HW_UNGUIDED, 0, info, &host);
  CHECK(says(info, "mpi_hw_resource_type", host == MPI_COMM_NULL ? NULL : "mpi_shared_memory"));
  CHECK(says(MPI_INFO_ENV, "maxprocs", text));
  CHECK(MPI_Abi_get_info(&info) == MPI_SUCCESS && says(info, "mpi_aint_size", "8"));
}

static int heard;

static void listen(MPI_Comm *comm, int *code, ...) {
  CHECK(*comm == MPI_COMM_SELF);
  heard = *code;
}

static void handlers(void) {
  MPI_Errhandler handler;
  char text[MPI_MAX_ERROR_STRING];
  int class, code, n, *last;
  MPI_Comm_create_errhandler(listen, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
  FAILS(ARG, MPI_File_set_errhandler(MPI_FILE_NULL, handler));
  MPI_Errhandler_free(&handler);
  FAILS(RANK, MPI_Send(NULL, 0, MPI_INT, 9, 0, MPI_COMM_SELF));
  MPI_Error_string(heard, text, &n);
  CHECK(heard == MPI_ERR_RANK && strstr(text, "MPI_ERR_RANK") && strstr(text, "9"));
  CHECK(MPI_Comm_get_errhandler(MPI_COMM_SELF, &handler) == MPI_SUCCESS && MPI_Errhandler_free(&handler) == MPI_SUCCESS);
  for (code = 0; code <= MPI_ERR_ABI; code++) CHECK(MPI_Error_string(code, text, &n) == MPI_SUCCESS && n > 12);

  MPI_Add_error_class(&class);
  MPI_Add_error_code(class, &code);
  MPI_Add_error_string(code, "out of ink");
  MPI_Comm_get_attr(WORLD, MPI_LASTUSEDCODE, &last, &n);
  CHECK(*last >= class && MPI_Comm_call_errhandler(MPI_COMM_SELF, code) == MPI_SUCCESS && heard == code);
  MPI_Error_string(code, text, &n);
  CHECK(strcmp(text, "out of ink") == 0 && MPI_Error_class(code, &n) == MPI_SUCCESS && n == class);
  FAILS(ARG, MPI_Remove_error_class(class));
  CHECK(!MPI_Remove_error_string(code) && !MPI_Remove_error_code(code) && !MPI_Remove_error_class(class));
  FAILS(ARG, MPI_Error_class(code, &n));
}

/* A session needs no MPI_Init, and its buffer serves the communicators that derive from it. */
static void session(void) {
  MPI_Session s;
  MPI_Group group;
  MPI_Comm comm, copy;
  char name[MPI_MAX_PSET_NAME_LEN];
  int room = sizeof name, me, n, sum;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &s);
  MPI_Session_get_nth_pset(s, MPI_INFO_NULL, 0, &room, name);
  FAILS(ARG, MPI_Group_from_session_pset(s, "mpi://NONE", &group));
  CHECK(MPI_Group_from_session_pset(s, "mpi://self", &group) == MPI_SUCCESS);
  MPI_Group_from_session_pset(s, name, &group);
  MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  MPI_Comm_dup(comm, &copy);
  MPI_Comm_rank(copy, &me);
  MPI_Comm_size(copy, &n);
  MPI_Session_attach_buffer(s, MPI_BUFFER_AUTOMATIC, 0);
  MPI_Bsend(&me, 1, MPI_INT, (me + 1) % n, 0, copy);
  MPI_Recv(&sum, 1, MPI_INT, MPI_ANY_SOURCE, 0, copy, MPI_STATUS_IGNORE);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm);
  CHECK(n > 1 && sum == n * (n - 1) / 2 && MPI_Session_finalize(&s) == MPI_SUCCESS && s == MPI_SESSION_NULL);
}

int main(void) {
  session();
  begin();
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  attributes();
  hints();
  handlers();
  end();
  CHECK(deletions == 1 && deleted[0] == 99);
  return 0;
}
