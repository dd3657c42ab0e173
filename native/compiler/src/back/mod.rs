//! Writes OpenCL C 1.2, and the facts that the host needs to run it.

mod blocks;
mod expressions;
mod helpers;
mod memory;
mod names;
mod tiles;
mod vectors;

use crate::guard::Node;
use crate::ir::*;
use crate::passes::{Kernel, barriers};
use crate::protocol::{Cause, Entry, Fault, Faults, Link, Request, Role, Translation, VALUES};
use blocks::Writer;
use helpers::Helpers;
use index_vec::IndexVec;
use indexmap::IndexSet;
use names::Names;
use std::collections::BTreeSet;
use std::fmt::Write;

/// Where the numbers of the faults start in a record.
const TRACE: usize = 4 + 2 * VALUES;

/// What a function's callers must know of it, with all that it calls.
#[derive(Clone, Default)]
struct Summary {
    /// If it can fail: the most calls that a failure can come out of. That is its place in a trace.
    height: Option<usize>,
    inputs: BTreeSet<usize>,
    /// Those that its callees use, and so must find in the context.
    passed: BTreeSet<usize>,
}

impl Summary {
    fn needs_context(&self) -> bool {
        self.height.is_some() || !self.inputs.is_empty()
    }
}

/// All that the functions of one kernel share.
struct Unit<'k> {
    program: &'k Program,
    sites: &'k Sites,
    request: &'k Request,
    summaries: IndexVec<FunctionId, Summary>,
    input_names: Vec<String>,
    names: Names,
    helpers: Helpers,
    faults: Vec<Fault>,
    /// The sites that the faults name.
    linked: IndexSet<Site>,
    /// How many values any fault reports.
    values: usize,
    /// Whether the driver must not see that a switch's cases cover all its values.
    hides_cases: bool,
}

pub fn write(mut kernel: Kernel, sites: &Sites, request: &Request) -> Translation {
    let [record, call] = [Role::Record, Role::Call]
        .map(|role| kernel.program.inputs.add_int(role, &format!("{role:?}")));
    // As an argument, since not every driver lets a kernel with local variables be run in pieces.
    let ended = kernel.program.inputs.add_int(Role::Local, "ended");
    kernel.guard.nodes.push(Node::Constant(2));
    kernel.guard.spans.push((ended as u32, vec![(kernel.guard.nodes.len() as u32 - 1, false)]));
    let hidden = [record, call, ended];
    let (program, mut names) = (&kernel.program, Names::default());
    let mut unit = Unit {
        program,
        sites,
        request,
        summaries: program.functions.iter().map(|_| Summary::default()).collect(),
        input_names: program.inputs.0.values().map(|it| names.fresh(&it.0.name)).collect(),
        names,
        helpers: Helpers::default(),
        faults: Vec::new(),
        linked: IndexSet::new(),
        values: 2,
        hides_cases: request.target.misplaces_barriers
            && barriers::are_in(&program.functions[program.kernel()]),
    };
    let (reached, mut code) = (program.reached(), String::new());
    for &id in &reached {
        unit.summaries[id] = unit.summarise(&program.functions[id]);
        if id != program.kernel() {
            code += &Writer::function(&mut unit, id);
        }
    }
    let name = format!("java{}_{}", request.number, names::plain(&request.name));
    let checked = unit.entry(&program.functions[program.kernel()], name.clone(), hidden, &mut code);
    let proven = kernel
        .proven
        .as_ref()
        .map(|it| unit.entry(it, name.clone() + "_proven", hidden, &mut code));
    let tiled = (kernel.proven.as_ref().filter(|_| request.may_tile && request.target.wants_tiles))
        .and_then(|it| unit.tiled(it, name + "_tiled", &mut code));
    let mut inputs: Vec<_> = program.inputs.0.values().map(|it| it.0.clone()).collect();
    let (mut dimensions, mut layouts) = (0, program.layouts.clone());
    for function in reached.iter().map(|&id| &program.functions[id]) {
        let used: BTreeSet<_> = function.blocks.iter().flat_map(BlockData::uses).collect();
        for Instruction { op, args, results, .. } in function.instructions() {
            // An item that looks at the sum does more than add.
            if matches!(op, Op::Atomic(Atomic::Add, Access::Bytes { .. }))
                && used.contains(&results[0])
            {
                layouts.iter_mut().for_each(|it| it.only_adds = false);
            }
            if let Some(Source::Input(input)) = args.first().map(|&it| function.values[it].source) {
                inputs[input].is_read |= op.effects().0;
                inputs[input].is_written |= op.effects().1;
                inputs[input].is_atomic |= op.effects() == (true, true);
            }
            if let Op::Query(_) = op {
                dimensions |= function.bits(args[0]).map_or(7, |it| 1 << it.clamp(0, 2));
            }
        }
    }
    let height = unit.summaries[program.kernel()].height.unwrap_or(0);
    let text = unit.helpers.text() + &unit.declarations(height) + &code;
    let api = request.api.replace('/', ".");
    let is_own =
        |owner: &str| owner.strip_prefix(&api).is_some_and(|it| it.starts_with(".internal."));
    let start = sites.all.indices().map(|it| sites.frame(it)).find(|it| !is_own(&it.owner));
    let guard = borsh::to_vec(&kernel.guard).expect("no list has 2^32 items");
    let record = (TRACE + height + 1) as u32;
    Translation {
        text,
        inputs,
        checked,
        proven,
        tiled,
        guard,
        layouts,
        faults: unit.faults(),
        record,
        dimensions,
        start,
    }
}

impl Unit<'_> {
    fn summarise(&self, function: &Function) -> Summary {
        let can_fail = function.instructions().any(|it| matches!(it.op, Op::Check(_)))
            || function.blocks.iter().any(|it| matches!(it.end.exit, Exit::Fail(_)));
        let callees = || function.callees().map(|id| &self.summaries[id]);
        let height =
            callees().filter_map(|it| Some(it.height? + 1)).max().or(can_fail.then_some(0));
        let passed: BTreeSet<_> = callees().flat_map(|it| &it.inputs).copied().collect();
        let own = function.blocks.iter().flat_map(BlockData::uses).filter_map(|it| match function
            .values[it]
            .source
        {
            Source::Input(input) => Some(input),
            _ => None,
        });
        Summary { height, inputs: own.chain(passed.iter().copied()).collect(), passed }
    }

    fn entry(
        &mut self,
        function: &Function,
        name: String,
        hidden: [usize; 3],
        code: &mut String,
    ) -> Entry {
        let mut summary = self.summarise(function);
        let takes_turns = barriers::are_in(function)
            && (summary.height.is_some() || !barriers::are_uniform(function));
        if takes_turns {
            summary.height = summary.height.or(Some(0));
        }
        let count = if takes_turns { 3 } else { 2 * summary.height.iter().len() };
        summary.inputs.extend((0..self.declared()).chain(hidden.into_iter().take(count)));
        *code += &Writer::kernel(self, function, &summary, &name, takes_turns, hidden);
        let given = summary.inputs.iter().filter(|&&it| !self.is_own(it));
        Entry { name, inputs: given.map(|&it| it as u64).collect() }
    }

    /// Whether the kernel declares an input itself.
    fn is_own(&self, input: usize) -> bool {
        self.program.inputs.0[input].0.role == Role::Own
    }

    /// How many parameters the method has.
    fn declared(&self) -> usize {
        crate::front::Descriptor::parse(&self.request.descriptor)
            .map_or(0, |it| it.parameters.len())
    }

    /// A name of this kernel's for something outside its functions. No variable starts with a capital.
    fn global(&self, kind: &str, number: usize, name: &str) -> String {
        format!("K{}{kind}{number}_{}", self.request.number, names::plain(name))
    }

    fn context(&self) -> String {
        format!("K{}_Context", self.request.number)
    }

    fn declarations(&self, height: usize) -> String {
        let mut text = String::new();
        for &class in self.program.structs.keys() {
            let name = self.pointee(Pointee::Struct(class));
            _ = writeln!(text, "typedef struct {name} {name};");
        }
        for (&class, declared) in &self.program.structs {
            _ = writeln!(text, "struct {} {{", self.pointee(Pointee::Struct(class)));
            for (index, (_, ty)) in declared.members.iter().enumerate() {
                _ = writeln!(text, "  {};", self.declare(*ty, &self.member(class, index)));
            }
            text += if declared.members.is_empty() { "  int unused;\n};\n" } else { "};\n" };
        }
        _ = writeln!(
            text,
            "typedef struct {{\n  int failed, trace[{}];\n  long values[{}];",
            height + 1,
            self.values
        );
        for &input in &self.summaries[self.program.kernel()].passed {
            _ = writeln!(text, "  {};", self.declare_input(input));
        }
        text + &format!("}} {};\n", self.context())
    }

    /// Gives the fault's number.
    fn fault(&mut self, at: Site, failure: &Failure) -> usize {
        let Failure { cause, subject, text, fields } = failure.clone();
        let site = self.linked.insert_full(at).0 as u32;
        self.faults.push(Fault { cause, site, subject, text, fields });
        self.faults.len()
    }

    fn simple_fault(&mut self, at: Site, cause: Cause, subject: usize) -> usize {
        self.fault(at, &Failure { subject: subject as u32, ..Failure::of(cause, "") })
    }

    fn faults(mut self) -> Vec<u8> {
        let mut sites = Vec::new();
        while let Some(&site) = self.linked.get_index(sites.len()) {
            let caller =
                self.sites.all[site].caller.map_or(-1, |it| self.linked.insert_full(it).0 as i64);
            sites.push(Link { frame: self.sites.frame(site), caller });
        }
        borsh::to_vec(&Faults { faults: self.faults, sites }).expect("no list has 2^32 items")
    }
}
