//! The hardware that engines may use, by name.

use crate::Error;
use std::fmt;
use std::str::FromStr;

/// Which GPU an engine may use. As text it is `cpu`, `auto`, `cuda`, `wgpu`, or such as `cuda:1`.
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
    /// None: no driver is ever loaded.
    #[default]
    Cpu,
    /// The best real GPU, if there is one.
    Auto,
    /// An NVIDIA GPU, through its own driver: the one with this index, or else the first that works.
    Cuda(Option<usize>),
    /// A GPU through Vulkan, Metal or DirectX 12, likewise. It may be one that software imitates.
    Wgpu(Option<usize>),
}

impl Device {
    /// Whether it asks for a particular kind of GPU, and so is neither `Cpu` nor `Auto`.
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

/// One GPU of this machine. It prints as `cuda:0 (NVIDIA H100)`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// What chooses this very one, such as `cuda:0`.
    pub device: Device,
    /// The name that its maker gives it.
    pub name: String,
    /// The way to it, such as `CUDA` or `Vulkan`.
    pub interface: String,
    /// Whether it is only a program on the CPU that imitates a GPU.
    pub is_software: bool,
    /// Its memory in bytes, if the driver says.
    pub memory: Option<u64>,
    /// Life's cell updates a second if it did nothing but the gates, by its cores and clock, if the driver says.
    pub logic_ceiling: Option<u64>,
}

impl DeviceInfo {
    /// A real GPU, whose memory is not known.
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
