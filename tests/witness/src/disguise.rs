//! How devices and platforms are misreported.

use crate::cl::{self, Handle};

/// A platform that is listed ahead of the real ones.
#[derive(Clone, Copy, PartialEq)]
pub enum Decoy {
    /// It has no device.
    Empty,
    /// Every call on it fails.
    Failing,
}

#[derive(Clone, Default)]
pub struct Disguise {
    pub no_platforms: bool,
    pub decoy: Option<Decoy>,
    /// The one device that is misreported, by its place among those listed so far. Launches,
    /// allocations and sources are held to the disguise only when every device wears it.
    pub only: Option<usize>,
    pub version: Option<String>,
    pub name: Option<String>,
    pub platform: Option<String>,
    pub caching: bool,
    pub il_extension: bool,
    pub gpu: bool,
    pub no_fp64: bool,
    /// Bits of `DEVICE_SINGLE_FP_CONFIG`.
    pub denied_to_floats: u64,
    pub no_images: bool,
    pub nv_buffers: bool,
    pub work_group: Option<u64>,
    pub kernel_work_group: Option<u64>,
    pub stated_work_group: Option<u64>,
    pub tick: Option<u64>,
    pub no_argument_info: bool,
    /// The options that builds have left behind, if they do.
    pub lasting_options: Option<std::collections::BTreeSet<&'static str>>,
    pub local_memory: Option<u64>,
    pub global_memory: Option<u64>,
    pub allocation: Option<u64>,
    /// The devices that the driver has listed, in order.
    pub devices: Vec<Handle>,
}

impl Disguise {
    pub fn covers(&self, device: Handle) -> bool {
        self.only.is_none_or(|index| self.devices.get(index) == Some(&device))
    }

    /// This, if every device wears it.
    pub fn everywhere(&self) -> Option<&Disguise> {
        self.only.is_none().then_some(self)
    }

    pub fn launch_limit(&self) -> Option<u64> {
        self.work_group.into_iter().chain(self.kernel_work_group).min()
    }

    pub fn platform_info(&self, name: u32, real: Vec<u8>) -> Vec<u8> {
        if let (cl::PLATFORM_NAME, Some(platform)) = (name, &self.platform) {
            return text(platform);
        }
        match (name, self.everywhere().and_then(|it| it.version.as_ref())) {
            (cl::PLATFORM_VERSION, Some(version)) => text(&format!("OpenCL {version} witness")),
            _ => real,
        }
    }

    pub fn device_info(&self, name: u32, real: Vec<u8>) -> Vec<u8> {
        let version =
            |prefix| self.version.as_ref().map(|it| text(&format!("{prefix} {it} witness")));
        let zero_if = |hidden: bool| hidden.then(|| vec![0; real.len()]);
        match name {
            cl::DEVICE_VERSION => version("OpenCL"),
            cl::DEVICE_OPENCL_C_VERSION => version("OpenCL C"),
            cl::DEVICE_NAME => self.name.as_deref().map(text),
            cl::DEVICE_TYPE => self.gpu.then(|| cl::DEVICE_TYPE_GPU.to_ne_bytes().to_vec()),
            cl::DEVICE_HOST_UNIFIED_MEMORY => zero_if(self.gpu),
            cl::DEVICE_IMAGE_SUPPORT => zero_if(self.no_images),
            cl::DEVICE_SINGLE_FP_CONFIG => real.first_chunk().map(|&bits| {
                (u64::from_ne_bytes(bits) & !self.denied_to_floats).to_ne_bytes().to_vec()
            }),
            cl::DEVICE_DOUBLE_FP_CONFIG
            | cl::DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE
            | cl::DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE => zero_if(self.no_fp64),
            cl::DEVICE_EXTENSIONS if self.no_fp64 || self.nv_buffers || self.il_extension => {
                Some(self.extensions(&real))
            }
            cl::DEVICE_MAX_WORK_GROUP_SIZE if self.stated_work_group.is_some() => {
                capped(&real, self.stated_work_group)
            }
            cl::DEVICE_MAX_WORK_GROUP_SIZE | cl::DEVICE_MAX_WORK_ITEM_SIZES => {
                capped(&real, self.work_group)
            }
            cl::DEVICE_LOCAL_MEM_SIZE => capped(&real, self.local_memory),
            cl::DEVICE_GLOBAL_MEM_SIZE => capped(&real, self.global_memory),
            cl::DEVICE_MAX_MEM_ALLOC_SIZE => capped(&real, self.allocation),
            _ => None,
        }
        .unwrap_or(real)
    }

    pub fn work_group_info(&self, name: u32, real: Vec<u8>) -> Vec<u8> {
        capped(&real, self.launch_limit().filter(|_| name == cl::KERNEL_WORK_GROUP_SIZE))
            .unwrap_or(real)
    }

    /// Text to put before a program, so that the compiler refuses what the device is said to lack.
    pub fn preamble(&self) -> Option<String> {
        const ERROR: &str =
            r#"_Pragma("GCC error \"use of type 'double' requires cl_khr_fp64 support\"")"#;
        self.everywhere().filter(|it| it.no_fp64).map(|_| {
            let types = ["", "2", "3", "4", "8", "16"]
                .map(|n| format!("#define double{n} {ERROR} double{n}\n"));
            format!("#undef cl_khr_fp64\n#undef __opencl_c_fp64\n{}#line 1\n", types.concat())
        })
    }

    fn extensions(&self, real: &[u8]) -> Vec<u8> {
        let real = String::from_utf8_lossy(real);
        let kept = real
            .split([' ', '\0'])
            .filter(|it| !(it.is_empty() || self.no_fp64 && it.ends_with("_fp64")));
        text(
            &kept
                .chain(self.nv_buffers.then_some("cl_nv_create_buffer"))
                .chain(self.il_extension.then_some("cl_khr_il_program"))
                .collect::<Vec<_>>()
                .join(" "),
        )
    }
}

pub fn text(value: &str) -> Vec<u8> {
    [value.as_bytes(), &[0]].concat()
}

/// Lowers each 64-bit number in `real` to `limit`.
fn capped(real: &[u8], limit: Option<u64>) -> Option<Vec<u8>> {
    let limit = limit?;
    Some(
        real.as_chunks()
            .0
            .iter()
            .flat_map(|&it| u64::from_ne_bytes(it).min(limit).to_ne_bytes())
            .collect(),
    )
}
