/* Groups, grids and graphs. */
#include "check.h"

static int members[16];

/* Lists a group's world ranks in members, frees it, and returns its size. */
static int list(MPI_Group g) {
  MPI_Group world;
  int n, all[LENGTH(members)];
  MPI_Comm_group(WORLD, &world);
  MPI_Group_size(g, &n);
  for (int i = 0; i < n; i++) all[i] = i;
  MPI_Group_translate_ranks(g, n, all, world, members);
  MPI_Group_free(&g);
  return n;
}

static void groups(void) {
  MPI_Group world, a, b, c;
  int result;
  MPI_Comm_group(WORLD, &world);
  MPI_Group_range_incl(world, 2, (int[][3]){{4, 0, -2}, {1, 1, 1}}, &a);
  MPI_Group_incl(world, 3, (int[]){3, 0, 4}, &b);
  MPI_Group_union(a, b, &c);
  CHECK(list(c) == 5 && HOLDS(members, 4, 2, 0, 1, 3));
  MPI_Group_intersection(b, a, &c);
  CHECK(list(c) == 2 && HOLDS(members, 0, 4));
  MPI_Group_difference(a, b, &c);
  CHECK(list(c) == 2 && HOLDS(members, 2, 1));
  MPI_Group_excl(b, 1, (int[]){1}, &c);
  CHECK(list(c) == 2 && HOLDS(members, 3, 4));
  MPI_Group_range_excl(b, 1, (int[][3]){{0, 2, 1}}, &c);
  CHECK(c == MPI_GROUP_EMPTY && list(c) == 0);
  MPI_Group_rank(b, &result);
  CHECK(result == (rank == 3 ? 0 : rank == 0 ? 1 : rank == 4 ? 2 : MPI_UNDEFINED));
  MPI_Group_incl(b, 3, (int[]){2, 1, 0}, &c);
  CHECK(MPI_Group_compare(b, c, &result) == MPI_SUCCESS && result == MPI_SIMILAR);
  FAILS(RANK, MPI_Group_incl(b, 2, (int[]){1, 1}, &c));
  FAILS(RANK, MPI_Group_range_incl(b, 1, (int[][3]){{0, 2000000000, 1}}, &c));
  FAILS(ARG, MPI_Group_range_incl(b, 1, (int[][3]){{0, 2, 0}}, &c));
}

static void grids(void) {
  MPI_Comm grid, copy, row;
  int dims[2] = {0, 0}, periods[2] = {0, 1}, coords[2], from, to, n, seen[4] = {-1, -1, -1, -1};
  MPI_Dims_create(6, 2, dims);
  FAILS(ARG, MPI_Cart_create(WORLD, 1, (int[]){size + 1}, periods, 0, &grid));
  CHECK(grid == MPI_COMM_NULL);
  FAILS(TOPOLOGY, MPI_Cartdim_get(WORLD, &n));
  MPI_Cart_map(WORLD, 2, dims, periods, &n);
  MPI_Cart_create(WORLD, 2, dims, periods, 1, &grid);
  CHECK((grid == MPI_COMM_NULL) == (rank >= 6) && n == (rank < 6 ? rank : MPI_UNDEFINED));
  if (rank >= 6) return;
  MPI_Comm_dup(grid, &copy);
  MPI_Cart_get(copy, 2, dims, periods, coords);
  CHECK(HOLDS(dims, 3, 2) && HOLDS(periods, 0, 1) && HOLDS(coords, rank / 2, rank % 2));
  CHECK(MPI_Cart_rank(grid, (int[]){2, -1}, &n) == MPI_SUCCESS && n == 5);
  FAILS(ARG, MPI_Cart_rank(grid, (int[]){3, 0}, &n));
  MPI_Cart_shift(grid, 0, 1, &from, &to);
  CHECK(from == (rank < 2 ? MPI_PROC_NULL : rank - 2) && to == (rank > 3 ? MPI_PROC_NULL : rank + 2));
  MPI_Neighbor_allgather(&rank, 1, MPI_INT, seen, 1, MPI_INT, grid);
  CHECK(HOLDS(seen, rank < 2 ? -1 : from, rank > 3 ? -1 : to, rank ^ 1, rank ^ 1));
  MPI_Cart_sub(grid, (int[]){1, 0}, &row);
  MPI_Allgather(&rank, 1, MPI_INT, seen, 1, MPI_INT, row);
  CHECK(HOLDS(seen, rank % 2, rank % 2 + 2, rank % 2 + 4) && MPI_Topo_test(row, &n) == MPI_SUCCESS && n == MPI_CART);
}

static void graphs(void) {
  MPI_Comm star;
  int index[] = {2, 3, 4}, edges[] = {1, 2, 0, 0}, found[4], nodes, n;
  FAILS(ARG, MPI_Graph_create(WORLD, 2, index, edges, 0, &star));
  MPI_Graph_create(WORLD, 3, index, edges, 0, &star);
  if (rank >= 3) return;
  MPI_Graphdims_get(star, &nodes, &n);
  CHECK(nodes == 3 && n == 4 && MPI_Graph_neighbors_count(star, 0, &n) == MPI_SUCCESS && n == 2);
  MPI_Graph_get(star, 3, 4, found, edges);
  CHECK(HOLDS(found, 2, 3, 4) && MPI_Graph_neighbors(star, 0, 2, found) == MPI_SUCCESS && HOLDS(found, 1, 2));
}

/* Each rank lists an edge of the ring that it is not on. */
static void distributed_graphs(void) {
  MPI_Comm ring;
  int source = (rank + 2) % size, dest = (rank + 3) % size, weight = 10 * source, in, out, weighted, from[2], to[2];
  MPI_Dist_graph_create(WORLD, 1, &source, (int[]){1}, &dest, &weight, MPI_INFO_NULL, 0, &ring);
  MPI_Dist_graph_neighbors_count(ring, &in, &out, &weighted);
  MPI_Dist_graph_neighbors(ring, 1, from, from + 1, 1, to, to + 1);
  int left = (rank + size - 1) % size, right = (rank + 1) % size;
  CHECK(in == 1 && out == 1 && weighted && HOLDS(from, left, 10 * left) && HOLDS(to, right, 10 * rank));
  MPI_Dist_graph_create_adjacent(WORLD, 1, &right, MPI_UNWEIGHTED, 1, &left, MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &ring);
  MPI_Dist_graph_neighbors_count(ring, &in, &out, &weighted);
  MPI_Neighbor_alltoall(&rank, 1, MPI_INT, &in, 1, MPI_INT, ring);
  CHECK(!weighted && in == right);
}

int main(void) {
  begin();
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  groups();
  grids();
  graphs();
  distributed_graphs();
  return end();
}
