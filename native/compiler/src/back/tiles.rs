//! A third version of a light kernel, in which one item does the work of several. A GPU then starts
//! fewer, and has several loads of each under way at once, without which its memory is half idle.

use super::Unit;
use super::blocks::Writer;
use crate::ir::cfg::Cfg;
use crate::ir::{Function, Instruction, Op, Query};
use crate::passes::barriers;
use crate::protocol::{Entry, Role, Tiled};

const LANES: u32 = 256;
const TURNS: u32 = 4;
const TILE: u32 = TURNS * LANES;
/// A longer kernel hides the time of its loads by itself.
const MOST_INSTRUCTIONS: usize = 200;

impl Unit<'_> {
    pub(super) fn tiled(
        &mut self,
        function: &Function,
        name: String,
        code: &mut String,
    ) -> Option<Tiled> {
        let mut summary = self.summarise(function);
        // Nothing may depend on the work-group that an item is in.
        let sees_group = |it: &Instruction| match it.op {
            Op::Query(query) => query != Query::GlobalId || function.bits(it.args[0]) != Some(0),
            _ => false,
        };
        let is_near = |&input: &usize| {
            matches!(self.program.inputs.0[input].0.role, Role::Local | Role::Group | Role::Own)
        };
        if summary.height.is_some()
            || function.instructions().any(sees_group)
            || function.callees().next().is_some() && self.request.allows_item
            || summary.inputs.iter().any(is_near)
            || !summary.passed.is_empty()
            || barriers::are_in(function)
            || function.instructions().count() > MOST_INSTRUCTIONS
            || Cfg::of(function).loops().next().is_some()
        {
            return None;
        }
        summary.inputs.extend(0..self.declared());
        let declare = |&input: &usize| match self.program.inputs.0[input].0.role {
            Role::Buffer => self.declare_input(input).replacen('*', "*restrict ", 1),
            _ => self.declare_input(input),
        };
        let params = summary.inputs.iter().map(declare).collect::<Vec<_>>().join(", ");
        // The kernel's own test of that number is then the loop's, and so is dropped.
        let count = self.input_names[self.declared() - 1].clone();
        *code += &format!(
            "
kernel void {name}({params}) {{
  int Id = (int) get_group_id(0) * {TILE} + (int) get_local_id(0);
  {count} = min({count}, Id + {TILE});
  #pragma unroll {TURNS}
  for (; Id < {count}; Id += {LANES}) {{
{}  }}
}}
",
            Writer::turn(self, function)
        );
        let inputs = summary.inputs.iter().map(|&it| it as u64).collect();
        Some(Tiled { entry: Entry { name, inputs }, lanes: LANES, tile: TILE })
    }
}
