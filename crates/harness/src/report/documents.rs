//! Writes a report as a document to hand over, in Markdown or as a web page.

use super::Report;
use super::escaping::{markdown_line, markdown_span};
use super::table::TextTable;
use swarlife_core::Result;
use swarlife_universe::printing::printable;

/// The start of the web page, up to its title. Its security policy forbids scripts and the network.
const HTML_HEAD: &str = r#"<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #1f2328; background: #fcfcfa; max-width: 60rem; margin: auto; padding: 1rem; overflow-wrap: break-word; }
h1 { font-size: clamp(1.05rem, 3vw, 1.35rem); line-height: 1.35; }
h2 { font-size: 1.2rem; margin-top: 2rem; border-bottom: 1px solid #d0d7de; }
h3 { font-size: 1rem; margin-bottom: 0.3rem; }
.wide { overflow-x: auto; }
svg { width: 100%; min-width: 600px; max-width: 820px; height: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 0.2rem 0.5rem; border-bottom: 1px solid #e0e3e7; text-align: right; vertical-align: top; white-space: nowrap; }
tr > :first-child, tr > :last-child { text-align: left; }
td:last-child { white-space: normal; min-width: 18rem; }
pre { background: #f0f2f4; padding: 0.7rem; white-space: pre-wrap; }
ul { padding-left: 1.2rem; }
</style>
"#;

/// A part of a document. Its text is plain, and each format escapes it in its own way.
enum Block {
    /// The sentence that opens the document.
    Lead(String),
    Heading(&'static str),
    /// The title of one table.
    Caption(String),
    List(Vec<String>),
    /// The column headings and the rows of a table, whose first and last columns are not numbers.
    Table(Vec<Vec<String>>),
    /// The lines of shell commands.
    Commands(Vec<String>),
}

impl Block {
    /// Returns the block as Markdown, with a newline at its end.
    fn markdown(&self) -> String {
        let row = |cells: &Vec<String>| {
            format!(
                "| {} |\n",
                cells.iter().map(|it| markdown_span(it)).collect::<Vec<_>>().join(" | ")
            )
        };
        match self {
            Self::Lead(text) => markdown_line(text) + "\n",
            Self::Heading(text) => format!("**{text}**\n"),
            Self::Caption(text) => format!("**{}**\n", markdown_span(text.trim())),
            Self::List(items) => {
                items.iter().map(|it| format!("- {}\n", markdown_line(it))).collect()
            }
            Self::Table(rows) => {
                let rule = format!("|---|{}---|\n", "--:|".repeat(rows[0].len() - 2));
                [row(&rows[0]), rule].into_iter().chain(rows[1..].iter().map(row)).collect()
            }
            // Nothing is markup in an indented block, and no text can end it.
            Self::Commands(lines) => {
                lines.iter().map(|it| format!("    {}\n", printable(it))).collect()
            }
        }
    }

    /// Returns the block as HTML, with a newline at its end.
    fn html(&self) -> String {
        let elements =
            |tag, texts: &[String]| texts.iter().map(|it| element(tag, it)).collect::<String>();
        match self {
            Self::Lead(text) => element("h1", text) + "\n",
            Self::Heading(text) => element("h2", text) + "\n",
            Self::Caption(text) => element("h3", text) + "\n",
            Self::List(items) => format!("<ul>{}</ul>\n", elements("li", items)),
            Self::Table(rows) => {
                let tags = std::iter::once("th").chain(std::iter::repeat("td"));
                let rows = rows
                    .iter()
                    .zip(tags)
                    .map(|(row, tag)| format!("<tr>{}</tr>\n", elements(tag, row)));
                format!("<div class=\"wide\"><table>\n{}</table></div>\n", rows.collect::<String>())
            }
            Self::Commands(lines) => elements("pre", lines) + "\n",
        }
    }
}

/// Returns the HTML element `tag` around `text`, which stays text whatever it holds.
fn element(tag: &str, text: &str) -> String {
    format!("<{tag}>{}</{tag}>", html_escape::encode_text(&printable(text)))
}

impl Report {
    /// Returns the parts of the document, of which the first is the result in a sentence.
    fn blocks(&self) -> Vec<Block> {
        let mut blocks = vec![Block::Lead(self.result_sentence())];
        for TextTable { title, lines, absent } in self.tables() {
            blocks.extend([Block::Caption(title), Block::Table(lines), Block::List(absent)]);
        }
        blocks.extend([Block::Heading("How to read the tables"), Block::List(self.legend())]);
        blocks.extend([Block::Heading("The machine"), Block::List(self.machine_sentences())]);
        blocks.extend([Block::Heading("The method"), Block::List(self.method_sentences())]);
        if !self.contenders.is_empty() {
            let lines = self.contenders.iter().map(|it| it.sentence()).collect();
            blocks.extend([Block::Heading("The contenders"), Block::List(lines)]);
        }
        if let Some(command) = &self.command {
            let lines = command.lines().map(str::to_owned).collect();
            blocks.extend([Block::Heading("To repeat the run"), Block::Commands(lines)]);
        }
        blocks.retain(|block| match block {
            Block::List(items) => !items.is_empty(),
            Block::Table(rows) => !rows.is_empty(),
            _ => true,
        });
        blocks
    }

    /// Returns the report as Markdown: the result in a sentence, the tables, the machine, the method and the
    /// commands.
    pub fn markdown(&self) -> String {
        self.blocks().iter().map(Block::markdown).collect::<Vec<_>>().join("\n")
    }

    /// Returns the report as one web page that needs no other file and no network. It has what
    /// [`Report::markdown`] has, and the charts.
    pub fn html(&self) -> Result<String> {
        let label = self.label.as_ref().map_or(String::new(), |label| format!(": {label}"));
        let title = element("title", &format!("swarlife benchmark{label}"));
        let mut parts: Vec<_> = self.blocks().iter().map(Block::html).collect();
        let charts =
            self.charts()?.into_iter().map(|(_, svg)| format!("<div class=\"wide\">{svg}</div>\n"));
        parts.splice(1..1, charts);
        Ok(format!("{HTML_HEAD}{title}\n<body>\n{}</body>\n</html>\n", parts.concat()))
    }
}
