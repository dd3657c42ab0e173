//! Functions, with a label for each block that is jumped to.
//!
//! Where an item may fail beside a barrier, or only some may reach one, the items *take turns*: the
//! kernel has one barrier, in a loop, at which all meet and agree whether to go on.

use super::names::{self, Names};
use super::vectors::Hints;
use super::{Summary, TRACE, Unit};
use crate::ir::*;
use crate::passes::barriers;
use crate::passes::storage::{self, Plan};
use crate::protocol::Cause;
use index_vec::IndexVec;
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

/// Some drivers' compilers recurse along an expression, on a small stack.
const DEEPEST: usize = 5;
const BARRIER: &str = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);";

pub(super) struct Writer<'w, 'k> {
    pub unit: &'w mut Unit<'k>,
    pub function: &'w Function,
    pub is_kernel: bool,
    /// Whether it is the body of a loop over `Id`, which stands for the item's global id.
    pub is_tiled: bool,
    /// The driver that loses ids also reads memory again after a barrier, unless it is volatile.
    pub pins_loads: bool,
    /// The instructions that are written where their one result is used.
    pub folded: FxHashMap<Value, &'w Instruction>,
    /// The values that are the item's global id in the first dimension.
    pub ids: Vec<Value>,
    pub storage: Plan,
    pub hints: Hints<'w>,
    height: Option<usize>,
    /// If the items take turns: the fault of each barrier so far.
    turns: Option<Vec<usize>>,
    /// The headers that are entered by way of the loop of turns. Its jumps would otherwise give their
    /// loops a second entrance, at which PoCL 3's compiler overflows its stack.
    detours: Vec<Block>,
    names: Names,
    variables: IndexMap<Value, String>,
    /// For each block, how many edges lead to it, and whether it needs its label.
    arrivals: IndexVec<Block, usize>,
    labelled: FxHashSet<Block>,
    shown: Option<(usize, u32)>,
    body: String,
}

impl<'w, 'k> Writer<'w, 'k> {
    fn new(unit: &'w mut Unit<'k>, function: &'w Function, height: Option<usize>) -> Self {
        let mut arrivals: IndexVec<Block, usize> = function.blocks.iter().map(|_| 0).collect();
        function.blocks.iter().flat_map(|it| &it.end.edges).for_each(|edge| arrivals[edge.to] += 1);
        Self {
            storage: storage::plan(function, unit.program).expect("it has been planned before"),
            names: unit.names.clone(),
            hints: if unit.request.target.misuses_vectors {
                Hints::of(function)
            } else {
                Hints::default()
            },
            pins_loads: unit.request.target.loses_global_ids && barriers::are_in(function),
            unit,
            function,
            is_kernel: false,
            is_tiled: false,
            folded: foldable(function),
            ids: (function.instructions())
                .filter(|it| matches!(it.op, Op::Query(Query::GlobalId)))
                .filter(|it| function.bits(it.args[0]) == Some(0))
                .map(|it| it.results[0])
                .collect(),
            height,
            turns: None,
            detours: Vec::new(),
            variables: IndexMap::new(),
            arrivals,
            labelled: FxHashSet::default(),
            shown: None,
            body: String::new(),
        }
    }

    /// Results after the first go through pointers.
    pub fn function(unit: &'w mut Unit<'k>, id: FunctionId) -> String {
        let (function, summary) = (&unit.program.functions[id], unit.summaries[id].clone());
        let mut this = Self::new(unit, function, summary.height);
        let mut params: Vec<_> = summary
            .needs_context()
            .then(|| format!("{} *item", this.unit.context()))
            .into_iter()
            .collect();
        for &param in &function.blocks[ENTRY].params {
            let name = this.variable(param);
            params.push(this.unit.declare(function.ty(param), &name));
        }
        params.extend(
            function
                .results
                .iter()
                .zip(0..)
                .skip(1)
                .map(|(&ty, it)| this.unit.declare(ty, &format!("*Result{it}"))),
        );
        let (name, given) =
            (this.unit.global("F", id.index(), &function.name), this.variables.len());
        let head = function
            .results
            .first()
            .map_or(format!("void {name}"), |&ty| this.unit.declare(ty, &name));
        let mut body = this.blocks();
        if summary.height.is_some() {
            body += &format!("failed:\n  item->failed = 1;\n  {}\n", this.leave());
        }
        let params = if params.is_empty() { "void".into() } else { params.join(", ") };
        format!("\nstatic {head}({params}) {{\n{}{body}}}\n", this.declarations(given))
    }

    pub fn kernel(
        unit: &'w mut Unit<'k>,
        function: &'w Function,
        summary: &Summary,
        name: &str,
        takes_turns: bool,
        hidden: [usize; 3],
    ) -> String {
        let mut this = Self::new(unit, function, summary.height);
        (this.is_kernel, this.turns) = (true, takes_turns.then(Vec::new));
        if takes_turns {
            this.detours = barriers::loops_that_may_skip_them(function);
        }
        let (own, given): (Vec<_>, Vec<_>) =
            summary.inputs.iter().partition(|&&it| this.unit.is_own(it));
        let params: Vec<_> = given.into_iter().map(|it| this.unit.declare_input(it)).collect();
        let (body, mut start) = (this.blocks(), this.declare_own(&own));
        if summary.height.is_some() || !summary.passed.is_empty() {
            start += &format!("  {} Context = {{0}}, *item = &Context;\n", this.unit.context());
            summary.passed.iter().for_each(|&it| {
                start += &format!("  item->{0} = {0};\n", this.unit.input_names[it])
            });
        }
        let report = summary.height.map_or(String::new(), |height| this.report(height, hidden));
        // No item leaves here. PoCL 7 would put barriers into the loops that all items seem to reach,
        // and have all fail or pass as the first does. Intel's search for bounds ends at this test.
        let target = &this.unit.request.target;
        let is_misled = target.loses_global_ids && !report.is_empty();
        if (is_misled || target.dies_of_early_exits) && !barriers::are_in(function) {
            start += "  if ((get_local_id(0) ^ 1) > get_local_size(0)) return;\n";
        }
        let body = match &this.turns {
            Some(faults) => in_turns(
                faults,
                &this.detours,
                &this.unit.input_names[hidden[2]],
                summary.height.unwrap_or(0),
                &body,
                &report,
            ),
            None if report.is_empty() => body,
            None => format!("{body}failed:\n{report}"),
        };
        let params = if params.is_empty() { "void".into() } else { params.join(", ") };
        format!("\nkernel void {name}({params}) {{\n{}{start}{body}}}\n", this.declarations(0))
    }

    /// A kernel that cannot fail, as the body of a loop over the ids of a tile.
    pub fn turn(unit: &'w mut Unit<'k>, function: &'w Function) -> String {
        let mut this = Self::new(unit, function, None);
        (this.is_kernel, this.is_tiled, this.ids) = (true, true, Vec::new());
        let body = this.blocks();
        this.declarations(0) + &body
    }

    /// The first item to fail fills in the record.
    fn report(&mut self, height: usize, hidden: [usize; 3]) -> String {
        let loses_ids = self.unit.request.target.loses_global_ids;
        let id = if loses_ids { self.unit.helpers.plain("id") } else { "get_global_id".into() };
        let [record, call, _] = hidden.map(|it| &self.unit.input_names[it]);
        let mut lines: Vec<_> =
            (0..3).map(|it| format!("{record}[{}] = {id}({it});", 1 + it)).collect();
        for it in 0..self.unit.values {
            lines.push(format!(
                "{record}[{}] = item->values[{it}], {record}[{}] = item->values[{it}] >> 32;",
                4 + 2 * it,
                5 + 2 * it
            ));
        }
        lines.extend(
            (0..=height).map(|it| format!("{record}[{}] = item->trace[{it}];", TRACE + it)),
        );
        format!(
            "  if (atomic_cmpxchg({record}, 0, {call}) == 0) {{\n    {}\n  }}\n",
            lines.join("\n    ")
        )
    }

    fn declarations(&mut self, given: usize) -> String {
        let mut text = self.declare_storage();
        // Where turns resume, a compiler cannot see that a variable is set before each use. NVIDIA's
        // then takes two that are loaded from one place, at different times, for the same.
        let zero = if self.turns.is_some() { " = 0" } else { "" };
        let mut by_type: IndexMap<Type, Vec<&str>> = IndexMap::new();
        self.variables
            .iter()
            .skip(given)
            .for_each(|(&it, name)| by_type.entry(self.function.ty(it)).or_default().push(name));
        for (ty, names) in by_type {
            let star = if matches!(ty, Type::Pointer(..)) { "*" } else { "" };
            names.chunks(8).for_each(|it| {
                let list = it.join(&format!("{zero}, {star}")) + zero;
                text += &format!("  {};\n", self.unit.declare(ty, &list))
            });
        }
        text
    }

    pub fn variable(&mut self, value: Value) -> String {
        let name = || self.names.fresh(self.function.values[value].name.as_deref().unwrap_or("v"));
        self.variables.entry(value).or_insert_with(name).clone()
    }

    pub fn line(&mut self, text: impl AsRef<str>) {
        self.body.extend(["  ", text.as_ref(), "\n"]);
    }

    fn show(&mut self, at: Site) {
        let SiteData { method, line, .. } = self.unit.sites.all[at];
        if self.shown.replace((method, line)) != Some((method, line)) {
            let frame = &self.unit.sites.methods[method];
            let file: Vec<_> = frame.file.split('.').map(names::plain).collect();
            self.line(format!("// {}:{line}, {}", file.join("."), names::plain(&frame.method)));
        }
    }

    /// Whether a block only jumps, and so is written within the one branch that leads to it.
    fn is_absorbed(&self, block: Block) -> bool {
        let data = &self.function.blocks[block];
        self.arrivals[block] == 1
            && data.params.is_empty()
            && data.body.is_empty()
            && data.end.exit == Exit::Jump
            && !{
                let next = &self.function.blocks[data.end.edges[0].to];
                self.arrivals[data.end.edges[0].to] == 1 && next.body.is_empty()
            }
    }

    fn blocks(&mut self) -> String {
        let written: Vec<_> =
            self.function.blocks.indices().filter(|&it| !self.is_absorbed(it)).collect();
        let mut texts = Vec::new();
        for (index, &block) in written.iter().enumerate() {
            let data = &self.function.blocks[block];
            for instruction in &data.body {
                if !instruction.results.first().is_some_and(|it| self.folded.contains_key(it)) {
                    self.show(instruction.at);
                    self.statement(instruction);
                }
            }
            self.end(&data.end, written.get(index + 1).copied());
            texts.push(std::mem::take(&mut self.body));
        }
        let label = |block: &Block| {
            if self.labelled.contains(block) {
                format!("b{}:;\n", block.index())
            } else {
                String::new()
            }
        };
        written.iter().zip(texts).map(|(block, text)| label(block) + &text).collect()
    }

    fn statement(&mut self, instruction: &Instruction) {
        let Instruction { op, args, results, at } = instruction;
        let text = match *op {
            Op::Check(check) => return self.check(check, args, *at),
            Op::Call(callee) => return self.call(callee, instruction),
            Op::Allocate => return self.allocate(results[0], args[0]),
            Op::Clear => return self.clear(args[0], args[1]),
            Op::Store(access) | Op::Atomic(Atomic::Set, access) => {
                format!(
                    "{} = {};",
                    self.cell(access, args, *op != Op::Store(access)),
                    self.value(args[3])
                )
            }
            Op::Barrier if self.turns.is_none() => BARRIER.into(),
            Op::Barrier => {
                let fault = self.unit.simple_fault(*at, Cause::Barrier, 0);
                self.turns.get_or_insert_default().push(fault);
                format!("Stop = {fault};\n  goto meet;\nafter{fault}:;")
            }
            _ => format!("{} = {};", self.variable(results[0]), self.expression(instruction).0),
        };
        self.line(text);
    }

    fn fail(&mut self, fault: usize, values: [&str; 2]) -> String {
        let name = self.unit.helpers.plain("fail");
        format!(
            "{name}({}, {fault}, {}, {})",
            self.height.expect("it can fail"),
            values[0],
            values[1]
        )
    }

    fn check(&mut self, check: Check, args: &[Value], at: Site) {
        let all: Vec<_> = args.iter().map(|&it| self.operand(it)).collect();
        let (cause, subject, test) = match check {
            Check::Index => (Cause::Index, 0, format!("(uint) {} >= (uint) {}", all[0], all[1])),
            Check::Divisor => (Cause::Divisor, 0, format!("{} == 0", all[0])),
            Check::Size => (Cause::Size, 0, format!("{} < 0", all[0])),
            Check::Share(input) => (
                Cause::Share,
                input,
                format!(
                    "(ulong) ((long) {} * {} - {}) >= (ulong) {}",
                    all[0], all[1], all[2], all[3]
                ),
            ),
        };
        let fault = self.unit.simple_fault(at, cause, subject);
        let fail = self.fail(fault, [&all[0], if check == Check::Index { &all[1] } else { "0" }]);
        self.line(format!("if ({test}) {fail}"));
    }

    fn call(&mut self, callee: FunctionId, call: &Instruction) {
        let summary = &self.unit.summaries[callee];
        let (can_fail, mut args) = (
            summary.height.is_some(),
            Vec::from_iter(summary.needs_context().then(|| "item".to_owned())),
        );
        args.extend(call.args.iter().map(|&it| self.value(it)));
        args.extend(call.results.iter().skip(1).map(|&it| format!("&{}", self.variable(it))));
        let name = self.unit.global("F", callee.index(), &self.unit.program.functions[callee].name);
        let first = call.results.first().map_or(String::new(), |&it| self.variable(it) + " = ");
        self.line(format!("{first}{name}({});", args.join(", ")));
        if can_fail {
            let (fault, unwind) = (
                self.unit.simple_fault(call.at, Cause::Call, 0),
                self.unit.helpers.plain("unwind"),
            );
            self.line(format!(
                "if (item->failed) {unwind}({}, {fault})",
                self.height.expect("it can fail")
            ));
        }
    }

    fn leave(&self) -> &'static str {
        match (&self.turns, self.function.results.is_empty()) {
            (Some(_), _) => "goto ended;",
            (None, true) if self.is_tiled => "continue;",
            (None, true) => "return;",
            (None, false) => "return 0;",
        }
    }

    fn end(&mut self, end: &End, next: Option<Block>) {
        if end.exit != Exit::Jump {
            self.show(end.at);
        }
        let text = match &end.exit {
            Exit::Jump => self.edge(&end.edges[0], next),
            Exit::Branch => {
                // The way that does not follow is the one that is asked for.
                let is_turned = Some(self.onward(&end.edges[0]).to) == next;
                let condition = match (is_turned, self.folded.get(&end.args[0])) {
                    (false, _) => self.value(end.args[0]),
                    (
                        true,
                        Some(&&Instruction { op: Op::Compare(relation, holds), ref args, .. }),
                    ) => self.comparison(relation, !holds, args).0,
                    (true, _) => format!("!{}", self.operand(end.args[0])),
                };
                let away = self.edge(&end.edges[usize::from(is_turned)], None);
                self.line(if away.starts_with("goto") {
                    format!("if ({condition}) {away}")
                } else {
                    format!("if ({condition}) {{ {away} }}")
                });
                self.edge(&end.edges[usize::from(!is_turned)], next)
            }
            Exit::Switch(keys) => {
                let value = self.hidden(end.args[0], self.unit.hides_cases);
                self.line(format!("switch ({value}) {{"));
                for (label, edge) in keys
                    .iter()
                    .map(|it| format!("case {it}"))
                    .chain(["default".into()])
                    .zip(&end.edges)
                {
                    let jump = self.edge(edge, None);
                    self.line(format!("  {label}: {jump}"));
                }
                "}".into()
            }
            Exit::Return if !end.args.is_empty() => {
                let rest: String = end
                    .args
                    .iter()
                    .zip(0..)
                    .skip(1)
                    .map(|(&it, at)| format!("*Result{at} = {}; ", self.value(it)))
                    .collect();
                format!("{rest}return {};", self.value(end.args[0]))
            }
            Exit::Fail(failure) => {
                self.unit.values = self.unit.values.max(end.args.len());
                for (index, &value) in end.args.iter().enumerate() {
                    let (ty, text) = (self.function.ty(value), self.value(value));
                    let bits = if ty.is_floating() {
                        format!("as_{}({text})", super::helpers::bits(ty).0)
                    } else {
                        text
                    };
                    self.line(format!("item->values[{index}] = {bits};"));
                }
                let (fault, unwind) =
                    (self.unit.fault(end.at, failure), self.unit.helpers.plain("unwind"));
                format!("{unwind}({}, {fault})", self.height.expect("it can fail"))
            }
            _ => self.leave().into(),
        };
        if !text.is_empty() {
            self.line(text);
        }
    }

    fn onward<'e>(&self, edge: &'e Edge) -> &'e Edge
    where
        'w: 'e,
    {
        if self.is_absorbed(edge.to) { &self.function.blocks[edge.to].end.edges[0] } else { edge }
    }

    /// All parameters get their values at once.
    fn edge(&mut self, edge: &Edge, next: Option<Block>) -> String {
        let Edge { to, args } = self.onward(edge).clone();
        let pairs: Vec<_> = self.function.blocks[to]
            .params
            .iter()
            .copied()
            .zip(args)
            .filter(|it| it.0 != it.1)
            .collect();
        let mut assigned = FxHashSet::default();
        let clashes = pairs.iter().any(|it| self.reads(it.1, &assigned) | !assigned.insert(it.0));
        let (mut before, mut statements) = (Vec::new(), Vec::new());
        for (index, (param, arg)) in pairs.into_iter().enumerate() {
            let is_pointer =
                self.function.ty(arg).is_private() && self.function.bits(arg).is_none();
            let is_at_risk = is_pointer && self.unit.request.target.loses_swapped_pointers;
            let mut value = self.hidden(arg, is_at_risk);
            if clashes {
                before.push(format!(
                    "{} = {value};",
                    self.unit.declare(self.function.ty(param), &format!("New{index}"))
                ));
                value = format!("New{index}");
            }
            statements.push(format!("{} = {value};", self.variable(param)));
        }
        if clashes {
            statements = vec![format!("{{ {} {} }}", before.join(" "), statements.join(" "))];
        }
        statements.extend(self.keep_floats_apart(to));
        if self.detours.contains(&to) {
            self.labelled.insert(to);
            statements.push(format!("Stop = -{}; continue;", 1 + to.index()));
        } else if Some(to) != next {
            self.labelled.insert(to);
            statements.push(format!("goto b{};", to.index()));
        }
        statements.join(" ")
    }

    fn reads(&self, value: Value, variables: &FxHashSet<Value>) -> bool {
        variables.contains(&value)
            || self
                .folded
                .get(&value)
                .is_some_and(|it| it.args.iter().any(|&arg| self.reads(arg, variables)))
    }
}

/// Those with no name, whose one use is later in the same block, with nothing between that they mind.
fn foldable(function: &Function) -> FxHashMap<Value, &Instruction> {
    let mut uses: IndexVec<Value, usize> = function.values.iter().map(|_| 0).collect();
    function.blocks.iter().flat_map(BlockData::uses).for_each(|it| uses[it] += 1);
    let mut folded = FxHashMap::default();
    for block in &function.blocks {
        // Each with the depth of its expression.
        let mut open: FxHashMap<Value, (&Instruction, usize)> = FxHashMap::default();
        for instruction in &block.body {
            // A check and an allocation write their operands more than once.
            let repeats = matches!(instruction.op, Op::Check(_) | Op::Allocate | Op::Clear);
            let taken: Vec<_> = instruction
                .args
                .iter()
                .filter_map(|it| open.remove_entry(it))
                .filter(|_| !repeats)
                .collect();
            let depth = 1 + taken.iter().map(|it| it.1.1).max().unwrap_or(0);
            folded.extend(taken.into_iter().map(|(value, it)| (value, it.0)));
            if instruction.op.is_pure() || matches!(instruction.op, Op::Load(_)) {
                let (result, data) =
                    (instruction.results[0], &function.values[instruction.results[0]]);
                let is_simple = uses[result] == 1
                    && data.name.is_none()
                    && !matches!(data.ty, Type::Pointer(..));
                open.extend(
                    (is_simple && depth < DEEPEST).then_some((result, (instruction, depth))),
                );
            } else if !matches!(instruction.op, Op::Check(_)) {
                open.clear();
            }
        }
        folded.extend(
            block
                .end
                .uses()
                .filter_map(|it| open.remove_entry(&it))
                .map(|(value, it)| (value, it.0)),
        );
    }
    folded
}

/// `Stop` is the barrier at which an item waits, or -1 once it has ended. If any has ended, all stop,
/// and those that were waiting fail. Two flags take turns, since the next meeting may start early.
fn in_turns(
    faults: &[usize],
    detours: &[Block],
    ended: &str,
    height: usize,
    body: &str,
    report: &str,
) -> String {
    let resumed = faults.iter().map(|it| format!("    case {it}: goto after{it};\n"));
    let entered =
        detours.iter().map(|it| format!("    case -{}: goto b{};\n", 1 + it.index(), it.index()));
    let cases: String = resumed.chain(entered).collect();
    format!(
        "  int Stop = 0, Turn = 0;
  if (get_local_id(0) + get_local_id(1) + get_local_id(2) == 0) {ended}[0] = {ended}[1] = 0;
  {BARRIER}
  for (;;) {{
  switch (Stop) {{
{cases}  }}
{body}failed:
{report}ended:
  Stop = -1;
  atomic_xchg({ended} + Turn, 1);
meet:
  {BARRIER}
  if ({ended}[Turn]) break;
  Turn ^= 1;
  }}
  if (Stop < 0) return;
  item->trace[{height}] = Stop;
{report}"
    )
}
