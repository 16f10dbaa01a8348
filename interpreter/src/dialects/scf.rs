//! The `scf` dialect.

use ir::{Op, RegionId};

use super::loops::{self, Range};
use super::{arith, elementwise};
use crate::decode::{Decoded, Decoder, exit, operands, regions, values};
use crate::machine::{FOREIGN_EXIT, Interpreter, Run, Values};
use crate::scalar::{Binary, Flags, Sign};
use crate::{Stop, Value};

const YIELD: &str = "scf.yield";

pub fn decode<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>, name: &str) -> Decoded<'m> {
    match name {
        "yield" | "condition" | "reduce" | "reduce.return" | "forall.in_parallel" => exit(op),
        "for" => for_loop(decoder, op),
        "while" => while_loop(op),
        "parallel" => parallel(decoder, op),
        "forall" => forall(decoder, op),
        "if" => {
            let [condition] = operands(op)?;
            conditional(decoder, op, YIELD, move |m| Ok(m.get(condition).as_bits()? != 0))
        }
        "execute_region" => {
            let [body] = regions(op)?;
            values(op, move |m| m.yielded(body, &[], YIELD))
        }
        "index_switch" => {
            let ([flag], labels) = (operands(op)?, decoder.array(op, "cases")?);
            let (default, cases) = op.regions.split_first()?;
            values(op, move |m| {
                let flag = m.get(flag).as_index()?;
                let case = labels.iter().zip(cases).find(|&(&label, _)| label == flag);
                m.yielded(*case.map_or(default, |(_, region)| region), &[], YIELD)
            })
        }
        _ => None,
    }
}

/// An op with a then region and an else region, which may be empty.
pub fn conditional<'m>(
    decoder: &Decoder<'m>,
    op: &'m Op<'m>,
    terminator: &'static str,
    holds: impl Fn(&Interpreter) -> Run<bool> + 'm,
) -> Decoded<'m> {
    let [then, otherwise] = regions(op)?;
    let has_else = !decoder.module[otherwise].blocks.is_empty();
    values(op, move |m| match holds(m)? {
        true => m.yielded(then, &[], terminator),
        false if has_else => m.yielded(otherwise, &[], terminator),
        false => Ok(Values::new()),
    })
}

fn for_loop<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>) -> Decoded<'m> {
    let (&bounds, initial) = op.operands.split_first_chunk::<3>()?;
    let ([body], width) = (regions(op)?, decoder.element(&bounds)?.width());
    let sign = if op.attr("unsignedCmp").is_some() { Sign::Unsigned } else { Sign::Signed };
    values(op, move |m| {
        let [lower, upper, step] = bounds.map(|bound| m.get(bound).as_bits());
        Range::new([lower?, upper?, step?], width, sign)?.run(m, body, m.get_all(initial), YIELD)
    })
}

fn while_loop<'m>(op: &'m Op<'m>) -> Decoded<'m> {
    let [before, after] = regions(op)?;
    values(op, move |m| {
        let mut carried = m.get_all(&op.operands);
        loop {
            let forwarded = m.yielded(before, &carried, "scf.condition")?;
            let (condition, forwarded) = forwarded.split_first().ok_or(Stop::Unmodelled)?;
            if condition.as_bits()? == 0 {
                return Ok(forwarded.into());
            }
            carried = m.yielded(after, forwarded, YIELD)?;
        }
    })
}

/// The terminator of an op's only block, if it has this name.
fn terminator<'m>(decoder: &Decoder<'m>, body: RegionId, name: &str) -> Option<&'m Op<'m>> {
    let module = decoder.module;
    let [block] = module[body].blocks[..] else { return None };
    Some(&module[*module[block].ops.last()?]).filter(|last| last.name == name)
}

/// The arith op that a reduction's region applies to its two arguments, if that is all it does.
fn reduction_op(decoder: &Decoder, region: RegionId) -> Option<Binary> {
    let module = decoder.module;
    let block = &module[*module[region].blocks.first()?];
    let (&[combine, last], &[a, b]) = (&block.ops[..], &block.arguments[..]) else { return None };
    let combine = &module[combine];
    let is_plain = (combine.operands[..] == [a, b] || combine.operands[..] == [b, a])
        && module[last].operands == combine.results
        && elementwise::flags(combine) == Flags::default()
        && !elementwise::is_relaxed(combine);
    arith::binary(combine.name.strip_prefix("arith.").filter(|_| is_plain)?)
}

fn parallel<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>) -> Decoded<'m> {
    let ([lower, upper, steps, initial], [body]) = (decoder.segments(op)?, regions(op)?);
    let reductions = terminator(decoder, body, "scf.reduce")?.regions.iter();
    let reductions: Vec<_> = reductions.map(|&r| (r, reduction_op(decoder, r))).collect();
    values(op, move |m| {
        let mut totals = m.get_all(initial);
        loops::parallel(
            m,
            [&m.indices(lower)?, &m.indices(upper)?, &m.indices(steps)?],
            |m, at| {
                let parts = m.yielded(body, &at, "scf.reduce")?;
                for (total, part, &(region, op)) in
                    itertools::izip!(&mut totals, parts, &reductions)
                {
                    *total = match op {
                        _ if !m.is_strict() || op.is_some_and(Binary::is_order_free) => {
                            let combined =
                                m.yielded(region, &[*total, part], "scf.reduce.return")?;
                            *combined.first().ok_or(FOREIGN_EXIT)?
                        }
                        Some(Binary::Float(_)) => Value::Unknown,
                        _ => return Err(Stop::Unclear("a reduction that may depend on its order")),
                    };
                }
                Ok(())
            },
        )?;
        Ok(totals)
    })
}

/// Each shared output is one buffer that all iterations read and write, so races on it show.
fn forall<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>) -> Decoded<'m> {
    const IN_PARALLEL: &str = "scf.forall.in_parallel";
    let ([lower, upper, steps, outputs], [body]) = (decoder.segments(op)?, regions(op)?);
    let lower = decoder.mixed(op, "staticLowerBound", lower)?;
    let upper = decoder.mixed(op, "staticUpperBound", upper)?;
    let steps = decoder.mixed(op, "staticStep", steps)?;
    let module = decoder.module;
    let [writes] = regions(terminator(decoder, body, IN_PARALLEL)?)?;
    let writes = &module[*module[writes].blocks.first()?].ops;
    values(op, move |m| {
        let shared = outputs.iter().map(|&output| m.snapshot(m.get(output)));
        let shared = shared.collect::<Run<Values>>()?;
        loops::parallel(
            m,
            [&lower.get(m)?, &upper.get(m)?, &steps.get(m)?],
            |m, mut arguments| {
                arguments.extend_from_slice(&shared);
                m.yielded(body, &arguments, IN_PARALLEL)?;
                let sources = writes.iter().filter_map(|&write| module[write].operands.first());
                if writes.len() > 1 && sources.map(|&s| m.get(s)).any(|s| shared.contains(&s)) {
                    return Err(Stop::Unclear("a shared output is copied while it is written"));
                }
                // The order of one iteration's writes is unspecified too.
                m.in_parallel(&[writes.len() as i64], |m, n| {
                    m.execute(writes[n[0] as usize]).map(drop)
                })
            },
        )?;
        Ok(shared)
    })
}
