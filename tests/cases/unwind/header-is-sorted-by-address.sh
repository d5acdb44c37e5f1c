# Functions whose sections are laid out in another order than their records are still found.
{
  echo 'void f0(void) { throw 1; }'
  for n in $(seq 60); do echo "__attribute__((section(\"code$((n % 7))\"))) void f$n(void) { f$((n - 1))(); }"; done
  echo 'int main() { try { f60(); } catch (int) { return 0; } return 1; }'
} >main.cc
works_as_cxx main.cc
has GNU_EH_FRAME readelf -l prog
