//! Moving a function's code to where passes expect it, or to where they do not.

use ir::types::Type;
use ir::{Attr, BlockId, Module, OpId};
use itertools::Itertools;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::long_tail::editor::{Editor, is_unreferenced, pick, returns};
use crate::long_tail::odds::Choice;

/// What can become of a `func.func` of the outermost module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::long_tail) enum Setting {
    Function,
    GpuFunction,
    FunctionInGpuModule,
    SpirvFunction,
    LlvmFunction,
    EmitcFunction,
    NestedModule,
    Private,
    Declaration,
    /// Its blocks follow a new entry block that returns at once.
    Unreachable,
    /// As `Unreachable`, where an op may also use its own result.
    UnreachableCycle,
    /// Its ops stand directly in the module.
    Outside,
    /// As `Outside`, which is a graph region: in any order, and with a cycle.
    Graph,
}

use Setting::*;

impl Setting {
    /// The settings that some dialects' ops are at home in.
    pub const HOMES: [Setting; 5] =
        [Function, GpuFunction, FunctionInGpuModule, SpirvFunction, LlvmFunction];
    const ODD: [Setting; 14] = [
        GpuFunction,
        FunctionInGpuModule,
        SpirvFunction,
        LlvmFunction,
        EmitcFunction,
        NestedModule,
        Private,
        Private,
        Declaration,
        Unreachable,
        UnreachableCycle,
        Outside,
        Outside,
        Graph,
    ];

    /// Which of [`Self::HOMES`] an op is in.
    pub fn home_of(module: &Module, op: OpId) -> usize {
        let home = module.ancestors(op).find_map(|op| match module[op].name {
            "gpu.func" => Some(GpuFunction),
            "gpu.module" => Some(FunctionInGpuModule),
            "spirv.func" => Some(SpirvFunction),
            "llvm.func" => Some(LlvmFunction),
            _ => None,
        });
        Self::HOMES.iter().position(|&known| Some(known) == home).unwrap_or(0)
    }

    /// The function op and its exit, if they are not those of `func`.
    fn function_ops(self) -> Option<(&'static str, &'static str)> {
        match self {
            GpuFunction => Some(("gpu.func", "gpu.return")),
            SpirvFunction => Some(("spirv.func", "spirv.Return")),
            LlvmFunction => Some(("llvm.func", "llvm.return")),
            EmitcFunction => Some(("emitc.func", "emitc.return")),
            _ => None,
        }
    }
}

impl<'a> Editor<'_, 'a> {
    pub(super) fn unsettle(&mut self) -> Option<()> {
        let setting = pick(&mut self.rng, &Setting::ODD);
        self.resettle(setting)
    }

    pub fn resettle(&mut self, setting: Setting) -> Option<()> {
        let module = &*self.module;
        let functions =
            module[module.body()].ops.iter().filter(|&&op| module[op].name == "func.func");
        let function = **functions.collect_vec().choose(&mut self.rng)?;
        let entry = module.blocks_of(function).next()?;
        let Type::Function { inputs, results } =
            Type::parse(module[function].attr("function_type")?)
        else {
            return None;
        };
        let dissolves = matches!(setting, Outside | Graph);
        let is_possible = match setting {
            Function => false,
            Private => module[function].attr("sym_visibility").is_none(),
            Outside | Graph => {
                returns(module, function).len() == 1 && module.blocks_of(function).count() == 1
            }
            _ => true,
        };
        if !is_possible
            || (dissolves || setting.function_ops().is_some())
                && !is_unreferenced(self.module, function)
        {
            return None;
        }
        let host = setting.function_ops().map_or("func.func", |(host, _)| host);
        let kinds = inputs.iter().chain(&results).map(|ty| ty.split('<').next()).sorted().dedup();
        let mut choices =
            vec![Choice::new(host, (setting, kinds.collect_vec()), (&inputs, &results))];
        if !matches!(setting, Private | Declaration) {
            let names = module.walk(function).into_iter().map(|op| module[op].name).unique();
            choices.extend(names.map(|name| Choice::new(name, setting, ()).likely()));
        }
        self.dare(&choices)?;

        match setting {
            Private | Declaration => {
                self.module[function].set_attr("sym_visibility", "\"private\"")
            }
            Unreachable | UnreachableCycle => self.bypass(function, &inputs, &results),
            Outside | Graph => self.dissolve(function, entry),
            _ => self.change_dialect(function, setting, &inputs, &results),
        }
        match setting {
            Declaration => {
                let region = self.module[function].regions[0];
                self.module[region].blocks.clear();
            }
            UnreachableCycle => self.make_cycle(entry),
            Graph => {
                let body = self.module.body();
                self.make_cycle(body);
                self.module[body].ops.shuffle(&mut self.rng);
            }
            GpuFunction | FunctionInGpuModule => self.enclose("gpu.module"),
            SpirvFunction => self.enclose("spirv.module"),
            NestedModule => self.enclose("builtin.module"),
            _ => {}
        }
        Some(())
    }

    fn bypass(&mut self, function: OpId, inputs: &[&'a str], results: &[&'a str]) {
        let module = &mut *self.module;
        let region = module[function].regions[0];
        let old_entry = module[region].blocks[0];
        let entry = module.add_block(region, inputs);
        module[region].blocks.rotate_right(1);
        let renamed = std::mem::take(&mut module[old_entry].arguments).into_iter();
        let renamed: rustc_hash::FxHashMap<_, _> =
            renamed.zip(module[entry].arguments.clone()).collect();
        module.replace_uses(|value| renamed.get(&value).copied());
        let exit = module.create_op("func.return", &[], &[]);
        for ty in results {
            let poison = module.create_op("ub.poison", &[], &[ty]);
            module.append(entry, poison);
            let value = module[poison].results[0];
            module[exit].operands.push(value);
        }
        module.append(entry, exit);
    }

    /// Puts a function's ops in its place. Casts stand for its arguments and its exit.
    fn dissolve(&mut self, function: OpId, entry: BlockId) {
        const CAST: &str = "builtin.unrealized_conversion_cast";
        let module = &mut *self.module;
        module.detach(function);
        let mut ops = Vec::new();
        let mut renamed = rustc_hash::FxHashMap::default();
        for argument in module[entry].arguments.clone() {
            let cast = module.create_op(CAST, &[], &[module[argument].ty]);
            renamed.insert(argument, module[cast].results[0]);
            ops.push(cast);
        }
        ops.append(&mut module[entry].ops);
        if let Some(exit) = ops.pop().filter(|&exit| !module[exit].operands.is_empty()) {
            // An unused cast would be erased, and all the rest with it; a call stays.
            let inputs = module.types_of(&module[exit].operands).to_vec();
            let ty = module.text(Type::Function { inputs, results: Vec::new() });
            let region = module[function].regions[0];
            module[region].blocks.clear();
            module[function].properties.retain(|attr| attr.name == "sym_name");
            module[function].set_attr("function_type", ty);
            module[function].set_attr("sym_visibility", "\"private\"");
            let callee = module
                .text(format_args!("@{}", module[function].attr("sym_name").unwrap_or_default()));
            module[exit].name = "func.call";
            module[exit].set_attr("callee", callee);
            ops.extend([exit, function]);
        }
        ops.into_iter().for_each(|op| module.append(module.body(), op));
        module.replace_uses(|value| renamed.get(&value).copied());
    }

    /// Makes an op of `block` use its own result, if one can.
    fn make_cycle(&mut self, block: BlockId) {
        let module = &*self.module;
        let cycles = module[block].ops.iter().filter_map(|&op| {
            let result = *module[op].results.first()?;
            let same_type = |&value: &ir::ValueId| module[value].ty == module[result].ty;
            Some((op, module[op].operands.iter().position(same_type)?, result))
        });
        if let Some(&(op, operand, result)) = cycles.collect_vec().choose(&mut self.rng) {
            self.module[op].operands[operand] = result;
        }
    }

    /// Turns a `func.func` into another dialect's function, which may have one result at most.
    fn change_dialect(
        &mut self,
        function: OpId,
        setting: Setting,
        inputs: &[&'a str],
        results: &[&'a str],
    ) {
        let Some((name, exit_name)) = setting.function_ops() else { return };
        let is_kernel = setting == GpuFunction && self.chance(50);
        let kept = match setting {
            GpuFunction if is_kernel => 0,
            GpuFunction => results.len(),
            _ => results.len().min(1),
        };
        let module = &mut *self.module;
        for exit in returns(module, function) {
            module[exit].operands.truncate(kept);
            let has_value = setting == SpirvFunction && kept > 0;
            module[exit].name = if has_value { "spirv.ReturnValue" } else { exit_name };
        }
        let ty = match setting {
            LlvmFunction => {
                let result = results.first().unwrap_or(&"void");
                module.text(format_args!("!llvm.func<{result} ({})>", inputs.iter().format(", ")))
            }
            _ => module.text(Type::Function {
                inputs: inputs.to_vec(),
                results: results[..kept].to_vec(),
            }),
        };
        let function = &mut module[function];
        function.name = name;
        function.properties.retain(|attr| attr.name == "sym_name");
        function.set_attr("function_type", ty);
        match setting {
            SpirvFunction => function.set_attr("function_control", "#spirv.function_control<None>"),
            // The name of a `gpu.func` is not one of its properties.
            GpuFunction => function.attributes.push(function.properties.remove(0)),
            _ => {}
        }
        function.attributes.extend(is_kernel.then_some(Attr { name: "gpu.kernel", value: "unit" }));
    }

    /// Moves all that the outermost module holds into a new op of this name.
    fn enclose(&mut self, name: &'a str) {
        let needs_end =
            self.store.definitions.ops.get(name).and_then(|op| op.implicit_terminator.as_deref());
        let end = needs_end.map(|end| self.own(end));
        let module = &mut *self.module;
        let (outer, body) = (module.create_op(name, &[], &[]), module.body());
        let region = module.add_region(outer);
        let block = module.add_block(region, &[]);
        let mut ops = std::mem::take(&mut module[body].ops);
        ops.extend(end.map(|end| module.create_op(end, &[], &[])));
        ops.into_iter().for_each(|op| module.append(block, op));
        module.append(body, outer);
        let attributes: &[_] = match name {
            "gpu.module" => &[("sym_name", "\"kernels\"")],
            "spirv.module" => &[
                ("addressing_model", "#spirv.addressing_model<Logical>"),
                ("memory_model", "#spirv.memory_model<GLSL450>"),
            ],
            _ => &[],
        };
        // The parser moves these among the properties in the versions that have them there.
        module[outer]
            .attributes
            .extend(attributes.iter().map(|&(name, value)| Attr { name, value }));
    }
}
