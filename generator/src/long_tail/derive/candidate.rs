//! A guess at an instance of an op: what fits its definition, with the rest left to chance.

use ir::{Bump, Module, OpId, text};
use itertools::Itertools;
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use super::pool::Pool;
use crate::long_tail::compose::add_function;
use crate::long_tail::definitions::{Arity, AttributeKind, OpDefinition, Slot, Trait};
use crate::long_tail::editor::pick;
use crate::long_tail::literal::literal;
use crate::long_tail::vocabulary::Store;

#[derive(Clone, Debug, Default)]
pub(super) struct Candidate<'d> {
    /// For each slot of operands and then of results, indices into the pool.
    slots: Vec<Vec<usize>>,
    /// In the definition's order.
    attributes: Vec<Option<String>>,
    body: Body<'d>,
}

/// What each of the op's regions holds.
#[derive(Clone, Debug, Default)]
struct Body<'d> {
    is_empty: bool,
    arguments: Types,
    terminator: Option<&'d str>,
    yielded: Types,
}

/// A list of types, in terms of the op's own.
#[derive(Clone, Copy, Debug, Default)]
enum Types {
    #[default]
    None,
    Index,
    Operands,
    Results,
    OperandElements,
    ResultElements,
}

/// Makes and varies the candidates for one op.
pub(super) struct Guesser<'g, 'd, 't> {
    pub name: &'d str,
    pub op: &'d OpDefinition,
    pub store: &'g Store,
    pub pool: &'g mut Pool<'t>,
    /// Ops that may end its regions.
    pub terminators: &'g [&'d str],
    /// Names and values of attributes that its dialect has been seen with.
    pub seen: &'g [(String, String)],
    pub rng: &'g mut SmallRng,
}

impl<'d> Guesser<'_, 'd, '_> {
    fn slots(&self) -> impl Iterator<Item = &'d Slot> + use<'d> {
        self.op.operands.iter().chain(&self.op.results)
    }

    /// `boldness` is the percentage of optional parts that it has.
    pub fn guess(&mut self, boldness: u32) -> Option<Candidate<'d>> {
        let slots = vec![Vec::new(); self.slots().count()];
        let mut candidate = Candidate { slots, attributes: Vec::new(), body: self.body() };
        for (index, slot) in self.slots().enumerate() {
            let count = match slot.arity {
                Arity::One => 1,
                // Indices and results are seldom really optional.
                _ if !self.rng.random_ratio(boldness.max(30), 100) => 0,
                Arity::Optional => 1,
                Arity::Variadic => pick(self.rng, &[1, 1, 2]),
            };
            if self.fill(&mut candidate, index, count).is_none() && slot.arity == Arity::One {
                return None;
            }
        }
        for attribute in &self.op.attributes {
            let is_wanted = !attribute.optional || self.rng.random_ratio(boldness, 100);
            let value =
                is_wanted.then(|| self.attribute(&candidate, &attribute.name, &attribute.kind));
            candidate.attributes.push(value.flatten());
        }
        Some(candidate)
    }

    /// Draws one part again, preferably one that the verifier's `complaint` names.
    pub fn vary(&mut self, candidate: &mut Candidate<'d>, complaint: &str) {
        let names =
            self.slots().map(|slot| &slot.name).chain(self.op.attributes.iter().map(|a| &a.name));
        let named = names
            .positions(|name| name.len() > 2 && complaint.contains(name.as_str()))
            .collect_vec();
        let parts = candidate.slots.len() + candidate.attributes.len() + 2 * self.op.regions.min(1);
        let part = match named.choose(self.rng) {
            Some(&part) if self.rng.random() => part,
            _ => self.rng.random_range(0..parts.max(1)),
        };
        if let Some(slot) = self.slots().nth(part) {
            let count = match slot.arity {
                Arity::One => 1,
                Arity::Optional => self.rng.random_range(0..2),
                Arity::Variadic => pick(self.rng, &[0, 1, 1, 2, 2, 3]),
            };
            self.fill(candidate, part, count);
        } else if let Some(attribute) = self.op.attributes.get(part - candidate.slots.len()) {
            let is_wanted = !attribute.optional || self.rng.random_ratio(3, 4);
            let value =
                is_wanted.then(|| self.attribute(candidate, &attribute.name, &attribute.kind));
            candidate.attributes[part - candidate.slots.len()] = value.flatten();
        } else {
            candidate.body = self.body();
        }
    }

    /// Gives a slot `count` values of one type, and passes the type on to those that share it.
    fn fill(&mut self, candidate: &mut Candidate, index: usize, count: usize) -> Option<()> {
        let slot = self.slots().nth(index)?;
        let groups = self.op.same_types.iter().filter(|group| group.contains(&slot.name));
        let peers = self.slots().positions(|other| groups.clone().any(|g| g.contains(&other.name)));
        let peers = peers.collect_vec();
        let is_first_guess = candidate.attributes.is_empty() && candidate.slots[index].is_empty();
        let shared = peers.iter().find_map(|&peer| candidate.slots[peer].first().copied());
        let others = candidate.slots.iter().flatten().copied().collect_vec();
        let like = if self.rng.random() { others.first() } else { others.choose(self.rng) };
        let dialect = self.name.split('.').next()?;
        let ty = (shared.filter(|_| is_first_guess))
            .or_else(|| self.pool.draw(slot.constraint, dialect, like.copied(), self.rng))?;
        candidate.slots[index] = vec![ty; count];
        peers.into_iter().for_each(|peer| candidate.slots[peer].fill(ty));
        Some(())
    }

    fn body(&mut self) -> Body<'d> {
        use Types::*;
        let terminator = self.op.implicit_terminator.as_deref();
        let terminator = terminator.or_else(|| self.terminators.choose(self.rng).copied());
        Body {
            is_empty: self.rng.random_ratio(1, 10),
            arguments: pick(
                self.rng,
                &[None, None, None, Index, Operands, Results, OperandElements],
            ),
            terminator: terminator.filter(|_| !self.op.has(Trait::NoTerminator)),
            yielded: pick(self.rng, &[None, None, Results, Results, ResultElements, Operands]),
        }
    }

    fn attribute(
        &mut self,
        candidate: &Candidate,
        name: &str,
        kind: &AttributeKind,
    ) -> Option<String> {
        let types = candidate.slots.iter().flatten().map(|&ty| &self.pool.types[ty]).collect_vec();
        let ty = if self.rng.random() { types.last() } else { types.choose(self.rng) };
        let dims = ty.and_then(|ty| ty.shaped()?.shape.as_ref());
        let length = match self.rng.random_range(0..6) {
            0..3 => dims.map_or(1, Vec::len),
            roll => roll - 3,
        };
        let (ty, element) = ty.map_or(("i32", "i32"), |ty| (ty.text, ty.element));
        let is_known = |(seen_name, value): &&(String, String)| match kind {
            AttributeKind::Dialect(prefix) => value.starts_with(prefix.as_str()),
            _ => seen_name == name,
        };
        let known = self.seen.iter().filter(is_known).collect_vec();
        if let Some((_, value)) = known.choose(self.rng)
            && (matches!(kind, AttributeKind::Dialect(_)) || self.rng.random_ratio(1, 3))
        {
            return Some(value.clone());
        }
        let (start, step) =
            pick(self.rng, &[(0, 0), (0, 1), (0, 1), (1, 0), (1, 0), (4, 0), (1, 1)]);
        let numbers = (0..length).map(|index| start + step * index);
        Some(match kind {
            AttributeKind::Unit => "unit".into(),
            AttributeKind::Bool => self.rng.random::<bool>().to_string(),
            AttributeKind::Integer(ty) if ty != "i1" => {
                format!("{} : {ty}", pick(self.rng, &[0, 0, 0, 1, 1, 1, 2, 4, 8, 16, 32]))
            }
            AttributeKind::Integer(ty) | AttributeKind::Float(ty) => literal(ty, self.rng)?,
            AttributeKind::String => format!("\"{name}\""),
            AttributeKind::Type if name == "function_type" => "() -> ()".into(),
            AttributeKind::Type => pick(self.rng, &[ty, element]).into(),
            AttributeKind::Symbol => format!("@{CALLEE}"),
            AttributeKind::AffineMap => {
                let dims = (0..length).map(|dim| format!("d{dim}")).join(", ");
                format!("affine_map<({dims}) -> ({dims})>")
            }
            AttributeKind::DenseArray(ty) if ty == "i1" => {
                text::format_array(ty, numbers.map(|n| n == 1))
            }
            // Sizes of groups of operands: here, of none.
            AttributeKind::DenseArray(ty) if name.ends_with("sizes") && ty == "i32" => {
                format!("array<{ty}>")
            }
            AttributeKind::DenseArray(ty) => text::format_array(ty, numbers),
            AttributeKind::Array(item) => match &**item {
                AttributeKind::Integer(ty) => {
                    format!("[{}]", numbers.map(|n| format!("{n} : {ty}")).join(", "))
                }
                item => format!(
                    "[{}]",
                    numbers.filter_map(|_| self.attribute(candidate, "", item)).join(", ")
                ),
            },
            AttributeKind::Enum(index) => {
                self.store.definitions.enums[*index].choose(self.rng)?.clone()
            }
            AttributeKind::Dialect(prefix) => {
                format!("{prefix}{}", pick(self.rng, &["", "<>", "<0>"]))
            }
            AttributeKind::Elements | AttributeKind::Unknown => literal(ty, self.rng)?,
        })
    }

    /// Learns from a complaint that an operand or result breaks its constraint.
    pub fn note(&mut self, candidate: &Candidate, complaint: &str) -> Option<()> {
        let (slot, rest) = complaint.split_once("' op ")?.1.split_once(" #")?;
        let number: usize =
            rest.split_once(" must be ").filter(|_| rest.contains("but got"))?.0.parse().ok()?;
        let skipped = if slot == "result" { self.op.operands.len() } else { 0 };
        let slots = self.slots().zip(&candidate.slots).skip(skipped);
        let (slot, &ty) =
            slots.flat_map(|(slot, types)| types.iter().map(move |ty| (slot, ty))).nth(number)?;
        self.pool.rule_out(slot.constraint, self.pool.types[ty].text);
        Some(())
    }

    /// The candidate as a program: in a function, or in an example of the parent that it needs.
    pub fn program(&mut self, candidate: &Candidate) -> Option<String> {
        let arena = Bump::new();
        let mut module = Module::new(&arena);
        let site = add_function(&mut module);
        let (function, entry) = (site.function?, site.block);
        let op = self.build(&mut module, candidate, entry);
        let parent = self.op.parents.choose(self.rng).filter(|parent| *parent != "ModuleOp");
        let is_symbol = module[op].symbol().is_some();
        let block = match parent {
            Some(parent) => self.enclosure(&mut module, parent, entry)?,
            None if is_symbol || !self.op.parents.is_empty() => module.body(),
            None => entry,
        };
        module.insert(block, 0, op);
        let inputs = module.types_of(&module[entry].arguments);
        let ty = module.text(format_args!("({}) -> ()", inputs.iter().format(", ")));
        module[function].set_attr("function_type", ty);
        if candidate.attributes.iter().flatten().any(|value| value.contains(CALLEE)) {
            declare_callee(&mut module, op);
        }
        Some(module.to_string())
    }

    /// Copies an example of `parent` into the function. Gives that op's first block.
    fn enclosure<'a>(
        &mut self,
        module: &mut Module<'a>,
        parent: &str,
        entry: ir::BlockId,
    ) -> Option<ir::BlockId> {
        let instance =
            self.store.entry(parent)?.examples.choose(self.rng)?.parse(module.arena())?;
        let (source, mut mapping) = (&instance.module, ir::Mapping::default());
        for &input in &source[instance.block].arguments {
            mapping.values.insert(input, module.add_argument(entry, source[input].ty));
        }
        for (ops, block) in
            [(&instance.symbols, module.body()), (&source[instance.block].ops, entry)]
        {
            for (index, &op) in ops.iter().enumerate() {
                let copy = module.import(source, op, &mut mapping);
                module.insert(block, index, copy);
            }
        }
        let parent = module.live_ops().into_iter().rfind(|&op| module[op].name == parent)?;
        module.blocks_of(parent).next()
    }

    /// The op, detached. Its operands are new arguments of `entry`.
    fn build<'a>(
        &self,
        module: &mut Module<'a>,
        candidate: &Candidate,
        entry: ir::BlockId,
    ) -> OpId {
        let arena = module.arena();
        let own = |text: &str| -> &'a str { arena.alloc_str(text) };
        let (operands, results) = candidate.slots.split_at(self.op.operands.len());
        let views = |slots: &[Vec<usize>]| {
            slots.iter().flatten().map(|&ty| &self.pool.types[ty]).collect_vec()
        };
        let types = |list| match list {
            Types::None => Vec::new(),
            Types::Index => vec!["index"],
            Types::Operands => views(operands).iter().map(|ty| own(ty.text)).collect(),
            Types::Results => views(results).iter().map(|ty| own(ty.text)).collect(),
            Types::OperandElements => views(operands).iter().map(|ty| own(ty.element)).collect(),
            Types::ResultElements => views(results).iter().map(|ty| own(ty.element)).collect(),
        };
        let values = types(Types::Operands)
            .into_iter()
            .map(|ty| module.add_argument(entry, ty))
            .collect_vec();
        let op = module.create_op(own(self.name), &values, &types(Types::Results));
        for (attribute, value) in self.op.attributes.iter().zip(&candidate.attributes) {
            value.iter().for_each(|value| module[op].set_attr(own(&attribute.name), own(value)));
        }
        let segments = [
            (Trait::OperandSegments, "operandSegmentSizes", operands),
            (Trait::ResultSegments, "resultSegmentSizes", results),
        ];
        for (_, name, slots) in segments.into_iter().filter(|(wanted, ..)| self.op.has(*wanted)) {
            module[op].set_attr(name, own(&text::format_array("i32", slots.iter().map(Vec::len))));
        }
        let body = &candidate.body;
        for _ in 0..self.op.regions {
            let region = module.add_region(op);
            if body.is_empty {
                continue;
            }
            let block = module.add_block(region, &types(body.arguments));
            let Some(terminator) = body.terminator else { continue };
            let exit = module.create_op(own(terminator), &[], &[]);
            for ty in types(body.yielded) {
                let value = module[block].arguments.iter().copied().find(|&v| module[v].ty == ty);
                let value = value.unwrap_or_else(|| {
                    let poison = module.create_op("ub.poison", &[], &[ty]);
                    module.append(block, poison);
                    module[poison].results[0]
                });
                module[exit].operands.push(value);
            }
            module.append(block, exit);
        }
        op
    }
}

/// What every symbol reference of a candidate names.
const CALLEE: &str = "declared";

fn declare_callee(module: &mut Module, user: OpId) {
    let [inputs, results] =
        [&module[user].operands, &module[user].results].map(|v| module.types_of(v).to_vec());
    let ty = module.text(ir::types::Type::Function { inputs, results });
    let (callee, name) =
        (module.create_op("func.func", &[], &[]), module.text(format_args!("\"{CALLEE}\"")));
    for (key, value) in
        [("function_type", ty), ("sym_name", name), ("sym_visibility", "\"private\"")]
    {
        module[callee].set_attr(key, value);
    }
    module.add_region(callee);
    module.append(module.body(), callee);
}
