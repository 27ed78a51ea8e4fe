//! Gives the library the soname of NVIDIA's driver. Once a test has loaded it by its path, the
//! system then hands it to whoever asks for `libcuda.so.1`.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libcuda.so.1");
    }
}
