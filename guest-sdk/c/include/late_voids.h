/* wrun has clang read declarations in place of this file, for void functions that a source calls before it
 * declares them. Dependency files then name a file that lasts. */
