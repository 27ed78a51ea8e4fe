//! Calibrates the stand-in on a run from real hardware, and shows that its checks can fail.

use crate::device::FakeGpu;
use crate::parse::PtxKernel;

/// Four launches of this kernel, as one block of 128 threads, turned `recorded.in` into
/// `recorded.out` on an H100. The buffers swapped after each, and the second started as zeros.
const RECORDED: &str = include_str!("../data/recorded.ptx");

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

fn replay(text: &str, missing_words: usize) -> Result<Vec<u32>, String> {
    let (kernel, mut device) = (PtxKernel::parse(text)?, FakeGpu::default());
    let start = words(include_bytes!("../data/recorded.in"));
    let count = start.len() - missing_words;
    let mut buffers = [0; 2].map(|_| device.memory.allocate(4 * count));
    device.memory.for_writing(buffers[0], count)?.copy_from_slice(&start[..count]);
    device.memory.for_writing(buffers[1], count)?.fill(0);
    for _ in 0..4 {
        device.launch(&kernel, 1, 128, &buffers.map(|address| words(&address.to_le_bytes())))?;
        buffers.reverse();
    }
    Ok(device.memory.words(buffers[0], count)?.to_vec())
}

#[test]
fn the_run_that_was_recorded_on_real_hardware_is_reproduced() {
    assert!(replay(RECORDED, 0).unwrap() == words(include_bytes!("../data/recorded.out")));
}

#[test]
fn faults_in_a_kernel_are_caught() {
    let error =
        |old, new, missing_words| replay(&RECORDED.replace(old, new), missing_words).unwrap_err();
    assert!(error("", "", 3000).contains("outside every buffer"));
    assert!(error("0x8, %dst", "0x4, %dst", 0).contains("not aligned"));
    assert!(error("%r4, 0x60", "%r4, 0x5f", 0).contains("came to a shuffle"));
    assert!(error("rem.u32", "rem.f32", 0).contains("cannot read"));
}
