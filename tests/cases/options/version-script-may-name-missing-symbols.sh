# Real libraries list symbols that a configuration leaves out; --no-undefined-version refuses that.
echo 'V1 { one; absent; };' >lib.map
library one.c 'int one;' -Wl,--version-script=lib.map
refused 'absent' $CC -shared one.c -Wl,--version-script=lib.map,--no-undefined-version
