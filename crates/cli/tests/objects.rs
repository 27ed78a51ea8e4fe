//! `identify`, `census`, and apgcodes as input.

mod common;

use common::Folder;
use serde_json::{Value, json};

const R_PENTOMINO: &str = "b2o$2o$bo!";
const PULSAR: &str = "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401";
const GUN: &str = "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!";

fn ask(command: &str, content: &str) -> Value {
    Folder::new().with("in", content).json(&format!("{command} in"))
}

#[test]
fn methuselahs_have_their_known_lifespans_and_ash() {
    let found = ask("identify", R_PENTOMINO);
    assert_eq!(
        [&found["kind"], &found["lifespan"], &found["final_population"]],
        [&json!("settles"), &json!(1103), &json!(116)]
    );
    let ash = json!({"xs4_33": 8, "xq4_153": 6, "xs6_696": 4, "xp2_7": 4, "xs5_253": 1, "xs7_2596": 1, "xs6_356": 1});
    assert_eq!(
        [&found["census"], &ask("census", R_PENTOMINO)["census"], &found["period"]],
        [&ash, &ash, &Value::Null]
    );

    let found = ask("identify", "bo$3bo$2o2b3o!");
    let ash = json!({"xp2_7": 41, "xs4_33": 34, "xs6_696": 30, "xq4_153": 13, "xs5_253": 8, "xs7_2596": 5, "xs6_356": 3, "xs6_25a4": 2, "xs8_6996": 2, "xs8_69ic": 1});
    assert_eq!([&found["lifespan"], &found["census"]], [&json!(5206), &ash]);

    let diehard = ask("identify", "6bo$2o$bo3b3o!");
    assert_eq!([&diehard["lifespan"], &diehard["census"]], [&json!(130), &json!({})]);
}

#[test]
fn what_comes_back_has_a_period_and_a_speed() {
    let glider = ask("identify", "...\n.*.\n..*\n***\n");
    let expected = json!(["spaceship", 4, [1, 1], "c/4 diagonal", "xq4_153", "glider", null]);
    assert_eq!(
        json!(
            ["kind", "period", "displacement", "speed", "apgcode", "name", "census"]
                .map(|it| &glider[it])
        ),
        expected
    );
    let pulsar = ask("identify", PULSAR);
    assert_eq!(
        json!(["kind", "least_population", "greatest_population"].map(|it| &pulsar[it])),
        json!(["oscillator", 48, 72])
    );
    assert_eq!(ask("census", PULSAR)["census"], json!({PULSAR: 1}));
    assert_eq!(ask("identify", "xq4_6frc")["speed"], "c/2 orthogonal");
    assert_eq!(ask("identify", "xs4_33")["kind"], "still life");
    assert_eq!(ask("identify", "x = 0, y = 0\n!")["kind"], "empty");
    // Far apart, they are one oscillator of two objects.
    assert_eq!(ask("identify", "3o900$900b3o!")["period"], 2);
}

#[test]
fn nothing_is_guessed() {
    let early = ask("identify -n 50", GUN);
    assert_eq!([&early["kind"], &early["census"]], [&json!("unknown"), &Value::Null]);
    assert_eq!(early["growth"][0], json!([0, 36]));
    Folder::new().with("gun", GUN).run("census gun -n 50").fails(1, &["not settled"]);
    assert_eq!(ask("identify --rule Seeds", "2o$obo!")["kind"], "unknown");
    // The glider reaches the block after 4,000 generations, in which the population never changes.
    let doomed = "bo$2bo$3o1000$1001b2o$1001b2o!";
    assert_eq!(ask("identify -n 3000", doomed)["kind"], "unknown");
    assert!(ask("identify", doomed)["lifespan"].as_u64() > Some(3990));
    assert_eq!(ask("identify", "bo$2bo$3o1000$1020b2o$1020b2o!")["lifespan"], 0);
}

#[test]
fn objects_are_split_as_in_catagolue() {
    let cases = [
        // A bi-block and a traffic light come apart, and a table on a table cannot.
        ("2ob2o$2ob2o!", json!({"xs4_33": 2})),
        ("2b3o2$o5bo$o5bo$o5bo2$2b3o!", json!({"xp2_7": 4})),
        ("o2bo$4o2$4o$o2bo!", json!({"xs12_raar": 1})),
        ("2o$o2bo$2b2o!", json!({"xs6_39c": 1})),
        ("10o!", json!({"xp15_4r4z4r4": 1})),
    ];
    for (cells, expected) in cases {
        assert_eq!(ask("census", cells)["census"], expected, "{cells}");
    }
}

#[test]
fn a_board_is_counted_across_its_seams_and_beside_its_walls() {
    let on = |world: &str, cells: &str| {
        ask("census", &format!("x = 20, y = 20, rule = B3/S23:{world}\n{cells}"))["census"].clone()
    };
    assert_eq!(on("T20,20", "o18bo9$2o17bo10$o18bo!"), json!({"xs4_33": 1, "xp2_7": 1}));
    assert_eq!(on("T20,20", "bo$2bo$3o!"), json!({"xq4_153": 1}));
    assert_eq!(
        on("P20,20", "5b2ob2o$6bobo$6bobo$7bo9$9b2o$9b2o!"),
        json!({"xs9_4aar": 1, "xs4_33": 1})
    );
    assert_eq!(on("T20,20", "20o!").as_object().unwrap().len(), 1);

    // The objects of a settled soup have all of its cells.
    let (folder, world) = (Folder::new(), "--soup --size 300 --topology torus");
    let census = folder.json(&format!("census {world}"))["census"].clone();
    let cells = |(code, count): (&String, &Value)| {
        let each = if code == "xp2_7" {
            3
        } else {
            code.strip_prefix("xs")?.split('_').next()?.parse().ok()?
        };
        Some(each * count.as_u64()?)
    };
    let (counted, population): (u64, _) = (
        census.as_object().unwrap().iter().filter_map(cells).sum(),
        folder.json(&format!("run {world} -n 1e6"))["population"].as_u64().unwrap(),
    );
    let others: u64 = ["xp2_7e", "xp2_318c"].iter().filter_map(|code| census[code].as_u64()).sum();
    assert!((counted + 6 * others..=counted + 8 * others).contains(&population), "{census}");
}

#[test]
fn a_torus_names_what_runs_the_same_alone_and_nothing_else() {
    let folder = (Folder::new().with("passing", "bo$2bo$3o6$14b2o$14b2o!").with("ring", "o$o$o!"))
        .with("small.npy", include_bytes!("data/small-torus.npy"));
    let cases = [
        ("passing --size 40 --topology torus", json!({"xq4_153": 1, "xs4_33": 1})),
        // These cells look like blinkers, but are loops around the torus.
        ("ring --rule B3/S23:T12,3", json!({"zz_NOT_ALONE": 1})),
        // This board has period 2, and its cells would have period 6 on the infinite plane.
        ("small.npy --rule 2x2 --topology torus", json!({"zz_NOT_ALONE": 1})),
    ];
    for (world, expected) in cases {
        assert_eq!(folder.json(&format!("census {world}"))["census"], expected, "{world}");
    }
}

#[test]
fn soups_add_up_alike_on_any_threads_and_name_their_seeds() {
    let (folder, soups) = (Folder::new(), "census --soup --size 16 --seeds 1..1000");
    let [one, several] = [1, 3].map(|threads| folder.json(&format!("{soups} --threads {threads}")));
    assert_eq!(
        [&one["census"], &one["seeds"], &one["worlds"]],
        [&several["census"], &several["seeds"], &json!(1000)]
    );
    // Catagolue's soups leave 6.7 blocks each, and a thousand of them vary by about 4%.
    assert!((5900..7600).contains(&one["census"]["xs4_33"].as_u64().unwrap()));
    let (code, seed) =
        one["seeds"].as_object().unwrap().iter().max_by_key(|(_, seed)| seed.as_u64()).unwrap();
    assert!(
        folder.json(&format!("identify --soup --size 16 --seed {seed}"))["census"][code].is_u64()
    );
}

#[test]
fn a_bad_apgcode_is_refused_with_the_place() {
    let cases = [
        ("xq4_15?3", "column 7"),
        ("xs5_33", "has 4 cells"),
        ("xp2_7y", "after the y"),
        ("xs4_33\nxs4_33", "line 2"),
    ];
    for (code, part) in cases {
        Folder::new().run_with_input("info -", code).fails(1, &[part]);
    }
}

#[test]
fn pictures_loop_and_can_leave_out_escaped_gliders() {
    let folder = Folder::new().with("pulsar", PULSAR).with("r", R_PENTOMINO);
    assert!(folder.run("render pulsar -n 3 -o a.gif").stderr.contains("3 frames"));
    assert!(folder.run("render pulsar -n 4 -o a.gif").stderr.contains("5 frames"));
    let width = |options: &str| {
        folder.run(&format!("render r -n 5000 --scale 1 -o a.png {options}")).ok();
        u32::from_be_bytes(std::fs::read(folder.path("a.png")).unwrap()[16..20].try_into().unwrap())
    };
    assert!((109..130).contains(&width("--core")) && width("") > 2000);
    folder.run("run r --until-cycle").fails(2, &["identify"]);
}
