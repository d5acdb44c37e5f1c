# An archive that -l found goes by its name without the folder.
member pick.c 'int pick = 1;'
echo 'SECTIONS { .picked : { libpick.a(.data*) } }' >s.ld
"$LD" -T s.ld -u pick -L. -lpick -e 0 -o out
same .picked "$(section_of pick out)"
