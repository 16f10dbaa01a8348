//! `linalg.generic`, and the named ops that apply their region to each element.

use ir::{Op, RegionId, text};

use crate::affine_map::AffineMap;
use crate::decode::{Decoded, Decoder, exit, regions, value, values};
use crate::machine::{Interpreter, Run, Values, as_indices, index_values};
use crate::memory::{SHAPE_MISMATCH, points};
use crate::types::Dims;
use crate::{Stop, Value};

pub fn decode<'m>(decoder: &Decoder<'m>, op: &'m Op<'m>, name: &str) -> Decoded<'m> {
    let list = |name| Some(text::split_list(text::inside(decoder.attr(op, name)?, "[")?));
    let (maps, is_parallel): (Vec<_>, Vec<_>) = match name {
        "yield" => return exit(op),
        "index" => {
            let dim = decoder.integer(op, "dim")? as usize;
            return value(op, move |m| {
                m.linalg_point.get(dim).map(|&index| Value::index(index)).ok_or(Stop::Unmodelled)
            });
        }
        "generic" => {
            let maps = list("indexing_maps")?.map(|map| AffineMap::parse(decoder.resolve(map)));
            let kinds = list("iterator_types")?.map(|kind| kind.contains("parallel"));
            (maps.collect::<Option<_>>()?, kinds.collect())
        }
        "fill" | "copy" | "map" | "add" | "sub" | "mul" | "div" | "max" | "min" => {
            let rank =
                |&operand| decoder.shaped(operand).and_then(|ty| ty.shape).map_or(0, |s| s.len());
            let maps = op.operands.iter().map(|operand| AffineMap::identity(rank(operand)));
            (maps.collect(), vec![true; rank(op.operands.last()?)])
        }
        _ => return None,
    };
    let [body] = regions(op).filter(|_| decoder.has_pure_body(op))?;
    let inputs = match name {
        "map" => op.operands.len() - 1,
        _ => decoder.segments::<2>(op)?[0].len(),
    };
    // A vector would be taken for a container, where linalg takes it as one element.
    if op.operands.iter().any(|&operand| decoder.type_text(operand).starts_with("vector")) {
        return None;
    }
    let arguments = decoder.module[*decoder.module[body].blocks.first()?].arguments.len();
    let nest = Nest { maps, is_parallel, inputs, body, arguments };
    values(op, move |m| {
        let mut operands = m.get_all(&op.operands);
        if op.results.is_empty() {
            return nest.run(m, &operands).map(|()| Values::new());
        }
        for output in &mut operands[inputs..] {
            *output = m.snapshot(*output)?;
        }
        nest.run(m, &operands).map(|()| operands[inputs..].into())
    })
}

/// The loops that a linalg op stands for.
struct Nest {
    maps: Vec<AffineMap>,
    is_parallel: Vec<bool>,
    /// How many operands come before the outputs.
    inputs: usize,
    body: RegionId,
    /// How many operands the body takes. That of `linalg.map` lacks the output before MLIR 22.
    arguments: usize,
}

impl Nest {
    /// The trip count of each loop, as the operands' shapes give it.
    fn extents(&self, m: &Interpreter, operands: &[Value]) -> Run<Dims> {
        let mut extents = vec![None; self.is_parallel.len()];
        for (map, &operand) in self.maps.iter().zip(operands) {
            if !map.plain_results.is_empty() {
                for (dim, size) in map.plain_results.iter().zip(m.sizes(operand)?) {
                    let extent = dim.and_then(|dim| extents.get_mut(dim));
                    if extent.is_some_and(|extent| *extent.get_or_insert(size) != size) {
                        return Err(SHAPE_MISMATCH);
                    }
                }
            }
        }
        extents.into_iter().collect::<Option<_>>().ok_or(Stop::Unmodelled)
    }

    fn run(&self, m: &mut Interpreter, operands: &[Value]) -> Run<()> {
        let extents = self.extents(m, operands)?;
        let only = |parallel: bool| -> Dims {
            let loops = extents.iter().zip(&self.is_parallel);
            loops.map(|(&extent, &kind)| if kind == parallel { extent } else { 1 }).collect()
        };
        let (outer_point, reduced) = (m.linalg_point.clone(), only(false));
        m.in_parallel(&only(true), |m, outer| {
            points(&reduced).try_for_each(|inner| {
                m.linalg_point = outer.iter().zip(inner).map(|(a, b)| a + b).collect();
                self.iterate(m, operands)
            })
        })?;
        m.linalg_point = outer_point;
        Ok(())
    }

    fn iterate(&self, m: &mut Interpreter, operands: &[Value]) -> Run<()> {
        let point = index_values(&m.linalg_point);
        let mut elements = Values::new();
        for (map, &operand) in self.maps.iter().zip(operands).take(self.arguments) {
            elements.push(match operand {
                Value::Shaped(_) => m.memory.load(operand, &as_indices(&map.evaluate(&point)?)?)?,
                _ => operand,
            });
        }
        let results = m.yielded(self.body, &elements, "linalg.yield")?;
        for ((map, &output), result) in
            self.maps.iter().zip(operands).skip(self.inputs).zip(results)
        {
            m.memory.store(output, &as_indices(&map.evaluate(&point)?)?, result)?;
        }
        Ok(())
    }
}
