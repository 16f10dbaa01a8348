//! Modules of any shape that the generic form can write down, whether or not they are valid.

use mlir_fuzz_ir::{Attr, BlockId, Bump, Module, OpId, ValueId};

const TYPES: [&str; 6] = [
    "i1",
    "tensor<?x4xf32>",
    "(i1) -> i1",
    "() -> ((i1) -> i1)",
    "!d.t<\"a>\", (b) -> c>",
    "!alias",
];
const ATTRIBUTES: [Attr; 5] = [
    Attr { name: "flag", value: "unit" },
    Attr { name: "\"a, key\"", value: "\"é \\\" // }\"" },
    Attr { name: "d.n", value: "-1 : i32" },
    Attr { name: "set", value: "affine_set<(d0) : (d0 >= 0, d0 <= 9)>" },
    Attr { name: "type", value: "(i1, i8) -> ()" },
];
const MAX_DEPTH: usize = 3;

struct Builder<'a, 'c> {
    module: Module<'a>,
    choices: std::slice::Iter<'c, u8>,
}

/// The module that `choices` describe. Fewer and smaller choices give a smaller one.
pub fn build<'a>(arena: &'a Bump, choices: &[u8]) -> Module<'a> {
    let mut builder = Builder { module: Module::new(arena), choices: choices.iter() };
    builder.fill(&[builder.module.body()], Vec::new(), 0);
    builder.module
}

impl<'a> Builder<'a, '_> {
    fn below(&mut self, bound: usize) -> usize {
        self.choices.next().map_or(0, |&choice| usize::from(choice) % bound)
    }

    fn some_of<T: Copy>(&mut self, items: &[T]) -> Vec<T> {
        let count = if items.is_empty() { 0 } else { self.below(3) };
        (0..count).map(|_| items[self.below(items.len())]).collect()
    }

    /// Defines a region's values first, so that uses may come before definitions.
    fn fill(&mut self, blocks: &[BlockId], mut visible: Vec<ValueId>, depth: usize) {
        let mut ops = Vec::new();
        for &block in blocks {
            visible.extend(&self.module[block].arguments);
            for _ in 0..self.below(4) {
                let results = self.some_of(&TYPES);
                let op = self.module.create_op("d.op", &[], &results);
                self.module.append(block, op);
                visible.extend(&self.module[op].results);
                ops.push(op);
            }
        }
        for op in ops {
            self.module[op].operands = self.some_of(&visible).into();
            self.module[op].successors = self.some_of(blocks).into();
            self.module[op].properties = self.some_of(&ATTRIBUTES);
            self.module[op].attributes = self.some_of(&ATTRIBUTES);
            self.module[op].location = self.some_of(&["loc(\"a)\":1:2)"]).pop();
            if depth < MAX_DEPTH {
                (0..self.below(3)).for_each(|_| self.add_region(op, &visible, depth));
            }
        }
    }

    fn add_region(&mut self, op: OpId, visible: &[ValueId], depth: usize) {
        let region = self.module.add_region(op);
        let mut blocks = Vec::new();
        for _ in 0..self.below(4) {
            let arguments = self.some_of(&TYPES);
            blocks.push(self.module.add_block(region, &arguments));
        }
        self.fill(&blocks, visible.to_vec(), depth + 1);
    }
}
