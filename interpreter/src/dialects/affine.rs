//! The `affine` dialect.

use ir::{Op, ValueId};

use super::loops::{self, Range};
use super::{arith, scf};
use crate::affine_map::{AffineMap, IntegerSet, in_range};
use crate::decode::{Decoded, Decoder, Mixed, effect, exit, regions, value, values};
use crate::literal::{self, Dense};
use crate::machine::{Interpreter, Run, Values, as_indices};
use crate::types::Dims;
use crate::{DYNAMIC, Stop, Value};

const YIELD: &str = "affine.yield";

pub fn decode<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>, name: &str) -> Decoded<'m> {
    let applied = |operands| Some(Applied { map: decoder.map(op, "map")?, operands });
    match name {
        "yield" => exit(op),
        "prefetch" => effect(|_| Ok(())),
        "for" => for_loop(decoder, op),
        "parallel" => parallel(decoder, op),
        "delinearize_index" => delinearize(decoder, op),
        "linearize_index" => linearize(decoder, op),
        "apply" | "min" | "max" => {
            let applied = applied(&op.operands)?;
            let pick = if name == "max" { i64::max } else { i64::min };
            value(op, move |m| Ok(extreme(&applied.get(m)?, pick)))
        }
        "if" => {
            let set = IntegerSet::parse(decoder.attr(op, "condition")?)?;
            scf::conditional(decoder, op, YIELD, move |m| set.contains(&m.get_all(&op.operands)))
        }
        "load" => {
            let (&memref, indices) = op.operands.split_first()?;
            let point = applied(indices)?;
            value(op, move |m| m.memory.load(m.get(memref), &as_indices(&point.get(m)?)?))
        }
        "store" => {
            let (&[stored, memref], indices) = op.operands.split_first_chunk()?;
            let point = applied(indices)?;
            effect(move |m| {
                m.memory.store(m.get(memref), &as_indices(&point.get(m)?)?, m.get(stored))
            })
        }
        _ => None,
    }
}

/// A map with its operands.
struct Applied<'m> {
    map: AffineMap,
    operands: &'m [ValueId],
}

impl Applied<'_> {
    fn get(&self, m: &Interpreter) -> Run<Values> {
        self.map.evaluate(&m.get_all(self.operands))
    }
}

/// The least or greatest of some values.
fn extreme(values: &[Value], pick: fn(i64, i64) -> i64) -> Value {
    let indices = as_indices(values).ok();
    let picked = indices.filter(|all| all.iter().all(|&i| in_range(Some(i)).is_some()));
    picked
        .and_then(|all| all.into_iter().reduce(pick))
        .map_or(Value::indefinite(values), Value::index)
}

fn for_loop<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>) -> Decoded<'m> {
    let ([lower, upper, initial], [body]) = (decoder.segments(op)?, regions(op)?);
    let lower = Applied { map: decoder.map(op, "lowerBoundMap")?, operands: lower };
    let upper = Applied { map: decoder.map(op, "upperBoundMap")?, operands: upper };
    let step = in_range(decoder.integer(op, "step"))?;
    values(op, move |m| {
        let lower = extreme(&lower.get(m)?, i64::max).as_index()?;
        let upper = extreme(&upper.get(m)?, i64::min).as_index()?;
        Range::of_indices(lower, upper, step)?.run(m, body, m.get_all(initial), YIELD)
    })
}

/// The lower or upper bounds of a parallel loop, each the extreme of a group of expressions.
struct Bounds<'m> {
    applied: Applied<'m>,
    groups: Dims,
    pick: fn(i64, i64) -> i64,
}

impl Bounds<'_> {
    fn get(&self, m: &Interpreter) -> Run<Dims> {
        let all = self.applied.get(m)?;
        let mut rest = &all[..];
        let bound = |&length: &i64| {
            extreme(rest.split_off(..length as usize).ok_or(Stop::Unmodelled)?, self.pick)
                .as_index()
        };
        self.groups.iter().map(bound).collect()
    }
}

fn parallel<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>) -> Decoded<'m> {
    let mut rest = &op.operands[..];
    let mut bounds = |map: &str, groups: &str, pick| {
        let map = decoder.map(op, map)?;
        let groups: Values = Dense::parse(decoder.attr(op, groups)?)?.values().collect();
        let applied = Applied { operands: rest.split_off(..map.inputs)?, map };
        Some(Bounds { applied, groups: as_indices(&groups).ok()?, pick })
    };
    let lower = bounds("lowerBoundsMap", "lowerBoundsGroups", i64::max as fn(i64, i64) -> i64)?;
    let upper = bounds("upperBoundsMap", "upperBoundsGroups", i64::min)?;
    let (steps, [body]) = (literal::integer_list(decoder.attr(op, "steps")?)?, regions(op)?);
    let kinds = literal::integer_list(decoder.attr(op, "reductions")?)?;
    let reduction = |(&kind, &result)| {
        let ty = crate::Scalar::parse(decoder.type_text(result))?;
        Some((arith::atomic_kind(kind, ty)?, ty))
    };
    let reductions = kinds.iter().zip(&op.results).map(reduction).collect::<Option<Vec<_>>>()?;
    values(op, move |m| {
        let mut totals: Values = reductions.iter().map(|&(op, ty)| op.identity(ty)).collect();
        loops::parallel(m, [&lower.get(m)?, &upper.get(m)?, &steps], |m, point| {
            let parts = m.yielded(body, &point, YIELD)?;
            for (total, part, &(op, ty)) in itertools::izip!(&mut totals, parts, &reductions) {
                *total = loops::reduce(m, op, ty, *total, part)?;
            }
            Ok(())
        })?;
        Ok(totals)
    })
}

/// A basis, and the product of its elements.
fn basis(m: &Interpreter, basis: &Mixed) -> Run<(Dims, i64)> {
    let basis = basis.get(m)?;
    let product = basis
        .iter()
        .try_fold(1i64, |product, &size| in_range(product.checked_mul(size)).filter(|_| size > 0));
    Ok((basis, product.ok_or(Stop::Unclear("a basis that is not positive, or overflows"))?))
}

fn delinearize<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>) -> Decoded<'m> {
    let (&linear, dynamic) = op.operands.split_first()?;
    // MLIR 19 has no static basis.
    let fixed = decoder.array(op, "static_basis").unwrap_or_else(|| vec![DYNAMIC; dynamic.len()]);
    let (sizes, count) = (Mixed::new(fixed.into(), dynamic)?, op.results.len());
    values(op, move |m| {
        let (sizes, product) = basis(m, &sizes)?;
        let is_allowed = |index: &i64| sizes.len() < count || (0..product).contains(index);
        let Some(mut rest) = in_range(m.get(linear).as_index().ok()).filter(is_allowed) else {
            return Ok(Values::from_elem(Value::indefinite(&[m.get(linear)]), count));
        };
        let mut digits = Values::new();
        for &size in sizes.iter().rev().take(count.saturating_sub(1)) {
            digits.push(Value::index(rest.rem_euclid(size)));
            rest = rest.div_euclid(size);
        }
        Ok(digits.into_iter().chain([Value::index(rest)]).rev().collect())
    })
}

fn linearize<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>) -> Decoded<'m> {
    let [digits, dynamic] = decoder.segments(op)?;
    let sizes = decoder.mixed(op, "static_basis", dynamic)?;
    let is_disjoint = op.attr("disjoint").is_some_and(|flag| flag != "false");
    value(op, move |m| {
        let (sizes, _) = basis(m, &sizes)?;
        let Ok(digits) = m.indices(digits) else {
            return Ok(Value::indefinite(&m.get_all(digits)));
        };
        let bounds = std::iter::repeat_n(None, digits.len().saturating_sub(sizes.len()));
        let mut places =
            digits.iter().zip(bounds.chain(sizes.iter().copied().map(Some))).enumerate();
        let linear = places.try_fold(0i64, |linear, (place, (&digit, size))| {
            // An outer bound is a promise even without `disjoint`.
            let is_bounded = is_disjoint || place == 0;
            if is_bounded && size.is_some_and(|size| !(0..size).contains(&digit)) {
                return None;
            }
            in_range(linear.checked_mul(size.unwrap_or(1))?.checked_add(digit))
        });
        Ok(linear.map_or(Value::Unknown, Value::index))
    })
}
