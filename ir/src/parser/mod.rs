//! The parser of MLIR's generic form. It checks syntax and names; the rest is for the checker.
//!
//! Open regions are kept in a list, not on the call stack, so depth costs no stack.

mod cursor;
mod names;

use bumpalo::Bump;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::text::{self, ScanError};
use crate::{Alias, Attr, BlockId, Def, MAX_FILE_SIZE, MAX_NESTING, Module, OpId, RegionId};
use cursor::{Cursor, Scanned};
use names::{ValueName, ValueNames};

/// Text that is not MLIR in the generic form, or is past a limit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {message}")]
pub struct ParseError {
    /// Counted from 1.
    pub line: usize,
    /// In bytes, counted from 1.
    pub column: usize,
    /// What is wrong there.
    pub message: String,
}

impl ParseError {
    fn new(source: &str, ScanError(at, message): ScanError) -> Self {
        let before = &source.as_bytes()[..at];
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        let line = memchr::memchr_iter(b'\n', before).count() + 1;
        ParseError { line, column: at - line_start + 1, message }
    }
}

fn check_size(source: &str) -> Scanned<()> {
    match source.len() {
        0..=MAX_FILE_SIZE => Ok(()),
        _ => Err(ScanError(0, format!("the input is larger than {} MiB", MAX_FILE_SIZE >> 20))),
    }
}

/// Refuses text, in any syntax, that is too large or nested too deeply to hand to MLIR.
pub fn check_limits(source: &str) -> Result<(), ParseError> {
    check_size(source).and_then(|()| check_nesting(source)).map_err(|e| ParseError::new(source, e))
}

fn check_nesting(source: &str) -> Scanned<()> {
    let bytes = source.as_bytes();
    // Each kind of bracket counts apart: a region in the generic form opens with two.
    let mut depths = [0usize; 4];
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        let next = bytes.get(at + 1).copied();
        match byte {
            b'"' => at = text::string_end(source, at).map_or(at, |end| end - 1),
            b'/' if next == Some(b'/') => at = text::line_end(source, at),
            b'-' if next == Some(b'>') => at += 1,
            b'<' if next == Some(b'=') => {}
            _ => {
                if let Some(kind) = b"([{<".iter().position(|&opener| opener == byte) {
                    depths[kind] += 1;
                    // The innermost op's own operand list and attributes are one level more.
                    if depths[kind] > MAX_NESTING + 1 {
                        return Err(too_deep(at));
                    }
                } else if let Some(kind) = b")]}>".iter().position(|&closer| closer == byte) {
                    depths[kind] = depths[kind].saturating_sub(1);
                }
            }
        }
        at += 1;
    }
    Ok(())
}

fn too_deep(at: usize) -> ScanError {
    ScanError(at, format!("nested more than {MAX_NESTING} levels deep"))
}

/// Parses a file. Top-level ops get a `builtin.module` around them unless they are one.
pub fn parse<'a>(arena: &'a Bump, source: &'a str) -> Result<Module<'a>, ParseError> {
    let mut parser = Parser {
        cursor: Cursor::new(source),
        module: Module::new(arena),
        values: ValueNames::default(),
        open: Vec::new(),
        outermost_labels: Labels::default(),
    };
    check_size(source).and_then(|()| parser.file()).map_err(|e| ParseError::new(source, e))?;
    Ok(parser.module)
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    module: Module<'a>,
    values: ValueNames<'a>,
    /// The regions around the cursor, the innermost last.
    open: Vec<OpenRegion<'a>>,
    outermost_labels: Labels<'a>,
}

type Names<'a> = SmallVec<[ValueName<'a>; 4]>;

/// An op up to its regions. Its names are resolved once its types have been read.
struct OpHead<'a> {
    op: OpId,
    operands: Names<'a>,
    result_groups: Names<'a>,
}

struct OpenRegion<'a> {
    holder: OpHead<'a>,
    region: RegionId,
    /// The block that the next op joins.
    block: Option<BlockId>,
    labels: Labels<'a>,
    values_mark: usize,
}

/// A region's block names. Those only referred to so far have the place of that reference.
type Labels<'a> = FxHashMap<&'a str, (BlockId, Option<usize>)>;

impl<'a> Parser<'a> {
    fn file(&mut self) -> Scanned<()> {
        let body = self.module.body();
        loop {
            match (self.cursor.peek(), self.open.last_mut()) {
                (None, None) => break,
                (Some(sigil @ (b'#' | b'!')), None) => {
                    let name = self.cursor.name(sigil, "an alias name")?;
                    self.cursor.expect("=")?;
                    self.module.aliases.push(Alias { name, value: self.cursor.alias_value()? });
                }
                (_, None) if self.cursor.sees("{-#") => {
                    self.module.metadata.push(self.cursor.metadata()?);
                }
                (_, None) => self.op(body)?,
                (None, Some(_)) => return Err(self.cursor.expected("`}`")),
                (Some(b'}'), Some(_)) => self.close_region()?,
                (Some(b'^'), Some(&mut OpenRegion { region, .. })) => {
                    let block = self.block_header(region)?;
                    self.open.last_mut().into_iter().for_each(|open| open.block = Some(block));
                }
                (_, Some(OpenRegion { region, block, .. })) => {
                    let block = *block.get_or_insert_with(|| self.module.add_block(*region, &[]));
                    self.op(block)?;
                }
            }
        }
        all_defined(&self.outermost_labels)?;
        self.values.finish()?;
        if let [only] = self.module[body].ops[..]
            && self.module[only].name == "builtin.module"
            && let [region] = self.module[only].regions[..]
            && self.module[region].blocks.len() == 1
        {
            self.module.detach(only);
            self.module.root = only;
        }
        Ok(())
    }

    /// Items separated by commas, up to and including `closer`.
    fn list<T>(
        &mut self,
        closer: &str,
        mut item: impl FnMut(&mut Self) -> Scanned<T>,
    ) -> Scanned<SmallVec<[T; 4]>> {
        let mut items = SmallVec::new();
        while !self.cursor.eat(closer) {
            if !items.is_empty() && !self.cursor.eat(",") {
                return Err(self.cursor.expected(&format!("`,` or `{closer}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// `%name`, then `separator` and a number, which is otherwise `default`.
    fn value_name(&mut self, separator: &str, default: usize) -> Scanned<ValueName<'a>> {
        let at = self.cursor.at;
        let name = self.cursor.name(b'%', "a value")?;
        let number = if self.cursor.eat(separator) { self.cursor.number()? } else { default };
        Ok(ValueName { name, number, at })
    }

    /// Reads a whole op, or one with regions as far as the opening of the first.
    fn op(&mut self, block: BlockId) -> Scanned<()> {
        let result_groups = match self.cursor.sees("%") {
            true => self.list("=", |p| p.value_name(":", 1))?,
            false => SmallVec::new(),
        };
        if !self.cursor.sees("\"") {
            return Err(self.cursor.expected("an op in the generic form, with its name in quotes"));
        }
        let quoted = self.cursor.string()?;
        let op = self.module.create_op(&quoted[1..quoted.len() - 1], &[], &[]);
        self.module.append(block, op);
        self.cursor.expect("(")?;
        let operands = self.list(")", |p| p.value_name("#", 0))?;
        self.successors_and_properties(op, self.module[block].parent)?;
        let head = OpHead { op, operands, result_groups };
        match self.cursor.eat("(") && !self.cursor.eat(")") {
            true => self.open_region(head),
            false => self.op_tail(&head),
        }
    }

    /// The block of this name in the innermost region, and where it was named if not yet defined.
    fn label(&mut self, region: RegionId) -> Scanned<(&'a str, &mut (BlockId, Option<usize>))> {
        let at = self.cursor.at;
        let name = self.cursor.name(b'^', "a block")?;
        let labels = self.open.last_mut().map_or(&mut self.outermost_labels, |it| &mut it.labels);
        Ok((
            name,
            labels.entry(name).or_insert_with(|| (self.module.create_block(region), Some(at))),
        ))
    }

    fn successors_and_properties(&mut self, op: OpId, region: RegionId) -> Scanned<()> {
        if self.cursor.eat("[") {
            self.module[op].successors = self.list("]", |p| Ok(p.label(region)?.1.0))?;
        }
        if self.cursor.eat("<") {
            if self.cursor.eat("{") {
                let properties = self.dictionary()?;
                // An unregistered op with `<{}>` differs from one without.
                self.module[op].opaque_properties = properties.is_empty().then_some("{}");
                self.module[op].properties = properties;
            } else {
                self.module[op].opaque_properties = Some(self.cursor.attribute()?);
            }
            self.cursor.expect(">")?;
        }
        Ok(())
    }

    fn dictionary(&mut self) -> Scanned<Vec<Attr<'a>>> {
        let entries = self.list("}", |p| {
            let name = p.cursor.key()?;
            Ok(Attr { name, value: if p.cursor.eat("=") { p.cursor.attribute()? } else { "unit" } })
        })?;
        Ok(entries.into_vec())
    }

    /// What follows an op's regions: attributes, types and location.
    fn op_tail(&mut self, head: &OpHead<'a>) -> Scanned<()> {
        let (op, operands, groups) = (head.op, &head.operands, &head.result_groups);
        if self.cursor.eat("{") {
            self.module[op].attributes = self.dictionary()?;
        }
        self.cursor.expect(":")?;
        let at = self.cursor.at;
        self.cursor.expect("(")?;
        let inputs = self.list(")", |p| p.cursor.ty())?;
        self.cursor.expect("->")?;
        let outputs = match self.cursor.eat("(") {
            true => self.list(")", |p| p.cursor.ty())?,
            false => SmallVec::from_slice(&[self.cursor.ty()?]),
        };
        self.module[op].location = self.cursor.location()?;

        let named = groups.iter().fold(0usize, |sum, group| sum.saturating_add(group.number));
        let mismatch = |what, names, types| {
            Err(ScanError(at, format!("the op has {names} {what}s but {types} {what} types")))
        };
        if operands.len() != inputs.len() {
            return mismatch("operand", operands.len(), inputs.len());
        } else if !groups.is_empty() && named != outputs.len() {
            return mismatch("result", named, outputs.len());
        }
        for (&name, ty) in operands.iter().zip(inputs) {
            let value = self.values.resolve(&mut self.module, name, ty);
            self.module[op].operands.push(value);
        }
        let mut names = groups
            .iter()
            .flat_map(|&group| (0..group.number).map(move |number| ValueName { number, ..group }));
        for ty in outputs {
            let value = match names.next() {
                Some(name) => self.values.define(&mut self.module, name, ty, Def::Result(op))?,
                None => self.module.create_value(ty, Def::Result(op)),
            };
            self.module[op].results.push(value);
        }
        Ok(())
    }

    fn open_region(&mut self, holder: OpHead<'a>) -> Scanned<()> {
        if self.open.len() == MAX_NESTING {
            return Err(too_deep(self.cursor.at));
        }
        self.cursor.expect("{")?;
        let (region, values_mark) = (self.module.add_region(holder.op), self.values.enter_region());
        let labels = Labels::default();
        self.open.push(OpenRegion { holder, region, block: None, labels, values_mark });
        Ok(())
    }

    /// Goes on to the holder's next region, or else to its end.
    fn close_region(&mut self) -> Scanned<()> {
        self.cursor.expect("}")?;
        let Some(closed) = self.open.pop() else { return Ok(()) };
        self.values.leave_region(closed.values_mark);
        all_defined(&closed.labels)?;
        if self.cursor.eat(",") {
            self.open_region(closed.holder)
        } else if self.cursor.eat(")") {
            self.op_tail(&closed.holder)
        } else {
            Err(self.cursor.expected("`,` or `)`"))
        }
    }

    fn block_header(&mut self, region: RegionId) -> Scanned<BlockId> {
        let at = self.cursor.at;
        let (name, (block, referred_at)) = self.label(region)?;
        if referred_at.take().is_none() {
            return Err(ScanError(at, format!("`{name}` is defined twice")));
        }
        let block = *block;
        self.module[region].blocks.push(block);
        if self.cursor.eat("(") {
            self.module[block].arguments = self.list(")", |p| {
                let name = p.value_name("#", 0)?;
                p.cursor.expect(":")?;
                let ty = p.cursor.ty()?;
                let value = p.values.define(&mut p.module, name, ty, Def::Argument(block))?;
                p.module[value].location = p.cursor.location()?;
                Ok(value)
            })?;
        }
        self.cursor.expect(":")?;
        Ok(block)
    }
}

fn all_defined(labels: &Labels) -> Scanned<()> {
    match labels.iter().filter_map(|(name, (_, at))| Some(((*at)?, name))).min() {
        Some((at, name)) => Err(ScanError(at, format!("`{name}` is not a block of this region"))),
        None => Ok(()),
    }
}
