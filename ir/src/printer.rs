//! The printer of the generic form. Names depend only on structure, so equal programs print alike.

use std::fmt;

use crate::{Attr, BlockId, Module, OpId, RegionId, ValueId};

/// Indentation stops here, so that the text stays linear in the program's size.
const MAX_INDENT: usize = 16;

impl fmt::Display for Module<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.print_into(&mut text);
        f.write_str(&text)
    }
}

impl Module<'_> {
    /// Appends the generic form to `out`.
    pub fn print_into(&self, out: &mut String) {
        out.reserve(self.op_capacity() * 96);
        for alias in &self.aliases {
            out.extend([alias.name, " = ", alias.value, "\n"]);
        }
        let mut printer = Printer {
            module: self,
            out,
            values: Numbering::new(self.value_capacity()),
            blocks: Numbering::new(self.block_capacity()),
        };
        printer.op(self.root, 0);
        for section in &self.metadata {
            out.extend([section, "\n"]);
        }
    }
}

/// Numbers entities in order of first mention.
struct Numbering {
    numbers: Vec<Option<u32>>,
    next: u32,
}

impl Numbering {
    fn new(capacity: usize) -> Self {
        Numbering { numbers: vec![None; capacity], next: 0 }
    }

    fn write(&mut self, out: &mut String, prefix: &str, index: usize) {
        let number = *self.numbers[index].get_or_insert_with(|| {
            self.next += 1;
            self.next - 1
        });
        out.extend([prefix, itoa::Buffer::new().format(number)]);
    }
}

struct Printer<'p, 'a> {
    module: &'p Module<'a>,
    out: &'p mut String,
    values: Numbering,
    blocks: Numbering,
}

impl Printer<'_, '_> {
    fn list<T>(&mut self, open: &str, items: &[T], close: &str, item: impl Fn(&mut Self, &T)) {
        self.out.push_str(open);
        for (index, value) in items.iter().enumerate() {
            if index > 0 {
                self.out.push_str(", ");
            }
            item(self, value);
        }
        self.out.push_str(close);
    }

    fn indent(&mut self, depth: usize) {
        self.out.extend(std::iter::repeat_n("  ", depth.min(MAX_INDENT)));
    }

    fn value(&mut self, value: &ValueId) {
        self.values.write(self.out, "%", value.index());
    }

    fn label(&mut self, block: &BlockId) {
        self.blocks.write(self.out, "^bb", block.index());
    }

    fn ty(&mut self, value: &ValueId) {
        self.out.push_str(self.module[*value].ty);
    }

    fn attr(&mut self, attr: &Attr) {
        self.out.push_str(attr.name);
        if attr.value != "unit" {
            self.out.extend([" = ", attr.value]);
        }
    }

    fn location(&mut self, location: Option<&str>) {
        if let Some(location) = location {
            self.out.extend([" ", location]);
        }
    }

    fn op(&mut self, id: OpId, depth: usize) {
        let module = self.module;
        let op = &module[id];
        self.indent(depth);
        if !op.results.is_empty() {
            self.list("", &op.results, " = ", Self::value);
        }
        self.out.extend(["\"", op.name, "\""]);
        self.list("(", &op.operands, ")", Self::value);
        if !op.successors.is_empty() {
            self.list("[", &op.successors, "]", Self::label);
        }
        if !op.properties.is_empty() {
            self.list(" <{", &op.properties, "}>", Self::attr);
        } else if let Some(properties) = op.opaque_properties {
            self.out.extend([" <", properties, ">"]);
        }
        if !op.regions.is_empty() {
            self.list(" (", &op.regions, ")", |p, &region| p.region(region, depth));
        }
        if !op.attributes.is_empty() {
            self.list(" {", &op.attributes, "}", Self::attr);
        }
        self.list(" : (", &op.operands, ") -> ", Self::ty);
        match &op.results[..] {
            [only] if !module[*only].ty.starts_with('(') => self.ty(only),
            results => self.list("(", results, ")", Self::ty),
        }
        self.location(op.location);
        self.out.push('\n');
    }

    fn region(&mut self, region: RegionId, depth: usize) {
        let module = self.module;
        let blocks = &module[region].blocks;
        self.out.push_str("{\n");
        for id in blocks {
            let block = &module[*id];
            let branches = || block.ops.iter().any(|&op| !module[op].successors.is_empty());
            if blocks.len() > 1 || !block.arguments.is_empty() || block.ops.is_empty() || branches()
            {
                self.indent(depth);
                self.label(id);
                if !block.arguments.is_empty() {
                    self.list("(", &block.arguments, ")", |p, argument| {
                        p.value(argument);
                        p.out.push_str(": ");
                        p.ty(argument);
                        p.location(module[*argument].location);
                    });
                }
                self.out.push_str(":\n");
            }
            for &op in &block.ops {
                self.op(op, depth + 1);
            }
        }
        self.indent(depth);
        self.out.push('}');
    }
}
