//! The back end for NVIDIA's GPUs. It needs only their driver, because the kernel is printed as
//! PTX, which the driver compiles. Start reading at `impl Driver for Cuda` in `calls`.

mod calls;
mod library;
pub mod ptx;
pub mod shapes;

pub use calls::Cuda;
