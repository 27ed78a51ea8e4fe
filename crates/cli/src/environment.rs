//! The one environment variable that the program sets.
#![allow(unsafe_code, reason = "setting a variable is safe only while there is one thread")]

/// Sets `NODEVICE_SELECT` on a Linux machine without a desktop, to silence a false error from Mesa.
///
/// Mesa's Vulkan drivers look for a desktop, to put its GPU first. On a server they then print
/// "error: XDG_RUNTIME_DIR is invalid or not set", though nothing is wrong.
///
/// This must be the first thing that `main` calls, before any thread is started.
pub fn quieten_mesa() {
    let is_set = |name| std::env::var_os(name).is_some();
    if cfg!(target_os = "linux") && !is_set("XDG_RUNTIME_DIR") && !is_set("MESA_VK_DEVICE_SELECT") {
        // SAFETY: no other thread has been started yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}
