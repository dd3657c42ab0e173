//! Translates a Java method, with all that it calls, to OpenCL C 1.2 that does what the JVM would do.
//!
//! The folders are the stages: `front` reads class files into SSA, `passes` makes of that one
//! [`ir::Program`] without objects, and `back` writes it out. There is no JVM and no driver in here.

mod back;
mod front;
pub mod guard;
mod ir;
mod libraries;
mod passes;
pub mod protocol;
mod refusal;

use front::Classes;
use protocol::{Answer, Outcome, Question, Request};
use std::sync::mpsc;

/// The passes recurse along calls and along chains of values.
const STACK: usize = 256 << 20;

/// Knows the classes, and the objects that a kernel is to read.
pub trait Host {
    fn answer(&mut self, question: &Question) -> Answer;
}

/// The host is asked on this thread, which may be in the midst of initialising a class.
pub fn translate(host: &mut dyn Host, request: &Request) -> Outcome {
    let ((asks, questions), (answers, answered)) = (mpsc::channel(), mpsc::channel());
    let failed = |reason| Outcome::Refused { reason, frames: Vec::new() };
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().name("kernelbind-java".into()).stack_size(STACK);
        let worker = builder.spawn_scoped(scope, || run(&mut Relay { asks, answered }, request));
        let worker = match worker {
            Ok(worker) => worker,
            Err(error) => return failed(format!("the compiler has no thread to run on: {error}.")),
        };
        for question in questions {
            _ = answers.send(host.answer(&question));
        }
        worker.join().unwrap_or_else(|_| failed("the compiler has an internal fault.".into()))
    })
}

struct Relay {
    asks: mpsc::Sender<Question>,
    answered: mpsc::Receiver<Answer>,
}

impl Host for Relay {
    fn answer(&mut self, question: &Question) -> Answer {
        _ = self.asks.send(question.clone());
        self.answered.recv().expect("each question is answered")
    }
}

fn run(host: &mut dyn Host, request: &Request) -> Outcome {
    let mut classes = Classes::new(host);
    match passes::run(&mut classes, request) {
        Ok(kernel) => {
            Outcome::Translated { translation: back::write(kernel, &classes.sites, request) }
        }
        Err(refusal) => {
            let frames = refusal.sites.iter().flat_map(|&it| classes.sites.frames(it));
            let frames: Vec<_> = frames.map(|it| classes.in_source(it)).collect();
            Outcome::Refused {
                reason: libraries::reason(&frames).unwrap_or(refusal.reason),
                frames,
            }
        }
    }
}
