# Builds try an option out as `ld OPTION -v`.
has 'unknown -z value: bogus' "$LD" -z bogus -v
refused 'unknown -z value' "$LD" --fatal-warnings -z bogus -v
lacks warning "$LD" --fatal-warnings -z now -v
