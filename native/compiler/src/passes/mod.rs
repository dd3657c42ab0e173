//! From a method to a kernel, in small passes.

mod abilities;
pub mod barriers;
mod checks;
mod fills;
mod inline;
mod locals;
mod narrow;
pub mod prune;
mod ranges;
mod simplify;
mod spans;
mod specialise;
pub mod storage;
mod work;

use crate::front::Classes;
use crate::guard::Guard;
use crate::ir::{Function, Program, validate::validate};
use crate::protocol::Request;
use crate::refusal::{Refusal, Result};

pub struct Kernel {
    pub program: Program,
    /// The program's last function, without the checks that the guard makes.
    pub proven: Option<Function>,
    pub guard: Guard,
}

pub fn run(classes: &mut Classes, request: &Request) -> Result<Kernel> {
    let mut program = specialise::kernel(classes, request)?;
    let (kernel, mut inliner) = (program.kernel(), inline::Inliner::new(&program));
    for id in program.reached() {
        let mut function = std::mem::take(&mut program.functions[id]);
        inliner.calls(&mut function, &program.functions, &mut classes.sites)?;
        simplify::function(&mut function);
        if checks::remove_certain(&mut function, &program.inputs) {
            simplify::function(&mut function);
        }
        check(&function)?;
        let is_needed = barriers::are_in(&function) || storage::plan(&function, &program).is_err();
        inliner.choose(id, &function, is_needed);
        program.functions[id] = function;
    }
    storage::check(&program)?;
    abilities::check(&program, &request.target)?;
    let mut guard = Guard::default();
    locals::share(&mut program, &mut guard)?;
    for (input, site) in spans::find(&program, &mut guard) {
        let frame = classes.sites.frame(site);
        program.inputs.0[input].0.access = format!("{}:{}", frame.file, frame.line);
    }
    work::find(&program, &mut guard);
    fills::find(&program, &mut guard);
    let proven = checks::hoist(&program, &mut guard).map(|mut function| {
        simplify::function(&mut function);
        function
    });
    let proven = proven.filter(|it| storage::plan(it, &program).is_ok());
    proven.iter().chain([&program.functions[kernel]]).try_for_each(check)?;
    Ok(Kernel { program, proven, guard })
}

fn check(function: &Function) -> Result<()> {
    let name = &function.name;
    validate(function)
        .map_err(|it| Refusal::new(format!("the compiler has an internal fault in {name}: {it}.")))
}
