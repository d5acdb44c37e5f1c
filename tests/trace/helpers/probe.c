/* A live tool for the tests. Its argument chooses what it does, and it reports on standard output. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "rld_tool.h"

static const char *mode;
static unsigned load_order;
static atomic_ulong entered, left;
static unsigned long delivered, dropped, largest;

static int is(const char *name) { return strcmp(mode, name) == 0; }

/* Whether the mode is `action` followed by this slice's name. */
static int aims_at(const char *action, const rld_slice *slice) {
  return strncmp(mode, action, strlen(action)) == 0 && strcmp(mode + strlen(action), slice->name) == 0;
}

static int enter(void *context, const rld_slice *slice) {
  entered++;
  if (aims_at("exit:", slice)) exit(0);
  if (aims_at("hold:", slice)) {
    fclose(fopen("held", "w"));
    for (int tries = 0; access("go", F_OK) != 0 && tries < 60000; tries++) usleep(5000);
  }
  return is("trouble") ? 7 : 0;
}

static int leave(void *context, const rld_slice *slice) {
  left++;
  return slice->end_ns < slice->start_ns;
}

static int batch(void *context, const rld_slice *slices, size_t count, uint64_t lost) {
  /* Stalling until the link is well ahead makes the queue overflow however slow the machine is. */
  if (is("discard") && !delivered)
    for (int tries = 0; left < 40 && tries < 60000; tries++) usleep(1000);
  usleep(200);
  delivered += count;
  dropped += lost;
  if (count > largest) largest = count;
  return 0;
}

static int finish(void *context, uint32_t outcome, uint64_t recorded) {
  printf("{\"order\":%u,\"outcome\":%u,\"entered\":%lu,\"left\":%lu,\"recorded\":%lu,\"delivered\":%lu,"
         "\"dropped\":%lu,\"largest\":%lu}\n",
         load_order, outcome, (unsigned long)entered, (unsigned long)left, (unsigned long)recorded, delivered, dropped,
         largest);
  return fflush(stdout);
}

int rld_tool_configure(const rld_host *host, rld_tool *tool) {
  if (host->abi_version != RLD_TOOL_ABI_VERSION || host->size != sizeof *host || tool->size != sizeof *tool) abort();
  if (strcmp(host->argument, "decline") == 0) return RLD_TOOL_DECLINE;
  mode = strdup(host->argument);
  load_order = host->load_order;
  const uint32_t kinds = is("phases") ? RLD_SCOPE_PHASE : RLD_SCOPE_PHASE | RLD_SCOPE_TASK | RLD_SCOPE_OFFLOAD;
  *tool = (rld_tool){
      .abi_version = RLD_TOOL_ABI_VERSION + is("future"),
      .size = sizeof *tool - is("short"),
      .error = "no licence",
      .enter = enter,
      .leave = leave,
      .batch = batch,
      .finish = finish,
      .scope_kinds = kinds,
      .batch_kinds = kinds,
      .capacity = is("roomless") ? 0 : 4,
      .watermark = 2,
      .policy = is("discard") ? RLD_BATCH_DISCARD : RLD_BATCH_LOSSLESS,
  };
  return is("fail") ? RLD_TOOL_FAIL : RLD_TOOL_ATTACH;
}
