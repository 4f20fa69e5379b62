/* Calls that ask about the environment or an object, and their older names. */
#include "check.h"

static int heard, deleted;

static const char *hint(MPI_Info info, const char *key) {
  static char value[100];
  int length = sizeof value, found;
  MPI_Info_get_string(info, key, &length, value, &found);
  return found ? value : "(none)";
}

#define SAYS(text, expected) CHECK(strcmp(text, expected) == 0)

static void environment(void) {
  int major, minor, length, yes = -1, no = -1, flag;
  char text[MPI_MAX_LIBRARY_VERSION_STRING];
  MPI_Info info;
  MPI_Comm parent;
  MPI_Get_version(&major, &minor);
  CHECK(major == MPI_VERSION && minor == MPI_SUBVERSION);
  MPI_Abi_get_version(&major, &minor);
  CHECK(major == MPI_ABI_VERSION && minor == MPI_ABI_SUBVERSION);
  MPI_Get_library_version(text, &length);
  CHECK(strncmp(text, "wrun", 4) == 0 && length == (int)strlen(text));
  MPI_Get_processor_name(text, &length);
  SAYS(text, getenv("HOSTNAME"));
  CHECK(MPI_Wtick() > 0 && MPI_Wtick() <= 1e-6);
  MPI_Comm_get_parent(&parent);
  CHECK(parent == MPI_COMM_NULL);
  OK(MPI_Pcontrol(1));

  MPI_Get_hw_resource_info(&info);
  MPI_Info_get_nkeys(info, &length);
  CHECK(length == 0);
  MPI_Info_create_env(0, NULL, &info);
  CHECK(atoi(hint(info, "maxprocs")) == size);
  MPI_Abi_get_fortran_info(&info);
  SAYS(hint(info, "mpi_logical_size"), "4");
  MPI_Info_get_valuelen(info, "mpi_real8_supported", &length, &flag);
  CHECK(flag && length == 4);
  MPI_Abi_get_fortran_booleans(sizeof yes, &yes, &no, &flag);
  CHECK(flag && yes == 1 && no == 0);

  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  FAILS(ABI, MPI_Abi_set_fortran_info(info));
  FAILS(ABI, MPI_Abi_set_fortran_booleans(sizeof yes, &yes, &no));
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
}

static void on_comm(MPI_Comm *, int *code, ...) { heard = *code; }
static void on_win(MPI_Win *, int *code, ...) { heard = *code; }
static void on_session(MPI_Session *, int *code, ...) { heard = *code; }
static int off_comm(MPI_Comm, int, void *value, void *) { return deleted = *(int *)value, MPI_SUCCESS; }
static int off_win(MPI_Win, int, void *value, void *) { return deleted = *(int *)value, MPI_SUCCESS; }
static int off_type(MPI_Datatype, int, void *value, void *) { return deleted = *(int *)value, MPI_SUCCESS; }

static void communicators(void) {
  MPI_Comm copy, other;
  MPI_Info info;
  MPI_Request request;
  MPI_Errhandler made, found;
  char name[MPI_MAX_OBJECT_NAME];
  int length, key, flag, value = 5, *got;
  MPI_Info_create(&info);
  MPI_Info_set(info, "mpi_assert_no_any_tag", "true");
  MPI_Comm_dup_with_info(WORLD, info, &copy);
  MPI_Comm_idup_with_info(WORLD, info, &other, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Comm_compare(copy, other, &flag);
  CHECK(flag == MPI_CONGRUENT);
  MPI_Comm_get_info(copy, &info);
  SAYS(hint(info, "mpi_assert_no_any_tag"), "true");
  MPI_Comm_get_info(other, &info);
  SAYS(hint(info, "mpi_assert_no_any_tag"), "true");

  MPI_Comm_set_name(copy, "rows");
  MPI_Comm_get_name(copy, name, &length);
  CHECK(strcmp(name, "rows") == 0 && length == 4);

  MPI_Errhandler_create(on_comm, &made);
  MPI_Errhandler_set(copy, made);
  MPI_Errhandler_get(copy, &found);
  FAILS(RANK, MPI_Send(NULL, 0, MPI_INT, size, 0, copy));
  CHECK(found == made && heard == MPI_ERR_RANK);

  MPI_Keyval_create(MPI_NULL_COPY_FN, off_comm, &key, NULL);
  MPI_Attr_put(copy, key, &value);
  MPI_Attr_get(copy, key, &got, &flag);
  CHECK(flag && got == &value);
  MPI_Attr_delete(copy, key);
  MPI_Keyval_free(&key);
  CHECK(deleted == 5 && key == MPI_KEYVAL_INVALID);
}

static void between_groups(void) {
  MPI_Group all, first, rest, remote;
  MPI_Comm inter;
  int same;
  MPI_Comm_group(WORLD, &all);
  MPI_Group_incl(all, 1, (int[]){0}, &first);
  MPI_Group_excl(all, 1, (int[]){0}, &rest);
  MPI_Group mine = rank == 0 ? first : rest, theirs = rank == 0 ? rest : first;
  MPI_Intercomm_create_from_groups(mine, 0, theirs, 0, "pair", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &inter);
  MPI_Comm_remote_group(inter, &remote);
  MPI_Group_compare(remote, theirs, &same);
  CHECK(same == MPI_IDENT);
  MPI_Comm_free(&inter);
}

static void topologies(void) {
  MPI_Comm grid;
  int coords[2], mapped;
  MPI_Cart_create(WORLD, 2, (int[]){1, size}, (int[]){0, 0}, 0, &grid);
  MPI_Cart_coords(grid, size - 1, 2, coords);
  CHECK(HOLDS(coords, 0, size - 1));
  MPI_Graph_map(WORLD, 2, (int[]){1, 2}, (int[]){1, 0}, &mapped);
  CHECK(mapped == (rank < 2 ? rank : MPI_UNDEFINED));
}

static void windows(void) {
  MPI_Win win;
  MPI_Info info;
  MPI_Errhandler made, found;
  char name[MPI_MAX_OBJECT_NAME];
  int length, key, value = 6;
  MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &win);
  MPI_Win_set_name(win, "table");
  MPI_Win_get_name(win, name, &length);
  CHECK(strcmp(name, "table") == 0 && length == 5);
  MPI_Info_create(&info);
  MPI_Info_set(info, "accumulate_ordering", "none");
  MPI_Win_set_info(win, info);
  MPI_Win_get_info(win, &info);
  SAYS(hint(info, "accumulate_ordering"), "none");

  MPI_Win_create_errhandler(on_win, &made);
  MPI_Win_set_errhandler(win, made);
  MPI_Win_get_errhandler(win, &found);
  MPI_Win_call_errhandler(win, MPI_ERR_WIN);
  CHECK(found == made && heard == MPI_ERR_WIN);

  MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, off_win, &key, NULL);
  MPI_Win_set_attr(win, key, &value);
  MPI_Win_delete_attr(win, key);
  MPI_Win_free_keyval(&key);
  CHECK(deleted == 6 && key == MPI_KEYVAL_INVALID);
  MPI_Win_free(&win);
}

static void sessions(void) {
  MPI_Session session;
  MPI_Errhandler made, found;
  MPI_Info info;
  int count;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Session_get_info(session, &info);
  CHECK(strncmp(hint(info, "thread_level"), "MPI_THREAD_", 11) == 0);
  MPI_Session_get_num_psets(session, MPI_INFO_NULL, &count);
  MPI_Session_get_pset_info(session, "mpi://WORLD", &info);
  CHECK(count == 2 && atoi(hint(info, "mpi_size")) == size);
  MPI_Session_create_errhandler(on_session, &made);
  MPI_Session_set_errhandler(session, made);
  MPI_Session_get_errhandler(session, &found);
  MPI_Session_call_errhandler(session, MPI_ERR_SESSION);
  CHECK(found == made && heard == MPI_ERR_SESSION);
  MPI_Session_finalize(&session);
}

static void datatypes(void) {
  MPI_Datatype type;
  MPI_Count lb, extent, bytes;
  MPI_Aint external, address;
  int key, flag, value = 7, *got;
  MPI_Type_hvector(2, 1, 24, MPI_DOUBLE, &type);
  MPI_Type_size_x(type, &bytes);
  MPI_Type_get_extent_x(type, &lb, &extent);
  CHECK(bytes == 16 && lb == 0 && extent == 32);
  MPI_Type_free(&type);
  MPI_Type_hindexed(2, (int[]){1, 2}, (MPI_Aint[]){8, 40}, MPI_INT, &type);
  MPI_Type_get_true_extent_x(type, &lb, &extent);
  MPI_Pack_external_size("external32", 2, type, &external);
  CHECK(lb == 8 && extent == 40 && external == 24);

  MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, off_type, &key, NULL);
  MPI_Type_set_attr(type, key, &value);
  MPI_Type_get_attr(type, key, &got, &flag);
  CHECK(flag && got == &value);
  MPI_Type_delete_attr(type, key);
  MPI_Type_free_keyval(&key);
  CHECK(deleted == 7 && key == MPI_KEYVAL_INVALID);
  MPI_Type_free(&type);

  MPI_Type_create_f90_integer(12, &type);
  CHECK(MPI_Type_size_x(type, &bytes) == MPI_SUCCESS && bytes == 8);
  MPI_Type_create_f90_complex(12, 100, &type);
  CHECK(MPI_Type_size_x(type, &bytes) == MPI_SUCCESS && bytes == 16);

  MPI_Address(&value, &address);
  MPI_Get_address(&value + 1, &external);
  CHECK(address == (MPI_Aint)&value && MPI_Aint_add(address, 4) == external && MPI_Aint_diff(external, address) == 4);
}

static void subtract(void *in, void *inout, int *, MPI_Datatype *) { *(int *)inout = *(int *)in - *(int *)inout; }

static void operations(void) {
  MPI_Op op;
  int in = 10, inout = 3, commutes;
  MPI_Op_create(subtract, 0, &op);
  CHECK(MPI_Op_commutative(op, &commutes) == MPI_SUCCESS && !commutes);
  CHECK(MPI_Op_commutative(MPI_SUM, &commutes) == MPI_SUCCESS && commutes);
  MPI_Reduce_local(&in, &inout, 1, MPI_INT, op);
  CHECK(inout == 7);
  MPI_Reduce_local(&in, &inout, 1, MPI_INT, MPI_PROD);
  CHECK(inout == 70);
}

static void handles_as_integers(void) {
  CHECK(MPI_Comm_fromint(MPI_Comm_toint(WORLD)) == WORLD);
  CHECK(MPI_Errhandler_fromint(MPI_Errhandler_toint(MPI_ERRORS_RETURN)) == MPI_ERRORS_RETURN);
  CHECK(MPI_File_fromint(MPI_File_toint(MPI_FILE_NULL)) == MPI_FILE_NULL);
  CHECK(MPI_Group_fromint(MPI_Group_toint(MPI_GROUP_EMPTY)) == MPI_GROUP_EMPTY);
  CHECK(MPI_Info_fromint(MPI_Info_toint(MPI_INFO_ENV)) == MPI_INFO_ENV);
  CHECK(MPI_Message_fromint(MPI_Message_toint(MPI_MESSAGE_NO_PROC)) == MPI_MESSAGE_NO_PROC);
  CHECK(MPI_Op_fromint(MPI_Op_toint(MPI_MAX)) == MPI_MAX);
  CHECK(MPI_Request_fromint(MPI_Request_toint(MPI_REQUEST_NULL)) == MPI_REQUEST_NULL);
  CHECK(MPI_Session_fromint(MPI_Session_toint(MPI_SESSION_NULL)) == MPI_SESSION_NULL);
  CHECK(MPI_Type_fromint(MPI_Type_toint(MPI_INT)) == MPI_INT);
  CHECK(MPI_Win_fromint(MPI_Win_toint(MPI_WIN_NULL)) == MPI_WIN_NULL);
}

int main(void) {
  int flag, provided, level;
  CHECK(MPI_Initialized(&flag) == MPI_SUCCESS && !flag);
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  MPI_Query_thread(&level);
  CHECK(provided == MPI_THREAD_FUNNELED && level == provided);
  CHECK(MPI_Initialized(&flag) == MPI_SUCCESS && flag);
  CHECK(MPI_Is_thread_main(&flag) == MPI_SUCCESS && flag);
  environment();
  communicators();
  between_groups();
  topologies();
  windows();
  sessions();
  datatypes();
  operations();
  handles_as_integers();
  CHECK(MPI_Finalized(&flag) == MPI_SUCCESS && !flag);
  end();
  CHECK(MPI_Finalized(&flag) == MPI_SUCCESS && flag);
  return 0;
}
