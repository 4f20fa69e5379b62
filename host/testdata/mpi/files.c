/* MPI-IO in the granted folder /scratch. What it writes is also read back with stdio. */
#include "check.h"

#define PATH "/scratch/data"

enum { ROWS = 5, MOST = 256 };
static int on_disk[MOST];

static MPI_File create(int mode) {
  MPI_File f;
  OK(MPI_File_open(WORLD, PATH, MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE | mode, MPI_INFO_NULL, &f));
  return f;
}

/* Reads the whole file once every rank has written, and returns how many ints it has. */
static int load(MPI_File f) {
  OK(MPI_File_sync(f));
  FILE *stream = fopen(PATH, "rb");
  int n = (int)fread(on_disk, sizeof(int), MOST, stream);
  fclose(stream);
  MPI_Barrier(WORLD);
  return n;
}

static int ints_in(const MPI_Status *status) {
  int n;
  MPI_Get_count(status, MPI_INT, &n);
  return n;
}

/* Each rank sees one column of a matrix, after a header of one int. */
static void columns(const char *representation) {
  MPI_File f = create(MPI_MODE_RDWR);
  MPI_Datatype column;
  MPI_Status status;
  MPI_Request request;
  MPI_Offset at;
  int mine[ROWS], back[ROWS + 2];
  for (int i = 0; i < ROWS; i++) mine[i] = i * size + rank;
  MPI_Type_create_subarray(1, &size, (int[]){1}, &rank, MPI_ORDER_C, MPI_INT, &column);
  MPI_Type_commit(&column);
  OK(MPI_File_set_view(f, 4, MPI_INT, column, representation, MPI_INFO_NULL));
  MPI_Type_free(&column);
  OK(MPI_File_write_all(f, mine, 2, MPI_INT, &status));
  OK(MPI_File_iwrite(f, mine + 2, 1, MPI_INT, &request));
  OK(MPI_Wait(&request, &status));
  OK(MPI_File_write_at_all_begin(f, 3, mine + 3, 2, MPI_INT));
  FAILS(IO, MPI_File_read_all_begin(f, back, 1, MPI_INT));
  OK(MPI_File_write_at_all_end(f, mine + 3, &status));
  CHECK(ints_in(&status) == 2 && load(f) == 1 + ROWS * size);
  for (int i = 0; i < ROWS * size; i++) CHECK(on_disk[1 + i] == (*representation == 'e' ? i << 24 : i));

  CHECK(MPI_File_get_position(f, &at) == MPI_SUCCESS && at == 3);
  CHECK(MPI_File_get_byte_offset(f, 2, &at) == MPI_SUCCESS && at == 4 + 4 * (2 * size + rank));
  OK(MPI_File_seek(f, -4, MPI_SEEK_END));
  OK(MPI_File_read(f, back, ROWS + 2, MPI_INT, &status));
  CHECK(ints_in(&status) == 4 && memcmp(back, mine + 1, 4 * sizeof(int)) == 0);

  char name[MPI_MAX_DATAREP_STRING];
  MPI_Datatype etype;
  MPI_Aint extent;
  OK(MPI_File_get_view(f, &at, &etype, &column, name));
  CHECK(at == 4 && etype == MPI_INT && MPI_Type_free(&column) == MPI_SUCCESS && strcmp(name, representation) == 0);
  CHECK(MPI_File_get_type_extent(f, MPI_DOUBLE_INT, &extent) == MPI_SUCCESS && extent == (*name == 'e' ? 12 : 16));
  OK(MPI_File_close(&f));
}

static void shared_pointer(void) {
  MPI_File f = create(MPI_MODE_RDWR);
  MPI_Offset at;
  int twice[2] = {rank, rank}, times[MOST] = {0}, back = -1;
  OK(MPI_File_set_view(f, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
  for (int i = 0; i < ROWS; i++) OK(MPI_File_write_shared(f, twice, 2, MPI_INT, MPI_STATUS_IGNORE));
  OK(MPI_File_write_ordered(f, &rank, 1, MPI_INT, MPI_STATUS_IGNORE));
  CHECK(MPI_File_get_position_shared(f, &at) == MPI_SUCCESS && at == (2 * ROWS + 1) * size && load(f) == at);
  for (int i = 0; i < 2 * ROWS * size; i += 2) CHECK(on_disk[i] == on_disk[i + 1] && ++times[on_disk[i]] <= ROWS);
  CHECK(on_disk[2 * ROWS * size + rank] == rank);
  OK(MPI_File_seek_shared(f, -size, MPI_SEEK_CUR));
  OK(MPI_File_read_ordered_begin(f, &back, 1, MPI_INT));
  OK(MPI_File_read_ordered_end(f, &back, MPI_STATUS_IGNORE));
  CHECK(back == rank);
  OK(MPI_File_close(&f));
}

/* Each way of writing is read back by its twin. A rank has a row of its own, and the shared pointer starts past all rows. */
static void every_form(void) {
  enum { ROW = 8 };
  MPI_File f = create(MPI_MODE_RDWR);
  MPI_Request q;
  MPI_Status s;
  int out[ROW], in[ROW] = {0}, row = rank * ROW;
  for (int i = 0; i < ROW; i++) out[i] = 100 * rank + i;
  OK(MPI_File_set_view(f, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
#define DONE(call) CHECK((call) == MPI_SUCCESS && ints_in(&s) == 1)
#define STARTED(call) CHECK((call) == MPI_SUCCESS && MPI_Wait(&q, &s) == MPI_SUCCESS && ints_in(&s) == 1)
  DONE(MPI_File_write_at_all(f, row, out, 1, MPI_INT, &s));
  STARTED(MPI_File_iwrite_at(f, row + 1, out + 1, 1, MPI_INT, &q));
  STARTED(MPI_File_iwrite_at_all(f, row + 2, out + 2, 1, MPI_INT, &q));
  OK(MPI_File_seek(f, row + 3, MPI_SEEK_SET));
  STARTED(MPI_File_iwrite_all(f, out + 3, 1, MPI_INT, &q));
  OK(MPI_File_write_all_begin(f, out + 4, 1, MPI_INT));
  DONE(MPI_File_write_all_end(f, out + 4, &s));
  OK(MPI_File_write(f, out + 5, 3, MPI_INT, &s));

  DONE(MPI_File_read_at_all(f, row, in, 1, MPI_INT, &s));
  STARTED(MPI_File_iread_at(f, row + 1, in + 1, 1, MPI_INT, &q));
  STARTED(MPI_File_iread_at_all(f, row + 2, in + 2, 1, MPI_INT, &q));
  OK(MPI_File_read_at_all_begin(f, row + 3, in + 3, 1, MPI_INT));
  DONE(MPI_File_read_at_all_end(f, in + 3, &s));
  OK(MPI_File_seek(f, row + 4, MPI_SEEK_SET));
  DONE(MPI_File_read_all(f, in + 4, 1, MPI_INT, &s));
  STARTED(MPI_File_iread(f, in + 5, 1, MPI_INT, &q));
  STARTED(MPI_File_iread_all(f, in + 6, 1, MPI_INT, &q));
  OK(MPI_File_read_all_begin(f, in + 7, 1, MPI_INT));
  DONE(MPI_File_read_all_end(f, in + 7, &s));
  CHECK(memcmp(in, out, sizeof in) == 0);

  int marks[2] = {-7, -8};
  OK(MPI_File_seek_shared(f, size * ROW, MPI_SEEK_SET));
  OK(MPI_File_write_ordered_begin(f, &rank, 1, MPI_INT));
  DONE(MPI_File_write_ordered_end(f, &rank, &s));
  for (int i = 0; i < 2; i++) {
    STARTED(MPI_File_iwrite_shared(f, marks + i, 1, MPI_INT, &q));
    MPI_Barrier(WORLD);
  }
  CHECK(load(f) == size * (ROW + 3));
  OK(MPI_File_seek_shared(f, size * ROW, MPI_SEEK_SET));
  DONE(MPI_File_read_ordered(f, in, 1, MPI_INT, &s));
  DONE(MPI_File_read_shared(f, in + 1, 1, MPI_INT, &s));
  MPI_Barrier(WORLD);
  STARTED(MPI_File_iread_shared(f, in + 2, 1, MPI_INT, &q));
  CHECK(HOLDS(in, rank, -7, -8));
  OK(MPI_File_close(&f));
}

static int heard;

static void on_error(MPI_File *f, int *code, ...) { heard = *f != MPI_FILE_NULL ? *code : -1; }

static void queries(void) {
  MPI_File f = create(MPI_MODE_RDWR);
  MPI_Group group;
  MPI_Info info;
  MPI_Errhandler handler, found;
  int number, length = 8;
  char text[8];
  CHECK(MPI_File_get_amode(f, &number) == MPI_SUCCESS && number & MPI_MODE_RDWR && number & MPI_MODE_DELETE_ON_CLOSE);
  CHECK(MPI_File_get_atomicity(f, &number) == MPI_SUCCESS && !number);
  OK(MPI_File_set_atomicity(f, 1));
  CHECK(MPI_File_get_atomicity(f, &number) == MPI_SUCCESS && number);
  OK(MPI_File_get_group(f, &group));
  CHECK(MPI_Group_rank(group, &number) == MPI_SUCCESS && number == rank);

  MPI_Info_create(&info);
  MPI_Info_set(info, "no_such_hint", "1");
  OK(MPI_File_set_info(f, info));
  MPI_Info_free(&info);
  OK(MPI_File_get_info(f, &info));
  MPI_Info_get_string(info, "no_such_hint", &length, text, &number);
  CHECK(!number);

  CHECK(MPI_File_get_errhandler(f, &found) == MPI_SUCCESS && found == MPI_ERRORS_RETURN);
  MPI_File_create_errhandler(on_error, &handler);
  MPI_File_set_errhandler(f, handler);
  CHECK(MPI_File_call_errhandler(f, MPI_ERR_IO) == MPI_SUCCESS && heard == MPI_ERR_IO);
  OK(MPI_File_close(&f));
}

/* All ranks write the same scattered cells, and no read may see two ranks' values. */
static void atomic_mode(void) {
  MPI_File f = create(MPI_MODE_RDWR);
  MPI_Datatype spaced;
  int cells[100];
  MPI_Type_create_resized(MPI_INT, 0, 8, &spaced);
  MPI_Type_commit(&spaced);
  OK(MPI_File_set_view(f, 0, MPI_INT, spaced, "native", MPI_INFO_NULL));
  OK(MPI_File_set_atomicity(f, 1));
  for (int round = 0; round < 10; round++) {
    for (int i = 0; i < LENGTH(cells); i++) cells[i] = rank;
    OK(MPI_File_write_at(f, 0, cells, LENGTH(cells), MPI_INT, MPI_STATUS_IGNORE));
    OK(MPI_File_read_at(f, 0, cells, LENGTH(cells), MPI_INT, MPI_STATUS_IGNORE));
    for (int i = 0; i < LENGTH(cells); i++) CHECK(cells[i] == cells[0]);
  }
  OK(MPI_File_close(&f));
}

static void sizes_and_modes(void) {
  MPI_File f = create(MPI_MODE_WRONLY), other;
  MPI_Offset at;
  OK(MPI_File_preallocate(f, 40));
  OK(MPI_File_preallocate(f, 8));
  CHECK(MPI_File_get_size(f, &at) == MPI_SUCCESS && at == 40);
  OK(MPI_File_set_size(f, 4));
  FAILS(NOT_SAME, MPI_File_set_size(f, rank));
  FAILS(ACCESS, MPI_File_read(f, &at, 1, MPI_INT, MPI_STATUS_IGNORE));
  FAILS(ARG, MPI_File_write_at(f, -1, &at, 1, MPI_INT, MPI_STATUS_IGNORE));
  FAILS(FILE_EXISTS, MPI_File_open(WORLD, PATH, MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR, MPI_INFO_NULL, &other));

  OK(MPI_File_open(WORLD, PATH, MPI_MODE_WRONLY | MPI_MODE_APPEND | MPI_MODE_SEQUENTIAL, MPI_INFO_NULL, &other));
  FAILS(UNSUPPORTED_OPERATION, MPI_File_seek(other, 0, MPI_SEEK_SET));
  OK(MPI_File_set_view(other, MPI_DISPLACEMENT_CURRENT, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
  OK(MPI_File_write_ordered(other, &rank, 1, MPI_INT, MPI_STATUS_IGNORE));
  CHECK(load(other) == 1 + size && on_disk[1 + rank] == rank);
  OK(MPI_File_close(&other));

  OK(MPI_File_open(WORLD, PATH, MPI_MODE_RDONLY, MPI_INFO_NULL, &other));
  FAILS(READ_ONLY, MPI_File_write(other, &rank, 1, MPI_INT, MPI_STATUS_IGNORE));
  OK(MPI_File_close(&f));
  FAILS(FILE, MPI_File_get_size(f, &at));
  FAILS(NO_SUCH_FILE, MPI_File_delete(PATH, MPI_INFO_NULL));
  FAILS(AMODE, MPI_File_open(WORLD, PATH, MPI_MODE_CREATE, MPI_INFO_NULL, &f));
}

int main(void) {
  begin();
  columns("native");
  columns("external32");
  shared_pointer();
  every_form();
  queries();
  atomic_mode();
  sizes_and_modes();
  return end();
}
