# General-dynamic and initial-exec code in a program share a library's variable with it.
library vars.c '__thread long before = 1, shared = 2; long *place(void) { return &shared; }'
echo 'extern __thread long shared; long *place(void); int main(void) { assert(shared == 2 && &shared == place()); }' >main.c
for flags in -fPIC -fPIE '-fno-pie -no-pie'; do works $flags main.c libvars.so; done
