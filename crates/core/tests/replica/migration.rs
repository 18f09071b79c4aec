//! The fixtures are what each format really wrote. People's browsers hold the same.

use crate::dice::Dice;
use crate::host::{Fate, Stored, World};
use crate::tab::{ID, Tab};
use pixel_duet_core::color::{Blend, Color};
use pixel_duet_core::document::{Document, Tag};
use pixel_duet_core::edit::{Command, HistoryBudget, StructureEdit};
use pixel_duet_core::replica::{Records, StoredHead, library, load, version_one};
use serde_json::{Value, json};
use std::rc::Rc;

/// In the fixture a JSON record is its text, and a binary one is runs of `[count, byte]`.
fn lantern() -> Rc<World> {
    let fixture: Value =
        serde_json::from_str(include_str!("../../../../tests/fixtures/studio-v1.json")).unwrap();
    let bytes = |record: &Value| match record.as_str() {
        Some(text) => text.into(),
        None => {
            let runs: Vec<(usize, u8)> = serde_json::from_value(record.clone()).unwrap();
            runs.into_iter().flat_map(|(count, byte)| vec![byte; count]).collect()
        }
    };
    let records = fixture["records"]
        .as_object()
        .unwrap()
        .iter()
        .map(|(key, record)| (key.clone(), bytes(record)))
        .collect();
    let head =
        StoredHead { document: ID.into(), token: "old".into(), json: Some(fixture["head"].to_string()) };
    let world = World::new(Dice::new(1));
    world.alter(ID, |stored| *stored = Stored { head: Some(head), records, ..Stored::default() });
    world
}

fn assert_is_the_lantern(document: &Document) {
    let (plum, faint) = (Color::rgb(0x550055), Color::new([141, 63, 70, 1]));
    let pixels: Vec<_> =
        document.frame_ids().map(|frame| document.stack(frame).image(document.bounds).pixels).collect();
    assert_eq!((document.name.as_str(), document.bounds), ("Lantern", [-1, -1, 1, -1].into()));
    assert_eq!(pixels, [[plum, faint, Color::new([0, 0, 255, 128])], [plum, faint, Color::EMPTY]]);
    assert_eq!(Vec::from_iter(document.frames.iter().map(|frame| frame.duration)), [100, 250]);
    let top = &document.layers[1];
    assert_eq!(
        (top.name.as_str(), top.locked, top.opacity, top.blend),
        ("Glow", true, 128, Blend::ColorDodge)
    );
    assert_eq!(
        (&document.tags[..], &document.palette[..]),
        (&[Tag::new(1, "flicker", 0, 1)][..], &[plum, faint][..])
    );
}

fn is_migrated(world: &World) -> bool {
    !world.stored(ID).records.contains_key("structure")
}

#[test]
fn format_1_is_listed_as_it_is_and_migrated_when_it_is_opened() {
    let world = lantern();
    let summary = world.run(async |host| library::list(host).await).unwrap().remove(0).summary.unwrap();
    assert_eq!(
        (summary.name.as_str(), summary.size, summary.frames, summary.thumbnail().is_some()),
        ("Lantern", [3, 1], 2, true)
    );
    for was_migrated in [false, true] {
        assert_eq!(is_migrated(&world), was_migrated);
        let tab = Tab::open(&world, 0);
        assert_is_the_lantern(tab.document());
        assert_eq!(tab.editor.revision(), 7);
    }
    assert!(
        world.stored(ID).records.keys().all(|key| key.starts_with("root/") || key.starts_with("pixels/"))
    );
}

#[test]
fn a_kill_or_a_refusal_at_any_point_of_the_migration_leaves_a_document_that_opens_with_its_edits() {
    for fate in [Fate::Refused, Fate::AnswerLost] {
        for served in 0..16 {
            let world = lantern();
            let mut tab = Tab::opening(&world, 0, &Document::open_canvas("Unused"), HistoryBudget::default());
            tab.arranges(StructureEdit::Rename("Lamp".into()));
            for _ in 0..served {
                tab.serve(0, Fate::Done);
            }
            tab.serve(0, fate);
            let was_saved = !tab.replica.has_unsaved(&tab.editor);
            let mut tab = Tab::open(&world, 0);
            assert!(is_migrated(&world) && (tab.document().name == "Lamp" || !was_saved));
            assert_is_the_lantern(tab.does(Command::Undo(1)).document());
        }
    }
}

#[test]
fn with_a_full_disk_format_1_opens_and_stays() {
    let world = lantern();
    let before = world.stored(ID);
    world.disk.borrow_mut().is_full = true;
    assert_is_the_lantern(Tab::open(&world, 0).document());
    assert_eq!(world.stored(ID), before);
}

#[test]
fn damaged_or_newer_data_of_either_format_is_refused_and_left_as_it_is() {
    for migrates in [false, true] {
        let world = lantern();
        if migrates {
            Tab::open(&world, 0).arranges(StructureEdit::Rename("Lamp".into())).settle();
        }
        let whole = world.stored(ID);
        let refuses = |words: &str, damage: &dyn Fn(&mut Stored)| {
            world.alter(ID, |stored| stored.clone_from(&whole));
            world.alter(ID, damage);
            let damaged = world.stored(ID);
            let error = world.run(async |host| load(host, ID).await).err().unwrap();
            assert!(error.message.contains(words) && world.stored(ID) == damaged, "{}", error.message);
            assert!(world.run(async |host| library::dump(host, ID).await).unwrap().contains("records"));
        };
        for key in whole.records.keys() {
            refuses("damaged", &|stored| stored.records.get_mut(key).unwrap()[1] ^= 0x40);
            refuses("damaged", &|stored| stored.records.get_mut(key).unwrap().truncate(5));
        }
        for position in whole.log.keys() {
            refuses("damaged", &|stored| stored.log.get_mut(position).unwrap()[9] ^= 1);
            refuses("newer", &|stored| stored.log.get_mut(position).unwrap()[0] = 4);
        }
        for (json, words) in
            [(r#"{"version":4}"#, "newer"), (r#"{"version":2}"#, "damaged"), ("{", "damaged")]
        {
            refuses(words, &|stored| stored.head.as_mut().unwrap().json = Some(json.into()));
        }
    }
}

#[test]
fn format_1_is_refused_where_its_parts_do_not_fit_together() {
    let records = lantern().stored(ID).records;
    let with_structure = |field: &str, value: Value| {
        let mut structure: Value = serde_json::from_slice(&records["structure"]).unwrap();
        structure[field] = value;
        let mut records = records.clone();
        records.insert("structure".into(), structure.to_string().into());
        version_one::load(&records)
    };
    let twice = json!([{"id": 1, "duration": 1}, {"id": 1, "duration": 1}]);
    for (field, value) in [("bounds", json!([0, 0, 0, 0])), ("layers", json!([])), ("frames", twice)] {
        assert!(with_structure(field, value).is_err(), "{field}");
    }
    for key in records.keys().filter(|key| !key.starts_with("frame/")) {
        let rest: Records = records.clone().into_iter().filter(|(other, _)| other != key).collect();
        assert!(version_one::load(&rest).is_err(), "{key}");
    }
    // It does not say whether the canvas is open.
    for (bounds, open) in
        [([-512, -512, 511, 511], true), ([-600, -512, 511, 600], true), ([-8, -8, 23, 23], false)]
    {
        assert_eq!(with_structure("bounds", json!(bounds)).unwrap().open, open, "{bounds:?}");
    }
}

/// `REWRITE_FIXTURE=1` writes it again, which is right only for as long as format 2 is not released.
#[test]
fn the_fixture_of_format_2_opens_with_its_history() {
    use base64::Engine;
    const PATH: &str = "../../tests/fixtures/studio-v2.json";
    if std::env::var("REWRITE_FIXTURE").is_ok() {
        let world = lantern();
        let mut tab = Tab::open(&world, 0);
        tab.arranges(StructureEdit::RemoveFrames(vec![tab.place(0, 1).frame]))
            .does(Command::Undo(1))
            .does(Command::Redo(1));
        tab.does(crate::dice::filling(tab.place(0, 0), [-1, -1, 0, -1].into(), Color::BLACK))
            .does(Command::Undo(1))
            .settle();
        std::fs::write(PATH, world.run(async |host| library::dump(host, ID).await).unwrap() + "\n").unwrap();
    }
    let fixture: Value = serde_json::from_str(&std::fs::read_to_string(PATH).unwrap()).unwrap();
    let decoded = |part: &str| {
        let decode = |text: &Value| base64::prelude::BASE64_STANDARD.decode(text.as_str().unwrap()).unwrap();
        Vec::from_iter(
            fixture[part].as_object().unwrap().iter().map(|(key, text)| (key.clone(), decode(text))),
        )
    };
    let world = World::new(Dice::new(2));
    world.alter(ID, |stored| {
        stored.head = Some(StoredHead {
            document: ID.into(),
            token: "old".into(),
            json: fixture["head"].as_str().map(String::from),
        });
        stored.records.extend(decoded("records"));
        stored.log.extend(
            decoded("log").into_iter().map(|(position, bytes)| (position.parse::<u64>().unwrap(), bytes)),
        );
    });
    let mut tab = Tab::open(&world, 0);
    assert_eq!((tab.editor.revision(), tab.does(Command::Redo(1)).shows()), (12, "kk?".into()));
    assert_is_the_lantern(tab.does(Command::Undo(2)).document());
}
