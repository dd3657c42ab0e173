//! A helper's process, from its start to the reason for its end.

use super::messages::Setup;
use super::os::{self, Child, Segment};
use super::server::{BUILD_OVERRAN, KERNEL_OVERRAN, LANE_DAMAGED};
use kernelbind_runtime::Message;
use parking_lot::Mutex;
use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, PipeWriter, Read, Write};
use std::process::ExitStatus;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

const OUTPUT_KEPT: usize = 2000;
/// What it printed longer before its end than this has nothing to do with that.
const OUTPUT_MATTERS: Duration = Duration::from_secs(1);
pub const DAMAGED: &str = "the memory that it shares with the JVM was overwritten";

pub struct Process {
    child: Mutex<Child>,
    pub id: u32,
    input: Mutex<Option<PipeWriter>>,
    pub limit: Duration,
    /// The kernels of the calls and jobs in flight, once for each.
    pub kernels: Mutex<Vec<Arc<str>>>,
    /// Why it has ended, or is being ended.
    cause: OnceLock<String>,
    /// The same, once it is gone.
    gone: OnceLock<()>,
}

impl Process {
    pub fn start(library: &[u8], device: usize, limit: Duration) -> io::Result<Arc<Self>> {
        let ((their_input, mut input), (errors, their_errors)) = (io::pipe()?, io::pipe()?);
        let key = RandomState::new().hash_one(0) as u32 | 1;
        input.write_all(&Setup { device, limit_millis: limit.as_millis() as u64, key }.encode())?;
        let child = os::spawn(library, their_input, their_errors)?;
        let (id, child, input) = (child.id(), Mutex::new(child), Mutex::new(Some(input)));
        let (kernels, cause, gone) = Default::default();
        let process = Arc::new(Self { child, id, input, limit, kernels, cause, gone });
        let watched = process.clone();
        let thread = std::thread::Builder::new().name("kernelbind-helper".into());
        if let Err(error) = thread.spawn(move || watched.watch(errors, key)) {
            process.reap();
            return Err(error);
        }
        Ok(process)
    }

    /// Passes on what the helper prints, as a driver in this process would print it.
    fn watch(&self, mut errors: impl Read, key: u32) {
        let (mut output, mut buffer, mut latest) = (Vec::new(), [0; 4096], Instant::now());
        loop {
            match errors.read(&mut buffer) {
                Ok(count @ 1..) => {
                    _ = io::stderr().write_all(&buffer[..count]);
                    latest = Instant::now();
                    output.extend(&buffer[..count]);
                    output.drain(..output.len().saturating_sub(OUTPUT_KEPT));
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                _ => break,
            }
        }
        drop(errors);
        let how = match self.reap() {
            Some(status) if status.code() == Some(KERNEL_OVERRAN) => {
                format!("a kernel ran for more than its limit of {:?}", self.limit)
            }
            Some(status) if status.code() == Some(BUILD_OVERRAN) => {
                format!("a build ran for more than its limit of {:?}", self.limit)
            }
            Some(status) if status.code() == Some(LANE_DAMAGED) => DAMAGED.to_owned(),
            Some(status) => format!("it died with {status}"),
            None => "it died".to_owned(),
        };
        Segment::sweep(key);
        let output = String::from_utf8_lossy(&output);
        let output = if output.trim().is_empty() || latest.elapsed() > OUTPUT_MATTERS {
            String::new()
        } else {
            format!(". Its last output: {}", output.trim())
        };
        self.cause.get_or_init(|| self.with_kernels(&how) + &output);
        self.gone.get_or_init(|| ());
    }

    fn reap(&self) -> Option<ExitStatus> {
        let mut child = self.child.lock();
        _ = child.kill();
        self.input.lock().take();
        child.wait().ok()
    }

    fn with_kernels(&self, how: &str) -> String {
        let names: BTreeSet<_> = self.kernels.lock().iter().cloned().collect();
        if names.is_empty() {
            how.to_owned()
        } else {
            format!("{how}, while it ran {}", Vec::from_iter(names).join(", "))
        }
    }

    pub fn announce(&self, message: &impl Message) {
        // If this fails the helper is dead, which the wait for its answer finds.
        _ = self.input.lock().as_mut().map(|input| input.write_all(&message.encode()));
    }

    pub fn cause(&self) -> Option<&str> {
        self.cause.get().map(String::as_str)
    }

    pub fn is_gone(&self) -> bool {
        self.gone.get().is_some()
    }

    pub fn kill(&self, why: &str) {
        self.cause.get_or_init(|| self.with_kernels(why));
        // Whoever has the lock has killed it, and may wait for it for any time.
        _ = self.child.try_lock().map(|mut child| child.kill());
        // A JVM that has given up root can end a helper from before that only in this way.
        self.input.lock().take();
    }

    /// Lets it end by itself, as it does when the JVM dies, and waits for a moment.
    pub fn dismiss(&self) {
        self.input.lock().take();
        self.await_end();
    }

    /// A process that is stuck in a driver may take any time to go, and then nobody waits for it.
    pub fn await_end(&self) {
        let start = Instant::now();
        while !self.is_gone() && start.elapsed() < Duration::from_secs(2) {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}
