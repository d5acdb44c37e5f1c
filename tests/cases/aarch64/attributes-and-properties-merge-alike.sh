# Build attributes stand for properties and do not reach the output. GCS is claimed, forced and reported as BTI is.
note() { object "$1.s" '.section .note.gnu.property,"a",%note; .balign 8; .long 4, 16, 5; .asciz "GNU"; .long 0xc0000000, 4, '"$2, 0"; }
attributes() { object "$1.s" '.section .ARM.attributes,"",%0x70000003; .byte 0x41; .long '"$2"'; .asciz "aeabi_feature_and_bits"; .byte 1, 0, 0, 1, 1, 0, 2, 1'; }
features() { "$LD" -shared "$@" -o lib.so; section_hex .note.gnu.property lib.so | cut -c49-50; }
note all 7
note old 3
attributes new 35
same 05 "$(features all.o new.o)"
lacks attributes readelf -S lib.so
same 03 "$(features all.o old.o)"
same 03 "$(features all.o -z gcs=never)"
mv lib.so libold.so
same 07 "$(features old.o -z gcs=always)"
refused 'old\.o.*GCS' "$LD" -shared all.o old.o -z gcs-report=error
refused 'libold\.so.*GCS' "$LD" -shared all.o libold.so -z gcs-report-dynamic=error
silent "$LD" -shared all.o lib.so -z gcs-report-dynamic=error
attributes long 99
refused 'long\.o.*corrupt' "$LD" -shared long.o
