//! Storage. Entities live in tables and are named by typed indices; their text lives in the arena.
//!
//! Nothing is ever removed from a table: an entity is live while it can be reached from
//! [`Module::root`]. A clone shares the arena, so it copies no text.

use std::fmt::{Display, Write};
use std::ops::{Index, IndexMut};

use bumpalo::Bump;
use smallvec::SmallVec;

/// A short list of entity indices.
pub type List<T> = SmallVec<[T; 4]>;

macro_rules! entity {
    ($id:ident, $data:ty, $table:ident, $doc:literal) => {
        #[doc = $doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(u32);

        impl $id {
            /// A dense number, for side tables.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl<'a> Index<$id> for Module<'a> {
            type Output = $data;
            fn index(&self, id: $id) -> &$data {
                &self.$table[id.index()]
            }
        }

        impl<'a> IndexMut<$id> for Module<'a> {
            fn index_mut(&mut self, id: $id) -> &mut $data {
                &mut self.$table[id.index()]
            }
        }
    };
}

entity!(OpId, Op<'a>, ops, "Names an [`Op`] of one module.");
entity!(BlockId, Block, blocks, "Names a [`Block`] of one module.");
entity!(RegionId, Region, regions, "Names a [`Region`] of one module.");
entity!(ValueId, Value<'a>, values, "Names a [`Value`] of one module.");

/// An entry of a property or attribute dictionary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attr<'a> {
    /// The key as written, with its quotes if it has any.
    pub name: &'a str,
    /// The value as written; `unit` for a bare key.
    pub value: &'a str,
}

/// An operation.
#[derive(Clone, Debug, Default)]
pub struct Op<'a> {
    /// `dialect.op`, without quotes.
    pub name: &'a str,
    /// The values it uses.
    pub operands: List<ValueId>,
    /// The values it defines.
    pub results: List<ValueId>,
    /// The blocks it may branch to.
    pub successors: List<BlockId>,
    /// The regions it holds.
    pub regions: List<RegionId>,
    /// The `<{...}>` dictionary.
    pub properties: Vec<Attr<'a>>,
    /// The text between `<` and `>` of properties that are no dictionary, or an empty one.
    pub opaque_properties: Option<&'a str>,
    /// The `{...}` dictionary.
    pub attributes: Vec<Attr<'a>>,
    /// `loc(...)`, whole.
    pub location: Option<&'a str>,
    /// `None` for the root and for detached ops.
    pub parent: Option<BlockId>,
}

impl<'a> Op<'a> {
    /// The part of the name before the first dot.
    pub fn dialect(&self) -> &'a str {
        self.name.split_once('.').map_or(self.name, |(dialect, _)| dialect)
    }

    /// The text of a property or, failing that, of an attribute.
    pub fn attr(&self, name: &str) -> Option<&'a str> {
        self.properties.iter().chain(&self.attributes).find(|a| a.name == name).map(|a| a.value)
    }

    /// Replaces a property or attribute; a new name becomes a property.
    pub fn set_attr(&mut self, name: &'a str, value: &'a str) {
        match self.properties.iter_mut().chain(&mut self.attributes).find(|a| a.name == name) {
            Some(attr) => attr.value = value,
            None => self.properties.push(Attr { name, value }),
        }
    }

    /// Drops a property or attribute.
    pub fn remove_attr(&mut self, name: &str) {
        self.properties.retain(|a| a.name != name);
        self.attributes.retain(|a| a.name != name);
    }

    /// The symbol that this op defines, without quotes.
    pub fn symbol(&self) -> Option<&'a str> {
        self.attr("sym_name").map(|name| name.trim_matches('"'))
    }
}

/// A list of ops with arguments.
#[derive(Clone, Debug)]
pub struct Block {
    /// The values it defines on entry.
    pub arguments: List<ValueId>,
    /// Its ops in order. Whoever edits this directly keeps [`Op::parent`] in step.
    pub ops: Vec<OpId>,
    /// The region it was made for.
    pub parent: RegionId,
}

/// A list of blocks; the first is the entry.
#[derive(Clone, Debug)]
pub struct Region {
    /// Its blocks in order. Whoever edits this directly keeps [`Block::parent`] in step.
    pub blocks: List<BlockId>,
    /// The op that holds it.
    pub parent: OpId,
}

/// What defines a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Def {
    /// The value is a result of this op.
    Result(OpId),
    /// The value is an argument of this block.
    Argument(BlockId),
}

/// An SSA value.
#[derive(Clone, Copy, Debug)]
pub struct Value<'a> {
    /// Its type as written.
    pub ty: &'a str,
    /// What defines it.
    pub def: Def,
    /// `loc(...)` of a block argument.
    pub location: Option<&'a str>,
}

/// `#name = attribute` or `!name = type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alias<'a> {
    /// The name with its `#` or `!`.
    pub name: &'a str,
    /// What it stands for.
    pub value: &'a str,
}

/// A whole file. `to_string` prints it in the generic form.
#[derive(Clone)]
pub struct Module<'a> {
    arena: &'a Bump,
    ops: Vec<Op<'a>>,
    blocks: Vec<Block>,
    regions: Vec<Region>,
    values: Vec<Value<'a>>,
    /// The outermost `builtin.module`.
    pub root: OpId,
    /// Alias definitions, each before its uses.
    pub aliases: Vec<Alias<'a>>,
    /// `{-# ... #-}` sections, whole. They hold resources.
    pub metadata: Vec<&'a str>,
}

impl<'a> Module<'a> {
    /// An empty `builtin.module`.
    pub fn new(arena: &'a Bump) -> Self {
        let mut module = Module {
            arena,
            ops: Vec::with_capacity(64),
            blocks: Vec::with_capacity(16),
            regions: Vec::with_capacity(16),
            values: Vec::with_capacity(64),
            root: OpId(0),
            aliases: Vec::new(),
            metadata: Vec::new(),
        };
        let root = module.create_op("builtin.module", &[], &[]);
        let region = module.add_region(root);
        module.add_block(region, &[]);
        module
    }

    /// The arena that holds this module's text.
    pub fn arena(&self) -> &'a Bump {
        self.arena
    }

    /// Formats text into the arena: `module.text(format_args!("{n} : i32"))`.
    pub fn text(&self, text: impl Display) -> &'a str {
        let mut stored = bumpalo::collections::String::new_in(self.arena);
        // Writing to a string cannot fail.
        let _ = write!(stored, "{text}");
        stored.into_bump_str()
    }

    /// The block of the root module.
    pub fn body(&self) -> BlockId {
        self[self[self.root].regions[0]].blocks[0]
    }

    /// Makes a detached op.
    pub fn create_op(&mut self, name: &'a str, operands: &[ValueId], results: &[&'a str]) -> OpId {
        let op = OpId(self.ops.len() as u32);
        self.ops.push(Op { name, operands: List::from_slice(operands), ..Op::default() });
        for ty in results {
            self.add_result(op, ty);
        }
        op
    }

    /// Gives an op one more result.
    pub fn add_result(&mut self, op: OpId, ty: &'a str) -> ValueId {
        let value = self.create_value(ty, Def::Result(op));
        self[op].results.push(value);
        value
    }

    /// Gives an op one more region, without blocks.
    pub fn add_region(&mut self, op: OpId) -> RegionId {
        let region = RegionId(self.regions.len() as u32);
        self.regions.push(Region { blocks: List::new(), parent: op });
        self[op].regions.push(region);
        region
    }

    /// Appends a block with arguments of these types.
    pub fn add_block(&mut self, region: RegionId, arguments: &[&'a str]) -> BlockId {
        let block = self.create_block(region);
        self[region].blocks.push(block);
        for ty in arguments {
            self.add_argument(block, ty);
        }
        block
    }

    /// Gives a block one more argument.
    pub fn add_argument(&mut self, block: BlockId, ty: &'a str) -> ValueId {
        let value = self.create_value(ty, Def::Argument(block));
        self[block].arguments.push(value);
        value
    }

    /// One more than the largest [`OpId::index`].
    pub fn op_capacity(&self) -> usize {
        self.ops.len()
    }

    /// One more than the largest [`BlockId::index`].
    pub fn block_capacity(&self) -> usize {
        self.blocks.len()
    }

    /// One more than the largest [`ValueId::index`].
    pub fn value_capacity(&self) -> usize {
        self.values.len()
    }

    pub(crate) fn create_block(&mut self, parent: RegionId) -> BlockId {
        self.blocks.push(Block { arguments: List::new(), ops: Vec::new(), parent });
        BlockId(self.blocks.len() as u32 - 1)
    }

    pub(crate) fn create_value(&mut self, ty: &'a str, def: Def) -> ValueId {
        self.values.push(Value { ty, def, location: None });
        ValueId(self.values.len() as u32 - 1)
    }

    /// Applies `change` to the text of every type, attribute value and location.
    pub fn map_text(&mut self, mut change: impl FnMut(&'a str) -> &'a str) {
        for value in &mut self.values {
            value.ty = change(value.ty);
            value.location = value.location.map(&mut change);
        }
        for op in &mut self.ops {
            for attr in op.properties.iter_mut().chain(&mut op.attributes) {
                attr.value = change(attr.value);
            }
            op.opaque_properties = op.opaque_properties.map(&mut change);
            op.location = op.location.map(&mut change);
        }
    }
}
