//! Where in the Java source an instruction comes from.

use crate::protocol::Frame;
use index_vec::{IndexVec, define_index_type};

define_index_type! {
    pub struct Site = u32;
    DEFAULT = Site::from_raw_unchecked(0);
}

#[derive(Clone, Copy)]
pub struct SiteData {
    /// An index into the methods.
    pub method: usize,
    pub line: u32,
    pub wrapper: &'static str,
    /// The call at which its method has been inlined.
    pub caller: Option<Site>,
}

#[derive(Default)]
pub struct Sites {
    /// A frame for each, with no line.
    pub methods: Vec<Frame>,
    pub all: IndexVec<Site, SiteData>,
}

impl Sites {
    pub fn frame(&self, site: Site) -> Frame {
        let SiteData { method, line, wrapper, .. } = self.all[site];
        Frame { line, wrapper: wrapper.into(), ..self.methods[method].clone() }
    }

    /// From the site outwards, through the calls that have been inlined.
    pub fn frames(&self, site: Site) -> impl Iterator<Item = Frame> {
        std::iter::successors(Some(site), |&it| self.all[it].caller).map(|it| self.frame(it))
    }
}
