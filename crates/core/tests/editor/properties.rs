//! What holds after any sequence of Studio calls. `Studio::call` adds the rules for every result.

use crate::seeded::cases;
use crate::studio::*;
use pixel_duet_core::agent::studio::TOOLS;
use pixel_duet_core::document::{Document, Place};
use pixel_duet_core::edit::Command;
use pixel_duet_core::geometry::{Mask, Rect, point};
use pixel_duet_core::replica::encoding::SnapshotRoot;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

/// It straddles four tiles.
const CANVAS: [i32; 4] = [-30, -20, 49, 29];

type Call = (&'static str, Value);

fn call() -> impl Strategy<Value = Call> {
    let region = (-40..60, -30..40, -40..60, -30..40);
    let frames = select(&["1", "1", "2", "1-2", "all"][..]);
    let layers = select(&[None, None, Some("*"), Some("Layer 2")][..]);
    (0..28, region, frames, layers, any::<u32>()).prop_map(|(kind, (x0, y0, x1, y1), frame, layer, bits)| {
        let (region, corners, flag) = ([x0, y0, x1, y1], format!("{x0} {y0} {x1} {y1}"), bits & 16 != 0);
        let ink = ["#f00", "#0f0", "#00f", "#0000ff80", "-"][bits as usize % 5];
        let (place, layer) = (json!({"frame": frame, "layer": layer}), layer.filter(|name| *name != "*"));
        let draw = |ops: String| {
            let mirror = (bits & 96 == 0).then_some("both");
            (
                DRAW,
                with(place.clone(), json!({"ops": format!("c {ink};{ops}"), "wrap": flag, "mirror": mirror})),
            )
        };
        let act = |fields| {
            (SELECTION, with(with(place.clone(), json!({"region": flag.then_some(region)})), fields))
        };
        match kind {
            0 | 1 => draw(format!("rect {corners} f")),
            2 => draw(format!("ellipse {corners}")),
            3 => draw(format!("bucket {x0} {y0}")),
            4 | 5 => draw(format!("fill {corners} gradient #123 {ink}")),
            6 => draw(format!("recolor #f00 {ink} #123 #f00")),
            7 => draw("outline".into()),
            8 => (SELECTION, json!({"op": "set", "region": region})),
            9 => act(json!({"op": "move", "to": [y0, y1]})),
            10 => act(json!({"op": "rotate"})),
            11 => act(json!({"op": "cut"})),
            12 => (SELECTION, json!({"op": "paste", "to": [x0, y0], "toFrame": frame})),
            13 => (EDIT, json!({"op": "undo", "steps": bits % 3 + 1})),
            14 => (EDIT, json!({"op": "redo"})),
            15 => (EDIT, json!({"op": "revert", "revision": flag.then_some(bits % 7)})),
            16 => (EDIT, json!({"op": "clear-canvas"})),
            17 | 18 => (DOCUMENT, json!({"op": "add-layer", "copy": flag, "opacity": 50 + bits % 2 * 50})),
            19 => (DOCUMENT, json!({"op": "remove-layer", "layer": layer})),
            20 => (DOCUMENT, json!({"op": "merge-layer", "layer": "Layer 2"})),
            21 => (DOCUMENT, json!({"op": "move-layer", "layer": layer, "to": bits % 2 + 1})),
            22 | 23 => {
                (DOCUMENT, json!({"op": "add-frame", "copy": flag, "frame": frame, "to": bits % 2 + 1}))
            }
            24 => (DOCUMENT, json!({"op": "remove-frame", "frame": frame})),
            25 => (DOCUMENT, json!({"op": "move-frame", "frame": frame, "to": 2})),
            26 => (DOCUMENT, json!({"op": "tag", "frame": frame, "name": "walk"})),
            _ => (DOCUMENT, json!({"op": "resize", "region": region})),
        }
    })
}

fn studio_after(calls: Vec<Call>) -> Studio {
    let mut studio = Studio::of(Document::new("Art", CANVAS.into()));
    play(&mut studio, calls);
    studio
}

fn play(studio: &mut Studio, calls: Vec<Call>) {
    calls.into_iter().for_each(|(tool, input)| drop(studio.call(tool, input)));
}

/// Wide enough for any canvas that the calls make.
fn easel(document: &Document, place: Place) -> Studio {
    Studio::holding(&document.cel(place).image([-40, -30, 60, 40].into()))
}

fn any_json() -> impl Strategy<Value = Value> {
    let numbers =
        select(vec![-16_385_i64, -16_384, -1, 0, 1, 2, 3, 64, 16_384, 1 << 31, 1 << 32, i64::MIN, i64::MAX]);
    let words =
        select(&["", "*", "all", "1-2", "2-", "Layer 1", "#f00", "#é0", "-", "=3", "9-", "0p1", "1.1.1"][..]);
    let leaf = prop_oneof![
        any::<bool>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        numbers.clone().prop_map(Value::from),
        words.prop_map(Value::from),
        vec(numbers, 2..5).prop_map(Value::from),
        vec(-3..9, 4).prop_map(Value::from),
        vec(-3..9, 2).prop_map(Value::from),
    ];
    leaf.prop_recursive(2, 8, 3, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::from),
            inner.prop_map(|value| json!({"k": value}))
        ]
    })
}

/// A tool's index, a choice for each field that has choices, and values for some other fields.
pub fn any_input() -> impl Strategy<Value = (usize, usize, Vec<(usize, Value)>)> {
    (0..240_usize, 0..1000_usize, vec((0..240_usize, any_json()), 0..4))
}

pub fn input_for(listing: &Value, choice: usize, values: Vec<(usize, Value)>) -> Value {
    let fields = Vec::from_iter(listing["inputSchema"]["properties"].as_object().unwrap());
    let mut input = json!({});
    for (name, schema) in &fields {
        if let Some(choices) = schema["enum"].as_array() {
            input[name] = choices[choice % choices.len()].clone();
        }
    }
    values.into_iter().for_each(|(field, value)| input[fields[field % fields.len()].0] = value);
    input
}

fn any_op() -> impl Strategy<Value = String> {
    let names = "c px line path curve rect ellipse poly bucket recolor fill outline text only";
    let numbers = select(&["0", "1", "3", "-2", "70", "7", "2", "-16384", "16384"][..]);
    let words = "f h center checker dither gradient painted all - #f00 #0f0 \"Aé\" \" \\ , é 0 1 64 1e99 nan";
    let [names, words] = [names, words].map(|list| select(list.split(' ').collect::<Vec<_>>()));
    (names, vec([numbers.clone(), numbers], 0..4), prop_oneof![Just(Vec::new()), vec(words, 0..5)])
        .prop_map(|(name, points, words)| [vec![name], points.concat(), words].concat().join(" "))
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn undoing_everything_restores_the_start_and_redoing_restores_the_end(calls in vec(call(), 1..30)) {
        let mut studio = studio_after(calls);
        let (end, steps) = (studio.document().clone(), studio.session.editor.history().undoable().len());
        for _ in 0..steps {
            studio.person_does(Command::Undo(1)).unwrap();
        }
        assert!(*studio.document() == Document::new("Art", CANVAS.into()));
        studio.person_does(Command::Redo(steps)).unwrap();
        assert!(*studio.document() == end);
    }

    #[test]
    fn a_since_read_turns_the_old_picture_into_the_new(early in vec(call(), 0..12), late in vec(call(), 1..12)) {
        let mut studio = studio_after(early);
        let (old, since) = (studio.document().clone(), studio.session.revision());
        play(&mut studio, late);
        let new = studio.document().clone();
        for (frame, number) in new.frame_ids().zip(1..4) {
            for layer in &new.layers {
                let place = Place { frame, layer: layer.id };
                let mut easel = easel(&old, place);
                easel.redraw(&studio.pages(json!({"since": since, "frame": number, "layer": layer.name})));
                assert!(easel.cel() == new.cel(place));
            }
        }
    }

    #[test]
    fn the_count_of_pixel_bytes_is_exact_and_no_pixel_is_off_the_canvas(calls in vec(call(), 1..25)) {
        let mut studio = studio_after(Vec::new());
        for (tool, input) in calls {
            studio.call(tool, input);
            let document = studio.document();
            let tiles = SnapshotRoot::of(&pixel_duet_core::edit::change::Snapshot::of(document.clone(), 0)).tiles;
            assert_eq!(studio.session.editor.pixel_bytes(), tiles.iter().map(|tile| tile.bytes().len()).sum::<usize>());
            assert!(document.cels().all(|(_, cel)| document.bounds.encloses(cel.bounds().unwrap())));
        }
    }

    #[test]
    fn expected_revision_conflicts_exactly_where_the_person_has_drawn(
        strokes in vec(prop::array::uniform4(-20..29), 1..4), x in -20..29, y in -20..29,
    ) {
        let mut studio = studio_after(Vec::new());
        strokes.iter().for_each(|region| studio.person_fills(*region, 'r'));
        let result = studio.call(DRAW, json!({"ops": format!("px {x} {y}"), "expectedRevision": 0}));
        assert_eq!(result["ok"] == false, strokes.iter().any(|region| Rect::from(*region).contains(point(x, y))));
    }
}

proptest! {
    #![proptest_config(cases(30))]

    #[test]
    fn exact_pages_tile_their_region_and_redraw_it(width in 1..200, height in 1..90, colors in 1..120_u64, run in 1..9) {
        let region = Rect::sized(point(-70, -9), width, height);
        let image = pixel_duet_core::document::Image::from_fn(region, |at| {
            let index = xxhash_rust::xxh3::xxh3_64(format!("{} {}", at.x / run, at.y / run).as_bytes()) % (colors + 1);
            pixel_duet_core::color::Color::new([index as u8, 0, 0, (index * 5 % 256) as u8])
        });
        let (mut studio, mut copy) = (Studio::holding(&image), Studio::of(Document::new("Copy", region)));
        let pages = studio.pages(json!({"exact": true, "region": region}));
        let mut left = Mask::from(region);
        for page in &pages {
            let [[x, y], [width, height]] = ["origin", "size"].map(|name| serde_json::from_value(page[name].clone()).unwrap());
            let covered = Mask::from(Rect::sized(point(x, y), width, height));
            assert!(page["exact"] == true && covered.subtract(&left).is_empty());
            left = left.subtract(&covered);
        }
        copy.redraw(&pages);
        assert!(left.is_empty() && copy.cel() == studio.cel());
        assert_eq!(studio.ok(READ, json!({}))["painted"], image.painted().count());
    }
}

proptest! {
    #![proptest_config(cases(3000))]

    #[test]
    fn no_json_value_panics((tool, choice, values) in any_input()) {
        let (definition, _) = TOOLS[tool % TOOLS.len()];
        let mut input = input_for(&definition.listing(&[pixel_duet_core::agent::Capability::Screen]), choice, values);
        if definition.name == DRAW {
            input = with(json!({"rows": ["-.", "--"], "ops": "outline;bucket 1 1"}), input);
        }
        let mut studio = Studio::showing("kr. .gb");
        studio.session.select(&Rect::from([0, 0, 1, 1]).into());
        studio.call(definition.name, input);
    }
}

proptest! {
    #![proptest_config(cases(1000))]

    #[test]
    fn no_ops_string_panics(op in any_op(), noise in vec(any::<char>(), 0..4), wrap in any::<bool>()) {
        let mut studio = Studio::showing("kr. .gb");
        studio.call(DRAW, json!({"ops": op, "wrap": wrap, "mirror": wrap.then_some("both")}));
        studio.call(DRAW, json!({"ops": format!("{op}{}", String::from_iter(noise))}));
    }
}
