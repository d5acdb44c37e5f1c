/* A live tool that appends a link's slices to a file as JSON lines, as they happen. A link that is killed for
   memory writes no trace, but this file still shows the phase that it was in and how its memory grew.

     cc -shared -fPIC -O2 stream_slices.c -o stream_slices.so
     rld --time-trace-tool=./stream_slices.so=link.jsonl ...          (default file: OUTPUT.jsonl) */
#define _GNU_SOURCE
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "rld_tool.h"

static void put_string(FILE *file, const char *text) {
  putc('"', file);
  for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
    if (*at == '"' || *at == '\\' || *at < ' ')
      fprintf(file, "\\u%04x", *at);
    else
      putc(*at, file);
  }
  putc('"', file);
}

/* Leaves the object open for more members. */
static void put_slice(FILE *file, const char *event, const rld_slice *slice) {
  fprintf(file, "{\"event\":\"%s\",\"name\":", event);
  put_string(file, slice->name);
  fputs(",\"detail\":", file);
  put_string(file, slice->detail);
  fprintf(file, ",\"tid\":%" PRIu32 ",\"ts\":%" PRIu64, slice->thread_id, slice->start_ns / 1000);
  if (slice->end_ns) fprintf(file, ",\"dur\":%" PRIu64, slice->end_ns / 1000 - slice->start_ns / 1000);
}

/* Hands the lines to the kernel, where they outlive the process. */
static int flush_and_unlock(FILE *file) {
  int status = fflush(file) ? errno : 0;
  funlockfile(file);
  return status;
}

/* Phases are few, so each is written at once, on the thread that runs it. */
static int on_phase(void *file, const rld_slice *slice) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  flockfile(file);
  put_slice(file, slice->end_ns ? "leave" : "enter", slice);
  fprintf(file, ",\"peak_rss_bytes\":%lld}\n", usage.ru_maxrss * 1024LL);
  return flush_and_unlock(file);
}

/* Tasks are many, so they come in batches and the link does not wait for the disk. */
static int on_tasks(void *file, const rld_slice *slices, size_t count, uint64_t dropped) {
  flockfile(file);
  if (dropped) fprintf(file, "{\"event\":\"dropped\",\"count\":%" PRIu64 "}\n", dropped);
  for (size_t i = 0; i < count; i++) {
    put_slice(file, "task", &slices[i]);
    fputs("}\n", file);
  }
  return flush_and_unlock(file);
}

static int on_finish(void *file, uint32_t outcome, uint64_t recorded) {
  const char *name = outcome == RLD_OUTCOME_OK ? "ok" : outcome == RLD_OUTCOME_ERROR ? "error" : "interrupted";
  fprintf(file, "{\"event\":\"finish\",\"outcome\":\"%s\",\"tasks\":%" PRIu64 "}\n", name, recorded);
  return fclose(file) ? errno : 0;
}

int rld_tool_configure(const rld_host *host, rld_tool *tool) {
  if (host->abi_version != RLD_TOOL_ABI_VERSION || host->size < sizeof *host || tool->size < sizeof *tool)
    return RLD_TOOL_FAIL;

  char *path, *error;
  if (asprintf(&path, *host->argument ? "%s" : "%s.jsonl", *host->argument ? host->argument : host->output) < 0)
    return RLD_TOOL_FAIL;
  FILE *file = fopen(path, "ae");
  if (!file && asprintf(&error, "cannot open %s: %s", path, strerror(errno)) >= 0) tool->error = error;
  free(path);
  if (!file) return RLD_TOOL_FAIL;

  *tool = (rld_tool){
      .abi_version = RLD_TOOL_ABI_VERSION,
      .size = sizeof *tool,
      .context = file,
      .enter = on_phase,
      .leave = on_phase,
      .scope_kinds = RLD_SCOPE_PHASE | RLD_SCOPE_OFFLOAD,
      .batch = on_tasks,
      .batch_kinds = RLD_SCOPE_TASK,
      .capacity = 1 << 16,
      .watermark = 256,
      .policy = RLD_BATCH_DISCARD,
      .finish = on_finish,
  };
  return RLD_TOOL_ATTACH;
}
