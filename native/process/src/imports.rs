//! Points one library's calls to an imported function somewhere else, by rewriting its global
//! offset table. The rest of the process keeps the real function.

use std::ffi::{CStr, c_void};
use std::sync::atomic::{AtomicUsize, Ordering};

use elf::dynamic::DynamicTable;
use elf::endian::NativeEndian;
use elf::file::Class::ELF64;
use elf::relocation::RelaIterator;
use elf::string_table::StringTable;
use elf::{abi, symbol::SymbolTable};

use crate::library::{Pinned, Segment};

/// The relocations that fill a table slot with a function's address.
const SLOT_KINDS: &[u32] = if cfg!(target_arch = "x86_64") {
    &[abi::R_X86_64_GLOB_DAT, abi::R_X86_64_JUMP_SLOT]
} else if cfg!(target_arch = "aarch64") {
    &[abi::R_AARCH64_GLOB_DAT, abi::R_AARCH64_JUMP_SLOT]
} else {
    &[]
};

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
        let table = |tag| self.table(tag).unwrap_or_default();
        let symbols = SymbolTable::new(NativeEndian, ELF64, table(abi::DT_SYMTAB));
        let names = StringTable::new(table(abi::DT_STRTAB));
        let name_of = |symbol| names.get_raw(symbols.get(symbol as usize)?.st_name as usize);
        [(abi::DT_JMPREL, abi::DT_PLTRELSZ), (abi::DT_RELA, abi::DT_RELASZ)]
            .into_iter()
            .filter_map(|(start, size)| table(start).get(..self.dynamic(size)?))
            .flat_map(|bytes| RelaIterator::new(NativeEndian, ELF64, bytes))
            .filter(|it| SLOT_KINDS.contains(&it.r_type))
            .filter(|it| name_of(it.r_sym).is_ok_and(|found| found == name.to_bytes()))
            .map(|it| self.base + it.r_offset as usize)
            .collect()
    }

    /// The value of an entry in the dynamic section.
    pub fn dynamic(&self, tag: i64) -> Option<usize> {
        let section = self.segments.iter().find(|it| it.kind == libc::PT_DYNAMIC)?;
        let entries = DynamicTable::new(NativeEndian, ELF64, self.bytes(section));
        let mut entries = entries.iter().take_while(|it| it.d_tag != abi::DT_NULL);
        entries.find(|it| it.d_tag == tag).map(|it| it.d_val() as usize)
    }

    /// The table that an entry in the dynamic section points to, and the rest of its segment.
    pub fn table(&self, tag: i64) -> Option<&[u8]> {
        // glibc has added the base to the entry already, and musl has not.
        let at = self.dynamic(tag).map(|at| if self.contains(at) { at - self.base } else { at })?;
        let holder =
            self.segments.iter().find(|it| it.kind == libc::PT_LOAD && it.span.contains(&at))?;
        self.bytes(holder).get(at - holder.span.start..)
    }

    fn bytes(&self, segment: &Segment) -> &[u8] {
        let start = (self.base + segment.span.start) as *const u8;
        // SAFETY: the library stays mapped, and the linker's tables are constant once it is loaded.
        unsafe { std::slice::from_raw_parts(start, segment.span.len()) }
    }

    /// Runs `write` with the page of `address` writable, or not at all if the system forbids that.
    pub fn while_writable(&self, address: usize, write: impl FnOnce()) {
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
