# -z rodynamic drops DT_DEBUG, which the loader would write to; -z nognustack drops that header.
empty_main
$CC main.o -Wl,-z,rodynamic,-z,nognustack -o prog
has '\.dynamic .* A ' readelf -Sdl prog
never_said '\(DEBUG\)|GNU_STACK'
