//! The calls into NVIDIA's driver.
//!
//! cudarc's safe layer takes memory from pools, and tracks every buffer with events. This needs
//! neither: all work goes in order through the default stream, and each call waits for its end.
#![allow(unsafe_code, reason = "the driver is a C library")]

use super::ptx;
use super::shapes::{Properties, logic_ceiling};
use crate::driver::{Driver, Launch, Outcome};
use crate::kernel::Shape;
use crate::kernel::program::{BLOCK_THREADS, Program};
use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};
use cudarc::driver::{CudaContext, DriverError, result};
use std::ffi::{CString, c_void};
use std::sync::Arc;
use swarlife_core::{AnyRule, Device, DeviceInfo, RuleCircuit};

/// 1 GiB. A launch on that takes a tenth of a second on the slowest cards.
const LARGEST_BUFFER: usize = 1 << 28;

pub struct Cuda {
    context: Arc<CudaContext>,
    properties: Properties,
}

pub struct Memory {
    context: Arc<CudaContext>,
    address: sys::CUdeviceptr,
    words: usize,
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: the address came from `malloc_sync`, and no launch outlives the call that made it.
        self.context
            .bind_to_thread()
            .and_then(|()| unsafe { result::free_sync(self.address) })
            .ok();
    }
}

/// A compiled kernel. Its module stays loaded for as long as the context.
pub struct Function {
    handle: sys::CUfunction,
    buffers: usize,
    arguments: usize,
}

// SAFETY: the handle is only ever passed to the driver, whose functions any thread may call.
unsafe impl Send for Function {}
// SAFETY: as above.
unsafe impl Sync for Function {}

fn explain(error: DriverError) -> String {
    let text =
        error.error_string().map_or("an unknown error".into(), |text| text.to_string_lossy());
    format!("{text} (CUDA error {})", error.0 as u32)
}

impl Cuda {
    fn call<T>(&self, call: impl FnOnce() -> Result<T, DriverError>) -> Outcome<T> {
        self.context.bind_to_thread().and_then(|()| call()).map_err(explain)
    }
}

impl Driver for Cuda {
    type Buffer = Memory;
    type Compiled = Function;

    fn list() -> Option<Outcome<Vec<DeviceInfo>>> {
        let describe = |index| {
            let device = result::device::get(index)?;
            let name = result::device::get_name(device)?;
            let mut info = DeviceInfo::new(Device::Cuda(Some(index as usize)), name, "CUDA");
            // SAFETY: the driver has just given this handle.
            info.memory = Some(unsafe { result::device::total_mem(device) }? as u64);
            // SAFETY: as above.
            let get = |attribute| unsafe { result::device::get_attribute(device, attribute) }.ok();
            info.logic_ceiling = logic_ceiling(
                [
                    Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                    Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
                    Attribute::CU_DEVICE_ATTRIBUTE_CLOCK_RATE,
                ]
                .map(get),
            );
            Ok(info)
        };
        // SAFETY: this only tries to open the driver's library, without which any other call panics.
        unsafe { sys::is_culib_present() }.then(|| {
            let count = CudaContext::device_count().and_then(|count| match count {
                0 => Err(DriverError(CUresult::CUDA_ERROR_NO_DEVICE)),
                count => Ok(count),
            });
            count.and_then(|count| (0..count).map(describe).collect()).map_err(explain)
        })
    }

    fn open(index: usize) -> Outcome<Self> {
        let context = CudaContext::new(index).map_err(explain)?;
        // They only steer the choice of a shape, so one that a driver withholds gets a typical value.
        let get = |attribute, typical| {
            f64::from(
                context.attribute(attribute).ok().filter(|&value| value > 0).unwrap_or(typical),
            )
        };
        let memory_hertz = 1e3 * get(Attribute::CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 2_600_000);
        let bus_bytes = get(Attribute::CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 5120) / 8.0;
        let properties = Properties {
            multiprocessors: get(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 64) as usize,
            clock: 1e3 * get(Attribute::CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1_800_000),
            // Memory moves data on both edges of its clock.
            bandwidth: 2.0 * memory_hertz * bus_bytes,
            cache_bytes: get(Attribute::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 4 << 20),
        };
        Ok(Self { context, properties })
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

    fn free_memory(&self) -> Outcome<Option<u64>> {
        self.call(result::mem_get_info).map(|(free, _)| Some(free as u64))
    }

    fn compile(&self, program: &Program) -> Outcome<Function> {
        let text = CString::new(ptx::print(program)).map_err(|error| error.to_string())?;
        // SAFETY: the text ends in a zero, as the driver expects, and the module is never unloaded.
        let handle = self.call(|| unsafe {
            let module = result::module::load_data(text.as_ptr().cast())?;
            result::module::get_function(module, ptx::ENTRY.to_owned())
        })?;
        Ok(Function { handle, buffers: program.buffers.len(), arguments: program.arguments })
    }

    /// A launch that is slightly over a whole number of waves can lose half its speed.
    fn block_counts(&self, program: &Function) -> Outcome<Vec<usize>> {
        // SAFETY: the function belongs to this context.
        let fitting = self.call(|| unsafe {
            result::occupancy::max_active_block_per_multiprocessor(
                program.handle,
                BLOCK_THREADS as i32,
                0,
            )
        })?;
        let fitting = fitting.max(1) as usize;
        let each = (1..=fitting.min(4)).rev().chain([2 * fitting, 4 * fitting]);
        Ok(each.map(|blocks| blocks * self.properties.multiprocessors).collect())
    }

    fn allocate(&self, words: usize) -> Outcome<Option<Memory>> {
        // SAFETY: the memory is owned by the `Memory` below, which zeroes it before any use.
        self.call(|| match unsafe { result::malloc_sync(4 * words) } {
            Err(DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY)) => Ok(None),
            address => {
                let memory = Memory { context: self.context.clone(), address: address?, words };
                // SAFETY: these are just the bytes that were allocated.
                unsafe { result::memset_d8_sync(memory.address, 0, 4 * words) }?;
                Ok(Some(memory))
            }
        })
    }

    fn write(&self, buffer: &Memory, words: &[u32]) -> Outcome {
        assert!(words.len() <= buffer.words);
        // SAFETY: the buffer is long enough, and the driver has finished with `words` when it returns.
        self.call(|| unsafe { result::memcpy_htod_sync(buffer.address, words) })
    }

    fn read(&self, buffer: &Memory, words: &mut [u32]) -> Outcome {
        assert!(words.len() <= buffer.words);
        // SAFETY: as for `write`.
        self.call(|| unsafe { result::memcpy_dtoh_sync(words, buffer.address) })
    }

    fn run(&self, launches: &[Launch<'_, Self>]) -> Outcome {
        let start = |Launch { program, buffers, arguments, blocks }: &Launch<'_, Self>| {
            assert!(buffers.len() == program.buffers && arguments.len() == program.arguments);
            let addresses =
                buffers.iter().map(|buffer| (&raw const buffer.address).cast::<c_void>());
            let arguments = arguments.iter().map(|word| std::ptr::from_ref(word).cast());
            let mut parameters: Vec<_> =
                addresses.chain(arguments).map(<*const _>::cast_mut).collect();
            let (grid, block) = ((*blocks, 1, 1), (BLOCK_THREADS, 1, 1));
            // SAFETY: there is a pointer to each of the kernel's parameters, which the driver only
            // copies. The kernel touches no memory of the host's, and the tests check its addresses.
            unsafe {
                result::launch_kernel(
                    program.handle,
                    grid,
                    block,
                    0,
                    result::stream::null(),
                    &mut parameters,
                )
            }
        };
        self.call(|| {
            let started = launches.iter().try_for_each(start);
            started.and(result::ctx::synchronize())
        })
    }
}
