//! One file for each dialect. Each has a table of rows and the emitters that they name.

pub(crate) mod affine;
pub(crate) mod affine_expr;
pub(crate) mod arith;
mod bufferization;
pub(crate) mod func;
mod idioms;
mod index;
mod linalg;
pub(crate) mod llvm;
pub(crate) mod memref;
mod nests;
mod offload;
mod reshape;
pub(crate) mod scf;
pub(crate) mod scf_parallel;
pub(crate) mod spirv;
pub(crate) mod spirv_module;
pub(crate) mod tensor;
mod vector;
mod vector_memory;

use crate::table::Row;

pub(crate) const TABLES: &[&[Row]] = &[
    affine::ROWS,
    arith::ROWS,
    bufferization::ROWS,
    func::ROWS,
    index::ROWS,
    linalg::ROWS,
    llvm::ROWS,
    memref::ROWS,
    offload::ROWS,
    scf::ROWS,
    scf_parallel::ROWS,
    spirv::ROWS,
    spirv_module::ROWS,
    tensor::ROWS,
    vector::ROWS,
    vector_memory::ROWS,
    idioms::ROWS,
    nests::ROWS,
];
