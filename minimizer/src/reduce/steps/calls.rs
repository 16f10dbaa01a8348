//! Steps across the boundary of a function.

use ir::OpId;

use super::regions::splice_bodies;
use crate::reduce::edit::exits;
use crate::reduce::edit::function::{Signature, is_function, users_by_symbol};
use crate::reduce::edit::repair::{StandIn, repair};
use crate::reduce::plan::{Plan, Source};

/// Moves a function of one block to the place of its only call.
pub fn inline(source: Source) -> Plan {
    let module = source.module;
    let users = users_by_symbol(module);
    let functions = module.live_ops().into_iter().filter(|&op| is_function(module, op));
    let sites = functions.filter_map(|function| {
        let [call] = users.get(module[function].symbol()?)?[..] else { return None };
        let [body] = module[*module[function].regions.first()?].blocks[..] else { return None };
        module[call].attr("callee").map(|_| (function, call, body))
    });
    source.each(sites.collect(), |module, &(function, call, body)| {
        module.detach(function);
        splice_bodies(module, &[(call, body)]);
        repair(module, StandIn::Argument);
    })
}

/// Removes an op whose result is returned, and returns one of its operands, whatever its type.
/// That keeps the operand in use, which many passes need before they look at it.
pub fn return_operand(source: Source) -> Plan {
    let module = source.module;
    let mut sites = Vec::<(OpId, OpId, usize, OpId, ir::ValueId)>::new();
    for function in module.live_ops().into_iter().filter(|&op| is_function(module, op)) {
        let [exit] = exits(module, function)[..] else { continue };
        for (place, &returned) in module[exit].operands.iter().enumerate() {
            let Some(op) = module.defining_op(returned) else { continue };
            let operands = module[op].operands.iter();
            let others = operands.filter(|&&operand| module[operand].ty != module[returned].ty);
            sites.extend(others.map(|&operand| (function, exit, place, op, operand)));
        }
    }
    source.each(sites, |module, &(function, exit, place, op, operand)| {
        let Some(mut signature) = Signature::of(module, function) else { return };
        module[exit].operands[place] = operand;
        signature.results = module.types_of(&module[exit].operands).to_vec();
        signature.store(module, function);
        module.detach(op);
        repair(module, StandIn::Argument);
    })
}
