# Each missing file or library is reported, with the cause.
refused 'cannot open absent\.o: No such file' "$LD" absent.o -lnowhere
said 'unable to find library -lnowhere'
refused 'no input files' "$LD"
mkdir folder
refused 'folder' "$LD" folder
refused 'absent\.ld' "$LD" -T absent.ld
refused 'absent\.rsp' "$LD" @absent.rsp
