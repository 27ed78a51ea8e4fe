//! The functions of NVIDIA's driver that swarlife calls.
//!
//! Each function trusts its pointers as the real one does. A result goes through a `&mut
//! MaybeUninit`, which C sees as a pointer.
#![allow(unsafe_code, non_snake_case, reason = "these are the C functions of the real driver")]

use crate::device::{FakeGpu, Fault, log, visible_cards};
use crate::parse::PtxKernel;
use std::cell::RefCell;
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::sync::{LazyLock, Mutex};

type Out<'a, T> = &'a mut MaybeUninit<T>;

const SUCCESS: u32 = 0;
const INVALID_VALUE: u32 = 1;
const OUT_OF_MEMORY: u32 = 2;
const UNAVAILABLE: u32 = 46;
const NO_DEVICE: u32 = 100;
const INVALID_CONTEXT: u32 = 201;
const INVALID_PTX: u32 = 218;
const NO_COMPILER: u32 = 221;
const NOT_FOUND: u32 = 500;
const ILLEGAL_ADDRESS: u32 = 700;
const LAUNCH_FAILED: u32 = 719;

const CONTEXT: usize = 0xC0;

static FAULT: LazyLock<Option<Fault>> = LazyLock::new(Fault::of_this_process);
static DEVICE: LazyLock<Mutex<FakeGpu>> =
    LazyLock::new(|| FakeGpu { fault: *FAULT, ..FakeGpu::default() }.into());

thread_local! {
    /// The thread's stack of contexts, whose top is the current one.
    static CONTEXTS: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

/// Aborts if this process was forked from the one that made the first call.
fn forbid_a_fork() {
    static FIRST_CALLER: LazyLock<u32> = LazyLock::new(std::process::id);
    assert_eq!(*FIRST_CALLER, std::process::id(), "the driver was called after a fork");
}

/// Writes a function's result to `out`, and returns the status for success.
fn give<T>(out: Out<'_, T>, value: T) -> u32 {
    out.write(value);
    SUCCESS
}

/// Returns the status `code` if this process has `fault`, and otherwise does `work`.
fn unless(fault: Fault, code: u32, work: impl FnOnce() -> u32) -> u32 {
    if *FAULT == Some(fault) { code } else { work() }
}

/// Does `work` if the calling thread has a context that is alive. An error from `work` is a bug in
/// swarlife, so it is printed, and the status `code` is returned.
fn on_device(code: u32, work: impl FnOnce(&mut FakeGpu) -> Result<u32, String>) -> u32 {
    let mut device = DEVICE.lock().expect("nothing here panics");
    match (CONTEXTS.with_borrow(|stack| stack.last().copied().unwrap_or(0)), device.has_crashed) {
        (CONTEXT, false) => work(&mut device).unwrap_or_else(|bug| {
            eprintln!("the stand-in for CUDA: {bug}");
            code
        }),
        (CONTEXT, true) => LAUNCH_FAILED,
        _ => INVALID_CONTEXT,
    }
}

#[unsafe(no_mangle)]
extern "C" fn cuInit(_flags: u32) -> u32 {
    log("start");
    forbid_a_fork();
    match *FAULT {
        Some(Fault::Start(code)) => code,
        _ if visible_cards().is_empty() => NO_DEVICE,
        _ => unless(Fault::NoDevice, NO_DEVICE, || SUCCESS),
    }
}

#[unsafe(no_mangle)]
extern "C" fn cuGetErrorString(code: u32, text: Out<'_, *const c_char>) -> u32 {
    let words = match code {
        OUT_OF_MEMORY => c"out of memory",
        UNAVAILABLE => c"the device is busy or unavailable",
        NO_DEVICE => c"no device is detected",
        NO_COMPILER => c"the PTX compiler was not found",
        LAUNCH_FAILED => c"a launch failed",
        INVALID_VALUE | INVALID_CONTEXT | INVALID_PTX | NOT_FOUND | ILLEGAL_ADDRESS => {
            c"the stand-in found a bug"
        }
        _ => return INVALID_VALUE,
    };
    give(text, words.as_ptr())
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceGetCount(count: Out<'_, i32>) -> u32 {
    give(count, visible_cards().len() as i32)
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceGet(device: Out<'_, i32>, index: i32) -> u32 {
    visible_cards().get(index as usize).map_or(INVALID_VALUE, |&card| give(device, card))
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceGetName(name: Out<'_, [u8; 9]>, _room: i32, _device: i32) -> u32 {
    give(name, *b"Stand-in\0")
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceTotalMem_v2(bytes: Out<'_, usize>, _device: i32) -> u32 {
    give(bytes, DEVICE.lock().map_or(0, |device| device.total_memory()))
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceGetAttribute(value: Out<'_, i32>, attribute: u32, device: i32) -> u32 {
    const MULTIPROCESSORS: u32 = 16;
    const PCI_BUS: u32 = 33;
    let answer = match attribute {
        MULTIPROCESSORS => 2,
        PCI_BUS => device + 1,
        _ => 0,
    };
    give(value, answer)
}

#[unsafe(no_mangle)]
extern "C" fn cuDevicePrimaryCtxRetain(context: Out<'_, usize>, device: i32) -> u32 {
    log(&format!("open {device}"));
    unless(Fault::Busy, UNAVAILABLE, || give(context, CONTEXT))
}

#[unsafe(no_mangle)]
extern "C" fn cuDevicePrimaryCtxRelease_v2(_device: i32) -> u32 {
    SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxPushCurrent_v2(context: usize) -> u32 {
    forbid_a_fork();
    CONTEXTS.with_borrow_mut(|stack| stack.push(context));
    SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxPopCurrent_v2(context: Out<'_, usize>) -> u32 {
    CONTEXTS.with_borrow_mut(Vec::pop).map_or(INVALID_CONTEXT, |popped| give(context, popped))
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamSynchronize(_stream: usize) -> u32 {
    on_device(INVALID_VALUE, |_| Ok(SUCCESS))
}

#[unsafe(no_mangle)]
extern "C" fn cuMemGetInfo_v2(free: Out<'_, usize>, total: Out<'_, usize>) -> u32 {
    on_device(INVALID_VALUE, |device| {
        total.write(device.total_memory());
        Ok(give(free, device.total_memory() - device.memory.used()))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAlloc_v2(address: Out<'_, u64>, bytes: usize) -> u32 {
    on_device(INVALID_VALUE, |device| {
        let used = device.memory.used() + bytes;
        if used > device.total_memory() || *FAULT == Some(Fault::NoAllocation) {
            return Ok(OUT_OF_MEMORY);
        }
        log(&format!("memory {used}"));
        Ok(give(address, device.memory.allocate(bytes)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemFree_v2(address: u64) -> u32 {
    on_device(INVALID_VALUE, |device| device.memory.free(address).map(|()| SUCCESS))
}

#[unsafe(no_mangle)]
extern "C" fn cuMemsetD8Async(address: u64, byte: u8, bytes: usize, _stream: usize) -> u32 {
    on_device(INVALID_VALUE, |device| {
        device.memory.for_writing(address, bytes / 4)?.fill(u32::from_ne_bytes([byte; 4]));
        Ok(SUCCESS)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuMemcpyHtoDAsync_v2(
    address: u64,
    words: *const u32,
    bytes: usize,
    _stream: usize,
) -> u32 {
    // SAFETY: the caller has that many bytes there, and swarlife's are words.
    let words = unsafe { std::slice::from_raw_parts(words, bytes / 4) };
    on_device(INVALID_VALUE, |device| {
        log(&format!("upload {bytes}"));
        device.memory.for_writing(address, words.len())?.copy_from_slice(words);
        Ok(SUCCESS)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuMemcpyDtoHAsync_v2(
    words: *mut u32,
    address: u64,
    bytes: usize,
    _stream: usize,
) -> u32 {
    // SAFETY: as for the other direction.
    let words = unsafe { std::slice::from_raw_parts_mut(words, bytes / 4) };
    on_device(INVALID_VALUE, |device| {
        log(&format!("download {bytes}"));
        device.downloads += 1;
        device.has_crashed = *FAULT == Some(Fault::Download(device.downloads));
        let count = if device.has_crashed { words.len() / 2 } else { words.len() };
        words[..count].copy_from_slice(device.memory.words(address, count)?);
        Ok(if device.has_crashed { LAUNCH_FAILED } else { SUCCESS })
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuModuleLoadData(
    module: Out<'_, &'static PtxKernel>,
    text: *const c_char,
) -> u32 {
    // SAFETY: PTX is passed as a C string.
    let text = unsafe { CStr::from_ptr(text) }.to_string_lossy();
    unless(Fault::NoCompiler, NO_COMPILER, || {
        on_device(INVALID_PTX, |_| Ok(give(module, Box::leak(PtxKernel::parse(&text)?.into()))))
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuModuleGetFunction(
    function: Out<'_, &'static PtxKernel>,
    module: &'static PtxKernel,
    name: *const c_char,
) -> u32 {
    // SAFETY: a name is a C string.
    let is_there = unsafe { CStr::from_ptr(name) }.to_bytes() == module.name.as_bytes();
    if is_there { give(function, module) } else { NOT_FOUND }
}

#[unsafe(no_mangle)]
extern "C" fn cuOccupancyMaxActiveBlocksPerMultiprocessor(
    blocks: Out<'_, i32>,
    _function: &PtxKernel,
    _threads: i32,
    _shared_bytes: usize,
) -> u32 {
    give(blocks, 2)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuLaunchKernel(
    kernel: &PtxKernel,
    blocks: u32,
    _blocks_y: u32,
    _blocks_z: u32,
    threads: u32,
    _threads_y: u32,
    _threads_z: u32,
    _shared_bytes: u32,
    _stream: usize,
    parameters: *const *const u32,
    _extra: usize,
) -> u32 {
    let read = |(index, &(_, words))| {
        // SAFETY: the caller has a pointer to each of the kernel's parameters.
        unsafe { std::slice::from_raw_parts(*parameters.add(index), words) }.to_vec()
    };
    let parameters: Vec<_> = kernel.parameters.iter().enumerate().map(read).collect();
    // A launch that fails on the GPU has been accepted long before, so only later calls report it.
    on_device(ILLEGAL_ADDRESS, |device| {
        log("launch");
        device.launch(kernel, blocks, threads, &parameters).map(|()| SUCCESS)
    })
}
