//! Patterns by name, and the note on a grid's walls.

mod common;

use common::Folder;

const GLIDER: &str = ".*.\n..*\n***\n";

#[test]
fn an_input_that_is_no_file_may_be_a_name_or_an_apgcode() {
    let folder = Folder::new().with("block", "3o!");
    assert_eq!(folder.run("run glider -n 0 --to text").ok(), GLIDER);
    assert_eq!(folder.json("identify Acorn")["lifespan"], 5206);
    assert_eq!(folder.json("run xq4_153 -n 100 --size 9 --topology torus")["population"], 5);
    assert_eq!(folder.json("identify block")["name"], "blinker");
    let listed = folder.run("patterns --all").ok();
    let names = listed.lines().take_while(|it| !it.is_empty()).map(|it| it.split(' ').next());
    for name in names.step_by(9).flatten() {
        assert_ne!(folder.json(&format!("info {name}"))["population"], 0);
    }
    assert!(folder.json("patterns")["patterns"].as_array().unwrap().len() > 120);
}

#[test]
fn a_near_miss_gets_a_suggestion() {
    let folder = Folder::new();
    folder.run("run glidr").fails(1, &["cannot open glidr", "built-in pattern glider?"]);
    folder.run("run acorn.rle").fails(1, &["cannot open acorn.rle", "built-in pattern acorn?"]);
    folder.run("run something").fails(1, &["swarlife patterns"]);
    folder.run("run xq4_1!").fails(1, &["xq4_1!", "column 6"]);
    folder.run("resume glider").fails(1, &["cannot open glider"]);
}

#[test]
fn walls_that_nobody_asked_for_get_one_note_when_cells_touch_them() {
    let roomy = "......\n..*...\n...*..\n.***..\n......\n......\n";
    let folder = Folder::new().with("tight.txt", GLIDER).with("roomy.txt", roomy);
    let outcome = folder.run("run tight.txt -n 4");
    assert!(outcome.stderr.contains("--size") && outcome.stderr.contains("--topology infinite"));
    assert_eq!(outcome.ok(), "...\n.**\n.**\n");
    for (arguments, notes) in [
        ("run tight.txt -n 4", 1),
        ("render tight.txt -o a.gif", 1),
        ("run roomy.txt -n 20", 1),
        ("run roomy.txt -n 4", 0),
        ("run tight.txt -n 0", 0),
        ("run tight.txt -q", 0),
        ("run tight.txt --topology plane", 0),
        ("run tight.txt --size 9", 0),
        ("tight.txt 4", 0),
        ("", 0),
    ] {
        let outcome = folder.run_with_input(arguments, GLIDER);
        assert_eq!((outcome.code, outcome.stderr.matches("walls").count()), (Some(0), notes));
    }
}
