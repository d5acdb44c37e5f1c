# -b binary wraps a file in symbols named after its path.
mkdir assets
printf 'hello' >assets/my-file.txt
object main.c 'extern char _binary_assets_my_file_txt_start[], _binary_assets_my_file_txt_end[];
int main(void) { char *s = _binary_assets_my_file_txt_start; fwrite(s, 1, _binary_assets_my_file_txt_end - s, stdout); }'
same hello "$(works main.o -Wl,-b,binary,assets/my-file.txt,--format=default,-z,noexecstack)"
same 5 "$(address _binary_assets_my_file_txt_size prog)"
"$LD" -r main.o -b binary assets/my-file.txt -o part.o
same hello "$(works part.o)"
