//! Every button, key, tool and agent op against hidden, locked, paused, tiled and indexed documents, a tilemap, a range,
//! art beyond the canvas, and an agent's call in mid-gesture. The commands come from the tables that the product runs on,
//! so a new one is tried here as soon as it exists.

use crate::person::Person;
use crate::studio::*;
use pixel_duet_core::agent::studio::{TOOLS, ToolEffect};
use pixel_duet_core::document::{Cel, Document, Layer, Place};
use pixel_duet_core::edit::{
    Actor, Command, Ink, LayerSettings, Paint, PaintOp, Pass, Request, StructureEdit,
};
use pixel_duet_core::geometry::{Mask, Point, point};
use pixel_duet_core::gesture::actions::ACTIONS;
use pixel_duet_core::gesture::tools::ToolRole;
use pixel_duet_core::gesture::{EditorUi, Press, Tool};
use serde_json::{Value, json};

const SIDE: i32 = 16;
/// Moves the art from the middle of the canvas onto both seams.
const ACROSS: i32 = 8;
const BEYOND: Point = point(-9, 3);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Condition {
    Plain,
    Hidden,
    Locked,
    Paused,
    Tiled,
    Indexed,
    /// The person is on the tilemap, where their selection is whole cells.
    OnTilemap,
    /// They draw on both frames.
    InRange,
    /// Their cel has a pixel beyond the canvas.
    Overflowing,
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
        .ui
        .adjust(|settings| (settings.tiled, settings.primary) = (condition == Condition::Tiled, color('g')));
    person.select([5, 5, 7, 6].map(|along| along + offset)).choose("Copy").drag(&[[6 + offset, 6 + offset]]);
    person.select([5, 5, 10, 8].map(|along| along + offset));
    let settings = LayerSettings {
        visible: Some(condition != Condition::Hidden),
        locked: Some(condition == Condition::Locked),
        ..LayerSettings::default()
    };
    person.ui.arrange(StructureEdit::SetLayer(person.ui.session.place.layer, settings)).unwrap();
    person.ui.session.paused = condition == Condition::Paused;
    person.ui.session.tool_state.words = "Hi".into();
    // So that the latest step is no painting, whatever the condition.
    person.ui.arrange(StructureEdit::SetPalette(vec![color('r')])).unwrap();
    match condition {
        Condition::Indexed => _ = person.choose("Indexed colour"),
        Condition::OnTilemap => {
            person.agent(|studio| studio.draw(json!({"layer": "Map", "ops": "c b;rect 2 2 13 9 f"})));
            person.ui.go_to(None, Some(person.document().layers[3].id)).unwrap();
            person.select([6, 6, 7, 7]).choose("Copy").select([4, 4, 9, 7]);
        }
        Condition::InRange => {
            person.choose("Copy cels").choose("Next frame").choose("Paste cels");
            person.choose("Extend the range back").choose("Draw on all these cels");
        }
        Condition::Overflowing => {
            let beyond = PaintOp::Draw(Mask::of_points([BEYOND]).into(), Ink::Solid(color('b')));
            let passes = vec![Pass::new(person.ui.session.place, vec![beyond]).overflowing()];
            let paint = Command::Paint(Paint { passes, ..Paint::default() });
            person.ui.session.apply(Request::new(paint, Actor::Person, "move")).unwrap();
        }
        _ => {}
    }
    person.told();
    person
}

/// With a template and a third frame, for the ops that need them.
fn scene_for(condition: Condition, input: &Value) -> Person {
    let mut person = scene(condition, 0);
    if input["op"] == "terrain" || input["op"] == "in-betweens" {
        let was_paused = std::mem::take(&mut person.ui.session.paused);
        person.agent(|studio| {
            studio.draw(json!({"layer": "Layer 1", "frame": 1, "ops": "c r;rect 0 0 9 5 f"}));
            studio.arrange("add-frame", json!({"copy": true, "frame": 2}));
            studio.arrange("add-frame", json!({"to": 2}))
        });
        person.ui.session.paused = was_paused;
    }
    person
}

/// What is left of the layer "Art", in the frames that `before` has.
fn art(before: &Document, after: &Document) -> Vec<Cel> {
    before.frame_ids().map(|frame| after.cel(Place { frame, layer: before.layers[1].id })).collect()
}

fn has_painted(person: &Person) -> bool {
    let latest = &person.ui.session.editor.history().changes().back().unwrap().change;
    latest.marks.is_empty() && latest.ops.records.is_empty()
}

type Operation = Box<dyn Fn(&mut Person, i32)>;

/// Each row of the table of actions, and each tool by pointer and by key.
fn operations() -> Vec<(String, Operation)> {
    let mut operations: Vec<(String, Operation)> = Vec::new();
    for action in ACTIONS.iter() {
        operations.push((action.name.into(), Box::new(|person, _| action.perform(&mut person.ui))));
    }
    for tool in Tool::all() {
        for path in [&[[7, 7]][..], &[[6, 7], [9, 6], [9, 9]], &[[3, 3], [12, 4], [11, 12]]] {
            let drag = move |person: &mut Person, offset: i32| {
                let path: Vec<_> = path.iter().map(|at| at.map(|along| along + offset)).collect();
                person.choose(tool.name).drag(&path).ui.perform(EditorUi::confirm);
            };
            operations.push((format!("{} along {path:?}", tool.name), Box::new(drag)));
        }
        let type_keys = move |person: &mut Person, offset: i32| {
            person.choose(tool.name).ui.cursor = Some(point(7 + offset, 7 + offset));
            person.keys("Enter↓ ArrowRight ArrowRight ArrowDown Enter↑ ArrowRight");
        };
        operations.push((format!("{} by key", tool.name), Box::new(type_keys)));
    }
    operations
}

fn tried(condition: Condition, operation: &Operation, offset: i32) -> (Document, Person) {
    let mut person = scene(condition, offset);
    let before = person.document().clone();
    operation(&mut person, offset);
    (before, person)
}

#[test]
fn the_person_paints_nothing_unseen_and_is_told_why() {
    let mut refused = 0;
    for (name, operation) in operations() {
        let (_, mut person) = tried(Condition::Hidden, &operation, 0);
        assert!(!has_painted(&person), "{name}");
        if has_painted(&tried(Condition::Plain, &operation, 0).1) {
            assert!(person.told().contains("\"Art\" is hidden"), "{name}");
            refused += 1;
        }
    }
    assert!(refused > 20);
}

#[test]
fn the_person_harms_no_locked_art_without_being_asked() {
    let mut refused = 0;
    for (name, operation) in operations() {
        let (before, mut person) = tried(Condition::Locked, &operation, 0);
        assert!(art(&before, person.document()) == art(&before, &before), "{name}");
        let (before, plain) = tried(Condition::Plain, &operation, 0);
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
    for (name, operation) in operations() {
        let [plain, paused] =
            [Condition::Plain, Condition::Paused].map(|condition| tried(condition, &operation, 0).1);
        assert!(plain.document() == paused.document(), "{name}");
    }
}

#[test]
fn in_tiled_mode_all_that_the_person_does_works_the_same_across_the_seams() {
    for (name, operation) in operations() {
        let [middle, seams] = [0, ACROSS].map(|offset| tried(Condition::Tiled, &operation, offset).1);
        let canvas = seams.document().bounds;
        // A cropped canvas has other seams.
        if middle.document().bounds != canvas {
            continue;
        }
        let pixels = |person: &Person, offset: i32| -> Vec<_> {
            let cel = person.document().cel(person.ui.session.place);
            let marquee = person.ui.session.selection_mask().unwrap_or_default();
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

/// Whether an operation is a gesture with a tool that paints.
fn paints(name: &str) -> bool {
    let tool =
        name.split_once(" along ").or(name.split_once(" by key")).and_then(|(tool, _)| Tool::named(tool));
    tool.is_some_and(|tool| tool.role == ToolRole::Paints)
}

const SETTINGS: [Condition; 5] =
    [Condition::Plain, Condition::Indexed, Condition::OnTilemap, Condition::InRange, Condition::Overflowing];

#[test]
fn whatever_the_person_does_anywhere_is_undone_and_redone_whole() {
    for (condition, (name, operation)) in SETTINGS
        .into_iter()
        .flat_map(|condition| operations().into_iter().map(move |operation| (condition, operation)))
    {
        let steps = scene(condition, 0).steps();
        let (before, mut person) = tried(condition, &operation, 0);
        let (after, count) = (person.document().clone(), person.steps().saturating_sub(steps));
        after.validate().unwrap();
        for (command, wanted) in [(Command::Undo(count), &before), (Command::Redo(count), &after)] {
            person.ui.hand_back();
            person.ui.session.apply(Request::new(command, Actor::Person, "")).unwrap();
            assert!(name == "Undo" || person.document() == wanted, "{name}, {condition:?}");
        }
    }
}

/// Whether a command's very purpose is to change the palette or the mode, or to take the scene's own last step back.
fn is_about_colors(operation: &Operation) -> bool {
    let (before, person) = tried(Condition::Indexed, operation, 0);
    person.document().mode != before.mode || !person.document().palette.starts_with(&before.palette)
}

#[test]
fn all_that_the_person_does_looks_the_same_in_an_indexed_document() {
    let mut compared = 0;
    for (name, operation) in operations().iter().filter(|(_, operation)| !is_about_colors(operation)) {
        let [plain, indexed] =
            [Condition::Plain, Condition::Indexed].map(|condition| tried(condition, operation, 0).1);
        assert_eq!(plain.grid(), indexed.grid(), "{name}");
        let mut values = indexed.document().painted_cels().flat_map(|(_, cel)| cel.tiles().values());
        assert!(
            values.all(|tile| tile.pixels().iter().all(|value| value.alpha() == 0)),
            "{name} left plain colours"
        );
        compared += 1;
    }
    assert!(compared > 200);
}

#[test]
fn on_a_tilemap_only_painting_changes_a_tile() {
    let mut changed = 0;
    for (name, operation) in operations().iter().filter(|(name, _)| !paints(name) && !name.ends_with(" tile"))
    {
        let (before, person) = tried(Condition::OnTilemap, operation, 0);
        let (after, sheet) = (person.document(), Place::of_sheet(before.tilesets[0].id));
        let is_other = after.mode != before.mode || after.tilesets.is_empty() || name == "Undo";
        assert!(is_other || after.held(sheet) == before.held(sheet), "{name}");
        changed += usize::from(after.cels().ne(before.cels()));
    }
    assert!(changed > 20, "{changed}");
}

#[test]
fn on_a_range_each_cel_gets_what_one_alone_would() {
    for (name, operation) in operations().iter().filter(|(name, _)| paints(name)) {
        let (before, alone) = tried(Condition::Plain, operation, 0);
        let wanted = art(&before, alone.document()).remove(0);
        assert!(
            art(&before, tried(Condition::InRange, operation, 0).1.document()) == [wanted.clone(), wanted],
            "{name}"
        );
    }
}

#[test]
fn art_beyond_the_canvas_changes_nothing_on_it_and_is_not_lost_unasked() {
    for (name, operation) in operations().iter().filter(|(name, _)| name != "Undo") {
        let [plain, overflowing] =
            [Condition::Plain, Condition::Overflowing].map(|condition| tried(condition, operation, 0).1);
        assert_eq!(plain.grid(), overflowing.grid(), "{name}");
        let is_kept = overflowing.document().cels().any(|(_, cel)| !cel.pixel(BEYOND).is_empty());
        let removes = ["Delete layer", "Delete frame", "Cut cels", "Clear cels"].contains(&name.as_str());
        assert!(is_kept != removes, "{name}");
    }
}

#[test]
fn a_call_in_the_middle_of_a_gesture_is_refused_or_leaves_it_as_if_it_had_come_first() {
    let (calls, mut counts) = (calls(), [0; 2]);
    for (index, (tool, input)) in calls.iter().enumerate() {
        // Each call meets three of the tools, and each tool hundreds of calls.
        for held in
            Vec::from_iter(Tool::all()).into_iter().cycle().skip(index * 3 % Tool::all().count()).take(3)
        {
            let begin =
                |person: &mut Person| _ = person.choose(held.name).hold(Press::default(), &[[6, 7], [8, 7]]);
            let finish = |person: &mut Person| {
                person.ui.pointer_move(person.contact([9.5, 8.5]), false);
                person.release().ui.perform(EditorUi::confirm);
            };
            let [mut meanwhile, mut first] = [(); 2].map(|()| scene_for(Condition::Plain, input));
            let (place, before) = (first.ui.session.place, first.document().clone());
            begin(&mut meanwhile);
            let result = meanwhile.agent(|studio| studio.call(tool, input.clone()));
            // A gesture that lifts pixels has done so by then, and leaves what is painted on them.
            let has_repainted = meanwhile.document().colors(place) != before.colors(place);
            // A press has decided by then whether it makes a slice or moves one.
            let has_sliced = held.name == "Slice" && meanwhile.document().slices != before.slices;
            if result["ok"] == true {
                first.agent(|studio| studio.ok(tool, input.clone()));
            } else {
                assert_eq!(result["error"]["code"], "busy", "{input}");
            }
            begin(&mut first);
            finish(&mut meanwhile);
            finish(&mut first);
            let is_lifted = matches!(held.role, ToolRole::Moves | ToolRole::Selects) && has_repainted;
            assert!(
                is_lifted || has_sliced || meanwhile.document() == first.document(),
                "{} and {input}",
                held.name
            );
            counts[usize::from(result["ok"] == true)] += 1;
        }
    }
    assert!(counts.iter().all(|count| *count > 100), "{counts:?}");
}

#[test]
fn whatever_the_agent_does_anywhere_is_reverted_whole() {
    for ((tool, input), condition) in
        calls().iter().flat_map(|call| SETTINGS.map(|condition| (call, condition)))
    {
        let (before, mut person, result) = called(condition, tool, input);
        if result["ok"] == true && *person.document() != before && *tool != EDIT {
            person.agent(|studio| studio.ok(EDIT, json!({"op": "revert", "revision": result["revision"]})));
            assert!(*person.document() == before, "{input}, {condition:?}");
        }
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
        "colors" => vec![json!(["#123456"]), json!(["#ff0000", "#123456"])],
        "opacity" | "duration" | "count" | "times" | "repeat" | "z" | "factor" | "angle" => vec![json!(2)],
        "steps" => vec![json!(2), json!([{"op": "add-frame"}, {"op": "remove-layer", "layer": "Art"}])],
        "mode" => vec![json!("indexed"), json!("grey")],
        "kind" => vec![json!("group"), json!("tilemap")],
        "tile" | "weight" => vec![json!(1)],
        "tileset" => vec![json!("Map")],
        "easing" => vec![json!("in")],
        "pattern" => vec![json!(["...", ".##", ".##"])],
        "parent" => vec![json!("")],
        "document" => vec![json!("Art")],
        "revision" => vec![json!(5)],
        "visible" | "locked" => vec![json!(false)],
        "dataUrl" => vec![json!("data:image/png;base64,AAAA")],
        _ => vec![json!(true)],
    }
}

/// Some ops need more than two fields.
fn least_input(op: &Value) -> Value {
    match op.as_str() {
        Some("terrain") => json!({"op": op, "layer": "Layer 1", "region": [0, 0, 9, 5]}),
        Some("set-tile") => json!({"op": op, "layer": "Map", "tile": 1}),
        _ => json!({"op": op}),
    }
}

/// For each op of each tool, every input of up to two more fields that it accepts.
fn calls() -> Vec<(&'static str, Value)> {
    let mut calls = Vec::new();
    for (definition, _) in TOOLS {
        let schema =
            definition.listing(&[pixel_duet_core::agent::Capability::Screen])["inputSchema"]["properties"]
                .clone();
        let ops = schema["op"]["enum"].as_array().map(|ops| ops.iter().map(least_input).collect());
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
    let mut person = scene_for(condition, input);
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
            matches!(
                studio.effect,
                Some(ToolEffect::Open(_) | ToolEffect::Create(_) | ToolEffect::Import { .. })
            )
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
            paused.ui.session.selection_mask(),
            scene(Condition::Paused, 0).ui.session.selection_mask()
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
