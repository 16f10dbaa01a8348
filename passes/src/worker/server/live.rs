//! MLIR's live IR, as the use-def checker sees it.
//!
//! Every call here rests on the contract of [`View`]: a handle that is dereferenced was reached
//! by walking down from the root of a module that is borrowed for as long as the view lives.

use ir::check::View;

use super::capi::{Api, Handle, collect};
use super::context::Module;
use super::quarantine;

/// A view of one module.
#[derive(Clone, Copy)]
pub struct Live<'m> {
    api: &'m Api,
}

type Get = unsafe extern "C" fn(Handle) -> Handle;

impl<'m> Live<'m> {
    pub fn of(module: &'m Module) -> Self {
        Live { api: module.api() }
    }

    /// The name of an op, as a handle that lives as long as the context.
    pub fn identifier(&self, op: Handle) -> Handle {
        // SAFETY: see the module's comment.
        unsafe { (self.api.mlirOperationGetName)(op) }
    }

    pub fn text_of_identifier(&self, identifier: Handle) -> &'m str {
        // SAFETY: identifiers live as long as their context, which the module holds.
        let bytes = unsafe { (self.api.mlirIdentifierStr)(identifier).bytes() };
        std::str::from_utf8(bytes).unwrap_or("?")
    }

    pub fn type_of(&self, value: Handle) -> Handle {
        // SAFETY: see the module's comment.
        unsafe { (self.api.mlirValueGetType)(value) }
    }

    /// The type must be one that the verifier has accepted.
    pub fn text_of_type(&self, ty: Handle) -> String {
        // SAFETY: types live as long as their context, which the module holds.
        collect(|sink, data| unsafe { (self.api.mlirTypePrint)(ty, sink, data) })
    }

    pub fn hash_of_attributes(&self, op: Handle) -> usize {
        // SAFETY: see the module's comment.
        unsafe { (self.api.mlirFuzzHashAttributes)(op) }
    }
}

fn indexed(
    owner: Handle,
    count: unsafe extern "C" fn(Handle) -> isize,
    get: unsafe extern "C" fn(Handle, isize) -> Handle,
) -> impl Iterator<Item = Handle> {
    // SAFETY: see the module's comment. Each index is below the count.
    unsafe { (0..count(owner)).map(move |index| get(owner, index)) }
}

fn linked(owner: Handle, first: Get, next: Get) -> impl Iterator<Item = Handle> {
    let present = |handle: Handle| (handle != 0).then_some(handle);
    // SAFETY: see the module's comment. A null link ends the list.
    unsafe { std::iter::successors(present(first(owner)), move |&item| present(next(item))) }
}

impl View for Live<'_> {
    type Op = Handle;
    type Region = Handle;
    type Block = Handle;
    type Value = Handle;
    type Use = Handle;

    fn name(&self, op: Handle) -> &str {
        self.text_of_identifier(self.identifier(op))
    }
    fn operands(&self, op: Handle) -> impl Iterator<Item = Handle> {
        indexed(op, self.api.mlirOperationGetNumOperands, self.api.mlirOperationGetOperand)
    }
    fn results(&self, op: Handle) -> impl Iterator<Item = Handle> {
        indexed(op, self.api.mlirOperationGetNumResults, self.api.mlirOperationGetResult)
    }
    fn successors(&self, op: Handle) -> impl Iterator<Item = Handle> {
        indexed(op, self.api.mlirOperationGetNumSuccessors, self.api.mlirOperationGetSuccessor)
    }
    fn regions(&self, op: Handle) -> impl Iterator<Item = Handle> {
        indexed(op, self.api.mlirOperationGetNumRegions, self.api.mlirOperationGetRegion)
    }
    fn blocks(&self, region: Handle) -> impl Iterator<Item = Handle> {
        linked(region, self.api.mlirRegionGetFirstBlock, self.api.mlirBlockGetNextInRegion)
    }
    fn arguments(&self, block: Handle) -> impl Iterator<Item = Handle> {
        indexed(block, self.api.mlirBlockGetNumArguments, self.api.mlirBlockGetArgument)
    }
    fn ops(&self, block: Handle) -> impl Iterator<Item = Handle> {
        linked(block, self.api.mlirBlockGetFirstOperation, self.api.mlirOperationGetNextInBlock)
    }
    fn is_isolated(&self, op: Handle) -> bool {
        // SAFETY: see the module's comment.
        unsafe { (self.api.mlirFuzzIsIsolated)(op) }
    }
    fn is_graph(&self, region: Handle) -> bool {
        // SAFETY: see the module's comment.
        unsafe { (self.api.mlirFuzzIsGraph)(region) }
    }
    fn operand_use(&self, op: Handle, operand: usize) -> Option<Handle> {
        // SAFETY: see the module's comment. The checker passes the index of an operand.
        Some(unsafe { (self.api.mlirFuzzOperandUse)(op, operand as isize) })
    }
    fn uses(&self, value: Handle) -> impl Iterator<Item = Handle> {
        let (first, next) = (self.api.mlirValueGetFirstUse, self.api.mlirOpOperandGetNextUse);
        let sound =
            |node: Handle| (node != 0 && !quarantine::is_poison(node as u64)).then_some(node);
        // SAFETY: a freed node is still mapped, and its link is poison, which is not followed.
        unsafe { std::iter::successors(sound(first(value)), move |&node| sound(next(node))) }
    }
}
