# DT_RELACOUNT promises that so many leading entries are relative.
library lib.c 'extern int outside; static int a, b; int *pointers[] = {&outside, &a, &outside, &b};'
count=$(readelf -d liblib.so | awk '/RELACOUNT/ { print $3 }')
readelf -r liblib.so | grep ' R_' >all
same "$count" "$(grep -c _RELATIVE all)"
same "$count" "$(head -n "$count" all | grep -c _RELATIVE)"
lacks _NONE cat all
