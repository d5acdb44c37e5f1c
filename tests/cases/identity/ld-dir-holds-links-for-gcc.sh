# --ld-dir makes a folder of the user's own on first use, and mends it later.
export HOME=$PWD/home XDG_CACHE_HOME=$PWD/home/cache XDG_DATA_HOME=$PWD/home/data
mkdir home
folder=$("$LD" --ld-dir)
same "$HOME" "${folder:0:${#HOME}}"
for name in ld ld.rld; do has '^rld v' "$folder/$name" --version; done
rm "$folder/ld"
same "$folder" "$("$LD" --ld-dir)"
empty_main
$TRIPLE-gcc -B"$folder" main.o -o prog
has ' rld ' readelf -p .comment prog
