//! Reading the output of `llvm-tblgen --dump-json`.
//!
//! Records are told apart by the classes of MLIR's own `OpBase.td`, never by dialect. A field that
//! is missing reads as empty, so that one reader serves every version.

use anyhow::{Context, Result};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::{
    Arity, AttributeDefinition, AttributeKind, Definitions, OpDefinition, Predicate, Slot, Trait,
};

impl Definitions {
    /// Adds the ops and types of one `llvm-tblgen --dump-json` output. Known ops stay as they are.
    pub fn read(&mut self, json: &[u8]) -> Result<()> {
        let all: Value = serde_json::from_slice(json).context("this is not TableGen's JSON")?;
        let root = Record { all: &all, fields: &all };
        for ty in root.instances("TypeDef") {
            if ty.dag("parameters").next().is_none()
                && let Some(name) = ty.mnemonic('!')
                && !self.plain_types.contains(&name)
            {
                self.plain_types.push(name);
            }
        }
        let mut reader = Reader { root, definitions: self, constraints: FxHashMap::default() };
        for op in root.instances("Op") {
            if !reader.definitions.ops.contains_key(&op.op_name()) {
                let definition = reader.op(op);
                reader.definitions.ops.insert(op.op_name(), definition);
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
struct Record<'j> {
    all: &'j Value,
    fields: &'j Value,
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

impl<'j> Record<'j> {
    fn follow(self, reference: &Value) -> Record<'j> {
        let name = reference.as_str().or(reference["def"].as_str()).unwrap_or_default();
        Record { fields: &self.all[name], ..self }
    }

    fn instances(self, class: &str) -> impl Iterator<Item = Record<'j>> + use<'j> {
        items(&self.all["!instanceof"][class]).iter().map(move |name| self.follow(name))
    }

    fn exists(self) -> bool {
        self.fields.is_object()
    }

    fn is(self, class: &str) -> bool {
        items(&self.fields["!superclasses"]).iter().any(|name| name == class)
    }

    fn text(self, field: &str) -> &'j str {
        self.fields[field].as_str().unwrap_or_default().trim()
    }

    fn record(self, field: &str) -> Record<'j> {
        self.follow(&self.fields[field])
    }

    fn records(self, field: &str) -> impl Iterator<Item = Record<'j>> + use<'j> {
        items(&self.fields[field]).iter().map(move |item| self.follow(item))
    }

    /// The arguments of a dag with their names, without the wrappers that only add effects.
    fn dag(self, field: &str) -> impl Iterator<Item = (Record<'j>, &'j str)> + use<'j> {
        items(&self.fields[field]["args"]).iter().map(move |argument| {
            let record = self.follow(&argument[0]);
            let record = if record.is("OpVariable") { record.record("constraint") } else { record };
            (record, argument[1].as_str().unwrap_or_default())
        })
    }

    fn op_name(self) -> String {
        format!("{}.{}", self.record("opDialect").text("name"), self.text("opName"))
    }

    /// How a type or attribute definition's text starts.
    fn mnemonic(self, sigil: char) -> Option<String> {
        let (dialect, mnemonic) = (self.record("dialect").text("name"), self.text("mnemonic"));
        (!mnemonic.is_empty()).then(|| format!("{sigil}{dialect}.{mnemonic}"))
    }
}

/// The last part of a C++ path.
fn unqualified(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path).trim()
}

/// The index of `item` in `table`, where it is added if need be.
fn intern<T: PartialEq>(table: &mut Vec<T>, item: T) -> usize {
    table.iter().position(|known| *known == item).unwrap_or_else(|| {
        table.push(item);
        table.len() - 1
    })
}

struct Reader<'j, 'd> {
    root: Record<'j>,
    definitions: &'d mut Definitions,
    /// The constraints read so far, by the name of their predicate's record.
    constraints: FxHashMap<&'j str, usize>,
}

impl<'j> Reader<'j, '_> {
    fn op(&mut self, record: Record<'j>) -> OpDefinition {
        let mut op = OpDefinition { regions: record.dag("regions").count(), ..Default::default() };
        for (argument, name) in record.dag("arguments") {
            if argument.is("TypeConstraint") {
                op.operands.push(self.slot(argument, name));
            } else {
                let optional =
                    argument.fields["isOptional"] == 1 || !argument.text("defaultValue").is_empty();
                let kind = self.attribute_kind(argument);
                op.attributes.push(AttributeDefinition { name: name.into(), kind, optional });
            }
        }
        op.results = record.dag("results").map(|(result, name)| self.slot(result, name)).collect();
        for (index, slot) in op.operands.iter_mut().chain(&mut op.results).enumerate() {
            if slot.name.is_empty() {
                slot.name = index.to_string();
            }
        }
        op.traits.extend(record.dag("successors").next().map(|_| Trait::Branch));
        record.records("traits").for_each(|inner| self.add_trait(&mut op, record, inner));
        op
    }

    fn slot(&mut self, record: Record<'j>, name: &str) -> Slot {
        let arity = match () {
            _ if record.is("Variadic") => Arity::Variadic,
            _ if record.is("Optional") => Arity::Optional,
            _ => Arity::One,
        };
        let predicate = record.record("predicate");
        let constraint = self.constraints.get(predicate.text("!name")).copied();
        let constraint = constraint.unwrap_or_else(|| {
            let (predicate, summary) =
                (self.predicate(predicate), record.text("summary").to_owned());
            let Definitions { constraints, constraint_indices, .. } = &mut *self.definitions;
            *constraint_indices.entry((predicate, summary)).or_insert_with_key(|(predicate, _)| {
                constraints.push(predicate.clone());
                constraints.len() - 1
            })
        });
        self.constraints.insert(predicate.text("!name"), constraint);
        Slot { name: name.into(), arity, constraint }
    }

    fn predicate(&self, record: Record<'j>) -> Predicate {
        if record.is("CPred") {
            return Predicate::of_cpp(record.text("predExpr"), |class| self.dialect_class(class));
        }
        let mut children: Vec<_> = record.records("children").map(|c| self.predicate(c)).collect();
        let all = || Box::new(Predicate::All(children.clone()));
        match record.record("kind").text("!name") {
            "PredCombinerAnd" | "PredCombinerOr" if children.len() == 1 => children.remove(0),
            "PredCombinerAnd" => Predicate::All(children),
            "PredCombinerOr" => Predicate::Any(children),
            "PredCombinerNot" => Predicate::Not(all()),
            "PredCombinerConcat" if record.text("prefix").contains("elementType") => *all(),
            "PredCombinerSubstLeaves" if record.text("replacement").contains("lementType") => {
                Predicate::Element(all())
            }
            _ => Predicate::Unknown,
        }
    }

    /// What being an instance of `namespace::Class` says of a type's text.
    fn dialect_class(&self, path: &str) -> Predicate {
        let Some((namespace, class)) = path.rsplit_once("::") else { return Predicate::Unknown };
        let in_namespace = |dialect: Record| unqualified(dialect.text("cppNamespace")) == namespace;
        let mut interfaces = self.root.instances("TypeInterface");
        if interfaces.any(|interface| interface.text("cppInterfaceName") == class) {
            return Predicate::Unknown;
        }
        let mut types = self.root.instances("TypeDef");
        let ty =
            types.find(|t| t.text("cppClassName") == class && in_namespace(t.record("dialect")));
        let dialect = || self.root.instances("Dialect").find(|&dialect| in_namespace(dialect));
        (ty.and_then(|ty| ty.mnemonic('!')).map(Predicate::Named))
            .or_else(|| Some(Predicate::Among(format!("!{}.", dialect()?.text("name")))))
            .unwrap_or_else(|| Predicate::Among("!".into()))
    }

    fn attribute_kind(&mut self, record: Record<'j>) -> AttributeKind {
        for wrapper in ["baseAttr", "baseProperty", "attrForm"] {
            if record.record(wrapper).exists() && !record.is("OptionalProp") {
                return self.attribute_kind(record.record(wrapper));
            }
        }
        if let Some(spellings) = enum_spellings(record) {
            return AttributeKind::Enum(intern(&mut self.definitions.enums, spellings));
        }
        if let Some(prefix) = record.mnemonic('#') {
            return AttributeKind::Dialect(prefix);
        }
        match unqualified(record.text("storageType")) {
            "UnitAttr" => AttributeKind::Unit,
            "BoolAttr" | "bool" => AttributeKind::Bool,
            "IntegerAttr" => AttributeKind::Integer(value_type(record, "i64")),
            "FloatAttr" => AttributeKind::Float(value_type(record, "f32")),
            "StringAttr" => AttributeKind::String,
            "TypeAttr" => AttributeKind::Type,
            "FlatSymbolRefAttr" | "SymbolRefAttr" => AttributeKind::Symbol,
            "AffineMapAttr" => AttributeKind::AffineMap,
            "DenseBoolArrayAttr" => AttributeKind::DenseArray("i1".into()),
            "ArrayAttr" => {
                AttributeKind::Array(Box::new(self.attribute_kind(record.record("elementAttr"))))
            }
            class if class.ends_with("ElementsAttr") => AttributeKind::Elements,
            class => (class.strip_prefix("Dense").and_then(|rest| rest.strip_suffix("ArrayAttr")))
                .map_or(AttributeKind::Unknown, |ty| AttributeKind::DenseArray(ty.to_lowercase())),
        }
    }

    fn add_trait(&self, op: &mut OpDefinition, owner: Record<'j>, record: Record<'j>) {
        if record.is("TraitList") {
            return record.records("traits").for_each(|inner| self.add_trait(op, owner, inner));
        }
        if record.is("AllTypesMatch") {
            let names = items(&record.fields["values"]).iter().filter_map(Value::as_str);
            op.same_types.push(names.map(str::to_owned).collect());
        }
        let (name, arguments) =
            record.text("trait").split_once('<').unwrap_or((record.text("trait"), ""));
        let ops = || {
            let classes = arguments.split('>').next().unwrap_or_default().split(',');
            classes.map(|class| self.op_of_class(owner, class))
        };
        let names = |slots: &[Slot]| slots.iter().map(|slot| slot.name.clone()).collect_vec();
        match unqualified(name) {
            "HasParent" => op.parents = ops().collect(),
            "SingleBlockImplicitTerminator" => op.implicit_terminator = ops().next(),
            "SameTypeOperands" => op.same_types.push(names(&op.operands)),
            "SameOperandsAndResultType" => {
                op.same_types.push([names(&op.operands), names(&op.results)].concat());
            }
            "IsTerminator" => op.traits.push(Trait::Terminator),
            "IsIsolatedFromAbove" => op.traits.push(Trait::Isolated),
            "SymbolTable" => op.traits.push(Trait::SymbolTable),
            "NoTerminator" => op.traits.push(Trait::NoTerminator),
            "AlwaysSpeculatableImplTrait" => op.traits.push(Trait::Pure),
            "Elementwise" => op.traits.push(Trait::Elementwise),
            "AttrSizedOperandSegments" => op.traits.push(Trait::OperandSegments),
            "AttrSizedResultSegments" => op.traits.push(Trait::ResultSegments),
            _ => {}
        }
    }

    /// The name of the op of `owner`'s dialect with this C++ class, or else the class itself.
    fn op_of_class(&self, owner: Record<'j>, path: &str) -> String {
        let dialect = |op: Record<'j>| op.record("opDialect").text("name");
        let found = self.root.instances("Op").find(|&op| {
            let name = op.text("!name");
            name.split_once('_').map_or(name, |(_, class)| class) == unqualified(path)
                && dialect(op) == dialect(owner)
        });
        found.map_or_else(|| path.trim().to_owned(), Record::op_name)
    }
}

/// The type of a number attribute. TableGen names such types as MLIR does, but in capitals.
fn value_type(attribute: Record, default: &str) -> String {
    match attribute.record("valueType").text("!name").to_lowercase() {
        name if crate::long_tail::words::scalars(&name).next() == Some(0..name.len()) => name,
        _ => default.into(),
    }
}

/// Each case of an enum attribute, as the generic form writes it.
fn enum_spellings(attribute: Record) -> Option<Vec<String>> {
    let spellings = match attribute.mnemonic('#') {
        Some(prefix) => {
            let cases = attribute.record("enum").records("enumerants");
            let format = attribute.text("assemblyFormat").replace('`', "");
            let format = format.split_whitespace().join("");
            let (dialect, mnemonic) = prefix.split_once('.')?;
            let spell = |case: Record| match format.replace("$value", case.text("str")) {
                body if format.starts_with('<') => format!("{prefix}{body}"),
                body => format!("{dialect}<{mnemonic} {body}>"),
            };
            cases.map(spell).collect_vec()
        }
        None => {
            let spell = |case: Record| {
                let width = case.fields["width"].as_u64().map(|width| format!("i{width}"));
                let ty = width.unwrap_or_else(|| value_type(case, "i32"));
                format!("{} : {ty}", case.fields["value"])
            };
            attribute.records("enumerants").map(spell).collect_vec()
        }
    };
    (!spellings.is_empty()).then_some(spellings)
}
