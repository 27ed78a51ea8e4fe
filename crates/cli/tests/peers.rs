//! `bench` and `verify` judge other programs fairly, and write a report to hand over.
#![cfg(unix)]

mod common;

use common::{BINARY, Folder, Outcome};
use serde_json::Value;

const SOUP: &str = "--soup --seed 7 --size 63x65 -n 100";

/// Returns a folder whose script `life` runs its first argument for as many generations as the second says,
/// and prints the population. Before that it runs the shell line `before`, and after it `after`.
fn with_program(before: &str, after: &str) -> Folder {
    let run = format!("'{BINARY}' run \"$1\" -n \"$2\" $3 $4 --json -q");
    let population = r#"sed 's/.*"population":\([0-9]*\).*/\1/'"#;
    Folder::new().with("life", format!("{before}\n{run} | {population}\n{after}"))
}

fn bench(folder: &Folder, options: &str, template: &str) -> Outcome {
    let mut command = folder.command(&format!("bench --engines dense --rounds 1 {options}"));
    command.arg(format!("--peer=mine={template}"));
    common::finish(command, "")
}

fn json(outcome: Outcome) -> Value {
    serde_json::from_str(&outcome.ok()).unwrap()
}

#[test]
fn a_program_that_was_not_told_the_whole_task_is_skipped_and_not_wrong() {
    let folder = with_program("", "");
    for (world, placeholder, option) in [
        ("--topology torus", "{topology}", "--topology"),
        ("--topology infinite", "{topology}", "--topology"),
        ("--rule HighLife", "{rule}", "--rule"),
    ] {
        let options = format!("{SOUP} {world} --engines sparse --json");
        let report = json(bench(&folder, &options, "sh life {pbm} {generations}"));
        let skipped = report["skipped"].as_array().unwrap().last().unwrap();
        assert!(skipped["reason"].as_str().unwrap().ends_with(placeholder), "{skipped}");
        assert_eq!(report["wrong"], Value::Array(Vec::new()));

        let told = format!("sh life {{pbm}} {{generations}} {option} {placeholder}");
        for template in [&told, "sh life {rle} {generations}"] {
            assert!(
                json(bench(&folder, &options, template))["results"].to_string().contains("mine")
            );
        }
    }
    let knows = "sh life {pbm} {generations} --topology torus";
    let table = bench(&folder, &format!("{SOUP} --topology torus"), knows).ok();
    assert!(table.contains("the answers of mine were right, although"), "{table}");
}

#[test]
fn a_time_is_not_taken_for_the_population_and_a_wrong_line_is_quoted() {
    let template = "sh life {pbm} {generations}";
    let report =
        json(bench(&with_program("", "echo took 0.25 s"), &format!("{SOUP} --json"), template));
    assert_eq!(report["results"][1]["population"], 329);
    let wrong = bench(&with_program("", "echo 'alive: 7.0'"), SOUP, template);
    assert!(
        wrong.code == Some(1) && wrong.stdout.contains(r#"7 (read from "alive: 7.0")"#),
        "{wrong:?}"
    );
}

#[test]
fn a_line_in_which_another_number_is_right_is_called_unclear_and_not_wrong() {
    let folder = with_program("", "").with("verbose", "echo $(sh life $1 $2) of 4095 alive");
    let outcome = bench(&folder, SOUP, "sh verbose {pbm} {generations}");
    assert!(outcome.stdout.contains("mine FAILED: it is unclear which number"), "{outcome:?}");
}

#[test]
fn a_program_whose_last_number_is_always_the_population_is_right_whatever_the_words_say() {
    let printing = |text: &str, format: &str| {
        let script = format!("p=$(sh life $1 $2); printf \"{text}\"");
        let folder = with_program("", "").with("wordy", script);
        bench(&folder, &format!("{SOUP} {format}"), "sh wordy {pbm} {generations}")
    };
    for text in [
        "Population: 99999 -> $p",
        "population[0] = $p",
        "64\\nFinal: $p",
        "cells in the last generation: $p",
    ] {
        let report = json(printing(text, "--json"));
        assert_eq!(report["results"][1]["population"], 329, "{text}: {report}");
    }
    // The label is right at generation 0, and the last number is right at generation 100.
    let mixed = printing("alive: $(($2 ? 7 : p))\\nborn: $(($2 ? p : 7))", "");
    assert!(mixed.code == Some(1) && mixed.stdout.contains("mine is WRONG"), "{mixed:?}");
    let silent = printing("took 0.25 s", "");
    assert!(silent.stdout.contains("mine FAILED: it printed no population"), "{silent:?}");
}

#[test]
fn a_program_that_cannot_start_or_that_crashes_fails_the_benchmark_and_is_not_wrong() {
    let folder = with_program("echo >> calls; [ $(wc -l < calls) -lt 3 ] || exit 9", "");
    bench(&folder, SOUP, "./missing {pbm} {generations}")
        .fails(1, &["cannot start ./missing", "No such"]);
    bench(&folder, SOUP, "./life {pbm} {generations}").fails(1, &["cannot start", "denied"]);
    let crashed = bench(&folder, SOUP, "sh life {pbm} {generations}");
    assert!(crashed.code == Some(1) && crashed.stdout.contains("mine FAILED"), "{crashed:?}");
}

#[test]
fn a_program_that_is_too_slow_for_the_board_is_timed_on_a_smaller_one() {
    // It never finishes a generation of the whole board, or more than one of any board.
    let folder =
        with_program("[ $2 = 0 ] || [ $2$5 = 1128 ] || sleep 60; [ $2 = 0 ] || sleep 0.2", "");
    let template = "sh life {pbm} {generations} --threads 1 {width}";
    let report = json(bench(&folder, "--soup --size 512 -n 9 --budget 800ms --json", template));
    let row = &report["results"][1];
    let [timed, whole] = ["seconds", "workload_seconds"].map(|field| row[field].as_f64().unwrap());
    assert!(
        row["width"] == 128 && row["is_on_smaller_board"] == true && row["ratio"].is_f64(),
        "{row}"
    );
    assert!((whole / timed - 9.0 * 16.0).abs() < 1e-6, "{row}");
}

#[test]
fn the_web_page_and_the_markdown_and_the_json_have_the_facts_as_text() {
    let folder = with_program("", "echo '<script>alive: 1</script>'");
    let options = format!("{SOUP} --engines hashlife --label <b>x -o a.html -o a.md -o a.json");
    assert_eq!(bench(&folder, &options, "sh life {pbm} {generations}").code, Some(1));
    folder.run("report a.json a.json -o both.html").ok();
    for name in ["a.html", "both.html", "a.md", "a.json"] {
        let text = folder.read(name);
        for fact in [
            "gave a wrong answer",
            "sh life {pbm} {generations}",
            "runs only on the infinite plane",
            "contenders took turns",
            "swarlife bench --engines dense",
        ] {
            assert!(text.contains(fact), "{name} lacks {fact}");
        }
        if name.ends_with("html") {
            assert!(text.contains("<svg") && text.contains("&lt;script&gt;"));
            assert!(!["<script", "<b>", "src=", "href="].iter().any(|it| text.contains(it)));
        }
    }
}

#[test]
fn verify_asks_for_a_board_and_shows_a_wrong_one() {
    let folder = with_program("", "echo took 0.25 s");
    let verify = |template: &str, options: &str| {
        let mut command = folder.command(&format!("verify {options}"));
        command.arg(format!("--peer=mine={template}"));
        let outcome = common::finish(command, "");
        assert_eq!(outcome.code, Some(1));
        outcome.stdout
    };
    for template in [
        "sh life {pbm} {generations}",
        "sh -c 'echo 10' {pbm} {generations}",
        "true {pbm} {generations}",
    ] {
        let text = verify(template, "");
        assert!(text.contains("{output}") && !text.contains("WRONG"), "{text}");
    }
    let idle = "sh -c 'cat $0' {text} {generations}";
    let text = verify(idle, "blinker -n 1 --size 3");
    assert!(text.contains("\n  ...       .*.       ...\n  ***       .*.       ***\n"), "{text}");
    let report: Value =
        serde_json::from_str(&verify(idle, "blinker -n 1 --size 3 --json")).unwrap();
    let verdict = &report["verdicts"][0];
    assert!(report["ok"] == false && verdict["verdict"] == "wrong", "{report}");
    assert_eq!(verdict["mismatch"]["boards"]["expected"][0], ".*.");
}
