# Absolute paths in scripts, raw data and version scripts all come from the tar file, which a failed link leaves too.
empty_main
echo '{ local: *; };' >'my map'
echo data >data.txt
$CC main.o '-Wl,--version-script=my map,-b,binary,data.txt,-b,default,--reproduce=case.tar' -o prog
rm 'my map' data.txt
tar xf case.tar
(cd case && lacks '^rld: /' "$LD" @response.txt --verbose && said 'libc\.so\.6')
cmp prog case/prog
refused absent "$LD" main.o --require-defined=absent --reproduce=failed.tar
has 'main\.o' tar tf failed.tar
