// Stands in front of the real header, and so adds a pass with planted faults to the shim that
// the oracles' tests build. No other shim has it.
#include_next "mlir-c/RegisterEverything.h"

#include "mlir/IR/Builders.h"
#include "mlir/Pass/Pass.h"

#include <csignal>

namespace planted {
using namespace mlir;

__attribute__((noinline)) void eraseInUse(Operation *op) { op->erase(); asm(""); }
__attribute__((noinline)) int recurse(volatile int *depth) {
  volatile int next = *depth + 1;
  return recurse(&next) + next;
}

// The module's `planted.fault` says what to do to the op marked `planted.victim`.
struct Fault : PassWrapper<Fault, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Fault)
  StringRef getArgument() const override { return "planted"; }

  void runOnOperation() override {
    Operation *victim = nullptr;
    getOperation()->walk([&](Operation *op) {
      if (op->hasAttr("planted.victim"))
        victim = op;
    });
    StringRef fault = getOperation()->getAttrOfType<StringAttr>("planted.fault").getValue();
    if (fault.consume_back(", then fail"))
      signalPassFailure();

    if (fault == "erase") {
      eraseInUse(victim);
    } else if (fault == "detach") {
      victim->remove();
    } else if (fault == "erase block") {
      victim->getBlock()->erase();
    } else if (fault == "unlist") {
      victim->removeAttr("planted.victim");
      *reinterpret_cast<void **>(victim->getResult(0).getAsOpaquePointer()) = nullptr;
    } else if (fault == "move down") {
      victim->moveBefore(victim->getBlock()->getTerminator());
    } else if (fault == "read freed") {
      victim->dropAllUses();
      eraseInUse(victim);
      victim->emitRemark(victim->getName().getStringRef());
    } else if (fault == "write freed" || fault == "free twice") {
      long *volatile memory = static_cast<long *>(malloc(64));
      free(memory);
      if (fault == "free twice")
        free(memory);
      else
        memory[3] = 1;
    } else if (fault == "null") {
      Operation *volatile none = nullptr;
      none->erase();
    } else if (fault == "recurse") {
      volatile int depth = 0;
      recurse(&depth);
    } else if (fault == "assert") {
      assert(!victim && "planted");
    } else if (fault == "fatal error") {
      llvm::report_fatal_error("planted");
    } else if (fault == "spin") {
      for (;;)
        asm volatile("");
    } else if (fault == "hoard") {
      for (;;)
        asm volatile("" : : "r"(new char[1 << 24]));
    }
  }
};
static PassRegistration<Fault> registration;
} // namespace planted
