# The tiny and large models, and -fpic's offsets from the GOT's page.
echo 'int value = 2; static int own = 1; int main(void) { return value + own + (fputs("", stdout) < 0) != 3; }' >main.c
for flags in '-mcmodel=tiny -fPIC' '-mcmodel=large -fno-pie -no-pie' -fpic '-fpic -static' '-fPIC -fno-plt'; do works $flags main.c; done
