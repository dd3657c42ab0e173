//! The shared libraries in this process, as the dynamic linker lists them.

use std::ffi::{CStr, CString, OsStr, c_int, c_void};
use std::ops::{Deref, Range};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// An ELF program header. Its addresses count from the library's base.
#[derive(Clone, PartialEq)]
pub struct Segment {
    pub kind: u32,
    flags: u32,
    pub span: Range<usize>,
}

/// A library that was loaded when it was listed. It may be half loaded, or gone by now.
#[derive(Clone)]
pub struct Library {
    name: CString,
    pub base: usize,
    pub segments: Vec<Segment>,
}

/// A library that is fully loaded and will never be unloaded.
pub struct Pinned {
    library: Library,
    handle: *mut c_void,
}

impl Library {
    /// Every library that `wanted` accepts, oldest first. None is unloaded while `wanted` runs.
    pub fn matching(mut wanted: impl FnMut(&Library) -> bool) -> Vec<Library> {
        type Visit<'a> = &'a mut dyn FnMut(Library);

        unsafe extern "C" fn each(
            info: *mut libc::dl_phdr_info,
            _: usize,
            visit: *mut c_void,
        ) -> c_int {
            // SAFETY: the linker passes a valid record, and `visit` is the closure given below.
            unsafe { (*visit.cast::<Visit>())(Library::described_by(&*info)) };
            0
        }

        let mut found = Vec::new();
        let mut visit: Visit = &mut |library| {
            if wanted(&library) {
                found.push(library);
            }
        };
        // SAFETY: `visit` outlives the iteration and has the type that `each` expects.
        unsafe { libc::dl_iterate_phdr(Some(each), (&raw mut visit).cast()) };
        found
    }

    /// The library that `address` lies in.
    pub fn containing(address: usize) -> Option<Library> {
        Self::matching(|library| library.contains(address)).pop()
    }

    /// The JVM's own library.
    pub fn jvm() -> Option<Pinned> {
        Self::matching(|library| library.is_named("libjvm.so")).pop()?.pin()
    }

    /// # Safety
    /// `info` must come from a `dl_iterate_phdr` that is still running.
    unsafe fn described_by(info: &libc::dl_phdr_info) -> Library {
        // SAFETY: the linker keeps the name and the headers valid during the iteration.
        let (name, headers) = unsafe {
            (
                if info.dlpi_name.is_null() { c"" } else { CStr::from_ptr(info.dlpi_name) },
                std::slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into()),
            )
        };
        let segments = headers.iter().map(|header| Segment {
            kind: header.p_type,
            flags: header.p_flags,
            span: header.p_vaddr as usize..(header.p_vaddr + header.p_memsz) as usize,
        });
        Library {
            name: name.to_owned(),
            base: info.dlpi_addr as usize,
            segments: segments.collect(),
        }
    }

    pub fn path(&self) -> &Path {
        Path::new(OsStr::from_bytes(self.name.to_bytes()))
    }

    /// Whether the file's name starts with `prefix`.
    pub fn is_named(&self, prefix: &str) -> bool {
        self.path().file_name().is_some_and(|name| name.as_bytes().starts_with(prefix.as_bytes()))
    }

    pub fn contains(&self, address: usize) -> bool {
        let offset = address.wrapping_sub(self.base);
        self.segments.iter().any(|it| it.kind == libc::PT_LOAD && it.span.contains(&offset))
    }

    /// The libraries whose code and constants equal this one's, itself included, oldest first.
    ///
    /// Comparing the bytes tells builds apart whether or not the linker gave them a build id.
    /// Call it only on the library that is running, which cannot be unloaded meanwhile.
    pub fn copies(&self) -> Vec<Library> {
        let constant = |it: &&Segment| {
            it.kind == libc::PT_LOAD && it.flags & (libc::PF_R | libc::PF_W) == libc::PF_R
        };
        Self::matching(|other| {
            let same = |it: &Segment| {
                // SAFETY: both libraries map this segment for reading, and nobody writes to it.
                let bytes = |base: usize| unsafe {
                    std::slice::from_raw_parts((base + it.span.start) as *const u8, it.span.len())
                };
                bytes(self.base) == bytes(other.base)
            };
            other.base == self.base
                || other.segments == self.segments
                    && self.segments.iter().filter(constant).all(same)
        })
    }

    /// Waits until the library is fully loaded and keeps it so. `None` if it has gone.
    pub fn pin(self) -> Option<Pinned> {
        let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE;
        // SAFETY: the name is a C string, and `RTLD_NOLOAD` runs no code.
        let handle = unsafe { libc::dlopen(self.name.as_ptr(), flags) };
        if handle.is_null() {
            return None;
        }
        // It may have been unloaded and loaded at another address since it was listed.
        let library = Self::matching(|now| now.name == self.name && now.base == self.base).pop()?;
        Some(Pinned { library, handle })
    }
}

impl Pinned {
    /// The address of an exported symbol.
    pub fn symbol(&self, name: &CStr) -> Option<usize> {
        // SAFETY: the handle is never closed, and the name is a C string.
        let address = unsafe { libc::dlsym(self.handle, name.as_ptr()) };
        (!address.is_null()).then_some(address as usize)
    }
}

impl Deref for Pinned {
    type Target = Library;

    fn deref(&self) -> &Library {
        &self.library
    }
}
