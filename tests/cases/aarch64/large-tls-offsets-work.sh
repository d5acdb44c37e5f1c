# Offsets past 12 and 16 bits use the high parts of each sequence.
object pad.c '__thread char pad[300000] = {1};'
echo '__thread int late = 7; int main(void) { return late != 7; }' >main.c
for flags in -fPIC '-fPIC -ftls-model=initial-exec' -mtls-size=24 '-mtls-size=32'; do works $flags pad.o main.c; done
