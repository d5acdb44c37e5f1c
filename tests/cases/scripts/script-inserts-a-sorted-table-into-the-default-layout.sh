# A script with INSERT adds a kept, sorted table with bounds to the default layout instead of replacing that layout.
cat > table.ld <<'EOF'
SECTIONS {
  .commands : ALIGN(8) {
    commands_begin = .;
    KEEP(*(SORT_BY_NAME(.commands.*)))
    commands_end = .;
  }
} INSERT AFTER .data;
EOF
cat > main.c <<'EOF'
#define COMMAND(n) __attribute__((used, section(".commands." #n))) static const char *cmd_##n = #n;
COMMAND(push) COMMAND(add) COMMAND(log)
extern const char *commands_begin[], *commands_end[];
int main(void) { for (const char **c = commands_begin; c < commands_end; c++) printf("%s,", *c); }
EOF
$CC main.c -Wl,--gc-sections,-T,table.ld -o prog
run ./prog | tee got
test "$(cat got)" = add,log,push,
