//! Points one library's calls to an imported function somewhere else, by rewriting its global
//! offset table. The rest of the process keeps the real function.

use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::library::Pinned;

/// The relocations that fill a table slot with a function's address: `GLOB_DAT` and `JUMP_SLOT`.
const SLOT_KINDS: &[u32] = if cfg!(target_arch = "x86_64") {
    &[6, 7]
} else if cfg!(target_arch = "aarch64") {
    &[1025, 1026]
} else {
    &[]
};

const DT_PLTRELSZ: usize = 2;
pub const DT_STRTAB: usize = 5;
const DT_SYMTAB: usize = 6;
const DT_RELA: usize = 7;
const DT_RELASZ: usize = 8;
const DT_JMPREL: usize = 23;

#[repr(C)]
struct Relocation {
    offset: u64,
    info: u64,
    addend: i64,
}

impl Pinned {
    /// Makes this library call `stub` in place of the function `name`.
    ///
    /// If the import was already bound, its target is stored in `former` first. A stub that goes
    /// on to that target coexists with whoever redirected the import before.
    ///
    /// # Safety
    /// `stub` must have the signature of `name` and stay loaded for the life of the process.
    pub unsafe fn redirect(&self, name: &CStr, stub: *const (), former: Option<&AtomicUsize>) {
        for address in self.slots(name) {
            // SAFETY: a table slot is an aligned word, mapped for as long as the library is.
            let slot = unsafe { AtomicUsize::from_ptr(address as *mut usize) };
            // SAFETY: `slot` is that word; a plain read also works on a read-only page.
            let target = unsafe { slot.as_ptr().read_volatile() };
            // An import that is not bound yet points back into its library, at the resolver.
            if let Some(former) = former
                && target != stub as usize
                && !self.contains(target)
            {
                former.store(target, Ordering::Release);
            }
            self.while_writable(address, || slot.store(stub as usize, Ordering::Release));
        }
    }

    fn slots(&self, name: &CStr) -> Vec<usize> {
        if SLOT_KINDS.is_empty() {
            return Vec::new();
        }
        let (Some(symbols), Some(strings)) = (self.table(DT_SYMTAB), self.table(DT_STRTAB)) else {
            return Vec::new();
        };
        let imports_name = |it: &&Relocation| {
            // SAFETY: the linker has followed the same indices to load the library.
            SLOT_KINDS.contains(&(it.info as u32))
                && name
                    == unsafe {
                        let symbol =
                            &*(symbols as *const libc::Elf64_Sym).add((it.info >> 32) as usize);
                        CStr::from_ptr((strings + symbol.st_name as usize) as *const c_char)
                    }
        };
        [(DT_JMPREL, DT_PLTRELSZ), (DT_RELA, DT_RELASZ)]
            .into_iter()
            .filter_map(|(start, size)| Some((self.table(start)?, self.dynamic(size)?)))
            // SAFETY: the dynamic section gives the place and the size of a mapped, constant table.
            .flat_map(|(start, size)| unsafe {
                std::slice::from_raw_parts(
                    start as *const Relocation,
                    size / size_of::<Relocation>(),
                )
            })
            .filter(imports_name)
            .map(|it| self.base + it.offset as usize)
            .collect()
    }

    /// The value of an entry in the dynamic section.
    pub fn dynamic(&self, tag: usize) -> Option<usize> {
        let span = &self.segments.iter().find(|it| it.kind == libc::PT_DYNAMIC)?.span;
        // SAFETY: the segment is mapped, holds pairs of words, and is constant once loaded.
        let entries = unsafe {
            let start = (self.base + span.start) as *const [usize; 2];
            std::slice::from_raw_parts(start, span.len() / size_of::<[usize; 2]>())
        };
        entries.iter().take_while(|it| it[0] != 0).find(|it| it[0] == tag).map(|it| it[1])
    }

    /// The address of a table. glibc has added the base to the entry already, and musl has not.
    pub fn table(&self, tag: usize) -> Option<usize> {
        self.dynamic(tag).map(|at| if self.contains(at) { at } else { self.base + at })
    }

    /// Runs `write` with the page of `address` writable, or not at all if the system forbids that.
    fn while_writable(&self, address: usize, write: impl FnOnce()) {
        // SAFETY: `sysconf` has no preconditions.
        let size = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        let page_of = |address: usize| address & !(size - 1);
        let page = page_of(address);
        // The linker rounds both ends down when it seals the relocated data.
        let sealed = self.segments.iter().any(|it| {
            it.kind == libc::PT_GNU_RELRO
                && (page_of(self.base + it.span.start)..page_of(self.base + it.span.end))
                    .contains(&page)
        });
        // SAFETY: the page holds the library's data, and stays readable throughout.
        let protect = |access| unsafe { libc::mprotect(page as *mut c_void, size, access) == 0 };
        // A profiler that has unsealed the page for hooks of its own expects it to stay so.
        if !sealed || is_writable(page) {
            write();
        } else if protect(libc::PROT_READ | libc::PROT_WRITE) {
            write();
            protect(libc::PROT_READ);
        } else {
            log::warn!("cannot redirect an import of {}", self.path().display());
        }
    }
}

fn is_writable(address: usize) -> bool {
    let maps = std::fs::read("/proc/self/maps").unwrap_or_default();
    let holds = |line: &str| {
        let (range, access) = line.split_once(' ')?;
        let (start, end) = range.split_once('-')?;
        let [start, end] = [start, end].map(|it| usize::from_str_radix(it, 16).ok());
        (start?..end?).contains(&address).then(|| access.starts_with("rw"))
    };
    String::from_utf8_lossy(&maps).lines().find_map(holds).unwrap_or(false)
}

#[cfg(test)]
mod tests {
    use super::is_writable;
    use crate::library::Library;

    #[test]
    fn a_page_keeps_the_protection_that_it_had() {
        let library =
            Library::containing(libc::getpid as *const () as usize).unwrap().pin().unwrap();
        let sealed = library.segments.iter().find(|it| it.kind == libc::PT_GNU_RELRO).unwrap();
        // SAFETY: `sysconf` has no preconditions.
        let size = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        let page = (library.base + sealed.span.start) & !(size - 1);
        for access in [libc::PROT_READ | libc::PROT_WRITE, libc::PROT_READ] {
            // SAFETY: the page stays readable, and ends as it began.
            assert_eq!(unsafe { libc::mprotect(page as *mut _, size, access) }, 0);
            library.while_writable(page, || assert!(is_writable(page)));
            assert_eq!(is_writable(page), access != libc::PROT_READ);
        }
    }
}
