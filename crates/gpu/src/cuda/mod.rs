//! NVIDIA's GPUs, through their driver alone: the kernel is printed as PTX, which the driver compiles.

mod calls;
mod library;
pub mod ptx;
pub mod shapes;

pub use calls::Cuda;
