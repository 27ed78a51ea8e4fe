//! Finds the cores that the launcher lets each rank use. Only Linux reports them.

/// Returns the cores that a process, such as `self`, may run on, as a hexadecimal bit mask. The
/// text is empty if they are unknown.
pub fn allowed_cores(process: &str) -> String {
    field(process, "Cpus_allowed:").unwrap_or_default()
}

fn field(process: &str, name: &str) -> Option<String> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| Some(line.strip_prefix(name)?.trim().to_owned()))
}

pub fn is_under_open_mpi() -> bool {
    // Version 4 sets the first of these, and version 5 the second.
    ["OMPI_MCA_orte_launch", "PRTE_LAUNCHED"].iter().any(|name| std::env::var_os(name).is_some())
}

/// Returns the number of cores that this machine's MPI processes (ranks) have between them and the
/// number that their launcher has, if Open MPI has left some unused. `sets` is the number of
/// different sets of cores among the ranks.
pub fn unused_cores(sets: usize) -> Option<(usize, usize)> {
    let count = |process: &str| {
        allowed_cores(process)
            .chars()
            .filter_map(|digit| digit.to_digit(16))
            .map(u32::count_ones)
            .sum::<u32>() as usize
    };
    let (used, offered) = (sets * count("self"), count(&field("self", "PPid:")?));
    (is_under_open_mpi() && used < offered).then_some((used, offered))
}
