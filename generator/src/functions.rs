//! Functions of four dialects, and the symbols beside them.
//!
//! A function's signature is settled last, from what its body needed and left over. Until then it
//! has no `function_type`, and nothing calls it.

use ir::types::Type;
use ir::{BlockId, List, Module, OpId, ValueId, traits};

use crate::builder::Builder;
use crate::cfg::{self, Branches};
use crate::dialects::{llvm, spirv};
use crate::dice::Dice;
use crate::site::Site;
use crate::table::{Family, Menu};
use crate::types::is_scalar;

/// Longer signatures only cost parsing time.
const MAX_ARGUMENTS: usize = 6;

/// The dialect of the function around a site.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Host {
    /// The site is in no function.
    #[default]
    Nothing,
    Func,
    Llvm,
    Spirv,
    Gpu,
}

/// The function around a site.
#[derive(Default)]
pub(crate) struct Frame<'a> {
    pub host: Host,
    /// Whether only SPIR-V ops are allowed.
    pub in_spirv_module: bool,
    /// The entry block, while it may gain arguments.
    open_entry: Option<BlockId>,
    /// The result types, once something has fixed them.
    results: Option<List<&'a str>>,
}

impl<'a> Frame<'a> {
    pub fn around(module: &Module<'a>, site: &Site) -> Self {
        let isolated = site.owners(module).find(|&op| traits::is_isolated(module[op].name));
        let function = isolated.filter(|&op| traits::is_function(module[op].name));
        Frame {
            host: function.map_or(Host::Nothing, |op| match module[op].name {
                "llvm.func" => Host::Llvm,
                "spirv.func" => Host::Spirv,
                "gpu.func" => Host::Gpu,
                _ => Host::Func,
            }),
            in_spirv_module: site.owners(module).any(|op| module[op].name == "spirv.module"),
            open_entry: None,
            results: function.and_then(|op| Some(signature(module, op)?.1.into())),
        }
    }

    /// The rows of the function's own dialect, if the body is to keep to them.
    pub fn own_menu(&self, well_defined: bool, dice: &Dice) -> Option<Menu> {
        match self.host {
            Host::Spirv if self.in_spirv_module || !dice.one_in(3) => Some(Family::Spirv),
            Host::Llvm if !dice.one_in(3) => Some(Family::Llvm),
            _ => None,
        }
        .map(|family| Menu::of(family, well_defined, dice))
    }

    /// Whether the function may gain an argument of this type.
    pub fn takes_argument(&self, ty: &str) -> bool {
        self.open_entry.is_some() && self.allows(ty)
    }

    /// Whether the type may appear in the function's signature.
    fn allows(&self, ty: &str) -> bool {
        match self.host {
            Host::Llvm => llvm::is_type(ty),
            Host::Spirv => spirv::is_numeric(ty),
            _ => true,
        }
    }
}

/// The argument and result types of a function of any dialect. `None` if it is variadic.
pub(crate) fn signature<'a>(module: &Module<'a>, op: OpId) -> Option<(Vec<&'a str>, Vec<&'a str>)> {
    match Type::parse(module[op].attr("function_type")?) {
        Type::Function { inputs, results } => Some((inputs, results)),
        Type::Other(ty) => llvm::parse_function_type(module, ty),
        _ => None,
    }
}

impl<'a> Builder<'_, 'a> {
    /// Gives the function one more argument, if it can take one.
    pub fn new_argument(&mut self, ty: &'a str) -> Option<ValueId> {
        let entry = self.frame.open_entry?;
        if self.module[entry].arguments.len() + 1 >= MAX_ARGUMENTS {
            self.frame.open_entry = None;
        }
        let argument = self.module.add_argument(entry, ty);
        self.site.visible.push(argument);
        Some(argument)
    }

    /// The nearest op that holds symbols.
    pub fn symbol_table(&self) -> OpId {
        let mut owners = self.site.owners(self.module);
        owners.find(|&op| traits::is_symbol_table(self.module[op].name)).unwrap_or(self.module.root)
    }

    /// The ops called `name` in the nearest symbol table. In well-defined mode only those before
    /// the site's function, which rules out recursion.
    pub fn symbols(&self, name: &str) -> impl Iterator<Item = OpId> {
        let function = self.site.owners(self.module).find(|&op| self.module[op].name == name);
        let ops = self.module.blocks_of(self.symbol_table()).flat_map(|b| &self.module[b].ops);
        ops.copied()
            .take_while(move |&op| !(self.well_defined && Some(op) == function))
            .filter(move |&op| self.module[op].name == name)
    }

    /// A quoted name that the nearest symbol table does not have yet.
    pub fn new_symbol(&self, prefix: &str) -> &'a str {
        let table = self.symbol_table();
        let mut number: usize =
            self.module.blocks_of(table).map(|b| self.module[b].ops.len()).sum();
        while self.module.lookup_symbol(table, &format!("{prefix}{number}")).is_some() {
            number = 2 * number + 1;
        }
        text!(self, "\"{prefix}{number}\"")
    }

    /// `@name` of a symbol op.
    pub fn reference(&self, op: OpId) -> Option<&'a str> {
        Some(text!(self, "@{}", self.module[op].attr("sym_name")?))
    }

    /// Runs `body` at the end of the nearest symbol table, then comes back.
    pub fn at_top_level<R>(&mut self, body: impl FnOnce(&mut Self) -> R) -> Option<R> {
        let block = self.module.blocks_of(self.symbol_table()).next()?;
        let ops = &self.module[block].ops;
        let ended = ops.last().is_some_and(|&op| self.module[op].name == "gpu.module_end");
        let top = Site { block, index: ops.len() - usize::from(ended), visible: Vec::new() };
        let site = std::mem::replace(&mut self.site, top);
        let result = body(self);
        self.site = site;
        Some(result)
    }

    /// Adds a function with a body of about `rows` rows, or a declaration if there is no number.
    pub fn function(&mut self, host: Host, rows: Option<usize>) -> OpId {
        let in_spirv_module = self.frame.in_spirv_module;
        let frame = Frame { host, in_spirv_module, ..Frame::default() };
        let outer = std::mem::replace(&mut self.frame, frame);
        let op = self.function_op(host, rows.is_none());
        let inputs: List<_> = (0..self.few(4)).map(|_| self.signature_type()).collect();
        if rows.is_none() || self.swarm.recursion && self.one_in(2) {
            let results = (0..self.result_count()).map(|_| self.signature_type()).collect();
            self.frame.results = Some(results);
            self.set_signature(op, &inputs);
        }
        match rows {
            Some(rows) => self.function_body(op, &inputs, rows),
            None => _ = self.module.add_region(op),
        }
        self.frame = outer;
        op
    }

    fn function_op(&mut self, host: Host, is_declaration: bool) -> OpId {
        let name = ("sym_name", self.new_symbol("f"));
        match host {
            Host::Llvm => {
                let linkage =
                    if is_declaration { "" } else { self.maybe(3, "#llvm.linkage<internal>") };
                self.emit("llvm.func", &[], &[], &[name, ("linkage", linkage)])
            }
            Host::Spirv => {
                let control = self.pick(&["None", "None", "Inline", "DontInline", "Pure"]);
                let control = text!(self, "#spirv.function_control<{control}>");
                self.emit("spirv.func", &[], &[], &[name, ("function_control", control)])
            }
            Host::Gpu => {
                let op = self.emit("gpu.func", &[], &[], &[]);
                self.module[op].attributes.push(ir::Attr { name: name.0, value: name.1 });
                op
            }
            Host::Func | Host::Nothing => {
                let is_private = is_declaration || self.wild(8);
                let visibility = if is_private { "\"private\"" } else { "" };
                self.emit("func.func", &[], &[], &[name, ("sym_visibility", visibility)])
            }
        }
    }

    fn function_body(&mut self, op: OpId, inputs: &[&'a str], rows: usize) {
        let menu = self.frame.own_menu(self.well_defined, self);
        let outer_menu = menu.map(|menu| std::mem::replace(&mut self.menu, menu));
        let outer_depth = self.depth;
        let entry = self.region(op, inputs, |b, _| {
            b.depth = 0;
            b.frame.open_entry = b.frame.results.is_none().then_some(b.site.block);
            if b.swarm.branches || b.frame.host == Host::Llvm && b.one_in(2) {
                cfg::build(b, rows, &Builder::leave_function);
            } else {
                b.fill(rows);
                b.leave_function();
            }
            b.depth = 1;
            b.site.block
        });
        self.depth = outer_depth;
        self.set_signature(op, &self.module.types_of(&self.module[entry].arguments));
        if let Some(menu) = outer_menu {
            self.menu = menu;
        }
    }

    fn signature_type(&self) -> &'a str {
        Some(self.any_type()).filter(|ty| self.frame.allows(ty)).unwrap_or("i32")
    }

    fn result_count(&self) -> usize {
        match self.frame.host {
            Host::Llvm | Host::Spirv => self.below(2),
            Host::Gpu => 0,
            _ if self.well_defined => 4,
            _ => self.pick(&[1, 1, 0, 2, 1, 3]),
        }
    }

    fn set_signature(&mut self, op: OpId, inputs: &[&'a str]) {
        let results = self.frame.results.clone().unwrap_or_default();
        let ty = match self.frame.host {
            Host::Llvm => llvm::function_type(self, inputs, results.first().copied()),
            _ => self.function_type(inputs, &results),
        };
        self.module[op].set_attr("function_type", ty);
    }

    /// Values to return. The first return picks unused ones, which keeps their ops alive.
    pub fn returned_values(&mut self) -> List<ValueId> {
        if let Some(types) = self.frame.results.clone() {
            return self.values(&types);
        }
        let is_result = |&value: &ValueId| match self.ty(value) {
            ty if self.well_defined => is_scalar(ty) || ty.starts_with("tensor"),
            ty => self.frame.allows(ty),
        };
        let mut values: List<_> =
            self.unused().filter(is_result).take(self.result_count()).collect();
        if values.is_empty() && self.well_defined {
            values.push(self.value(self.integer_type()));
        }
        self.frame.results = Some(self.module.types_of(&values));
        values
    }

    /// Ends a block of the function's own region with a return or the like.
    pub fn leave_function(&mut self) {
        if self.well_defined {
            crate::dialects::memref::observe(self);
        }
        let name = match (Branches::draw(self), self.frame.host) {
            (Branches::Spirv, _) | (_, Host::Spirv) => return spirv::leave(self),
            (Branches::Llvm, _) if self.one_in(8) => {
                return self.terminate("llvm.unreachable", &[]);
            }
            (Branches::Llvm, host) if host != Host::Llvm => {
                return self.terminate("llvm.return", &[]);
            }
            (_, Host::Llvm) => "llvm.return",
            (_, Host::Gpu) => "gpu.return",
            _ if self.version >= 22 && self.swarm.branches && self.wild(16) => {
                return self.terminate("ub.unreachable", &[]);
            }
            _ => "func.return",
        };
        let values = self.returned_values();
        self.emit(name, &values, &[], &[]);
    }

    /// The operands, result types and reference for a call of `callee`.
    pub fn prepare_call(&mut self, callee: OpId) -> Option<(List<ValueId>, Vec<&'a str>, &'a str)> {
        let (inputs, results) = signature(self.module, callee)?;
        Some((self.values(&inputs), results, self.reference(callee)?))
    }

    /// A function op called `name` that can be called from here, perhaps a new declaration.
    pub fn callee(&mut self, name: &str, host: Host) -> Option<OpId> {
        let settled =
            self.symbols(name).filter(|&op| self.module[op].attr("function_type").is_some());
        match self.choose(settled) {
            None if self.swarm.declarations && !self.frame.in_spirv_module => {
                self.at_top_level(|b| b.function(host, None))
            }
            found => found,
        }
    }
}
