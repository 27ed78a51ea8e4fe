//! The vector instruction sets, their detection, and the dispatch to each one's word type.

use super::WordJob;
use super::portable::Portable;
use std::fmt;

/// A set of vector instructions. The default is the best that this processor has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Isa {
    /// Plain Rust, for any processor.
    Portable,
    /// NEON, with 128-bit vectors, on 64-bit Arm.
    Neon,
    /// AVX2, with 256-bit vectors, on x86-64.
    Avx2,
    /// AVX-512 F and BW, with 512-bit vectors and gates of three inputs, on x86-64.
    Avx512,
}

impl Isa {
    /// Every instruction set, whether or not this processor has it, from slowest to fastest.
    pub const ALL: &[Self] = &[Self::Portable, Self::Neon, Self::Avx2, Self::Avx512];

    /// Returns the instruction sets that this processor has, from slowest to fastest.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|isa| isa.is_available())
    }

    /// Returns the fastest instruction set that this processor has.
    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self::Portable)
    }

    /// Returns whether this processor has the instruction set.
    pub fn is_available(self) -> bool {
        match self {
            Self::Portable => true,
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Self::Neon => super::neon::is_available(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => super::avx2::is_available(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => super::avx512::is_available(),
            _ => false,
        }
    }

    /// Returns the instruction set's name, as it is written on the command line and in summaries.
    pub fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            Self::Neon => "neon",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
        }
    }

    /// Runs `job` with this instruction set's SIMD type, or with the portable type if the processor
    /// lacks the instructions.
    pub(crate) fn run<J: WordJob>(self, job: J) -> J::Output {
        let outcome = match self {
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Self::Neon => super::neon::try_run(job),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => super::avx2::try_run(job),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => super::avx512::try_run(job),
            _ => Err(job),
        };
        outcome.unwrap_or_else(J::run::<Portable<2>>)
    }
}

impl Default for Isa {
    fn default() -> Self {
        Self::best()
    }
}

impl fmt::Display for Isa {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
