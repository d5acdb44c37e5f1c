// The compiler proper, as `clang -cc1` runs it.
#include "clang/Frontend/CompilerInstance.h"
#include "clang/FrontendTool/Utils.h"
#include "llvm/Support/TargetSelect.h"
int main(int argc, const char **argv) {
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();
  clang::CompilerInstance cc1;
  cc1.createDiagnostics();
  clang::CompilerInvocation::CreateFromArgs(cc1.getInvocation(), {argv + 1, argv + argc}, cc1.getDiagnostics());
  return !clang::ExecuteCompilerInvocation(&cc1);
}
