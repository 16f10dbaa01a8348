//! Finds the basic blocks of a library that was built without instrumentation.

use anyhow::Result;
use iced_x86::{Decoder, DecoderOptions, FlowControl, Instruction};

use crate::elf::Elf;

/// Where each block starts, as little-endian 32-bit offsets into the text section.
///
/// Compilers for x86-64 keep data out of functions, so a linear decode of each is exact.
pub fn starts(elf: &Elf) -> Result<Vec<u8>> {
    let (text_address, _) = elf.text();
    let (mut table, mut starts) = (Vec::new(), Vec::new());
    let mut instruction = Instruction::default();
    for function in elf.functions()? {
        let Some(code) = elf.code(&function) else { continue };
        let mut decoder = Decoder::with_ip(64, code, function.start, DecoderOptions::NONE);
        starts.clear();
        starts.push(function.start);
        while decoder.can_decode() {
            decoder.decode_out(&mut instruction);
            match instruction.flow_control() {
                FlowControl::ConditionalBranch | FlowControl::UnconditionalBranch => {
                    starts.extend([instruction.near_branch_target(), instruction.next_ip()]);
                }
                // What follows is reached through a jump table.
                FlowControl::IndirectBranch | FlowControl::Return => {
                    starts.push(instruction.next_ip());
                }
                _ if instruction.is_invalid() => {
                    starts.clear();
                    break;
                }
                _ => {}
            }
        }
        starts.retain(|start| function.contains(start));
        starts.sort_unstable();
        starts.dedup();
        table.extend(starts.iter().flat_map(|start| ((start - text_address) as u32).to_le_bytes()));
    }
    Ok(table)
}
