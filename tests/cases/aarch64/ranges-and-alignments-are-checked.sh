# Fields that have no thunk refuse what does not fit.
try() { object code.s ".globl _start; _start: $1"; refused "$3" "$LD" code.o -Ttext=0x1000000 --defsym=target="$2"; said 'code\.o'; }
try 'adr x0, target' 0x1100000 'ADR_PREL_LO21 out of range'
try 'b.eq target' 0x1100000 'CONDBR19 out of range'
try 'tbz x0, #1, target' 0x1008000 'TSTBR14 out of range'
try 'ldr x0, target' 0x1100000 'LD_PREL_LO19 out of range'
try 'adrp x0, target' 0x101000000 'ADR_PREL_PG_HI21 out of range'
try 'movz x0, #:abs_g0:target' 0x10000 'MOVW_UABS_G0 out of range'
try '.word target' 0x100000000 'ABS32 out of range'
try 'ldr x0, [x0, :lo12:target]' 0x1004 'alignment.*LDST64_ABS_LO12_NC'
