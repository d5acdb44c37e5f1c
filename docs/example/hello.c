#include <stdio.h>

int main(void) {
  puts("Hello from a program that rld linked.");
  return 0;
}
