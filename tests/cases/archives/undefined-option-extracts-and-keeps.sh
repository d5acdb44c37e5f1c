# -u pulls a member in and keeps its symbol from collection; a name that nothing defines is no error.
member plugin.c 'int plugin(void) { return 1; }' -ffunction-sections
empty_main
for flag in -u,plugin --undefined=plugin -uplugin; do
  works main.o -Wl,$flag,-u,nowhere,--gc-sections libplugin.a
  has ' T plugin' nm prog
done
