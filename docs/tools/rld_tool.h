/* The interface between rld and a live tool: a shared library loaded with --time-trace-tool=LIBRARY[=ARG]. */
#ifndef RLD_TOOL_H
#define RLD_TOOL_H
#include <stddef.h>
#include <stdint.h>
#ifdef __cplusplus
extern "C" {
#endif

#define RLD_TOOL_ABI_VERSION 1

enum { RLD_TOOL_ATTACH, RLD_TOOL_DECLINE, RLD_TOOL_FAIL };                /* from rld_tool_configure */
enum { RLD_SCOPE_PHASE = 1, RLD_SCOPE_TASK = 2, RLD_SCOPE_OFFLOAD = 4 };  /* kinds: bits of a mask */
enum { RLD_BATCH_LOSSLESS, RLD_BATCH_DISCARD };                           /* when the queue is full */
enum { RLD_OUTCOME_OK, RLD_OUTCOME_ERROR, RLD_OUTCOME_INTERRUPTED };

/* Strings are UTF-8, never null, and valid until the callback returns. */
typedef struct rld_slice {
  const char *name, *detail;
  uint64_t start_ns, end_ns; /* since the link started; end_ns is 0 on entry */
  uint32_t thread_id, kind;
} rld_slice;

typedef struct rld_host {
  uint32_t abi_version, size; /* size is sizeof(rld_host) in rld: check both */
  uint32_t load_order;        /* 0 for the first tool named */
  const char *argument;       /* ARG, or "" */
  const char *output;         /* the file being linked */
} rld_host;

/* rld zeroes this, then sets abi_version and size to its own; overwrite them with yours. Any callback may
   be null. One that returns other than 0 gets a warning, and the tool then gets no call but finish. */
typedef struct rld_tool {
  uint32_t abi_version, size;
  void *context;     /* passed to every callback */
  const char *error; /* why, with RLD_TOOL_FAIL */

  /* Called on the working thread, so from several threads at once, for the kinds in scope_kinds. */
  int (*enter)(void *context, const rld_slice *slice);
  int (*leave)(void *context, const rld_slice *slice);
  /* Called on a thread of its own with finished slices of the kinds in batch_kinds. */
  int (*batch)(void *context, const rld_slice *slices, size_t count, uint64_t dropped);
  /* Called once, last. recorded is the number of slices offered for batches: delivered + dropped. */
  int (*finish)(void *context, uint32_t outcome, uint64_t recorded);

  uint32_t scope_kinds, batch_kinds;
  uint32_t capacity;  /* slices that may wait, 1 to 2^24 */
  uint32_t watermark; /* deliver when this many wait (1 to capacity), and at least every 100 ms */
  uint32_t policy;
} rld_tool;

/* Called once, before any input is read. */
__attribute__((visibility("default"))) int rld_tool_configure(const rld_host *host, rld_tool *tool);

#ifdef __cplusplus
}
#endif
#endif
