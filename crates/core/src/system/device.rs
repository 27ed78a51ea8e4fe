//! Types that select and describe a GPU. The code that drives GPUs is in another crate.

use crate::Error;
use std::fmt;
use std::str::FromStr;

/// The choice of which GPU, if any, an engine may use.
///
/// As text it is `cpu`, `auto`, `cuda` or `wgpu`. The last two can take an index, as in `cuda:1`.
///
/// ```
/// use swarlife_core::Device;
///
/// assert_eq!("cuda:1".parse::<Device>()?, Device::Cuda(Some(1)));
/// assert_eq!(Device::Wgpu(None).to_string(), "wgpu");
/// # Ok::<(), swarlife_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Device {
    /// No GPU. No driver is ever loaded.
    #[default]
    Cpu,
    /// The best hardware GPU, if there is one.
    Auto,
    /// An NVIDIA GPU, through its driver: the one with this index, or else the first that works.
    Cuda(Option<usize>),
    /// A GPU through Vulkan, Metal or DirectX 12: the one with this index, or else the first that
    /// works. It may be emulated in software.
    Wgpu(Option<usize>),
}

impl Device {
    /// Returns whether a particular kind of GPU is requested, rather than `Cpu` or `Auto`.
    pub fn names_a_gpu(self) -> bool {
        !matches!(self, Self::Cpu | Self::Auto)
    }
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (kind, index) = text.split_once(':').map_or((text, None), |it| (it.0, Some(it.1)));
        match (kind, index.map(str::parse).transpose()) {
            ("cpu", Ok(None)) => Ok(Self::Cpu),
            ("auto", Ok(None)) => Ok(Self::Auto),
            ("cuda", Ok(index)) => Ok(Self::Cuda(index)),
            ("wgpu", Ok(index)) => Ok(Self::Wgpu(index)),
            _ => Err(Error::Invalid(format!(
                "expected auto, cpu, cuda, wgpu, cuda:INDEX or wgpu:INDEX, but found {text:?}"
            ))),
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, index) = match *self {
            Self::Cpu => ("cpu", None),
            Self::Auto => ("auto", None),
            Self::Cuda(index) => ("cuda", index),
            Self::Wgpu(index) => ("wgpu", index),
        };
        f.write_str(kind)?;
        index.map_or(Ok(()), |index| write!(f, ":{index}"))
    }
}

/// A description of one of this machine's GPUs. It prints as `cuda:0 (NVIDIA H100)`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The [`Device`] that selects exactly this GPU, such as `cuda:0`.
    pub device: Device,
    /// The name that the manufacturer gives the GPU.
    pub name: String,
    /// The API through which the GPU is used, such as `CUDA` or `Vulkan`.
    pub interface: String,
    /// Whether the GPU is only emulated, by a program on the CPU.
    pub is_software: bool,
    /// The size of the GPU's memory in bytes, if the driver reports it.
    pub memory: Option<u64>,
    /// An upper bound on the GPU's speed at Life, in cell updates a second: its rate if it did
    /// nothing but evaluate the rule's logic gates. It is computed from the GPU's cores and clock,
    /// and is `None` if the driver does not report enough.
    pub logic_ceiling: Option<u64>,
}

impl DeviceInfo {
    /// Describes a hardware GPU whose memory size and speed are not known.
    pub fn new(device: Device, name: impl Into<String>, interface: impl Into<String>) -> Self {
        let (name, interface) = (name.into(), interface.into());
        Self { device, name, interface, is_software: false, memory: None, logic_ceiling: None }
    }
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.device, self.name)
    }
}
