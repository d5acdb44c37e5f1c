# An option that promises a protection must not be dropped in silence.
empty_main
for option in --fix-cortex-a53-843419 -zforce-bti -zpac-plt -zbti-report=error -zexecute-only-report=warning; do
  refused 'only supported on AArch64' "$LD" -shared main.o $option
done
refused 'retpolineplt may not be used with' "$LD" -shared main.o -z retpolineplt -z shstk
