// Compiles a function through LLVM's C interface, which is declared here so that no header of the target is needed.
#include <stdio.h>

void LLVMInitializeAArch64TargetInfo(void), LLVMInitializeAArch64Target(void), LLVMInitializeAArch64TargetMC(void),
    LLVMInitializeAArch64AsmPrinter(void);
void *LLVMContextCreate(void), *LLVMCreateMemoryBufferWithMemoryRangeCopy(const char *, size_t, const char *);
void *LLVMCreateTargetMachine(void *, const char *, const char *, const char *, int, int, int);
int LLVMParseIRInContext(void *, void *, void **, char **), LLVMGetTargetFromTriple(const char *, void **, char **);
int LLVMTargetMachineEmitToFile(void *, void *, const char *, int, char **);

int main(void) {
  static const char triple[] = "aarch64-linux-gnu", source[] = "define i32 @f(i32 %x) { %y = mul i32 %x, %x ret i32 %y }";
  void *text = LLVMCreateMemoryBufferWithMemoryRangeCopy(source, sizeof source - 1, "source"), *module, *target;
  char *error;
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64AsmPrinter();
  return LLVMParseIRInContext(LLVMContextCreate(), text, &module, &error) ||
         LLVMGetTargetFromTriple(triple, &target, &error) ||
         LLVMTargetMachineEmitToFile(LLVMCreateTargetMachine(target, triple, "", "", 2, 0, 0), module, "-", 0, &error);
}
