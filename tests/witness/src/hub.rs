//! Joins the witnesses inside a JVM's helper processes to the one in the JVM, which passes settings
//! on to them and adds up their counters. They talk in lines, over a socket that has no file.
//!
//! A helper that ends in good order leaves its last account, so what it still held is a leak.

use crate::hooks;
use crate::state::state;
use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::sync::{LazyLock, Mutex, OnceLock};

const KINDS: &str = "context queue program kernel buffer sub_buffer image sampler event map";
const COUNTERS: &str = "held created retained released calls calls_ever commands bytes.up bytes.down bytes.copied bytes.mapped memory memory.peak misuses fired malloc";
const TOPICS: [&str; 4] = ["held", "misuses", "calls", "fired"];

/// Counters by name, and topics by their name after a `#`.
type Account = HashMap<String, String>;

#[derive(Default)]
struct Hub {
    helpers: Vec<(BufReader<UnixStream>, Account)>,
    ended: Vec<Account>,
    /// The settings for a helper that starts now, each with whether it is for the first one alone.
    standing: Vec<(String, bool)>,
}

static HUB: LazyLock<Mutex<Hub>> = LazyLock::new(Mutex::default);
static LISTENING: OnceLock<()> = OnceLock::new();
static LINK: OnceLock<Mutex<UnixStream>> = OnceLock::new();

fn address(process: u32) -> SocketAddr {
    SocketAddr::from_abstract_name(format!("kernelbind-witness-{process}"))
        .expect("the name is short")
}

pub fn listen() {
    let Ok(listener) = UnixListener::bind_addr(&address(std::process::id())) else { return };
    LISTENING.get_or_init(|| ());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut hub = HUB.lock().unwrap();
            let settings: Vec<_> =
                hub.standing.iter().map(|(setting, _)| setting.as_str()).collect();
            _ = writeln!(stream, "{}", settings.join(";"));
            hub.standing.retain(|(_, once)| !once);
            hub.helpers.push((BufReader::new(stream), Account::new()));
        }
    });
}

pub fn join_if_helper() {
    let is_helper =
        std::fs::read("/proc/self/cmdline").is_ok_and(|it| it.starts_with(b"kernelbind-helper\0"));
    let hub = address(std::os::unix::process::parent_id());
    let Some(stream) = is_helper.then(|| UnixStream::connect_addr(&hub).ok()).flatten() else {
        return;
    };
    let mut lines = BufReader::new(stream.try_clone().unwrap()).lines().map_while(Result::ok);
    _ = state().configure(&lines.next().unwrap_or_default());
    LINK.get_or_init(|| Mutex::new(stream));
    extern "C" fn last_account() {
        report("last");
    }
    unsafe extern "C" {
        safe fn at_quick_exit(handler: extern "C" fn()) -> i32;
    }
    at_quick_exit(last_account);
    std::thread::spawn(move || {
        for settings in lines {
            _ = state().configure(&settings);
            report("now");
        }
    });
}

fn report(when: &str) {
    let by_kind = ["held", "created", "retained", "released"]
        .into_iter()
        .flat_map(|name| KINDS.split(' ').map(move |kind| format!("{name}.{kind}")));
    let calls = hooks::all().map(|hook| format!("calls.{}", hook.name));
    let names = COUNTERS.split(' ').map(str::to_owned).chain(by_kind).chain(calls);
    let state = state();
    let mut fields: Vec<_> =
        names.map(|name| format!("{name}={}", state.count(&name).unwrap_or(0))).collect();
    fields.extend(TOPICS.map(|topic| {
        format!("#{topic}={}", state.text(topic).unwrap_or_default().replace('\n', "\r"))
    }));
    drop(state);
    _ = LINK.get().map(|link| {
        link.lock().unwrap().write_all(format!("when={when}\t{}\n", fields.join("\t")).as_bytes())
    });
}

impl Hub {
    /// Sends settings to every helper, and takes its account.
    fn poll(&mut self, settings: &str) {
        for (mut link, earlier) in std::mem::take(&mut self.helpers) {
            let mut line = String::new();
            _ = link.get_mut().write_all(format!("{settings}\n").as_bytes());
            _ = link.read_line(&mut line);
            let fields =
                line.trim_end_matches('\n').split('\t').filter_map(|field| field.split_once('='));
            let account: Account =
                fields.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
            match account.get("when").map(String::as_str) {
                Some("now") => self.helpers.push((link, account)),
                Some(_) => self.ended.push(account),
                // What a helper held when it was killed has gone with it.
                None => self
                    .ended
                    .push(earlier.into_iter().filter(|(name, _)| !name.contains("held")).collect()),
            }
        }
        self.ended
            .iter_mut()
            .for_each(|account| account.retain(|name, _| name != "malloc" && name != "memory"));
    }

    fn remember(&mut self, setting: &str) {
        let is_fault = |setting: &str| {
            ["fail", "lose", "memory=", "lazy_memory"].iter().any(|it| setting.starts_with(it))
        };
        let mut forget = |stale: fn(&str) -> bool| {
            self.ended.iter_mut().for_each(|account| account.retain(|name, _| !stale(name)))
        };
        match setting {
            "reset" => {
                forget(|name| !["held", "misuses", "calls_ever"].iter().any(|it| name.contains(it)))
            }
            "forgive" => forget(|name| name.contains("held") || name.contains("misuses")),
            "clear" => {
                forget(|name| name.contains("fired"));
                self.standing.retain(|(setting, _)| !is_fault(setting));
            }
            "honest" => self.standing.retain(|(setting, _)| is_fault(setting)),
            _ if setting.starts_with("lose=")
                || setting.contains("once") && !self.helpers.is_empty() => {}
            _ => self.standing.push((setting.to_owned(), setting.contains("once"))),
        }
    }

    fn values(&mut self, name: &str) -> Vec<String> {
        self.poll("");
        let accounts = self.helpers.iter().map(|(_, account)| account).chain(&self.ended);
        accounts.filter_map(|account| account.get(name).cloned()).collect()
    }
}

pub fn configure(settings: &str) -> Result<(), String> {
    state().configure(settings)?;
    let mut hub = HUB.lock().unwrap();
    hub.poll(settings);
    if LISTENING.get().is_some() {
        settings.split(';').map(str::trim).for_each(|setting| hub.remember(setting));
    }
    Ok(())
}

pub fn count(counter: &str) -> Option<u64> {
    let own = state().count(counter)?;
    Some(
        own + HUB
            .lock()
            .unwrap()
            .values(counter)
            .iter()
            .filter_map(|it| it.parse::<u64>().ok())
            .sum::<u64>(),
    )
}

pub fn text(topic: &str) -> Option<String> {
    let mut texts = vec![state().text(topic)?];
    texts.extend(HUB.lock().unwrap().values(&format!("#{topic}")));
    texts.retain(|text| !text.is_empty());
    Some(texts.join("\n").replace('\r', "\n"))
}
