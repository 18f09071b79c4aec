//! Every button, key, tool and agent op against hidden, locked, paused and tiled documents. The commands come
//! from the tables that the product runs on, so a new one is tried here as soon as it exists.

use crate::person::Person;
use crate::studio::*;
use pixel_duet::agent::studio::{Effect, TOOLS};
use pixel_duet::document::{Cel, Document, Layer, Place};
use pixel_duet::edit::{Arrangement, LayerSettings};
use pixel_duet::geometry::point;
use pixel_duet::gesture::actions::ACTIONS;
use pixel_duet::gesture::{Desk, Tool};
use serde_json::{Value, json};

const SIDE: i32 = 16;
/// Moves the art from the middle of the canvas onto both seams.
const ACROSS: i32 = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Condition {
    Plain,
    Hidden,
    Locked,
    Paused,
    Tiled,
}

/// The person is on "Art", the second of three layers and a tilemap, in the first of two frames, with a copy and a selection.
fn scene(condition: Condition, offset: i32) -> Person {
    let mut studio = Studio::sized(SIDE, SIDE);
    for name in ["Art", "Top"] {
        studio.arrange("add-layer", json!({"name": name}));
    }
    studio.arrange("add-frame", json!({}));
    let rows = ["kkkkkk", "k.r..k", "k....k", "k...gk", "kkkkkk"];
    let origin = [5 + offset, 5 + offset];
    studio.draw(json!({"rows": ["b"], "origin": origin, "wrap": true, "layer": "Top", "frame": "all"}));
    studio.draw(json!({"rows": rows, "origin": origin, "wrap": true, "layer": "Art", "frame": "all"}));
    studio.arrange(
        "add-layer",
        json!({"name": "Map", "kind": "tilemap", "cell": [2, 2], "region": [0, 0, 1, 1]}),
    );
    studio.session.place.layer = studio.document().layers[1].id;

    let mut person = Person::at(studio);
    person
        .desk
        .adjust(|settings| (settings.tiled, settings.primary) = (condition == Condition::Tiled, color('g')));
    person.select([5, 5, 7, 6].map(|along| along + offset)).choose("Copy").drag(&[[6 + offset, 6 + offset]]);
    person.select([5, 5, 10, 8].map(|along| along + offset));
    let settings = LayerSettings {
        visible: Some(condition != Condition::Hidden),
        locked: Some(condition == Condition::Locked),
        ..LayerSettings::default()
    };
    person.desk.arrange(Arrangement::SetLayer(person.desk.session.place.layer, settings)).unwrap();
    person.desk.session.paused = condition == Condition::Paused;
    person.desk.session.kit.words = "Hi".into();
    // So that the latest step is no painting, whatever the condition.
    person.desk.arrange(Arrangement::SetPalette(vec![color('r')])).unwrap();
    person.told();
    person
}

/// What is left of the layer "Art", in the frames that `before` has.
fn art(before: &Document, after: &Document) -> Vec<Cel> {
    before.frame_ids().map(|frame| after.cel(Place { frame, layer: before.layers[1].id })).collect()
}

fn has_painted(person: &Person) -> bool {
    let latest = &person.desk.session.editor.history().changes().back().unwrap().change;
    latest.marks.is_empty() && latest.ops.records.is_empty()
}

type Deed = Box<dyn Fn(&mut Person, i32)>;

/// Each row of the table of actions, and each tool by pointer and by key.
fn deeds() -> Vec<(String, Deed)> {
    let mut deeds: Vec<(String, Deed)> = Vec::new();
    for action in ACTIONS.iter() {
        deeds.push((action.name.into(), Box::new(|person, _| action.perform(&mut person.desk))));
    }
    for tool in Tool::all() {
        for path in [&[[7, 7]][..], &[[6, 7], [9, 6], [9, 9]], &[[3, 3], [12, 4], [11, 12]]] {
            let drag = move |person: &mut Person, offset: i32| {
                let path: Vec<_> = path.iter().map(|at| at.map(|along| along + offset)).collect();
                person.choose(tool.name).drag(&path).desk.perform(Desk::confirm);
            };
            deeds.push((format!("{} along {path:?}", tool.name), Box::new(drag)));
        }
        let type_keys = move |person: &mut Person, offset: i32| {
            person.choose(tool.name).desk.cursor = Some(point(7 + offset, 7 + offset));
            person.keys("Enter↓ ArrowRight ArrowRight ArrowDown Enter↑ ArrowRight");
        };
        deeds.push((format!("{} by key", tool.name), Box::new(type_keys)));
    }
    deeds
}

fn tried(condition: Condition, deed: &Deed, offset: i32) -> (Document, Person) {
    let mut person = scene(condition, offset);
    let before = person.document().clone();
    deed(&mut person, offset);
    (before, person)
}

#[test]
fn the_person_paints_nothing_unseen_and_is_told_why() {
    let mut refused = 0;
    for (name, deed) in deeds() {
        let (_, mut person) = tried(Condition::Hidden, &deed, 0);
        assert!(!has_painted(&person), "{name}");
        if has_painted(&tried(Condition::Plain, &deed, 0).1) {
            assert!(person.told().contains("\"Art\" is hidden"), "{name}");
            refused += 1;
        }
    }
    assert!(refused > 20);
}

#[test]
fn the_person_harms_no_locked_art_without_being_asked() {
    let mut refused = 0;
    for (name, deed) in deeds() {
        let (before, mut person) = tried(Condition::Locked, &deed, 0);
        assert!(art(&before, person.document()) == art(&before, &before), "{name}");
        let (before, plain) = tried(Condition::Plain, &deed, 0);
        if art(&before, plain.document()) != art(&before, &before) {
            let told = person.told();
            assert!(told.contains("locked") && told.contains("\"Art\""), "{name}: {told}");
            refused += 1;
        }
    }
    assert!(refused > 20);
}

#[test]
fn pause_does_not_hold_the_person_back() {
    for (name, deed) in deeds() {
        let [plain, paused] =
            [Condition::Plain, Condition::Paused].map(|condition| tried(condition, &deed, 0).1);
        assert!(plain.document() == paused.document(), "{name}");
    }
}

#[test]
fn in_tiled_mode_all_that_the_person_does_works_the_same_across_the_seams() {
    for (name, deed) in deeds() {
        let [middle, seams] = [0, ACROSS].map(|offset| tried(Condition::Tiled, &deed, offset).1);
        let canvas = seams.document().bounds;
        // A cropped canvas has other seams.
        if middle.document().bounds != canvas {
            continue;
        }
        let pixels = |person: &Person, offset: i32| -> Vec<_> {
            let cel = person.document().cel(person.desk.session.place);
            let marquee = person.desk.session.selection_mask().unwrap_or_default();
            let places = (0..SIDE * SIDE)
                .map(|index| canvas.wrap(point(index % SIDE + offset, index / SIDE + offset)));
            places.map(|at| (cel.pixel(at), marquee.contains(at))).collect()
        };
        assert!(
            pixels(&middle, 0) == pixels(&seams, ACROSS),
            "{name}: {} and {}",
            middle.grid(),
            seams.grid()
        );
    }
}

/// Values to try for a field. A field that is not here is tried as `true`.
fn samples(field: &str) -> Vec<Value> {
    match field {
        "ops" => vec![
            json!("c #0f0;rect 4 4 17 8 f"),
            json!("c #f00;bucket 7 7"),
            json!("shade #000 #f00;shadow 1 1"),
        ],
        "region" | "within" => vec![json!([6, 6, 9, 9])],
        "to" => vec![json!([14, 14]), json!(1)],
        "origin" | "size" => vec![json!([8, 8])],
        "layer" | "toLayer" => vec![json!("Art"), json!("Top"), json!("Map")],
        "frame" | "toFrame" => vec![json!("2"), json!("all")],
        "name" | "text" => vec![json!("Art")],
        "blend" => vec![json!("multiply")],
        "colors" => vec![json!(["#123456"])],
        "opacity" | "duration" | "count" | "times" | "repeat" | "z" | "factor" | "angle" => vec![json!(2)],
        "steps" => vec![json!(2), json!([{"op": "add-frame"}, {"op": "remove-layer", "layer": "Art"}])],
        "mode" => vec![json!("indexed"), json!("grey")],
        "kind" => vec![json!("group"), json!("tilemap")],
        "tile" => vec![json!(1)],
        "parent" => vec![json!("")],
        "document" => vec![json!("Art")],
        "revision" => vec![json!(5)],
        "visible" | "locked" => vec![json!(false)],
        "dataUrl" => vec![json!("data:image/png;base64,AAAA")],
        _ => vec![json!(true)],
    }
}

/// For each op of each tool, every input of up to two more fields that it accepts.
fn calls() -> Vec<(&'static str, Value)> {
    let mut calls = Vec::new();
    for (definition, _) in TOOLS {
        let schema = definition.listing()["inputSchema"]["properties"].clone();
        let ops = schema["op"]["enum"].as_array().map(|ops| ops.iter().map(|op| json!({"op": op})).collect());
        let names = definition.fields.iter().map(|field| field.name).filter(|name| *name != "op");
        let mut fields = vec![json!({})];
        fields
            .extend(names.flat_map(|name| samples(name).into_iter().map(move |value| json!({name: value}))));
        for op in ops.unwrap_or(vec![json!({})]) {
            let is_taken = |field: &&Value| {
                let result =
                    called(Condition::Plain, definition.name, &with(op.clone(), Value::clone(field))).2;
                !result["error"]["message"].as_str().is_some_and(|message| {
                    message.contains("does not take") || message.contains("no other field")
                })
            };
            let fields = Vec::from_iter(fields.iter().filter(is_taken));
            let pairs =
                (0..fields.len()).flat_map(|first| (first..fields.len()).map(move |second| (first, second)));
            let inputs = pairs
                .map(|(first, second)| with(with(op.clone(), fields[first].clone()), fields[second].clone()));
            let accepted: Vec<Value> = inputs
                .filter(|input| called(Condition::Plain, definition.name, input).2["ok"] == true)
                .collect();
            assert!(!accepted.is_empty(), "{} {op} needs samples that it accepts", definition.name);
            calls.extend(accepted.into_iter().map(|input| (definition.name, input)));
        }
    }
    calls
}

fn called(condition: Condition, tool: &str, input: &Value) -> (Document, Person, Value) {
    let mut person = scene(condition, 0);
    let before = person.document().clone();
    let result = person.agent(|studio| studio.call(tool, input.clone()));
    (before, person, result)
}

#[test]
fn every_op_of_the_agents_keeps_to_locks_pause_and_hidden_layers() {
    let mut counts = [0; 3];
    for (tool, input) in calls() {
        let (original, mut plain, _) = called(Condition::Plain, tool, &input);
        let leaves = plain.agent(|studio| {
            matches!(studio.effect, Some(Effect::Open(_) | Effect::Create(_) | Effect::Import { .. }))
        });
        let harms = art(&original, plain.document()) != art(&original, &original);

        let (before, locked, result) = called(Condition::Locked, tool, &input);
        let layer = locked.document().layer(before.layers[1].id).unwrap();
        assert!(art(&before, locked.document()) == art(&before, &before), "{input}");
        assert_eq!(Layer { name: "Art".into(), ..layer.clone() }, before.layers[1], "{input}");
        let is_told =
            result["error"]["code"] == "locked" || result["warnings"].to_string().contains("locked");
        assert!(!harms || is_told, "{input}: {result}");

        let (before, paused, result) = called(Condition::Paused, tool, &input);
        let changes = leaves || *plain.document() != original;
        assert!(*paused.document() == before, "{input}");
        assert_eq!(
            paused.desk.session.selection_mask(),
            scene(Condition::Paused, 0).desk.session.selection_mask()
        );
        assert!(!changes || result["error"]["code"] == "locked", "{input}: {result}");

        let (before, hidden, result) = called(Condition::Hidden, tool, &input);
        let paints_unseen = has_painted(&hidden) && art(&before, hidden.document()) != art(&before, &before);
        assert!(!paints_unseen || result["warnings"].to_string().contains("is hidden"), "{input}: {result}");

        // The agent asks for wrapping itself, and its results do not depend on the person's modes.
        assert!(called(Condition::Tiled, tool, &input).1.document() == plain.document(), "{input}");
        for (count, applies) in counts.iter_mut().zip([harms, changes, paints_unseen]) {
            *count += usize::from(applies);
        }
    }
    assert!(counts.iter().all(|count| *count > 50), "{counts:?}");
}
