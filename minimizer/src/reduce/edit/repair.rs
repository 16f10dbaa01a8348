//! Stand-ins for operands whose definition is gone or out of reach.
//!
//! A step edits freely and then calls [`repair`], after which every operand is in scope again.
//! A stand-in always has the type of the value that it replaces.

use ir::check::Rule;
use ir::types::{Container, Shaped};
use ir::{BlockId, Module, OpId, ValueId, traits};
use rustc_hash::{FxHashMap, FxHashSet};

use super::function::{declare_arguments, is_function, users_by_symbol};
use super::{entry_block, literal};

/// Up to this many lost values each get an argument of their own, since equal operands invite
/// folding. More share one per type, so that a large cut makes the program smaller.
const MAX_OWN_ARGUMENTS: usize = 8;

/// What takes the place of a lost value. Where one kind is not to be had, the next is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StandIn {
    /// The last value of the type that is in scope.
    Nearest,
    /// The first value of the type that is in scope.
    Earliest,
    /// A new argument of the function, if nothing refers to that function.
    Argument,
    /// A constant of this value, or else some op without operands.
    Constant(u8),
}

pub fn repair(module: &mut Module, stand_in: StandIn) {
    let violations = ir::check::check(module, module.root);
    let mut lost = FxHashMap::<OpId, Vec<usize>>::default();
    let mut lost_values = FxHashSet::default();
    for violation in violations {
        if matches!(violation.rule, Rule::LiveOperand | Rule::Dominance | Rule::Isolation) {
            lost.entry(violation.op).or_default().push(violation.index);
            lost_values.insert(module[violation.op].operands[violation.index]);
        }
    }
    if !lost.is_empty() {
        let referred_to = users_by_symbol(module).into_keys().collect();
        let share = lost_values.len() > MAX_OWN_ARGUMENTS;
        let root = module.root;
        Repair { module, stand_in, lost, share, referred_to }.isolated_op(root);
    }
}

struct Repair<'m, 'a> {
    module: &'m mut Module<'a>,
    stand_in: StandIn,
    lost: FxHashMap<OpId, Vec<usize>>,
    share: bool,
    referred_to: FxHashSet<&'a str>,
}

/// What is known inside one op that uses no value from outside.
struct Scope<'a> {
    entry: BlockId,
    takes_arguments: bool,
    /// Values in scope: those of entry blocks and of the current blocks, which need no dominators.
    by_type: FxHashMap<&'a str, Vec<ValueId>>,
    defined: Vec<&'a str>,
    made: FxHashMap<(&'a str, Option<ValueId>), ValueId>,
    new_arguments: Vec<ValueId>,
    new_ops: Vec<OpId>,
}

impl<'a> Scope<'a> {
    fn define(&mut self, module: &Module<'a>, values: &[ValueId]) {
        for &value in values {
            self.by_type.entry(module[value].ty).or_default().push(value);
            self.defined.push(module[value].ty);
        }
    }

    fn forget_since(&mut self, mark: usize) {
        for ty in self.defined.drain(mark..) {
            self.by_type.get_mut(ty).and_then(Vec::pop);
        }
    }
}

impl<'a> Repair<'_, 'a> {
    fn isolated_op(&mut self, op: OpId) {
        let Some(entry) = entry_block(self.module, op) else { return };
        let is_referred_to = self.module[op].symbol().is_some_and(|s| self.referred_to.contains(s));
        let mut scope = Box::new(Scope {
            entry,
            takes_arguments: is_function(self.module, op) && !is_referred_to,
            by_type: FxHashMap::default(),
            defined: Vec::new(),
            made: FxHashMap::default(),
            new_arguments: Vec::new(),
            new_ops: Vec::new(),
        });
        self.regions(op, &mut scope);
        if !scope.new_arguments.is_empty() {
            declare_arguments(self.module, op, &scope.new_arguments);
        }
        self.module[entry].ops.splice(0..0, scope.new_ops);
    }

    fn regions(&mut self, op: OpId, scope: &mut Scope<'a>) {
        for region in self.module[op].regions.clone() {
            let region_mark = scope.defined.len();
            for (place, block) in self.module[region].blocks.clone().into_iter().enumerate() {
                let block_mark = scope.defined.len();
                scope.define(self.module, &self.module[block].arguments);
                for child in self.module[block].ops.clone() {
                    self.op(child, scope);
                }
                if place > 0 {
                    scope.forget_since(block_mark);
                }
            }
            scope.forget_since(region_mark);
        }
    }

    fn op(&mut self, op: OpId, scope: &mut Scope<'a>) {
        for place in self.lost.remove(&op).unwrap_or_default() {
            self.module[op].operands[place] = self.replace(self.module[op].operands[place], scope);
        }
        if traits::is_isolated(self.module[op].name) || is_function(self.module, op) {
            self.isolated_op(op);
        } else {
            self.regions(op, scope);
        }
        scope.define(self.module, &self.module[op].results);
    }

    #[inline(never)]
    fn replace(&mut self, lost: ValueId, scope: &mut Scope<'a>) -> ValueId {
        let ty = self.module[lost].ty;
        let in_scope = scope.by_type.get(ty).map_or(&[][..], Vec::as_slice);
        let number = match (self.stand_in, in_scope) {
            (StandIn::Nearest, [.., value]) | (StandIn::Earliest, [value, ..]) => return *value,
            (StandIn::Constant(number), _) => Some(number),
            _ if scope.takes_arguments => None,
            // Unlike zero, one is a valid step and divisor.
            _ => Some(1),
        };
        let key = (ty, (number.is_none() && !self.share).then_some(lost));
        *scope.made.entry(key).or_insert_with(|| match number {
            Some(number) => {
                let op = source_of(self.module, ty, number);
                self.module[op].parent = Some(scope.entry);
                scope.new_ops.push(op);
                self.module[op].results[0]
            }
            None => {
                let argument = self.module.add_argument(scope.entry, ty);
                scope.new_arguments.push(argument);
                argument
            }
        })
    }
}

/// A detached op without operands that gives a `ty`.
///
/// Its attributes are not written as properties, which MLIR 16 and older do not read.
fn source_of<'a>(module: &mut Module<'a>, ty: &'a str, number: u8) -> OpId {
    let shaped = Shaped::parse(ty);
    let element = shaped.as_ref().map_or(ty, |shaped| shaped.element);
    let is_signless = !element.starts_with("si") && !element.starts_with("ui");
    let is_buffer = shaped.is_some_and(|shaped| shaped.container == Container::MemRef);
    match literal::splat(ty, number).filter(|_| is_signless && !is_buffer) {
        Some(value) => {
            let (op, value) = (module.create_op("arith.constant", &[], &[ty]), module.text(value));
            module[op].attributes.push(ir::Attr { name: "value", value });
            op
        }
        None => module.create_op("builtin.unrealized_conversion_cast", &[], &[ty]),
    }
}
