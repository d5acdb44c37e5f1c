# The script hears of each missing library and undefined symbol.
printf '#!/bin/sh\necho "$@" >>heard\n' >handler
chmod +x handler
start_object
refused nowhere "$LD" start.o -lnowhere --error-handling-script=./handler
refused main "$LD" start.o --error-handling-script=./handler
same 'missing-lib nowhere undefined-symbol main' "$(xargs <heard)"
