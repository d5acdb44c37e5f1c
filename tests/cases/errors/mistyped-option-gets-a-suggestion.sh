# Unknown options and bad values are errors that quote what was typed.
empty_main
refused "unknown argument '--gc-section'.*did you mean '--gc-sections'" "$LD" main.o --gc-section
refused 'sometimes' "$LD" main.o --icf=sometimes
refused 'threads' "$LD" main.o --threads=many
refused '-o' "$LD" main.o -o
refused 'pop-state' "$LD" main.o --pop-state
refused '-r and -shared|-shared and -r' "$LD" main.o -r -shared
