//! The queue for memory, on a clock of the tests' own.

mod seeded;

use kernelbind_runtime::Claimant;
use kernelbind_runtime::ledger::{GRACE, Grant, Ledger, Use, Verdict, Wish};
use seeded::Seeded;
use std::collections::VecDeque;

const BUDGET: usize = 100;
const MILLI: i64 = 1_000_000;
const SECOND: i64 = 1000 * MILLI;
const PATIENCE: i64 = 10 * SECOND;

/// One thing that a thread does.
#[derive(Clone, Copy, Debug)]
enum Act {
    Take(Use, usize),
    /// Asks for lasting memory, for which the driver has no room until this time.
    TakeFromDriver(usize, i64),
    /// Waits for a reserve, on which the thread then draws.
    Open(usize),
    Turn(usize),
    Close,
    Sleep(i64),
    /// Stops all threads, as a collection does.
    Pause(i64),
    /// Leaves what it took last to a call in flight.
    Pass,
    /// Gives back what it took last.
    Free,
}
use Act::*;

fn call(bytes: usize, nanos: i64) -> Vec<Act> {
    vec![Take(Use::Passing, bytes), Sleep(nanos), Free]
}

fn hold(bytes: usize, nanos: i64) -> Vec<Act> {
    vec![Take(Use::Lasting, bytes), Sleep(nanos), Free]
}

/// Takes memory in steps that are `gap` apart, and works with all of it for a second.
fn gather(steps: usize, bytes: usize, gap: i64) -> Vec<Act> {
    let taking = [Take(Use::Lasting, bytes), Sleep(gap)].repeat(steps);
    [taking, vec![Sleep(SECOND)], [Free, Sleep(MILLI)].repeat(steps)].concat()
}

fn after(nanos: i64, acts: Vec<Act>) -> Vec<Act> {
    [vec![Sleep(nanos)], acts].concat()
}

/// How a request has ended.
#[derive(Clone, Copy, Debug, PartialEq)]
struct End {
    granted: bool,
    at: i64,
    waited: i64,
}

#[derive(Default)]
struct Thread {
    acts: VecDeque<Act>,
    due: i64,
    /// Its present request, and when that was made.
    wish: Option<(Wish, i64)>,
    is_in_line: bool,
    /// What the driver is about to find no room for.
    doomed: Option<Grant>,
    /// A request that was refused has none.
    grants: Vec<Option<Grant>>,
    reserve: Option<(u64, Grant)>,
    ends: Vec<End>,
}

/// Threads that wait and are woken as the runtime's are. A thread's index is its ticket.
#[derive(Default)]
struct World {
    ledger: Ledger,
    now: i64,
    threads: Vec<Thread>,
    reserves: u64,
    collections: Vec<i64>,
}

/// Runs each script on a thread of its own, to its end. The budget must hold throughout.
fn run(scripts: impl IntoIterator<Item = Vec<Act>>) -> World {
    let thread = |acts: Vec<Act>| Thread { acts: acts.into(), ..Thread::default() };
    let mut world =
        World { threads: scripts.into_iter().map(thread).collect(), ..World::default() };
    while let Some(index) = (0..world.threads.len())
        .filter(|&index| !world.threads[index].acts.is_empty())
        .min_by_key(|&index| world.threads[index].due)
    {
        world.now = world.now.max(world.threads[index].due);
        assert!(world.now < 3600 * SECOND, "a request never ends");
        world.step(index);
        let in_use = world.threads.iter().flat_map(|it| it.grants.iter().flatten());
        assert!(in_use.map(|it| it.bytes).sum::<usize>() <= world.ledger.taken());
        assert!(world.ledger.taken() <= BUDGET);
    }
    assert_eq!(world.ledger.room(&claimant(0, 0)), (BUDGET, 0));
    assert_eq!(world.ledger.next_in_line().count(), 0);
    world
}

fn claimant(thread: usize, reserve: u64) -> Claimant {
    Claimant { budget: BUDGET, patience: PATIENCE, thread: thread as u64, reserve }
}

impl World {
    fn step(&mut self, index: usize) {
        let (thread, ledger) = (&mut self.threads[index], &mut self.ledger);
        match thread.acts[0] {
            Take(kind, bytes) => return self.ask(index, kind, bytes, 0),
            TakeFromDriver(bytes, from) => return self.ask(index, Use::Lasting, bytes, from),
            Open(bytes) => return self.ask(index, Use::Reserved, bytes, 0),
            Turn(bytes) => return self.ask(index, Use::Turn, bytes, 0),
            Sleep(nanos) => {
                thread.due = self.now + nanos;
                thread.acts.pop_front();
                return;
            }
            Pause(nanos) => self.now += nanos,
            Pass => thread.grants.last_mut().unwrap().iter_mut().for_each(|it| ledger.pass(it)),
            Free => thread.grants.pop().unwrap().iter().for_each(|it| ledger.give_back(it)),
            Close => {
                if let Some((number, mut grant)) = thread.reserve.take() {
                    ledger.close_reserve(number, &mut grant);
                    ledger.give_back(&grant);
                }
            }
        }
        thread.acts.pop_front();
        self.wake();
    }

    fn ask(&mut self, index: usize, kind: Use, bytes: usize, driver_has_room: i64) {
        let (now, thread) = (self.now, &mut self.threads[index]);
        let (wish, since) = thread.wish.get_or_insert_with(|| (Wish::default(), now));
        if let Some(grant) = thread.doomed.take() {
            wish.turned_down = true;
            self.ledger.give_back(&grant);
            return self.wake();
        }
        wish.claimant = claimant(index, thread.reserve.map_or(0, |it| it.0));
        (wish.kind, wish.bytes, wish.ticket) = (kind, bytes, index as u64);
        let verdict = self.ledger.ask(wish, || now);
        thread.is_in_line = matches!(verdict, Verdict::Wait(_));
        let grant = match verdict {
            Verdict::Wait(nanos) => {
                assert!(nanos > 0);
                return thread.due = now + nanos;
            }
            Verdict::Collect => return self.collections.push(now),
            Verdict::Granted(grant) if now < driver_has_room => {
                (thread.doomed, thread.due) = (Some(grant), now + 5 * MILLI);
                return self.wake();
            }
            Verdict::Granted(grant) => Some(grant),
            Verdict::Refused => None,
        };
        self.ledger.forget(wish);
        thread.ends.push(End { granted: grant.is_some(), at: now, waited: now - *since });
        match grant {
            _ if !matches!(kind, Use::Reserved | Use::Turn) => thread.grants.push(grant),
            Some(grant) => {
                self.reserves += 1;
                self.ledger.open_reserve(self.reserves, &grant);
                thread.reserve = Some((self.reserves, grant));
            }
            None => {}
        }
        thread.wish = None;
        thread.acts.pop_front();
        self.wake();
    }

    fn wake(&mut self) {
        for ticket in self.ledger.next_in_line() {
            let thread = &mut self.threads[ticket as usize];
            thread.due = if thread.is_in_line { self.now } else { thread.due };
        }
    }

    /// The end of a thread's first request.
    fn end(&self, thread: usize) -> End {
        self.threads[thread].ends[0]
    }

    fn longest_wait(&self, thread: usize) -> i64 {
        self.threads[thread].ends.iter().map(|it| it.waited).max().unwrap()
    }

    fn refusals(&self) -> usize {
        self.threads.iter().flat_map(|it| &it.ends).filter(|it| !it.granted).count()
    }
}

#[test]
fn what_exceeds_the_budget_is_refused_at_once_even_with_others_in_line() {
    let world = run([call(60, SECOND), call(60, SECOND), after(MILLI, call(BUDGET + 1, 0))]);
    assert_eq!(world.end(2), End { granted: false, at: MILLI, waited: 0 });
    assert!(run([call(BUDGET, 0)]).end(0).granted);
}

#[test]
fn what_cannot_fit_is_refused_after_its_patience_however_much_others_free() {
    for others in [vec![], call(10, 30 * MILLI).repeat(1000), hold(10, 30 * MILLI).repeat(1000)] {
        let world = run([hold(60, 60 * SECOND), after(SECOND, hold(50, 0)), others]);
        assert_eq!(world.end(1), End { granted: false, at: SECOND + PATIENCE, waited: PATIENCE });
        assert_eq!(world.refusals(), 1);
    }
}

#[test]
fn patience_is_not_renewed_by_spells_of_hope() {
    // Each array is lasting for a second, and is then left to a call as the next one is made.
    let (mut ledger, mut wish) = (Ledger::default(), Wish::default());
    (wish.claimant, wish.kind, wish.bytes) = (claimant(0, 0), Use::Lasting, 90);
    let mut array = take(&mut ledger, Use::Lasting, 20, 0);
    let refused_at = (0..100).map(|second| second * SECOND).find(|&now| {
        ledger.pass(&mut array);
        assert!(matches!(ledger.ask(&mut wish, || now), Verdict::Wait(_)));
        let next = take(&mut ledger, Use::Lasting, 20, now);
        ledger.give_back(&std::mem::replace(&mut array, next));
        (0..2).any(|_| matches!(ledger.ask(&mut wish, || now), Verdict::Refused))
    });
    assert_eq!(refused_at, Some(PATIENCE));
}

/// For memory that must be granted at once.
fn take(ledger: &mut Ledger, kind: Use, bytes: usize, now: i64) -> Grant {
    let mut wish = Wish::default();
    (wish.claimant, wish.kind, wish.bytes) = (claimant(9, 0), kind, bytes);
    let Verdict::Granted(grant) = ledger.ask(&mut wish, || now) else { panic!("no room") };
    grant
}

#[test]
fn calls_in_flight_are_waited_for_beyond_any_patience() {
    let left_to_a_call = vec![Take(Use::Lasting, 60), Pass, Sleep(60 * SECOND), Free];
    for holder in [call(60, 60 * SECOND), left_to_a_call] {
        let world = run([holder, after(SECOND, hold(50, 0))]);
        assert!(world.end(1).granted);
        assert_eq!((world.end(1).at, world.collections), (60 * SECOND, vec![]));
    }
}

#[test]
fn memory_that_is_given_back_within_the_patience_is_granted_that_moment() {
    let late = PATIENCE - 7 * MILLI;
    assert_eq!(
        run([hold(60, late), hold(50, 0)]).end(1),
        End { granted: true, at: late, waited: late }
    );
}

#[test]
fn patience_begins_at_the_head_of_the_line() {
    let world = run([0, 1, 2, 3].map(|_| hold(60, 8 * SECOND)));
    assert_eq!((world.refusals(), world.end(3).at), (0, 24 * SECOND));
}

#[test]
fn of_two_that_wait_for_each_other_one_is_refused_and_the_other_gets_its_memory() {
    let task = [vec![Take(Use::Lasting, 40), Sleep(SECOND)], hold(40, 0), vec![Free]].concat();
    let world = run([task.clone(), task]);
    assert_eq!([0, 1].map(|index| world.threads[index].ends[1].granted), [false, true]);
}

#[test]
fn work_that_has_room_passes_one_that_has_none() {
    let work = [call(30, 10 * MILLI), hold(30, 10 * MILLI)].concat().repeat(100);
    for holder in [hold(60, 60 * SECOND), call(60, 60 * SECOND)] {
        let world = run([holder, after(SECOND, call(50, 0)), after(2 * SECOND, work.clone())]);
        assert_eq!(world.longest_wait(2), 0);
    }
}

#[test]
fn a_request_in_line_is_held_for_the_grace_at_most_once_it_has_room() {
    for freed in (0..20).map(|step| 3 * SECOND + step * 13 * MILLI) {
        let stuck = after(SECOND, call(50, 0));
        let world =
            run([hold(60, 60 * SECOND), call(30, freed), stuck, after(2 * SECOND, call(30, 0))]);
        assert!((freed..=freed + GRACE).contains(&world.end(3).at), "{:?}", world.end(3));
    }
}

#[test]
fn calls_that_have_room_go_on_while_a_large_one_waits_for_a_long_one() {
    let steady = call(30, 10 * MILLI).repeat(400);
    let world = run([call(50, 30 * SECOND), steady, after(SECOND + MILLI, call(90, 0))]);
    assert!(world.longest_wait(1) <= GRACE, "{}", world.longest_wait(1));
    assert!(world.end(2).granted && world.end(2).at < 31 * SECOND);
}

#[test]
fn what_has_come_back_for_the_first_in_line_is_lent_to_any_request_after_the_grace() {
    for brief in [call(30, SECOND), hold(30, SECOND), vec![Open(30), Sleep(SECOND), Close]] {
        let large = after(SECOND, call(90, 0));
        let world =
            run([call(50, 30 * SECOND), call(30, 2 * SECOND), large, after(3 * SECOND, brief)]);
        assert_eq!(world.end(3), End { granted: true, at: 3 * SECOND + GRACE, waited: GRACE });
        assert_eq!((world.end(2).granted, world.end(2).at), (true, 30 * SECOND));
    }
}

#[test]
fn requests_that_find_no_room_are_admitted_in_the_order_they_came() {
    let sizes = [90, 60, 100, 51, 70];
    let waiters = (1..).zip(sizes).map(|(nth, bytes)| after(nth * MILLI, call(bytes, SECOND)));
    let world = run([call(BUDGET, SECOND)].into_iter().chain(waiters));
    assert_eq!([1, 2, 3, 4, 5].map(|it| world.end(it).at), [1, 2, 3, 4, 5].map(|it| it * SECOND));
}

#[test]
fn a_small_request_in_line_leaves_the_first_its_room() {
    let freed_in_parts =
        [vec![Take(Use::Lasting, 50)], hold(50, SECOND), after(50 * MILLI, vec![Free])];
    let (large, small) = (after(MILLI, call(90, SECOND)), after(2 * MILLI, call(40, SECOND)));
    let world = run([freed_in_parts.concat(), large, small]);
    assert!(world.end(1).at < world.end(2).at);
}

#[test]
fn a_stream_of_overlapping_calls_does_not_starve_a_large_request() {
    for nanos in [10 * MILLI, 3 * SECOND] {
        let stream = |nth| after(nth * nanos / 3, call(25, nanos).repeat(200));
        let world = run([stream(0), stream(1), stream(2), after(5 * nanos + 1, call(BUDGET, 0))]);
        assert!(world.end(3).granted && world.end(3).waited <= 3 * nanos, "{:?}", world.end(3));
    }
}

#[test]
fn tasks_that_each_fit_and_take_quick_steps_take_turns() {
    for (steps, bytes) in [(2, 40), (3, 30), (6, 10), (20, 4)] {
        let world = run((0..8).map(|_| gather(steps, bytes, 5 * MILLI).repeat(3)));
        assert_eq!(world.refusals(), 0, "{steps} steps of {bytes}");
    }
}

#[test]
fn a_pause_of_the_whole_process_costs_no_task_its_turn() {
    for nanos in [GRACE, 60 * SECOND] {
        let tasks = (0..8).map(|_| gather(3, 30, 5 * MILLI));
        assert_eq!(run(tasks.chain([after(MILLI, vec![Pause(nanos)])])).refusals(), 0);
    }
}

#[test]
fn one_that_never_stops_gathering_holds_another_for_the_grace_at_most() {
    let world = run([gather(40, 1, GRACE / 2), after(SECOND, hold(50, 0))]);
    assert_eq!(world.end(1), End { granted: true, at: SECOND + GRACE, waited: GRACE });
}

#[test]
fn tasks_with_slow_steps_take_turns_in_reserves() {
    let slow = gather(2, 40, SECOND);
    assert!(run([slow.clone(), slow.clone()]).refusals() > 0);
    let scoped = [vec![Open(80)], slow, vec![Close]].concat();
    assert_eq!(run((0..5).map(|_| scoped.clone())).refusals(), 0);
}

#[test]
fn a_turn_waits_for_other_turns_and_makes_do_without_what_is_kept() {
    for asked in [60, 70, 1000] {
        let task = after(MILLI, [vec![Turn(asked)], gather(2, 30, SECOND), vec![Close]].concat());
        let small = after(2 * MILLI, call(5, MILLI));
        let world = run([small, hold(35, 60 * SECOND), task.clone(), task.clone(), task]);
        assert_eq!((world.refusals(), world.end(0).waited), (0, 0), "{asked}");
    }
}

#[test]
fn a_reserve_serves_its_owner_at_once_and_nobody_else() {
    let work = [call(70, SECOND), hold(70, SECOND)].concat().repeat(3);
    let owner = [vec![Open(70), Sleep(SECOND)], work, vec![Close]].concat();
    let world = run([owner, after(MILLI, call(31, 0)), after(2 * MILLI, call(30, 5 * SECOND))]);
    assert_eq!((world.longest_wait(0), world.end(1).at), (0, 7 * SECOND));
}

#[test]
fn what_outgrows_a_reserve_takes_the_rest_from_the_budget() {
    let owner = [vec![Open(40)], hold(70, SECOND), vec![Sleep(SECOND), Close]].concat();
    let world = run([owner, after(MILLI, call(60, 0)), after(2 * MILLI, call(61, 0))]);
    assert_eq!([1, 2].map(|it| world.end(it).at), [SECOND, 2 * SECOND]);
}

#[test]
fn what_outlives_its_reserve_stays_taken_until_it_is_given_back() {
    for (kind, is_awaited) in [(Use::Lasting, false), (Use::Passing, true)] {
        let owner = vec![Open(80), Take(kind, 30), Sleep(SECOND), Close, Sleep(60 * SECOND), Free];
        let world = run([owner, after(MILLI, call(70, 0)), after(2 * MILLI, call(71, 0))]);
        assert_eq!((world.end(1).at, world.end(2).granted), (SECOND, is_awaited));
    }
}

#[test]
fn a_refusal_follows_a_collection_and_a_crowd_asks_for_few() {
    let crowd = (0..20).map(|_| after(MILLI, hold(50, 0)));
    let world = run([hold(60, 3 * SECOND)].into_iter().chain(crowd));
    assert_eq!((world.refusals(), world.collections), (0, vec![MILLI + GRACE]));
    let turns = run((0..20).map(|_| hold(60, SECOND / 2)));
    assert_eq!(turns.collections.len(), 2);

    let (mut ledger, mut wish) = (Ledger::default(), Wish::default());
    take(&mut ledger, Use::Lasting, 60, 0);
    (wish.claimant, wish.bytes) = (Claimant { patience: 0, ..claimant(0, 0) }, 50);
    assert!(matches!(ledger.ask(&mut wish, || 0), Verdict::Collect));
    assert!(matches!(ledger.ask(&mut wish, || 0), Verdict::Refused));
}

#[test]
fn what_the_driver_turns_down_is_tried_again_until_it_has_room() {
    let end = run([hold(10, 60 * SECOND), vec![TakeFromDriver(50, 3 * SECOND), Free]]).end(1);
    assert!(end.granted && end.at <= 3 * SECOND + 2 * GRACE, "{end:?}");
}

#[test]
fn what_the_driver_turns_down_does_not_wait_behind_one_that_waits_for_its_task() {
    for (take, give) in [(Open(60), Close), (Take(Use::Lasting, 60), Free)] {
        let task = vec![take, Sleep(SECOND), TakeFromDriver(20, SECOND + MILLI), Free, give];
        let world = run([task, after(MILLI, hold(70, MILLI))]);
        assert!(world.refusals() == 0 && world.now < SECOND + GRACE, "{take:?}");
    }
}

#[test]
fn what_the_driver_turns_down_waits_for_the_calls_that_were_in_flight() {
    for others in [vec![], call(1, MILLI).repeat(30_000)] {
        let asker = after(MILLI, vec![TakeFromDriver(50, 25 * SECOND), Free]);
        let end = run([call(10, 25 * SECOND), asker, others]).end(1);
        assert!(end.granted && end.at <= 25 * SECOND + GRACE, "{end:?}");
    }
}

#[test]
fn what_the_driver_never_has_room_for_is_refused_however_busy_others_are() {
    for (threads, nanos) in [(0, MILLI), (1, MILLI), (3, 2 * MILLI), (3, 50 * MILLI)] {
        let busy =
            |nth| after(nth * nanos / 3, call(1, nanos).repeat((30 * SECOND / nanos) as usize));
        let asker = after(SECOND, vec![TakeFromDriver(50, i64::MAX), Free]);
        let end =
            run([asker, hold(10, 60 * SECOND)].into_iter().chain((0..threads).map(busy))).end(0);
        assert!(
            !end.granted && (PATIENCE..PATIENCE + SECOND).contains(&end.waited),
            "{threads}: {end:?}"
        );
    }
}

#[test]
fn spare_memory_is_lent_only_while_nobody_waits() {
    let (mut ledger, mut wish) = (Ledger::default(), Wish::default());
    let mut grant = take(&mut ledger, Use::Passing, 40, 0);
    assert!(!ledger.grow(&mut grant, 60, BUDGET) && ledger.grow(&mut grant, 20, BUDGET));
    assert_eq!(ledger.room(&claimant(0, 0)), (40, 60));
    (wish.claimant, wish.bytes) = (claimant(0, 0), 50);
    assert!(matches!(ledger.ask(&mut wish, || 0), Verdict::Wait(_)));
    assert!(!ledger.grow(&mut grant, 1, BUDGET));
    assert!(ledger.forget(&mut wish) && ledger.grow(&mut grant, 1, BUDGET));
    ledger.give_back(&grant.split(11));
    assert_eq!(ledger.room(&claimant(0, 0)), (50, 50));
}

fn any_task(random: &mut Seeded, depth: u32) -> Vec<Act> {
    let most = random.pick(&[10, 50, 110]);
    let bytes = 1 + random.below(most) as usize;
    let nanos = random.pick(&[0, MILLI, 70 * MILLI, SECOND, 12 * SECOND]);
    let inner =
        if depth < 2 && random.below(2) == 0 { any_task(random, depth + 1) } else { vec![] };
    let open = random.pick(&[Open(bytes), Turn(bytes)]);
    match random.below(6) {
        0 if depth == 0 => [vec![open], inner, vec![Sleep(nanos), Close]].concat(),
        1 if depth == 0 => vec![open, Take(Use::Passing, 20), Close, Sleep(nanos), Free],
        2 => [vec![Take(Use::Lasting, bytes)], inner, vec![Pass, Sleep(nanos), Free]].concat(),
        3 => [vec![Take(Use::Lasting, bytes), Sleep(nanos)], inner, vec![Free]].concat(),
        4 => vec![TakeFromDriver(bytes, random.below(60) as i64 * SECOND), Sleep(nanos), Free],
        _ => call(bytes, nanos),
    }
}

#[test]
fn in_any_crowd_the_budget_holds_every_request_ends_and_all_comes_back() {
    let mut refusals = 0;
    for seed in 0..150 {
        let mut random = Seeded::new(seed);
        let script = |_| (0..6).flat_map(|_| any_task(&mut random, 0)).collect();
        refusals += run((0..2 + seed % 5).map(script)).refusals();
    }
    assert!(refusals > 0);
}

#[test]
fn calls_that_each_fit_are_never_refused() {
    for seed in 0..100 {
        let mut random = Seeded::new(seed);
        let mut any_call = || {
            call(
                1 + random.below(BUDGET as u64) as usize,
                random.pick(&[MILLI, SECOND, 15 * SECOND]),
            )
        };
        let world = run((0..6).map(|_| (0..5).flat_map(|_| any_call()).collect()));
        assert_eq!((world.refusals(), world.collections), (0, vec![]), "seed {seed}");
    }
}
