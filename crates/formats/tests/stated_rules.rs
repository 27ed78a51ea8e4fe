//! A file runs under the rule that it names, or else the user is told why not.

mod common;

use common::*;
use swarlife_formats::{Document, ReadOptions};

const GLIDER: &str = ".*. ..* ***";

fn any_world() -> ReadOptions {
    options(|options| options.takes_any_world = true)
}

fn rule_of(document: &Document) -> String {
    document.metadata.any_rule().to_string()
}

fn with_rule(name: &str) -> String {
    format!("x = 3, y = 3, rule = {name}\nbo$2bo$3o!")
}

#[test]
fn a_name_matches_only_with_all_its_significant_characters() {
    let rule = |file: &str| rule_of(&read_with(file, &any_world()));
    assert_eq!(rule(include_str!("data/reports/conway-minus-minus.rle")), "B3/S2-ei3");
    assert_eq!(rule(include_str!("data/reports/alias.rle")), "B3/S2-i34q");
    for (name, expected) in [
        ("Conway", "B3/S23"),
        ("conway++", "B3/S234c"),
        ("Conway--History", "B3/S2-ei3"),
        ("High-Life", "B36/S23"),
        ("day_and_night", "B3678/S34678"),
        ("3-4 Life", "B34/S34"),
        ("Just Friends", "B2-a/S12"),
        ("LeapLife:T9,9", "B2n3/S23-q"),
        ("Vote 4/5", "B4678/S35678"),
    ] {
        assert_eq!(rule(&with_rule(name)), expected, "{name}");
    }
}

#[test]
fn any_other_name_is_refused_as_unknown() {
    let names = [
        "Conway-",
        "Conway---",
        "Conway+-",
        "Life-",
        "-Life",
        "Life_",
        "Life2",
        "Sandy",
        "Wings2",
        "Byline",
        "Foo/Bar",
        "15Life",
    ];
    let reported = include_str!("data/reports/unknown-name.rle").to_owned();
    for file in names.map(with_rule).into_iter().chain([reported]) {
        for options in [any_world(), ReadOptions::default()] {
            let message = error_with(&file, &options);
            assert!(message.contains("rule name is not known"), "{message}");
        }
    }
}

#[test]
fn an_unsupported_rule_is_refused_by_its_family() {
    let hexagonal = include_str!("data/reports/hexagonal-isotropic.rle");
    for file in [hexagonal, &with_rule("b2os2m34h"), &with_rule("B2-p/S3H:T8,8")] {
        assert!(error_with(file, &any_world()).contains("hexagonal isotropic"), "{file}");
    }
    for name in ["Brian's Brain", "Langtons-Ant", "Byl-Loop", "Star Wars"] {
        assert_refused(with_rule(name), &["more than two states"]);
    }
    // A caller that takes only outer-totalistic rules must not show the names of Rust types.
    for name in ["tlife", "B2-a/S12", "MAPAAD//w"] {
        let message = error_with(with_rule(name), &ReadOptions::default());
        assert!(message.contains("not supported here") && !message.contains("Rule"), "{message}");
    }
}

#[test]
fn an_rle_file_may_state_its_only_rule_as_life_105_does() {
    let file = include_str!("data/reports/rule-in-comment.rle");
    for line in ["#R 23/36", "#R\tB36/S23", "#R HighLife", "#R23/36", "#r\t23/36", "#rB36/S23"] {
        let document = read(file.replace("#R 23/36", line));
        assert_eq!((rule_of(&document).as_str(), document.warnings), ("B36/S23", vec![]), "{line}");
    }
    for file in [
        "#R 23/36\nx = 1, y = 1, rule = B3/S23\no!",
        "x = 1, y = 1, rule = B3/S23\n#R 23/36\no!",
        "#R -2 3\nx = 1, y = 1\no!",
        "#Rotated\nx = 1, y = 1\no!",
    ] {
        assert_eq!(rule_of(&read(file)), "B3/S23", "{file}");
    }
}

#[test]
fn a_rule_that_is_only_mentioned_gets_a_warning() {
    for file in [
        "#C rule = 23/36\nx = 3, y = 3\nbo$2bo$3o!",
        "#Rule B36/S23\nx = 3, y = 3\nbo$2bo$3o!",
        "#C Rule: High Life\nbo$2bo$3o!",
        "x = 3, y = 3, B36/S23\nbo$2bo$3o!",
        "x = 3, y = 3\nbo$2bo$3o! Runs in b36s23.",
        "A HighLife ship\nx = 3, y = 3\nbo$2bo$3o!",
        "!Name: ship (B36/S23)\n.O\n..O\nOOO\n",
        "#Life 1.05\n#r 23/36\n#P 0 0\n.*\n..*\n***\n",
        "# rule B36/S23\n0 1 0\n0 0 1\n1 1 1\n",
    ] {
        let document = read(file);
        assert_eq!((drawn(&document).as_str(), rule_of(&document).as_str()), (GLIDER, "B3/S23"));
        assert!(matches!(&document.warnings[..], [it] if it.contains("B36/S23")), "{file}");
        let given = options(|options| options.rule = "B3/S23".parse().ok());
        assert_eq!(read_with(file, &given).warnings, [""; 0], "{file}");
    }
    for file in [
        "#C Also works in B36/S23\nx = 1, y = 1, rule = B3/S23\no!",
        "#C For B3/S23 and B36/S23\nx = 1, y = 1\no!",
        "#C A 2/3 scale maze of still life seeds, 2x2\nx = 1, y = 1\no!",
    ] {
        assert_eq!(read(file).warnings, [""; 0], "{file}");
    }
}

#[test]
fn an_apgcode_may_be_followed_by_its_rule() {
    let glider = drawn(&read("xq4_153"));
    for (file, rule) in [
        (include_str!("data/reports/apgcode-with-rule.txt"), "B3/S23"),
        ("xq4_153/b36s23", "B36/S23"),
        ("xq4_153/B36/S23/\n", "B36/S23"),
        ("xq4_153/", "B3/S23"),
        ("https://catagolue.hatsya.com/object/xq4_153/b3s2-i34q\n", "B3/S2-i34q"),
    ] {
        let document = read_with(file, &any_world());
        assert_eq!((&drawn(&document), rule_of(&document).as_str()), (&glider, rule), "{file}");
    }
    assert_refused("xq4_153/g4b2s345", &["line 1, column 9", "Generations"]);
    assert_refused("xq4_153/b3s23\nxs4_33/b3s23\n", &["line 2", "only one apgcode"]);
}
