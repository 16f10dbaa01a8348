//! One file for each dialect. Each has a table of rows and the emitters that they name.

pub(crate) mod arith;
mod func;
mod index;
mod linalg;
pub(crate) mod llvm;
pub(crate) mod memref;
mod reshape;
pub(crate) mod scf;
pub(crate) mod scf_parallel;
pub(crate) mod spirv;
pub(crate) mod spirv_module;
pub(crate) mod tensor;

use crate::table::Row;

pub(crate) const TABLES: &[&[Row]] = &[
    arith::ROWS,
    func::ROWS,
    index::ROWS,
    linalg::ROWS,
    llvm::ROWS,
    memref::ROWS,
    scf::ROWS,
    scf_parallel::ROWS,
    spirv::ROWS,
    spirv_module::ROWS,
    tensor::ROWS,
];
