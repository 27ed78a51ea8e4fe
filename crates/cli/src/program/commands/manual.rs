//! `swarlife completions` and `swarlife man`, both made from the definition of the command line.

use crate::program::args::CommandLine;
use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;
use std::io::Write;

/// The manual page's section on exit codes, in roff.
const EXIT_STATUS: &str = "\
.SH \"EXIT STATUS\"
0 on success; 1 for bad input, a failure to read or write, or engines that disagree;
2 for wrong usage; 130 and 143 after SIGINT and SIGTERM.
";

/// Prints the completion script for `shell`.
pub fn completions(shell: Shell) -> Result<()> {
    // The generator panics if a write fails, so it writes to memory first.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut CommandLine::command(), "swarlife", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}

/// Prints the manual as one roff page, with a section for each command.
pub fn man_page() -> Result<()> {
    let mut program = CommandLine::command().disable_help_subcommand(true);
    program.build();
    let (man, mut page) = (Man::new(program.clone()), Vec::new());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    page.extend(b".SH DESCRIPTION\n");
    examples(&program, &mut page)?;
    for command in program.get_subcommands() {
        let about = command.get_about().unwrap_or_default();
        writeln!(page, ".SH \"SWARLIFE {}\"\n{about}.", command.get_name().to_uppercase())?;
        let (man, mut sections) = (Man::new(command.clone()), Vec::new());
        man.render_synopsis_section(&mut sections)?;
        man.render_options_section(&mut sections)?;
        page.extend(String::from_utf8_lossy(&sections).replace("\n.SH ", "\n.SS ").bytes());
        examples(command, &mut page)?;
    }
    page.extend(EXIT_STATUS.bytes());
    Ok(std::io::stdout().write_all(&page)?)
}

/// Appends the examples from the help of `command` to `page`, as preformatted roff.
fn examples(command: &clap::Command, page: &mut Vec<u8>) -> std::io::Result<()> {
    let Some(text) = command.get_after_help() else { return Ok(()) };
    writeln!(page, ".PP\n.nf\n.in 2\n{}\n.in\n.fi", text.to_string().replace('-', "\\-"))
}
