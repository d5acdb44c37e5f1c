# A function with its own calling convention must not be bound lazily, so its mark is passed on.
library vec.c '__attribute__((aarch64_vector_pcs)) int vec(void) { return 1; }'
has 'VARIANT_PCS.* vec' readelf --dyn-syms libvec.so
object main.c '__attribute__((aarch64_vector_pcs)) int vec(void); int main(void) { return vec() != 1; }'
works main.o libvec.so
has AARCH64_VARIANT_PCS readelf -d prog
