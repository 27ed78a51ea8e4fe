//! The calls into NVIDIA's driver.
//!
//! Each call makes swarlife's context current, waits for the end of its work, and then gives the
//! thread back the context that it had. So PyTorch or CuPy in the same process is undisturbed.
#![allow(unsafe_code, reason = "the driver is a C library")]

use super::library::{Attribute, GpuAddress, Handle, Library, Status};
use super::ptx;
use super::shapes::{Properties, logic_ceiling};
use crate::driver::{CallResult, Driver, GpuKind, Launch, ListedGpu};
use crate::kernel::Shape;
use crate::kernel::program::{BLOCK_THREADS, Program};
use std::ffi::{CStr, CString, c_void};
use std::sync::Arc;
use swarlife_core::{AnyRule, Device, DeviceInfo, RuleCircuit};

/// The most words in one buffer, which is 1 GiB. A launch on that takes a tenth of a second on the
/// slowest cards.
const LARGEST_BUFFER: usize = 1 << 28;
/// The stream that the driver keeps for each thread. With it, one thread can copy rows while
/// another computes.
const THREAD_STREAM: Handle = 2;

/// One GPU in the driver's list.
#[derive(Clone, Copy)]
struct CudaDevice {
    library: &'static Library,
    handle: i32,
}

impl CudaDevice {
    fn new(library: &'static Library, index: usize) -> CallResult<Self> {
        let mut handle = 0;
        // SAFETY: the driver checks the index, and only writes the handle.
        library.check(unsafe { (library.cuDeviceGet)(&mut handle, index as i32) })?;
        Ok(Self { library, handle })
    }

    /// Returns one property, or `None` if the driver withholds it.
    fn attribute(self, attribute: Attribute) -> Option<i32> {
        let mut value = 0;
        // SAFETY: the handle came from the driver, which only writes the value.
        let status =
            unsafe { (self.library.cuDeviceGetAttribute)(&mut value, attribute, self.handle) };
        self.library.check(status).ok().map(|()| value)
    }

    fn describe(self, index: usize) -> CallResult<ListedGpu> {
        let Self { library, handle } = self;
        let mut name = [0; 256];
        let mut memory = 0;
        // SAFETY: the handle came from the driver, which is told how much room the name has.
        unsafe {
            library.check((library.cuDeviceGetName)(name.as_mut_ptr(), 255, handle))?;
            library.check((library.cuDeviceTotalMem_v2)(&mut memory, handle))?;
        }
        let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy();
        let mut info = DeviceInfo::new(Device::Cuda(Some(index)), name, "CUDA");
        info.memory = Some(memory as u64);
        let speed = [
            Attribute::ComputeCapabilityMajor,
            Attribute::Multiprocessors,
            Attribute::ClockKilohertz,
        ];
        info.logic_ceiling = logic_ceiling(speed.map(|attribute| self.attribute(attribute)));
        Ok(ListedGpu {
            info,
            class: GpuKind::Discrete,
            is_nvidia: true,
            pci_address: self.pci_address(),
        })
    }

    fn pci_address(self) -> Option<String> {
        let domain = self.attribute(Attribute::PciDomain)?;
        let bus = self.attribute(Attribute::PciBus)?;
        let device = self.attribute(Attribute::PciDevice)?;
        Some(format!("{domain:04x}:{bus:02x}:{device:02x}"))
    }

    /// Returns the GPU's properties that decide how much work each thread should get. A property
    /// that the driver withholds gets a typical value, since the choice affects only the speed.
    fn properties(self) -> Properties {
        let get = |attribute, typical| {
            f64::from(self.attribute(attribute).filter(|&value| value > 0).unwrap_or(typical))
        };
        let memory_hertz = 1e3 * get(Attribute::MemoryClockKilohertz, 2_600_000);
        let bus_bytes = get(Attribute::MemoryBusBits, 5120) / 8.0;
        Properties {
            generation: get(Attribute::ComputeCapabilityMajor, 9) as u32,
            multiprocessors: get(Attribute::Multiprocessors, 64) as usize,
            clock: 1e3 * get(Attribute::ClockKilohertz, 1_800_000),
            // Memory moves data on both edges of its clock.
            bandwidth: 2.0 * memory_hertz * bus_bytes,
            cache_bytes: get(Attribute::CacheBytes, 4 << 20),
        }
    }
}

/// A reference to a GPU's primary context, which all libraries in the process share.
struct Context {
    device: CudaDevice,
    handle: Handle,
}

impl Context {
    /// Runs `work` with this context current on the calling thread, and then restores the one before.
    fn enter<T>(&self, work: impl FnOnce(&Library) -> CallResult<T>) -> CallResult<T> {
        let library = self.device.library;
        // SAFETY: the context lives as long as `self`.
        library.check(unsafe { (library.cuCtxPushCurrent_v2)(self.handle) })?;
        let outcome = work(library);
        // SAFETY: this pops the context that was pushed above.
        let popped = library.check(unsafe { (library.cuCtxPopCurrent_v2)(&mut 0) });
        outcome.and_then(|value| popped.map(|()| value))
    }

    /// Runs `enqueue`, which puts work in the thread's stream, and waits for all of that work.
    fn enqueue_and_wait(&self, enqueue: impl FnOnce(&Library) -> CallResult) -> CallResult {
        self.enter(|library| {
            let enqueued = enqueue(library);
            // SAFETY: every thread has this stream.
            let finished = library.check(unsafe { (library.cuStreamSynchronize)(THREAD_STREAM) });
            enqueued.and(finished)
        })
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: this gives up the one reference that `open` took.
        let _ = unsafe { (self.device.library.cuDevicePrimaryCtxRelease_v2)(self.device.handle) };
    }
}

/// An open NVIDIA GPU.
pub struct Cuda {
    context: Arc<Context>,
    properties: Properties,
}

/// A buffer in the GPU's memory, which is freed when this is dropped.
pub struct CudaBuffer {
    context: Arc<Context>,
    address: GpuAddress,
    words: usize,
}

impl Drop for CudaBuffer {
    fn drop(&mut self) {
        // SAFETY: the address came from `cuMemAlloc`, and no launch outlives the call that made it.
        let free =
            |library: &Library| library.check(unsafe { (library.cuMemFree_v2)(self.address) });
        self.context.enter(free).ok();
    }
}

/// A compiled kernel. Its module stays loaded for as long as the context lives.
pub struct Function {
    handle: Handle,
    buffers: usize,
    arguments: usize,
}

fn list_devices(library: &'static Library) -> CallResult<Vec<ListedGpu>> {
    let mut count = 0;
    // SAFETY: the driver may be initialised any number of times, and only writes the count.
    unsafe {
        library.check((library.cuInit)(0))?;
        library.check((library.cuDeviceGetCount)(&mut count))?;
    }
    if count == 0 {
        library.check(Status::NO_DEVICE)?;
    }
    (0..count as usize).map(|index| CudaDevice::new(library, index)?.describe(index)).collect()
}

/// Puts one launch in the thread's stream.
fn enqueue_launch(library: &Library, launch: &Launch<'_, Cuda>) -> CallResult {
    let Launch { program, buffers, arguments, blocks } = launch;
    assert!(buffers.len() == program.buffers && arguments.len() == program.arguments);
    let addresses = buffers.iter().map(|buffer| (&raw const buffer.address).cast::<c_void>());
    let arguments = arguments.iter().map(|word| std::ptr::from_ref(word).cast());
    let parameters: Vec<_> = addresses.chain(arguments).collect();
    let (function, parameters) = (program.handle, parameters.as_ptr());
    // SAFETY: there is a pointer to each of the kernel's parameters, which the driver only copies.
    // The kernel touches none of the host's memory, and the tests check its addresses.
    #[rustfmt::skip]
    let status = unsafe {
        (library.cuLaunchKernel)(function, *blocks, 1, 1, BLOCK_THREADS, 1, 1, 0, THREAD_STREAM, parameters, 0)
    };
    library.check(status)
}

impl Driver for Cuda {
    type Buffer = CudaBuffer;
    type Compiled = Function;

    fn list() -> Option<CallResult<Vec<ListedGpu>>> {
        Some(Library::get()?.and_then(list_devices))
    }

    fn open(index: usize) -> CallResult<Self> {
        let library = Library::get().ok_or("NVIDIA's driver is not installed")??;
        let device = CudaDevice::new(library, index)?;
        let mut handle = 0;
        // SAFETY: the device came from the driver, which only writes the handle.
        library.check(unsafe { (library.cuDevicePrimaryCtxRetain)(&mut handle, device.handle) })?;
        Ok(Self { context: Arc::new(Context { device, handle }), properties: device.properties() })
    }

    fn circuit(rule: &AnyRule) -> RuleCircuit {
        RuleCircuit::with_three_inputs(rule)
    }

    fn shape(&self, rule: &AnyRule, size: (usize, usize)) -> Shape {
        self.properties.best_shape(rule, size)
    }

    fn largest_buffer(&self) -> usize {
        LARGEST_BUFFER
    }

    fn free_memory(&self) -> CallResult<Option<u64>> {
        self.context.enter(|library| {
            let mut free = 0;
            // SAFETY: the driver only writes the two numbers.
            library.check(unsafe { (library.cuMemGetInfo_v2)(&mut free, &mut 0) })?;
            Ok(Some(free as u64))
        })
    }

    fn compile(&self, program: &Program) -> CallResult<Function> {
        let text = CString::new(ptx::print(program)).map_err(|error| error.to_string())?;
        self.context.enter(|library| {
            let (mut module, mut handle) = (0, 0);
            // SAFETY: both texts end in a zero, as the driver expects, and the module is never unloaded.
            unsafe {
                library.check((library.cuModuleLoadData)(&mut module, text.as_ptr()))?;
                let entry = ptx::ENTRY.as_ptr();
                library.check((library.cuModuleGetFunction)(&mut handle, module, entry))?;
            }
            Ok(Function { handle, buffers: program.buffers.len(), arguments: program.arguments })
        })
    }

    /// Returns the numbers of thread blocks to try for a launch, each a whole number for every
    /// multiprocessor. A launch that is slightly over a whole number can lose half its speed.
    fn block_counts(&self, program: &Function) -> CallResult<Vec<usize>> {
        let mut fitting = 0;
        self.context.enter(|library| {
            let occupancy = library.cuOccupancyMaxActiveBlocksPerMultiprocessor;
            // SAFETY: the function belongs to this context.
            library
                .check(unsafe { occupancy(&mut fitting, program.handle, BLOCK_THREADS as i32, 0) })
        })?;
        let fitting = fitting.max(1) as usize;
        let each = (1..=fitting.min(4)).rev().chain([2 * fitting, 4 * fitting]);
        Ok(each.map(|blocks| blocks * self.properties.multiprocessors).collect())
    }

    fn allocate(&self, words: usize) -> CallResult<Option<CudaBuffer>> {
        let mut address = 0;
        // SAFETY: the memory is owned by the `CudaBuffer` below, which is zeroed before any use.
        let allocate =
            |library: &Library| match unsafe { (library.cuMemAlloc_v2)(&mut address, 4 * words) } {
                Status::OUT_OF_MEMORY => Ok(false),
                status => library.check(status).map(|()| true),
            };
        if !self.context.enter(allocate)? {
            return Ok(None);
        }
        let memory = CudaBuffer { context: self.context.clone(), address, words };
        self.context.enqueue_and_wait(|library| {
            // SAFETY: these are just the bytes that were allocated.
            library
                .check(unsafe { (library.cuMemsetD8Async)(address, 0, 4 * words, THREAD_STREAM) })
        })?;
        Ok(Some(memory))
    }

    fn write(&self, buffer: &CudaBuffer, words: &[u32]) -> CallResult {
        assert!(words.len() <= buffer.words);
        self.context.enqueue_and_wait(|library| {
            let (copy, bytes) = (library.cuMemcpyHtoDAsync_v2, size_of_val(words));
            // SAFETY: the buffer is long enough, and the copy has ended before `words` is given back.
            library.check(unsafe { copy(buffer.address, words.as_ptr(), bytes, THREAD_STREAM) })
        })
    }

    fn read(&self, buffer: &CudaBuffer, words: &mut [u32]) -> CallResult {
        assert!(words.len() <= buffer.words);
        self.context.enqueue_and_wait(|library| {
            let (copy, bytes) = (library.cuMemcpyDtoHAsync_v2, size_of_val(words));
            // SAFETY: the buffer is long enough, and the copy has ended before `words` is given back.
            library.check(unsafe { copy(words.as_mut_ptr(), buffer.address, bytes, THREAD_STREAM) })
        })
    }

    fn run(&self, launches: &[Launch<'_, Self>]) -> CallResult {
        self.context.enqueue_and_wait(|library| {
            launches.iter().try_for_each(|launch| enqueue_launch(library, launch))
        })
    }
}
