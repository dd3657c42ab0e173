//! Decides who gets a device's memory, and when. It has no lock and no clock of its own.
//!
//! A request that finds no room joins the line. The first in line waits for the calls in flight if
//! they hold what it needs, and otherwise for as long as its patience lasts.
//!
//! Tasks that take their memory in steps could each get a part, and none get all. So while one is
//! gathering, those that began later share only an eighth of the room. No request that has room is
//! held back for longer than [`GRACE`]. A pause of the whole process, as for a collection, hardly
//! counts: nobody could take a step in it.

use crate::protocol::Claimant;
use std::collections::BTreeMap;

/// A task that has taken nothing for this long has done gathering.
pub const GRACE: i64 = 200_000_000;
/// Whoever is held back looks this often, so a gap of twice as long is a pause of the process.
const BETWEEN_LOOKS: i64 = GRACE / 8;
/// After a collection that has made no room, the next is asked for no sooner than this.
const COLLECTION_GAP: i64 = 5_000_000_000;
/// Places from here on are for those that the driver has not turned down.
const FURTHER_BACK: u64 = 1 << 63;

/// When memory comes back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Use {
    /// By itself, when a call that is in flight ends.
    #[default]
    Passing,
    /// When the program sees fit. It may be one of several steps.
    Lasting,
    /// The same, and it is all that its task needs.
    Reserved,
    /// A reserve that soon ends. It is cut down to what is free once calls and other turns have
    /// ended, less an eighth in which small calls go on.
    Turn,
}

/// Memory that has been granted.
#[derive(Clone, Copy, Debug, Default)]
pub struct Grant {
    pub bytes: usize,
    pub kind: Use,
    /// The part that has come out of `reserve`.
    pub drawn: usize,
    pub reserve: u64,
    thread: u64,
    serial: u64,
    /// Whether a task has gathered it, which has done so once it gives any back.
    is_step: bool,
    is_turn: bool,
}

/// One request, from when it is first made until it is granted or refused.
#[derive(Default)]
pub struct Wish {
    pub claimant: Claimant,
    pub kind: Use,
    pub bytes: usize,
    /// What is woken when it may have become possible.
    pub ticket: u64,
    /// Whether the driver has had no room for what was granted.
    pub turned_down: bool,
    /// Whether it has waited since then, so that every try costs it some patience.
    has_paused: bool,
    /// The serial of its latest grant, if nothing else was held then.
    alone_at: u64,
    /// Whether it has waited for the calls that were in flight when the driver turned it down.
    has_had_chance: bool,
    /// Its place in the line, which it keeps if it has to come back. Zero until it has one.
    place: u64,
    /// Since when it has been held back although it had room.
    held_since: Option<i64>,
    /// Since when it has been first with no hope in the calls in flight, and how long before that.
    hopeless: (Option<i64>, i64),
    collections: Collections,
    /// How long it had been without hope at the latest.
    collected_at: i64,
}

#[derive(Default, PartialEq)]
enum Collections {
    #[default]
    None,
    JustAsked,
    Done,
}

#[derive(Debug)]
pub enum Verdict {
    Granted(Grant),
    /// Ask again when woken, and after so many nanoseconds at the latest.
    Wait(i64),
    /// Ask again once what has been dropped undisposed has been reclaimed.
    Collect,
    Refused,
}

struct Waiter {
    ticket: u64,
    bytes: usize,
    turned_down: bool,
    /// Whether it has room, and is only held back.
    is_held: bool,
}

struct Gatherer {
    /// The serial of its first step.
    since: u64,
    bytes: usize,
    latest: i64,
    /// The ticket of its next step, while that is in line.
    waiting: Option<u64>,
}

#[derive(Clone, Copy, Default)]
struct Reserve {
    left: usize,
    passing: usize,
}

/// What the first in line waits for. If others could always take that, it might never have its turn.
#[derive(Default)]
struct Earmark {
    /// The place of the request that it is for.
    owner: u64,
    /// It waits for the calls with a lower serial, which still hold `awaited` bytes.
    before: u64,
    awaited: usize,
    returned: usize,
    /// Until the calls that it first waited for have ended, others may borrow it after the grace.
    is_firm: bool,
}

#[derive(Default)]
pub struct Ledger {
    /// All that is granted, the part that is passing and in no reserve, and the part that turns have.
    taken: usize,
    passing: usize,
    in_turns: usize,
    serial: u64,
    places: u64,
    line: BTreeMap<u64, Waiter>,
    /// How many in it are held back, when it was last asked if any are, and the sum of the pauses.
    held: usize,
    looked: i64,
    paused: i64,
    earmark: Earmark,
    /// By thread, with the sum of their bytes, and when those that have done were last removed.
    gatherers: BTreeMap<u64, Gatherer>,
    gathered: usize,
    pruned: i64,
    reserves: BTreeMap<u64, Reserve>,
    next_collection: i64,
}

impl Ledger {
    /// The bytes that are free for a claimant, and those that calls in flight will give back to it.
    pub fn room(&self, claimant: &Claimant) -> (usize, usize) {
        let own = self.reserves.get(&claimant.reserve).copied().unwrap_or_default();
        (claimant.budget.saturating_sub(self.taken) + own.left, self.passing + own.passing)
    }

    pub fn taken(&self) -> usize {
        self.taken
    }

    /// `clock` is read only where time matters.
    pub fn ask(&mut self, wish: &mut Wish, clock: impl Fn() -> i64) -> Verdict {
        if wish.kind == Use::Turn {
            let kept = self.taken - self.passing - self.in_turns;
            wish.bytes = wish.bytes.min(wish.claimant.budget.saturating_sub(kept) / 8 * 7);
        }
        if wish.bytes > wish.claimant.budget {
            return Verdict::Refused;
        }
        if self.held > 0 {
            let time = clock();
            self.looked = (time - self.paused).min(self.looked + 2 * BETWEEN_LOOKS);
            self.paused = time - self.looked;
        }
        let paused = self.paused;
        let now = || clock() - paused;
        let first = self.line.first_key_value().filter(|(place, _)| **place != wish.place);
        let (room, passing) = self.room(&wish.claimant);
        let own = room - wish.claimant.budget.saturating_sub(self.taken);
        let is_behind = first.is_some_and(|(_, first)| {
            first.turned_down
                || wish.place != 0 && !self.gatherers.contains_key(&wish.claimant.thread)
        });
        // While the first is held back, those behind it must not take its room.
        let earmarked = first.map_or(0, |(_, first)| match is_behind && first.is_held {
            true => first.bytes,
            false => self.earmark.returned.min(first.bytes),
        });
        // The driver's room is not known, so only the first in line tries again.
        let may_retry = first.is_none() && wish.has_paused;
        let intrudes = wish.bytes > room.saturating_sub(earmarked).max(own);
        let may_borrow = !self.earmark.is_firm && first.is_some_and(|(_, first)| !first.is_held);
        let has_room =
            (!intrudes || may_borrow && wish.bytes <= room) && (!wish.turned_down || may_retry);
        if wish.collections == Collections::JustAsked {
            wish.collections = Collections::Done;
            self.next_collection = if has_room { 0 } else { self.next_collection };
        }
        if !has_room {
            wish.held_since = None;
            return self.wait(wish, room, passing, now());
        }
        if wish.bytes > own && (is_behind || intrudes || self.must_yield(wish, room, now)) {
            // It may have had room since its last look, which was half a grace period ago.
            let (now, unseen) = (now(), if wish.place != 0 && is_behind { GRACE / 2 } else { 0 });
            let left = *wish.held_since.get_or_insert(now - unseen) + GRACE - now;
            if left > 0 {
                self.join(wish);
                self.looked = now;
                return Verdict::Wait(left.min(BETWEEN_LOOKS));
            }
        }
        self.leave(wish);
        Verdict::Granted(self.grant(wish, own.min(wish.bytes), now))
    }

    fn is_first(&self, wish: &Wish) -> bool {
        self.line.keys().next() == Some(&wish.place)
    }

    fn wait(&mut self, wish: &mut Wish, room: usize, passing: usize, now: i64) -> Verdict {
        self.join(wish);
        if !self.is_first(wish) {
            return Verdict::Wait(GRACE / 2);
        }
        wish.has_paused = true;
        // Whether calls hold what the driver lacks is not known, so they get one chance.
        let is_sure = !wish.turned_down && wish.bytes <= room + passing;
        let has_chance = wish.turned_down && !std::mem::replace(&mut wish.has_had_chance, true);
        if has_chance || is_sure && self.earmark.awaited == 0 {
            self.earmark.is_firm = self.earmark.owner == wish.place;
            self.earmark.owner = wish.place;
            (self.earmark.before, self.earmark.awaited) = (self.serial + 1, self.passing);
        }
        let (since, waited) = &mut wish.hopeless;
        *waited += since.take().map_or(0, |since| now - since);
        let awaits = self.earmark.owner == wish.place && self.earmark.awaited > 0;
        if is_sure || wish.turned_down && awaits {
            return Verdict::Wait(GRACE);
        }
        *since = Some(now);
        let waited = *waited;
        self.drop_earmark(wish);
        // What the driver refuses while nobody else has anything can never fit.
        let is_alone = wish.turned_down && wish.alone_at == self.serial;
        let left = if is_alone { 0 } else { wish.claimant.patience - waited };
        let is_due = match wish.collections {
            Collections::None => left <= 0 || waited >= GRACE && now >= self.next_collection,
            _ => left <= 0 && waited > wish.collected_at + COLLECTION_GAP,
        };
        if is_due {
            wish.collected_at = waited;
            (wish.collections, self.next_collection) =
                (Collections::JustAsked, now + COLLECTION_GAP);
            return Verdict::Collect;
        }
        // Nothing announces that the driver has room again, which it often has very soon.
        let pause = if wish.turned_down { waited.clamp(GRACE / 200, GRACE) } else { GRACE };
        if left > 0 { Verdict::Wait(left.min(pause)) } else { Verdict::Refused }
    }

    /// Whether it would take room that a task which began earlier may be about to need.
    fn must_yield(&mut self, wish: &Wish, room: usize, now: impl Fn() -> i64) -> bool {
        let exceeds = |gathered, senior| gathered - senior + wish.bytes > (room + gathered) / 8;
        if wish.kind == Use::Passing || !exceeds(self.gathered, 0) {
            return false;
        }
        self.prune(now());
        let senior = self.gatherers.iter().min_by_key(|(_, it)| it.since);
        senior.is_some_and(|(thread, it)| {
            *thread != wish.claimant.thread && exceeds(self.gathered, it.bytes)
        })
    }

    fn prune(&mut self, now: i64) {
        self.gatherers.retain(|_, it| it.waiting.is_some() || now - it.latest < GRACE);
        (self.gathered, self.pruned) = (self.gatherers.values().map(|it| it.bytes).sum(), now);
    }

    fn grant(&mut self, wish: &mut Wish, drawn: usize, now: impl Fn() -> i64) -> Grant {
        let Wish { bytes, kind, claimant: Claimant { thread, reserve, .. }, .. } = *wish;
        self.serial += 1;
        (wish.has_paused, wish.held_since) = (false, None);
        wish.alone_at = if self.taken == 0 { self.serial } else { 0 };
        self.taken += bytes - drawn;
        self.reserves.get_mut(&reserve).into_iter().for_each(|it| it.left -= drawn);
        let mut grant = Grant {
            bytes,
            kind: Use::Lasting,
            drawn,
            reserve,
            thread,
            serial: self.serial,
            is_step: kind == Use::Lasting,
            is_turn: kind == Use::Turn,
        };
        self.in_turns += if grant.is_turn { bytes } else { 0 };
        if kind == Use::Passing {
            self.pass(&mut grant);
        } else if kind == Use::Lasting && bytes > drawn {
            let latest = now();
            if latest - self.pruned > GRACE {
                self.prune(latest);
            }
            let new = Gatherer { since: self.serial, bytes: 0, latest, waiting: None };
            let gatherer = self.gatherers.entry(thread).or_insert(new);
            (gatherer.bytes, gatherer.latest) = (gatherer.bytes + bytes, latest);
            self.gathered += bytes;
        }
        grant
    }

    fn join(&mut self, wish: &mut Wish) {
        if wish.place == 0 {
            self.places += 1;
            wish.place = FURTHER_BACK + self.places;
        }
        // It has had its turn, and those in line may be waiting for what its task holds.
        if wish.turned_down {
            wish.place %= FURTHER_BACK;
        }
        let Wish { ticket, bytes, turned_down, .. } = *wish;
        let is_held = wish.held_since.is_some();
        let before = self.line.insert(wish.place, Waiter { ticket, bytes, turned_down, is_held });
        self.held += usize::from(is_held);
        self.held -= usize::from(before.is_some_and(|it| it.is_held));
        self.note_waiting(wish, Some(ticket));
    }

    /// Takes it out of the line. Returns whether it was there.
    pub fn leave(&mut self, wish: &Wish) -> bool {
        if !wish.turned_down {
            self.drop_earmark(wish);
        }
        let Some(waiter) = self.line.remove(&wish.place) else { return false };
        self.held -= usize::from(waiter.is_held);
        self.note_waiting(wish, None);
        true
    }

    /// For a request that will not come back.
    pub fn forget(&mut self, wish: &mut Wish) -> bool {
        wish.turned_down = false;
        self.leave(wish)
    }

    fn drop_earmark(&mut self, wish: &Wish) {
        if self.earmark.owner == wish.place {
            self.earmark = Earmark::default();
        }
    }

    fn note_waiting(&mut self, wish: &Wish, ticket: Option<u64>) {
        self.gatherers
            .get_mut(&wish.claimant.thread)
            .into_iter()
            .for_each(|it| it.waiting = ticket);
    }

    /// The tickets of those whose turn may have come, after memory or a place has been given up.
    pub fn next_in_line(&self) -> impl Iterator<Item = u64> {
        let first = self.line.values().next().map(|it| it.ticket);
        let gathering = first.map(|_| self.gatherers.values().filter_map(|it| it.waiting));
        first.into_iter().chain(gathering.into_iter().flatten())
    }

    /// Adds bytes that only make a call faster, if nobody is likely to miss them.
    pub fn grow(&mut self, grant: &mut Grant, bytes: usize, budget: usize) -> bool {
        let is_passing = grant.kind == Use::Passing;
        let most = if is_passing { budget / 8 * 7 } else { budget / 16 };
        let is_spare = self.line.is_empty() && self.taken + bytes <= most;
        if is_spare {
            (grant.bytes, self.taken) = (grant.bytes + bytes, self.taken + bytes);
            self.passing += if is_passing { bytes } else { 0 };
        }
        is_spare
    }

    /// From now on only a call in flight holds this memory.
    pub fn pass(&mut self, grant: &mut Grant) {
        if std::mem::replace(&mut grant.kind, Use::Passing) != Use::Passing {
            self.passing += grant.bytes;
            if let Some(reserve) = self.reserves.get_mut(&grant.reserve) {
                reserve.passing += grant.drawn;
                self.passing -= grant.drawn;
            }
        }
    }

    pub fn give_back(&mut self, grant: &Grant) {
        let is_passing = grant.kind == Use::Passing;
        let mut freed = grant.bytes;
        if let Some(reserve) = self.reserves.get_mut(&grant.reserve) {
            (reserve.left, freed) = (reserve.left + grant.drawn, freed - grant.drawn);
            reserve.passing -= if is_passing { grant.drawn } else { 0 };
        }
        self.taken -= freed;
        self.in_turns -= if grant.is_turn { freed } else { 0 };
        self.passing -= if is_passing { freed } else { 0 };
        if is_passing && grant.serial < self.earmark.before {
            self.earmark.awaited = self.earmark.awaited.saturating_sub(freed);
            self.earmark.returned += freed;
        }
        if self
            .gatherers
            .get(&grant.thread)
            .is_some_and(|it| it.since <= grant.serial && grant.is_step)
        {
            self.gathered -= self.gatherers.remove(&grant.thread).map_or(0, |it| it.bytes);
        }
    }

    /// Lets the claimants with this number draw on a grant.
    pub fn open_reserve(&mut self, number: u64, grant: &Grant) {
        self.reserves.insert(number, Reserve { left: grant.bytes, passing: 0 });
    }

    /// Cuts the grant down to what nobody has drawn.
    pub fn close_reserve(&mut self, number: u64, grant: &mut Grant) {
        let Reserve { left, passing } = self.reserves.remove(&number).unwrap_or_default();
        self.in_turns -= if grant.is_turn { grant.bytes - left } else { 0 };
        (grant.bytes, grant.drawn) = (left, grant.drawn.min(left));
        self.passing += passing;
    }
}

impl Grant {
    /// Takes some of its bytes off as a grant of their own.
    pub fn split(&mut self, bytes: usize) -> Self {
        let part = Self { bytes, drawn: self.drawn.min(bytes), ..*self };
        (self.bytes, self.drawn) = (self.bytes - bytes, self.drawn - part.drawn);
        part
    }
}
