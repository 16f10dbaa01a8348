// The few things that the worker needs and MLIR's C API cannot express.
// Compiled without NDEBUG, against the headers of the install under test.

#include "mlir-c/RegisterEverything.h"
#include "mlir/CAPI/IR.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/RegionKindInterface.h"

// These win over the weak copies in a release build's archives, and bring their assertions.
template struct mlir::ForwardDominanceIterator<true>;
template struct mlir::ReverseDominanceIterator<true>;

#ifdef HAS_OPT_MAIN
// mlir-opt's own main registers its dialects and passes, test ones too, and ends up here.
__attribute__((visibility("hidden"))) int optMain(int, char **) asm("main");
static mlir::DialectRegistry *wanted;
namespace mlir {
LogicalResult MlirOptMain(int, char **, StringRef, DialectRegistry &registry) {
  registry.appendTo(*wanted);
  return success();
}
} // namespace mlir
#endif

extern "C" {
void mlirFuzzRegisterEverything(MlirDialectRegistry registry) {
#ifdef HAS_OPT_MAIN
  wanted = unwrap(registry);
  optMain(0, nullptr);
#else
  mlirRegisterAllDialects(registry);
  mlirRegisterAllPasses();
#endif
}

void __libc_free(void *);
void (*mlirFuzzFree)(void *);
void free(void *memory) { (mlirFuzzFree ? mlirFuzzFree : __libc_free)(memory); }

void *mlirFuzzOperandUse(MlirOperation op, intptr_t index) {
  return &unwrap(op)->getOpOperand(index);
}

bool mlirFuzzIsIsolated(MlirOperation op) {
  return unwrap(op)->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>();
}

bool mlirFuzzIsGraph(MlirRegion region) { return mlir::mayBeGraphRegion(*unwrap(region)); }

size_t mlirFuzzHashAttributes(MlirOperation op) {
  return size_t(unwrap(op)->hashProperties()) ^
         size_t(unwrap(op)->getRawDictionaryAttrs().getAsOpaquePointer());
}
}
