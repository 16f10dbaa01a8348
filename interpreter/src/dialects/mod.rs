//! The semantics of ops, one file for each dialect, and three that several dialects share.

mod elementwise;
mod loops;
mod shapes;

mod affine;
mod arith;
mod builtin;
mod cf;
pub mod func;
mod index;
mod linalg;
mod llvm;
pub mod memref;
mod scf;
mod spirv;
mod tensor;
mod ub;
mod vector;

use ir::Op;

use crate::decode::{Decoded, Decoder};

/// Decodes an op, given its name without the dialect.
type Dialect = for<'m> fn(&Decoder<'m>, &'m Op<'m>, &str) -> Decoded<'m>;

fn dialect(name: &str) -> Option<Dialect> {
    Some(match name {
        "affine" => affine::decode,
        "arith" => arith::decode,
        "builtin" => builtin::decode,
        "cf" => cf::decode,
        "func" => func::decode,
        "index" => index::decode,
        "linalg" => linalg::decode,
        "llvm" => llvm::decode,
        "memref" => memref::decode,
        "scf" => scf::decode,
        "spirv" => spirv::decode,
        "tensor" => tensor::decode,
        "ub" => ub::decode,
        "vector" => vector::decode,
        _ => return None,
    })
}

/// Whether the interpreter knows the op's dialect. Only running the op tells for certain.
pub fn is_modelled(op: &Op) -> bool {
    dialect(op.dialect()).is_some()
}

pub fn decode<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>) -> Decoded<'m> {
    let (prefix, name) = op.name.split_once('.')?;
    dialect(prefix)?(decoder, op, name)
}
