//! Resolves `%value` names as MLIR does: by region, with uses allowed before definitions.

use rustc_hash::FxHashMap;

use super::cursor::Scanned;
use crate::text::ScanError;
use crate::{Def, Module, ValueId};

/// `%name#number`, and where it stands.
#[derive(Clone, Copy)]
pub(super) struct ValueName<'a> {
    pub name: &'a str,
    pub number: usize,
    pub at: usize,
}

#[derive(Default)]
pub(super) struct ValueNames<'a> {
    visible: FxHashMap<(&'a str, usize), ValueId>,
    /// Keys of `visible` in order of definition, to forget them when their region ends.
    defined: Vec<(&'a str, usize)>,
    /// Used but not yet defined, with the place of the first use.
    pending: FxHashMap<(&'a str, usize), (ValueId, usize)>,
}

impl<'a> ValueNames<'a> {
    pub fn enter_region(&self) -> usize {
        self.defined.len()
    }

    pub fn leave_region(&mut self, mark: usize) {
        for key in self.defined.drain(mark..) {
            self.visible.remove(&key);
        }
    }

    pub fn resolve(
        &mut self,
        module: &mut Module<'a>,
        name: ValueName<'a>,
        ty: &'a str,
    ) -> ValueId {
        let key = (name.name, name.number);
        self.visible.get(&key).copied().unwrap_or_else(|| {
            let placeholder = || (module.create_value(ty, Def::Result(module.root)), name.at);
            self.pending.entry(key).or_insert_with(placeholder).0
        })
    }

    pub fn define(
        &mut self,
        module: &mut Module<'a>,
        name: ValueName<'a>,
        ty: &'a str,
        def: Def,
    ) -> Scanned<ValueId> {
        let key = (name.name, name.number);
        let value = match self.pending.remove(&key) {
            Some((value, _)) => value,
            None => module.create_value(ty, def),
        };
        (module[value].ty, module[value].def) = (ty, def);
        if self.visible.insert(key, value).is_some() {
            return Err(ScanError(name.at, format!("`{}` is defined twice", name.name)));
        }
        self.defined.push(key);
        Ok(value)
    }

    pub fn finish(&self) -> Scanned<()> {
        match self.pending.iter().min_by_key(|(_, (_, at))| *at) {
            Some(((name, _), (_, at))) => Err(ScanError(*at, format!("`{name}` is never defined"))),
            None => Ok(()),
        }
    }
}
