# A small Linux kernel boots to its init: -r, --emit-relocs, and the scripts of vmlinux, the vDSO and the decompressor.
fixtures=$repository/testdata/projects/kernel
source=$cache/sources/linux
linked=(vmlinux arch/x86/entry/vdso/vdso64.so.dbg arch/x86/boot/compressed/vmlinux init-program)
export REAL_LD=$linker_dir/ld KBUILD_BUILD_TIMESTAMP=@0 KBUILD_BUILD_VERSION=1

linked_files() { printf '%s\n' "${linked[@]}"; }

kernel_make() { make -C "$source" O="$PWD" LD="$linker_dir/kernel-ld" -j"$(nproc)" "$@"; }

unpack() {
  "$repository/tests/tools/fetch-debian" amd64 "$source-package" linux-source-6.1
  mkdir -p "$source.new"
  tar -xf "$source-package"/usr/src/linux-source-*.tar.xz -C "$source.new" --strip-components=1 \
    --exclude='*/drivers/gpu/drm/amd/include'
  mv "$source.new" "$source"
}

build() {
  [[ -d $source ]] || unpack
  cp "$fixtures/kernel-ld" "$linker_dir"
  [[ -f .config ]] || kernel_make KCONFIG_ALLCONFIG="$fixtures/config" allnoconfig
  rm -f "${linked[@]}" vmlinux.o
  kernel_make bzImage
  gcc -B"$linker_dir" -static -O1 "$fixtures/init.c" -o init-program
  mkdir -p root
  cp init-program root/init
  (cd root && echo init | cpio --quiet -o -H newc) >initramfs
}

results() {
  timeout 120 qemu-system-x86_64 -nodefaults -display none -serial stdio -no-reboot -m 128 \
    -kernel arch/x86/boot/bzImage -initrd initramfs -append 'console=ttyS0 panic=-1' |
    tee /dev/stderr | grep -a '^init: '
}
