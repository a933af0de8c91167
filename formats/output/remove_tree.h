/* formats/output/remove_tree.h: deletes output that was never finished, or has been replaced. */
#pragma once

/* Removes as much as it can of a file or folder, named as for openat(2). Never follows a link. Allocates
 * nothing, and so is safe in a signal handler and when memory has run out. */
void remove_tree(int parent, const char *name);
