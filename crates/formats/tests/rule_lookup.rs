//! A rule's name is looked for in the pattern, then in the folders, and last among the built-in names.

mod common;

use common::*;
use std::fs;
use swarlife_formats::{Format, ReadOptions, find_rule};
use tempfile::TempDir;

/// Returns a rule file whose number of `states` tells it from others of the same `name`.
fn rule_file(name: &str, states: usize) -> String {
    format!(
        "@RULE {name}\n@TABLE\nn_states:{states}\nneighborhood:vonNeumann\nsymmetries:permute\n0,1,0,0,0,1\n"
    )
}

/// Makes the folders `a` and `b` with these files, and returns options that search them in that order.
fn folders(files: &[(&str, &str)]) -> (TempDir, ReadOptions) {
    let (root, mut options) = (TempDir::new().unwrap(), many_states());
    options.rule_folders = ["a", "b"].map(|name| root.path().join(name)).to_vec();
    options.rule_folders.iter().for_each(|folder| fs::create_dir(folder).unwrap());
    files.iter().for_each(|(path, text)| fs::write(root.path().join(path), text).unwrap());
    (root, options)
}

fn pattern(rule: &str) -> String {
    format!("x = 2, y = 1, rule = {rule}\n2A!\n")
}

#[test]
fn the_first_place_that_defines_a_name_wins() {
    let (_root, options) = folders(&[
        ("a/Both.rule", &rule_file("Both", 5)),
        ("b/Both.rule", &rule_file("Both", 6)),
        ("a/Late.rule", "@RULE Late\n@COLORS\n1 2 3 4\n"),
        ("b/Late.rule", &rule_file("Late", 7).replace('\n', "\r")),
        ("b/WireWorld.rule", &rule_file("WireWorld", 8)),
        ("b/StarWars.rule", &rule_file("StarWars", 9)),
        ("b/x_y.rule", &rule_file("x/y", 10)),
        ("a/345_2_4.rule", &rule_file("345/2/4", 11)),
        ("a/LifeSuper.rule", &rule_file("LifeSuper", 12)),
    ]);
    for (name, states) in [
        ("Both", 5),
        ("Late:T9,9", 7),
        ("WireWorld", 8),
        ("StarWars", 9),
        ("x/y", 10),
        ("345/2/4", 4),
        ("LifeSuper", 26),
        ("BriansBrain", 3),
        ("LifeHistory", 2),
    ] {
        assert_eq!(find_rule(name, &options).unwrap().rule.states(), states, "{name}");
        for file in [pattern(name), format!("[M2]\n#R {name}\n1 1 0 0 0\n")] {
            assert_eq!(read_with(file, &options).metadata.any_rule().states(), states, "{name}");
        }
    }
    let embedding = format!("{}A note\n{}", pattern("Both:T5,5"), rule_file("Both", 13));
    let document = read_with(&embedding, &options);
    assert_eq!((document.metadata.any_rule().states(), document.metadata.comments.len()), (13, 1));
    assert!(error_with(embedding, &ReadOptions::default()).contains("not known"));
}

#[test]
fn a_path_names_a_rule_file_only_for_a_user() {
    let (root, options) = folders(&[("Outside.rule", &rule_file("Outside", 5))]);
    let path = root.path().join("Outside").display().to_string();
    let world = find_rule(&format!("{path}.rule:T8,6"), &options).unwrap();
    assert_eq!((world.to_string().as_str(), world.rule.states()), ("Outside:T8,6", 5));
    for name in ["../Outside", "..\\Outside", "../Outside.rule", &path, &format!("{path}.rule")] {
        assert!(error_with(pattern(name), &options).contains("was looked for"), "{name}");
    }
    let message = find_rule(&format!("{path}2.rule"), &options).unwrap_err().to_string();
    assert!(message.contains("cannot read") && message.contains("Outside2.rule"), "{message}");
}

#[test]
fn a_refusal_names_its_cause_and_place() {
    let (root, options) = folders(&[
        ("a/Bare.rule", "@RULE Bare\n"),
        ("a/Broken.rule", &(rule_file("Broken", 3) + "0,1,0,0,0,7\n")),
        ("a/Huge.rule", &" ".repeat((16 << 20) + 1)),
    ]);
    let both = format!("in {0}/a, {0}/b", root.path().display());
    for (file, parts) in [
        (pattern("Codd"), &["line 1, column 22", "Codd.rule was looked for", &both][..]),
        (pattern("Bare"), &["no @TABLE or @TREE in", "Bare.rule"]),
        (pattern("Broken"), &["Broken.rule", "line 7", "state 7"]),
        (pattern("Huge"), &["Huge.rule", "16 MiB"]),
        (pattern("B9/S23"), &["cannot be 9"]),
        (pattern("JvN29"), &["JvN29", "not supported"]),
        (pattern("nobili32"), &["Nobili32", "not supported"]),
        (pattern("Hutton32:T5,5"), &["Hutton32", "not supported"]),
        (pattern("One") + &rule_file("Other", 3), &["line 3", "\"Other\"", "\"One\""]),
        (pattern("One") + &rule_file("One", 3) + "0,1", &["line 3", "line 7", "from @RULE"]),
        (pattern("One").replace('A', "C") + &rule_file("One", 3), &["line 2, column 2: state 3"]),
    ] {
        let message = error_with(file, &options);
        assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    }
}

#[test]
fn a_shared_file_supplies_the_colours_and_names_that_a_rule_lacks() {
    let (_root, options) = folders(&[
        ("a/Ant-one.rule", &rule_file("Ant-one", 3)),
        ("a/Ant-two.rule", &(rule_file("Ant-two", 3) + "@COLORS\n1 7 7 7\n")),
        ("b/Ant-shared.rule", "@RULE Ant-shared\n@COLORS\n1 1 2 3\n@NAMES\n2 nest\n@ICONS\n"),
    ]);
    for (name, colour) in [("Ant-one", [1, 2, 3]), ("Ant-two", [7; 3])] {
        let document = read_with(pattern(name), &options);
        // The written files must open without the folders.
        for format in [Format::Rle, Format::Swl] {
            let rule = read_with(written(&document, format), &many_states()).metadata.any_rule();
            let rule = rule.as_many_states().unwrap();
            assert_eq!((rule.colour(1), rule.state_name(2)), (colour, Some("nest")));
        }
    }
}

#[test]
fn a_rule_file_with_two_states_gives_an_ordinary_rule() {
    let (_root, options) = folders(&[("a/Plain.rule", &rule_file("Plain", 2))]);
    for file in [&pattern("Plain"), "[M2]\n#R Plain\n1 1 1 0 0\n"] {
        let document = read_with(file, &options);
        assert!(text(&document, Format::Rle).ends_with("rule = B1/S01234V\n2o!\n"));
    }
}

#[test]
fn a_snapshot_keeps_its_own_rule_whatever_the_folders_hold() {
    let (_root, options) = folders(&[("a/Own.rule", &rule_file("Own", 5))]);
    let document = read_with(pattern("Own") + &rule_file("Own", 3), &options);
    let resumed = read_with(written(&document, Format::Swl), &options);
    assert_eq!(resumed.metadata.any_rule(), document.metadata.any_rule());
}
