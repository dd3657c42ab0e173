//! The C interface through which tests drive the witness.
//!
//! ```c
//! int32_t witness_set(const char *settings);   // 0, or -1 with the reason on stderr
//! int64_t witness_count(const char *counter);  // -1 if there is no such counter
//! size_t  witness_text(const char *topic, char *to, size_t size);  // as snprintf
//! ```
//!
//! Settings are separated by `;`. The variable `WITNESS` holds those that apply from the start.
//!
//! | Setting | Effect |
//! |---|---|
//! | `fail=N,STATUS,once\|onward[,FUNCTION]` | The Nth call from now returns the status. A release happens all the same. A wait that fails `once` does not wait; one that fails `onward` does. |
//! | `fail_command=N,STATUS,once\|onward[,FUNCTION]` | The Nth command is skipped and its event ends with the status, as do those that list that event. Maps, unmaps and barriers still happen. A command that blocks or has no event returns the status. |
//! | `fail_releases=STATUS` | Every release happens, and reports the status. |
//! | `hang=FUNCTION` | The function never returns, and after it no other does. |
//! | `lose=STATUS`, `lose_at=N,STATUS,once[,FUNCTION]` | Now, or at the Nth call, every existing object starts to fail for good. |
//! | `memory=BYTES`, `lazy_memory=BYTES` | Buffers and images beyond that total fail at creation, or at first use. |
//! | `clear` | Ends all the faults above. What is lost stays lost. |
//! | `no_platforms`, `decoy=empty\|failing` | Hides every platform, or lists a useless one first. |
//! | `version=1.1`, `name=TEXT`, `gpu`, `no_fp64`, `no_images` | Misreports devices. `gpu` also denies unified memory. |
//! | `work_group=N`, `kernel_work_group=N`, `local_memory=N`, `global_memory=N`, `allocation=N` | Lowers a limit. Work-group and allocation limits are enforced too. |
//! | `no_subnormals`, `no_exact_division` | Denies that ability of floats. Without subnormals, builds are told to take them for zero. |
//! | `nv_buffers` | Offers `cl_nv_create_buffer` on any driver. |
//! | `stated_work_group=N` | Lowers the device's limit, but not its kernels'. |
//! | `tick=N` | Gives events' times in ticks of so many nanoseconds. |
//! | `no_argument_info` | Describes no kernel's parameters. |
//! | `lasting_options` | Applies a build's `-w` or `-Werror` to every later build. |
//! | `platform=TEXT` | Renames the platform, by which Kernelbind knows a driver. |
//! | `caching` | Keeps a copy of the host memory under each buffer, as OpenCL allows. |
//! | `il_extension` | Offers `cl_khr_il_program`, and takes SPIR-V only through that, if the driver takes it at all. |
//! | `at_exit=TEXT` | Prints the text from an exit handler, as another library might. |
//! | `hold_stdin` | Locks C's `stdin` for good, as a thread that sits in `getchar` does. |
//! | `user=ID` | Gives up root, as a launcher of services does. |
//! | `only=INDEX` | Misreports that device alone. |
//! | `honest` | Ends all misreporting. |
//! | `reset` | Zeroes the counts of calls, commands, bytes, creations, retains and releases. |
//! | `forgive` | Forgets the misuses, and stops counting what is held now. |
//!
//! Counters: `held`, `created`, `retained` and `released`, alone or with `.KIND` (`context`, `queue`,
//! `program`, `kernel`, `buffer`, `sub_buffer`, `image`, `sampler`, `event`, `map`); `calls`,
//! `calls.FUNCTION`, `calls_ever`, `commands`; `bytes.up`, `bytes.down`, `bytes.copied`,
//! `bytes.mapped`; `memory`, `memory.peak`; `misuses`; `fired` (1 if a fault has struck since
//! `clear`); `malloc` (the bytes that the process has in use).
//!
//! Topics: `held`, `misuses`, `calls`, and `fired` (the first function that was failed).

use std::ffi::{CStr, c_char};
use std::str::FromStr;

use crate::cl::{self, Status};
use crate::disguise::{Decoy, Disguise};
use crate::faults::{Refusal, Trigger};
use crate::hooks;
use crate::ledger::{Kind, Tally};
use crate::neighbour;
use crate::state::{State, state};

impl State {
    pub fn configure(&mut self, settings: &str) -> Result<(), String> {
        for setting in settings.split(';').map(str::trim).filter(|it| !it.is_empty()) {
            let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
            self.set(name, value)
                .ok_or_else(|| format!("the witness does not understand `{setting}`"))?;
        }
        Ok(())
    }

    fn set(&mut self, name: &str, value: &str) -> Option<()> {
        let (faults, disguise) = (&mut self.faults, &mut self.disguise);
        match (name, value) {
            ("fail", _) => faults.calls.push(trigger(value)?),
            ("fail_command", _) => faults.commands.push(trigger(value)?),
            ("fail_releases", _) => faults.releases = Some(error(value)?),
            ("hang", _) => faults.hangs = Some(hooks::named(value)?),
            ("lose", _) => self.lose_device(error(value)?),
            ("lose_at", _) => faults.losses.push(trigger(value)?),
            ("memory", _) => (faults.capacity, faults.lazy) = (Some(number(value)?), false),
            ("lazy_memory", _) => (faults.capacity, faults.lazy) = (Some(number(value)?), true),
            ("clear", "") => (self.faults, self.failed) = Default::default(),
            ("no_platforms", "") => disguise.no_platforms = true,
            ("decoy", "empty") => disguise.decoy = Some(Decoy::Empty),
            ("decoy", "failing") => disguise.decoy = Some(Decoy::Failing),
            ("version", _) => disguise.version = Some(value.into()),
            ("name", _) => disguise.name = Some(value.into()),
            ("platform", _) => disguise.platform = Some(value.into()),
            ("caching", "") => disguise.caching = true,
            ("no_argument_info", "") => disguise.no_argument_info = true,
            ("lasting_options", "") => disguise.lasting_options = Some(Default::default()),
            ("tick", _) => disguise.tick = Some(number(value)?),
            ("stated_work_group", _) => disguise.stated_work_group = Some(number(value)?),
            ("il_extension", "") => disguise.il_extension = true,
            ("gpu", "") => disguise.gpu = true,
            ("no_fp64", "") => disguise.no_fp64 = true,
            ("no_subnormals", "") => disguise.denied_to_floats |= cl::FP_DENORM,
            ("no_exact_division", "") => {
                disguise.denied_to_floats |= cl::FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
            }
            ("no_images", "") => disguise.no_images = true,
            ("nv_buffers", "") => disguise.nv_buffers = true,
            ("work_group", _) => disguise.work_group = Some(number(value)?),
            ("kernel_work_group", _) => disguise.kernel_work_group = Some(number(value)?),
            ("local_memory", _) => disguise.local_memory = Some(number(value)?),
            ("global_memory", _) => disguise.global_memory = Some(number(value)?),
            ("allocation", _) => disguise.allocation = Some(number(value)?),
            ("at_exit", _) => neighbour::print_at_exit(value)?,
            ("hold_stdin", "") => neighbour::hold_stdin(),
            ("user", _) => neighbour::become_user(number(value)?)?,
            ("only", _) => disguise.only = Some(number(value)?),
            ("honest", "") => {
                *disguise = Disguise { devices: disguise.devices.clone(), ..Disguise::default() }
            }
            ("reset", "") => {
                (self.calls, self.commands, self.traffic, self.ledger.tallies) = Default::default();
                self.ledger.peak_memory = self.ledger.memory;
            }
            ("forgive", "") => {
                (self.ledger.misuses, self.ledger.examples) = Default::default();
                self.ledger.objects.values_mut().for_each(|it| it.forgiven = true);
            }
            _ => return None,
        }
        Some(())
    }

    pub fn count(&self, counter: &str) -> Option<u64> {
        let (name, part) = counter.split_once('.').unwrap_or((counter, ""));
        let kind = Kind::named(part);
        let by_kind = part.is_empty() || kind.is_some();
        let tally = |field: fn(&Tally) -> u64| match kind {
            Some(kind) => field(&self.ledger.tallies[kind as usize]),
            None => self.ledger.tallies.iter().map(field).sum(),
        };
        Some(match (name, part) {
            ("held", _) if by_kind => {
                let held = self.ledger.held().into_iter();
                held.filter(|((it, _), _)| kind.is_none_or(|kind| kind == *it)).map(|it| it.1).sum()
            }
            ("created", _) if by_kind => tally(|it| it.created),
            ("retained", _) if by_kind => tally(|it| it.retained),
            ("released", _) if by_kind => tally(|it| it.released),
            ("calls", "") => self.calls.values().sum(),
            ("calls", _) => self.calls.get(hooks::named(part)?).copied().unwrap_or(0),
            ("calls_ever", "") => self.calls_ever,
            ("commands", "") => self.commands,
            ("bytes", "up") => self.traffic.up,
            ("bytes", "down") => self.traffic.down,
            ("bytes", "copied") => self.traffic.copied,
            ("bytes", "mapped") => self.traffic.mapped,
            ("memory", "") => self.ledger.memory,
            ("memory", "peak") => self.ledger.peak_memory,
            ("misuses", "") => self.ledger.misuses,
            ("fired", "") => self.failed.is_some().into(),
            ("malloc", "") => malloc_in_use()?,
            _ => return None,
        })
    }

    pub fn text(&self, topic: &str) -> Option<String> {
        let lines: Vec<String> = match topic {
            "held" => {
                let held = self.ledger.held().into_iter();
                held.map(|((kind, maker), count)| format!("{count} {} ({maker})", kind.name()))
                    .collect()
            }
            "misuses" => self.ledger.examples.clone(),
            "calls" => self.calls.iter().map(|(name, count)| format!("{count} {name}")).collect(),
            "fired" => self.failed.iter().map(|it| it.to_string()).collect(),
            _ => return None,
        };
        Some(lines.join("\n"))
    }
}

fn number<T: FromStr>(text: &str) -> Option<T> {
    text.parse().ok()
}

fn error(text: &str) -> Option<Status> {
    number(text).filter(|&status| status < 0)
}

fn trigger(text: &str) -> Option<Trigger> {
    let mut parts = text.splitn(4, ',');
    let passes = number::<u64>(parts.next()?)?.checked_sub(1)?;
    let status = error(parts.next()?)?;
    let lasting = match parts.next()? {
        "once" => false,
        "onward" => true,
        _ => return None,
    };
    let function = match parts.next() {
        Some(name) => Some(hooks::named(name)?),
        None => None,
    };
    Some(Trigger { passes: Some(passes), refusal: Refusal { status, lasting }, function })
}

/// `mallinfo2` is looked up at run time because it needs glibc 2.33.
fn malloc_in_use() -> Option<u64> {
    #[repr(C)]
    struct Mallinfo2([usize; 10]);
    const MAPPED: usize = 4;
    const ALLOCATED: usize = 7;
    // SAFETY: the function takes nothing and returns ten `size_t`s.
    let Mallinfo2(fields) = unsafe {
        let function = libc::dlsym(libc::RTLD_DEFAULT, c"mallinfo2".as_ptr());
        std::mem::transmute::<*mut libc::c_void, Option<extern "C" fn() -> Mallinfo2>>(function)?()
    };
    Some((fields[MAPPED] + fields[ALLOCATED]) as u64)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn witness_set(settings: *const c_char) -> i32 {
    // SAFETY: the caller passes a C string.
    let settings = unsafe { CStr::from_ptr(settings) }.to_string_lossy();
    state().configure(&settings).inspect_err(|problem| eprintln!("{problem}")).map_or(-1, |()| 0)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn witness_count(counter: *const c_char) -> i64 {
    // SAFETY: the caller passes a C string.
    let counter = unsafe { CStr::from_ptr(counter) }.to_string_lossy();
    state().count(&counter).map_or(-1, |count| count as i64)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn witness_text(topic: *const c_char, to: *mut u8, size: usize) -> usize {
    // SAFETY: the caller passes a C string.
    let topic = unsafe { CStr::from_ptr(topic) }.to_string_lossy();
    let text =
        state().text(&topic).unwrap_or_else(|| format!("the witness has no topic `{topic}`"));
    if let Some(room) = size.checked_sub(1) {
        let length = text.len().min(room);
        // SAFETY: the caller has room for `size` bytes.
        unsafe {
            to.copy_from(text.as_ptr(), length);
            to.add(length).write(0);
        }
    }
    text.len()
}
