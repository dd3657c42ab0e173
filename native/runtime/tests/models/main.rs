//! Model checks of gates, handles, queues and disposal.
//!
//! These are the runtime's own source files, compiled against shuttle's locks and a driver that
//! only counts.

#[path = "../../src/gate.rs"]
mod gate;
#[path = "../../src/handles.rs"]
mod handles;
#[path = "../../src/queue/pool.rs"]
#[allow(dead_code, reason = "no model queues a command")]
mod pool;

mod cl;
mod sync;

use cl::Context;
use gate::Gate;
use handles::Handles;
use kernelbind_runtime::{self as error, Error};
use pool::QueuePool;
use shuttle::scheduler::{PctScheduler, RandomScheduler};
use shuttle::{Config, FailurePersistence, Runner, thread};
use std::sync::Arc;

mod rank {
    pub use {Any as Gate, Any as Handles, Any as QueuePool};

    pub type Any = ();
}

mod protocol {
    pub use kernelbind_runtime::Kind;

    #[derive(Default)]
    pub struct Usage(pub usize);

    impl Usage {
        pub fn add_idle(&mut self, _: Kind, _: usize) {
            self.0 += 1;
        }
    }
}

const SEED: u64 = 1;
const SCHEDULES: usize = 1000;

/// Runs a model under evenly random schedules, and under some with few but ill-timed switches.
/// A deadlock fails it.
fn explore(model: fn()) {
    let mut config = Config::new();
    (config.silence_warnings, config.failure_persistence) = (true, FailurePersistence::None);
    Runner::new(RandomScheduler::new_from_seed(SEED, SCHEDULES), config.clone()).run(model);
    Runner::new(PctScheduler::new_from_seed(SEED, 3, SCHEDULES), config).run(model);
}

/// Runs each task on a thread of its own, to its end.
fn together(tasks: &[&(dyn Fn() + Sync)]) {
    thread::scope(|scope| {
        for task in tasks {
            scope.spawn(task);
        }
    });
}

/// A table with one binding. Queues stand for all that it owns.
fn bound() -> (Handles<Gate<QueuePool>>, u64, Context) {
    let table = Handles::new("binding");
    let key = table.insert(Gate::new(QueuePool::new(false)));
    let context = Context::default();
    drop(table.enter(key).unwrap().lease(&context).unwrap());
    (table, key, context)
}

fn call(table: &Handles<Gate<QueuePool>>, key: u64, context: &Context) {
    match table.enter(key) {
        Ok(binding) => {
            let _lease = binding.lease(context).unwrap();
            assert!(context.queues() > 0);
        }
        Err(error) => assert!(matches!(error, Error::Disposed("binding"))),
    }
}

#[test]
fn no_disposer_returns_before_the_calls_have_ended_and_all_is_released() {
    explore(|| {
        let (table, key, context) = bound();
        let dispose = || {
            table.dispose(key);
            assert_eq!(context.queues(), 0);
            assert!(table.enter(key).is_err());
        };
        let call = || call(&table, key, &context);
        together(&[&call, &call, &dispose, &dispose]);
        assert!(table.get(key).is_err());
    });
}

#[test]
#[should_panic(expected = "a queue outlived disposal")]
fn the_checker_finds_the_race_in_a_disposal_that_removes_the_key_first() {
    explore(|| {
        let (table, key, context) = bound();
        let dispose = || {
            if let Some(gate) = table.remove(key) {
                gate.close();
            }
            assert!(context.queues() == 0, "a queue outlived disposal");
        };
        together(&[&dispose, &dispose]);
    });
}

#[test]
fn disposal_waits_for_a_background_call_that_another_thread_ends() {
    explore(|| {
        let (table, key, context) = bound();
        let binding = table.enter(key).unwrap();
        let job = (binding.lease(&context).unwrap(), binding);
        let waiter = thread::spawn(move || drop(job));
        table.dispose(key);
        assert_eq!(context.queues(), 0);
        waiter.join().unwrap();
    });
}

#[test]
fn a_stale_key_never_reaches_the_object_that_took_its_place() {
    explore(|| {
        let table = Handles::new("binding");
        let old = table.insert(Gate::new("old"));
        let replace = || {
            table.dispose(old);
            let new = table.insert(Gate::new("new"));
            table.dispose(old);
            assert_eq!(*table.enter(new).unwrap(), "new");
        };
        let use_old = || assert!(table.enter(old).ok().is_none_or(|it| *it == "old"));
        together(&[&replace, &use_old, &|| _ = table.dispose(old)]);
    });
}

#[test]
fn a_lookup_keeps_a_removed_object_alive_and_one_remover_gets_it() {
    explore(|| {
        let (table, context) = (Handles::new("array"), Context::default());
        let key = table.insert(Arc::new(cl::Queue::new(&context, false).unwrap()));
        let removed = sync::Mutex::<_, ()>::new(0);
        let remove = || *removed.lock() += table.remove(key).iter().count();
        let look_up = || {
            if let Ok(_held) = table.get(key) {
                assert_eq!(context.queues(), 1);
            }
        };
        together(&[&remove, &remove, &look_up]);
        assert_eq!((*removed.lock(), context.queues()), (1, 0));
    });
}

#[test]
fn a_sweep_takes_no_queue_that_is_leased_and_leaves_none_that_is_not() {
    explore(|| {
        let (queues, context) = (QueuePool::new(false), Context::default());
        let lease_twice = || {
            let first = queues.lease(&context).unwrap();
            let second = queues.lease(&context).unwrap();
            assert!(!Arc::ptr_eq(&first.shared(), &second.shared()), "shared with room to spare");
            assert_eq!(Arc::strong_count(&first.shared()), 3, "the set, the lease and this");
        };
        together(&[&lease_twice, &lease_twice, &|| queues.sweep(None)]);
        let mut idle = protocol::Usage::default();
        queues.count_idle(&mut idle);
        assert_eq!(idle.0, context.queues());
        queues.sweep(None);
        assert_eq!(context.queues(), 0);
    });
}

#[test]
fn leasing_never_waits_and_the_queues_stay_bounded() {
    explore(|| {
        let (mut queues, context) = (QueuePool::new(false), Context::default());
        queues.most = 8;
        let held = sync::Mutex::<_, ()>::new(Vec::new());
        let hoard = || {
            let leases: Vec<_> = (0..4).map(|_| queues.lease(&context).unwrap()).collect();
            held.lock().push(leases);
        };
        together(&[&hoard, &hoard, &hoard]);
        assert_eq!(context.queues(), 8);
    });
}
