// The first process: shows that user space, the vDSO and the exception tables work, then ends the machine.
#include <errno.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/reboot.h>
#include <sys/utsname.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

int main(void) {
  struct timespec now;
  struct utsname *volatile unmapped = (void *)8;
  printf("\ninit: process %d\n", getpid());
  printf("init: vDSO %d, clock %d\n", getauxval(AT_SYSINFO_EHDR) != 0, clock_gettime(CLOCK_MONOTONIC, &now));
  printf("init: bad pointer refused %d\n", uname(unmapped) == -1 && errno == EFAULT);
  fflush(stdout);
  tcdrain(1);
  return reboot(RB_AUTOBOOT);
}
