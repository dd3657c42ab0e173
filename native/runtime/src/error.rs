//! Everything that can go wrong, in terms that the bridge can turn into exceptions.

use opencl_sys::{
    CL_DEVICE_NOT_AVAILABLE, CL_INVALID_COMMAND_QUEUE, CL_INVALID_CONTEXT,
    CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES,
};

use crate::protocol::{FailureKind, Properties, Quirk};

pub type Result<T> = std::result::Result<T, Error>;

/// What NVIDIA's driver answers after a kernel has faulted.
const NVIDIA_FAULT: i32 = -9999;
const CONTEXT_TERMINATED: i32 = -1121;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The request cannot be carried out as it stands.
    #[error("{0}")]
    Invalid(String),
    #[error("the {0} has been disposed")]
    Disposed(&'static str),
    /// The compiler's log.
    #[error("{0}")]
    Build(String),
    #[error("{call} failed with {}", status_name(*.status))]
    Driver { call: &'static str, status: i32 },
    /// The context is beyond use since `call` failed.
    #[error("the device is lost since {call} failed with {}; {}", status_name(*.status), remedy(*.permanent))]
    Lost { call: &'static str, status: i32, permanent: bool },
    /// Memory ran out before any kernel ran.
    #[error("{message}")]
    Shortage { message: String, status: i32 },
    /// The process has used up something that nothing gives back.
    #[error("{0}")]
    Exhausted(String),
    /// Checked mode found a fault.
    #[error("{0}")]
    Check(String),
    /// The caller's memory could not be reached. The `ManagedHeap` that failed knows why.
    #[error("the caller's memory could not be reached")]
    HeapAccess,
    #[error("the call has been cancelled")]
    Cancelled,
    /// A step has found that the plan cannot be followed, before anything was done for good.
    #[error("the command must be planned again")]
    Replan,
    /// Of a helper process, or from one.
    #[error("{message}")]
    Reported { kind: FailureKind, message: String, status: String },
}

impl Error {
    pub(crate) fn driver(call: &'static str, status: i32) -> Self {
        match status {
            CL_DEVICE_NOT_AVAILABLE
            | CL_INVALID_COMMAND_QUEUE
            | CL_INVALID_CONTEXT
            | NVIDIA_FAULT
            | CONTEXT_TERMINATED => Self::Lost { call, status, permanent: false },
            _ => Self::Driver { call, status },
        }
    }

    /// Says so if a loss of this device is for good.
    pub(crate) fn on(self, device: &Properties) -> Self {
        match self {
            Self::Lost { call, status, .. } => Self::Lost {
                call,
                status,
                permanent: device.quirks.contains(&Quirk::LossIsPermanent),
            },
            other => other,
        }
    }

    pub(crate) fn shortage(message: String) -> Self {
        Self::Shortage { message, status: CL_MEM_OBJECT_ALLOCATION_FAILURE }
    }

    pub(crate) fn over_budget(bytes: usize, taken: usize, budget: usize) -> Self {
        Self::shortage(format!(
            "{bytes} more bytes do not fit beside {taken} in the budget of {budget} (kernelbind.memory)"
        ))
    }

    /// For what the device cannot allocate, however empty it is.
    pub(crate) fn too_large(
        bytes: usize,
        Properties { name, max_allocation, .. }: &Properties,
    ) -> Self {
        Self::Invalid(format!(
            "{bytes} bytes are more than the {max_allocation} that {name} allocates in one piece; \
             split the data"
        ))
    }

    /// Gives a lack of memory as a [`Self::Shortage`], and passes on any other error.
    pub(crate) fn into_shortage(self) -> Result<Self> {
        match self {
            Self::Driver {
                status:
                    status @ (CL_MEM_OBJECT_ALLOCATION_FAILURE
                    | CL_OUT_OF_HOST_MEMORY
                    | CL_OUT_OF_RESOURCES),
                ..
            } => Ok(Self::Shortage { message: self.to_string(), status }),
            Self::Shortage { .. } => Ok(self),
            other => Err(other),
        }
    }

    /// For where a kernel has run, so that the call cannot count as refused.
    pub(crate) fn midway(self) -> Self {
        match self {
            Self::Shortage { status, .. } => Self::Driver { call: "allocating memory", status },
            other => other,
        }
    }

    pub fn kind(&self) -> FailureKind {
        match self {
            Self::Invalid(_) => FailureKind::Invalid,
            Self::Disposed(_) => FailureKind::Disposed,
            Self::Build(_) => FailureKind::Build,
            Self::Driver { .. } | Self::Exhausted(_) => FailureKind::Driver,
            Self::Lost { .. } => FailureKind::Lost,
            Self::Shortage { .. } => FailureKind::Shortage,
            Self::Check(_) => FailureKind::Check,
            Self::Cancelled => FailureKind::Cancelled,
            Self::HeapAccess | Self::Replan => FailureKind::Internal,
            Self::Reported { kind, .. } => *kind,
        }
    }

    /// The OpenCL status behind this error, by name.
    pub fn status(&self) -> Option<String> {
        match self {
            Self::Driver { status, .. }
            | Self::Lost { status, .. }
            | Self::Shortage { status, .. } => Some(status_name(*status)),
            Self::Reported { status, .. } => Some(status.clone()),
            Self::Exhausted(_) => Some(status_name(CL_OUT_OF_RESOURCES)),
            _ => None,
        }
    }
}

fn remedy(permanent: bool) -> &'static str {
    if permanent {
        "after a kernel's bad access, NVIDIA's driver makes no new context for the rest of the \
         process, so restart the JVM; an isolated device survives this"
    } else {
        "dispose of what is open on it, and bind again"
    }
}

fn status_name(status: i32) -> String {
    match cl3::error_codes::error_text(status) {
        name if name.starts_with("UNKNOWN") => format!("status {status}"),
        name => name.to_owned(),
    }
}
