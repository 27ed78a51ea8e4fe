//! Tests of the machine code that NVIDIA's own compiler makes from the PTX. PyPI's
//! `nvidia-cuda-nvcc-cu12` has `ptxas`, and `nvidia-cuda-nvdisasm` has `nvdisasm`.

use crate::cuda::{ptx, shapes};
use crate::kernel::{CopyKernel, FAST_TURN_ROWS, Kernel, Packing, StepKernel};
use std::process::Command;
use swarlife_core::{AnyRule, RuleCircuit};
use swarlife_tests::skip;

const ARCHITECTURES: [&str; 3] = ["sm_75", "sm_80", "sm_90"];
/// The instructions for 32 cells and one generation, in the main loop of the prototype that was
/// timed on an H100.
const PROTOTYPE_INSTRUCTIONS: f64 = 1304.0 / 128.0;

fn has_tools(test: &str) -> bool {
    let runs = |tool| Command::new(tool).arg("--version").output().is_ok();
    let has_both = runs("ptxas") && runs("nvdisasm");
    if !has_both {
        skip(test, "ptxas and nvdisasm are not on the PATH");
    }
    has_both
}

/// Compiles `kernel` to `a.cubin` in a new folder. Panics if that fails or spills a register.
fn compile(kernel: &Kernel, architecture: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.ptx"), ptx::print(&kernel.program())).unwrap();
    let arguments = ["-v", "-arch", architecture, "a.ptx", "-o", "a.cubin"];
    let output = Command::new("ptxas").args(arguments).current_dir(&folder).output().unwrap();
    let report = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && report.contains(" 0 bytes spill stores"),
        "{report}\n{kernel:?}"
    );
    folder
}

/// Counts the instructions from the target of the first backward branch to that branch.
fn first_loop(folder: &tempfile::TempDir) -> usize {
    let output =
        Command::new("nvdisasm").args(["-c", "a.cubin"]).current_dir(folder).output().unwrap();
    let (mut labels, mut instructions) = (Vec::new(), 0);
    for line in String::from_utf8_lossy(&output.stdout).lines().map(str::trim) {
        labels.extend(line.strip_suffix(':').map(|label| (format!("`({label})"), instructions)));
        instructions += usize::from(line.starts_with("/*"));
        if let Some((_, start)) =
            labels.iter().find(|(label, _)| line.contains("BRA") && line.contains(label))
        {
            return instructions - start;
        }
    }
    panic!("there is no loop");
}

fn step_kernels(rule: AnyRule, generation: u32) -> impl Iterator<Item = StepKernel> {
    shapes::for_rule(&rule, generation).into_iter().map(move |shape| StepKernel {
        circuit: RuleCircuit::with_three_inputs(&rule),
        shape,
        generations: shape.depth,
        masked_words: 0,
        counts: false,
    })
}

#[test]
fn lifes_main_loop_is_no_longer_than_the_prototypes() {
    if !has_tools("counting the kernel's instructions") {
        return;
    }
    let kernel = step_kernels(AnyRule::default(), 9).next().unwrap();
    // A width that is not a whole number of units needs one word masked.
    for (architecture, masked_words) in
        ARCHITECTURES.into_iter().flat_map(|it| [(it, 0), (it, 0b10)])
    {
        let folder =
            compile(&Kernel::Step(StepKernel { masked_words, ..kernel.clone() }), architecture);
        let words = f64::from(FAST_TURN_ROWS * kernel.shape.words * kernel.generations);
        let instructions = first_loop(&folder) as f64 / words;
        println!(
            "{architecture}, masks {masked_words:04b}: {instructions:.2} instructions for 32 cells"
        );
        assert!((8.0..=PROTOTYPE_INSTRUCTIONS).contains(&instructions), "{instructions}");
    }
}

#[test]
fn no_kernel_spills_registers() {
    if !has_tools("compiling the kernels") {
        return;
    }
    for (generation, architecture) in [(6, "sm_61"), (7, "sm_75"), (9, "sm_90"), (12, "sm_120")] {
        for kernel in largest_kernels(generation) {
            compile(&kernel, architecture);
        }
    }
}

/// Returns the kernels that need the most registers on a GPU of this generation, and the copying ones.
fn largest_kernels(generation: u32) -> Vec<Kernel> {
    let mut kernels = Vec::new();
    for (rule, masked_words) in
        [("B3/S23", 1), ("B36/S23", 1), ("B02478/S0356", 0b1111), ("B2-a/S12", 1)]
    {
        for kernel in step_kernels(rule.parse().unwrap(), generation).take(2) {
            let counting =
                StepKernel { generations: kernel.counting_depth(), counts: true, ..kernel.clone() };
            kernels.extend(
                [kernel, counting]
                    .map(|kernel| Kernel::Step(StepKernel { masked_words, ..kernel })),
            );
        }
    }
    let (plain, tile) =
        (Packing::PLAIN, shapes::for_rule(&AnyRule::default(), generation)[0].packing());
    let copies = [(Some(plain), tile), (Some(tile), plain), (None, tile)];
    kernels.extend(copies.map(|(from, to)| Kernel::Copy(CopyKernel { from, to })));
    kernels
}
