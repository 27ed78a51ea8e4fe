//! A forked process must never call a driver that its parent has loaded. The stand-in for CUDA
//! aborts if it does. This is a program of its own, so that no other test's threads are forked.
#![cfg(all(target_os = "linux", feature = "cuda"))]
#![allow(unsafe_code, reason = "fork is a system call")]

use swarlife_core::{Device, Settings, Soup, Workers};

#[test]
fn a_forked_process_leaves_the_driver_alone() {
    cuda_stand_in::install();
    let settings = Settings::default().with_workers(Workers::one()).with_device(Device::Cuda(None));
    let soup = || Soup::new(1).board(99, 99, &settings.workers).unwrap();
    let mut inherited = swarlife_gpu::start(soup(), &settings).unwrap();

    // SAFETY: the only other thread is the harness's, which holds no lock while it waits for this one.
    let child = unsafe { libc::fork() };
    if child == 0 {
        let is_refusal = |error: swarlife_core::Error| error.to_string().contains("after a fork");
        let mut auto = swarlife_engines::auto().start(soup(), &settings).unwrap();
        let behaves = inherited.advance(1).is_err_and(is_refusal)
            && swarlife_gpu::start(soup(), &settings).is_err_and(is_refusal)
            && swarlife_gpu::survey(Device::Auto).devices.is_empty()
            && auto.advance(9).is_ok()
            && auto.device().is_none();
        drop(inherited);
        // SAFETY: this ends the child without running the harness's code again.
        unsafe { libc::_exit(if behaves { 7 } else { 1 }) };
    }
    let mut status = 0;
    // SAFETY: the child is this process's own, and the call only writes the status.
    unsafe { libc::waitpid(child, &mut status, 0) };
    assert!(libc::WIFEXITED(status) && libc::WEXITSTATUS(status) == 7, "status {status}");
    inherited.advance(1).unwrap();
}
