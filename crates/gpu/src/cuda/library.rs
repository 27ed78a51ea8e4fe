//! Loads NVIDIA's driver library, and declares the few of its C functions that swarlife calls.
//!
//! The declarations are written out here because the crates that wrap the driver do two harmful
//! things. They load `libcuda.so` first, which may be the toolkit's stub, and they make a Rust enum
//! of the status codes, to which every new driver may add.
#![allow(unsafe_code, reason = "the driver is a C library")]

use crate::driver::CallResult;
use std::ffi::{CStr, c_char, c_void};
use std::sync::LazyLock;

/// The file names of the driver, in the order in which they are tried.
const NAMES: &[&str] =
    if cfg!(windows) { &["nvcuda.dll"] } else { &["libcuda.so.1", "libcuda.so"] };

/// A context, module, function or stream. Only the driver knows what it points to.
pub type Handle = usize;
/// An address in the GPU's memory.
pub type GpuAddress = u64;

/// The code that every function of the driver returns.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
#[must_use]
pub struct Status(u32);

impl Status {
    const SUCCESS: Self = Self(0);
    pub const OUT_OF_MEMORY: Self = Self(2);
    const STUB_LIBRARY: Self = Self(34);
    pub const NO_DEVICE: Self = Self(100);
}

/// The properties of a GPU that swarlife asks for, with the driver's numbers for them.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Attribute {
    ClockKilohertz = 13,
    Multiprocessors = 16,
    PciBus = 33,
    PciDevice = 34,
    MemoryClockKilohertz = 36,
    MemoryBusBits = 37,
    CacheBytes = 38,
    PciDomain = 50,
    ComputeCapabilityMajor = 75,
}

/// Declares [`Library`], with a field for each C function.
macro_rules! functions {
    ($($name:ident($($parameter:ty),*);)*) => {
        /// The functions of the loaded driver, under their C names.
        #[allow(non_snake_case, clippy::type_complexity, reason = "they follow the driver's header")]
        pub struct Library {
            $(pub $name: unsafe extern "system" fn($($parameter),*) -> Status,)*
            /// The loaded library, which is kept because dropping it would unload the functions.
            _loaded: libloading::Library,
        }

        impl Library {
            fn find_functions(loaded: libloading::Library) -> Result<Self, libloading::Error> {
                Ok(Self {
                    // SAFETY: each function is declared with its signature in the driver's header.
                    $($name: *unsafe { loaded.get(stringify!($name)) }?,)*
                    _loaded: loaded,
                })
            }
        }
    };
}

functions! {
    cuInit(u32);
    cuGetErrorString(Status, &mut *const c_char);
    cuDeviceGetCount(&mut i32);
    cuDeviceGet(&mut i32, i32);
    cuDeviceGetName(*mut u8, i32, i32);
    cuDeviceTotalMem_v2(&mut usize, i32);
    cuDeviceGetAttribute(&mut i32, Attribute, i32);
    cuDevicePrimaryCtxRetain(&mut Handle, i32);
    cuDevicePrimaryCtxRelease_v2(i32);
    cuCtxPushCurrent_v2(Handle);
    cuCtxPopCurrent_v2(&mut Handle);
    cuStreamSynchronize(Handle);
    cuMemGetInfo_v2(&mut usize, &mut usize);
    cuMemAlloc_v2(&mut GpuAddress, usize);
    cuMemFree_v2(GpuAddress);
    cuMemsetD8Async(GpuAddress, u8, usize, Handle);
    cuMemcpyHtoDAsync_v2(GpuAddress, *const u32, usize, Handle);
    cuMemcpyDtoHAsync_v2(*mut u32, GpuAddress, usize, Handle);
    cuModuleLoadData(&mut Handle, *const c_char);
    cuModuleGetFunction(&mut Handle, Handle, *const c_char);
    cuOccupancyMaxActiveBlocksPerMultiprocessor(&mut i32, Handle, i32, usize);
    cuLaunchKernel(Handle, u32, u32, u32, u32, u32, u32, u32, Handle, *const *const c_void, usize);
}

impl Library {
    /// Returns the driver, which is loaded by the first call, or `None` if it is not installed.
    pub fn get() -> Option<CallResult<&'static Self>> {
        static LIBRARY: LazyLock<Option<CallResult<Library>>> = LazyLock::new(|| {
            // SAFETY: loading a library runs its code, and this one is NVIDIA's driver.
            let load = |name: &&str| unsafe { libloading::Library::new(*name) }.ok();
            let found = Library::find_functions(NAMES.iter().find_map(load)?);
            Some(found.map_err(|error| format!("it is too old: {error}")))
        });
        LIBRARY.as_ref().map(|library| library.as_ref().map_err(String::clone))
    }

    /// Turns a status into a result, whose error has the driver's own explanation.
    pub fn check(&self, status: Status) -> CallResult {
        let explanation = match status {
            Status::SUCCESS => return Ok(()),
            // The stub cannot even explain its own error.
            Status::STUB_LIBRARY => "only the CUDA toolkit's stub of the driver was found".into(),
            _ => self.explain(status).map_or("an unknown error".into(), CStr::to_string_lossy),
        };
        Err(format!("{explanation} (CUDA error {})", status.0))
    }

    fn explain(&self, status: Status) -> Option<&CStr> {
        let mut text = std::ptr::null();
        // SAFETY: the driver takes any code, and gives either no text or a static C string.
        unsafe {
            let is_known = (self.cuGetErrorString)(status, &mut text) == Status::SUCCESS;
            (is_known && !text.is_null()).then(|| CStr::from_ptr(text))
        }
    }
}
