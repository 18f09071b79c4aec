//! The Generator's pages and deltas, against a decoder and encoders written from the wire format.

use crate::generator::*;
use crate::properties::{any_input, input_for};
use crate::seeded::cases;
use crate::studio::with;
use pixel_duet_core::agent::generator::TOOLS;
use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, from_value, json};
use std::collections::BTreeMap;

/// x, y up, and the colour.
type Pixel = (i32, i32, String);

fn mutation() -> impl Strategy<Value = (&'static str, Value)> {
    (0..9, -28..20, -28..20, 0..12, vec(0..4, 1..20)).prop_map(|(kind, x, y, reach, indices)| {
        let palette = json!({"runPalette": ["#F00", "#0f0", "#123456", format!("#{:06x}", (x + 28) * 999)]});
        let scattered: Vec<_> =
            indices.iter().zip(0..).map(|(index, step)| [x + index * 2, y + step]).collect();
        match kind {
            0 | 1 => (GENERATE, with(palette, json!({"rectangles": [[x, y, x + reach, y + 5, indices[0]]]}))),
            2 | 3 => (GENERATE, with(palette, json!({"indexedRows": [[y, x, indices]]}))),
            4 => (GENERATE, json!({"groups": [{"color": "#abc", "coordinates": scattered}]})),
            5 => (CLEAR, if reach < 4 { json!({"all": true}) } else { json!({"coordinates": scattered}) }),
            6 => (GROW, json!({"size": 53 + reach * 2})),
            _ => (UNDO, json!({})),
        }
    })
}

fn play(workspace: &mut Workspace, mutations: Vec<(&str, Value)>) {
    mutations.into_iter().for_each(|(tool, input)| drop(workspace.mutate(tool, input)));
}

/// Top row first, left to right.
fn pixels(workspace: &Workspace) -> Vec<Pixel> {
    let image = workspace.generator.cel().image(workspace.generator.bounds());
    image.painted().points().map(|at| (at.x, -at.y, image.pixel(at).to_string().to_uppercase())).collect()
}

fn canvas_of(workspace: &Workspace) -> BTreeMap<(i32, i32), String> {
    pixels(workspace).into_iter().map(|(x, y, color)| ((x, y), color)).collect()
}

fn pages(workspace: &mut Workspace, input: Value) -> Vec<Value> {
    let mut pages = vec![workspace.call(INSPECT, input.clone())];
    while let Some(cursor) = pages[pages.len() - 1].get("nextCursor").cloned() {
        pages.push(workspace.call(INSPECT, with(input.clone(), json!({"cursor": cursor}))));
    }
    pages
}

fn list<T: serde::de::DeserializeOwned>(page: &Value, name: &str) -> Vec<T> {
    page.get(name).map(|list| from_value(list.clone()).unwrap()).unwrap_or_default()
}

fn decode(page: &Value) -> Vec<Pixel> {
    let (palette, mut pixels) = (list::<String>(page, "runPalette"), Vec::new());
    for group in list::<Value>(page, "groups") {
        let color = group["color"].as_str().unwrap();
        pixels
            .extend(list::<(i32, i32)>(&group, "coordinates").into_iter().map(|(x, y)| (x, y, color.into())));
    }
    for (y, start, end, index) in list::<(i32, i32, i32, usize)>(page, "runs") {
        pixels.extend((start..=end).map(|x| (x, y, palette[index].clone())));
    }
    for (y, start, indices) in list::<(i32, i32, Vec<usize>)>(page, "indexedRows") {
        pixels.extend(indices.into_iter().zip(start..).map(|(index, x)| (x, y, palette[index].clone())));
    }
    pixels.sort_by_key(|(x, y, _)| (-y, *x));
    pixels
}

/// The length of each encoding, for fewer than ten colours.
fn lengths(pixels: &[Pixel]) -> [(&'static str, usize); 3] {
    let mut groups: BTreeMap<&str, Vec<[i32; 2]>> = BTreeMap::new();
    pixels.iter().for_each(|(x, y, color)| groups.entry(color).or_default().push([*x, *y]));
    let palette = Vec::from_iter(groups.keys());
    let rows = pixels.chunk_by(|left, right| (left.0 + 1, left.1) == (right.0, right.1));
    let runs = rows.clone().flat_map(|row| row.chunk_by(|left, right| left.2 == right.2));
    let runs = Vec::from_iter(runs.map(|run| json!([run[0].1, run[0].0, run[run.len() - 1].0, 0])));
    let rows = Vec::from_iter(rows.map(|row| json!([row[0].1, row[0].0, vec![0; row.len()]])));
    let groups =
        Vec::from_iter(groups.iter().map(|(color, points)| json!({"color": color, "coordinates": points})));
    [
        ("color_groups_v1", json!({"groups": groups})),
        ("palette_row_runs_v1", json!({"runPalette": palette, "runs": runs})),
        ("palette_indexed_rows_v1", json!({"runPalette": palette, "indexedRows": rows})),
    ]
    .map(|(name, fields)| (name, with(fields, json!({"encoding": name})).to_string().len()))
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn pages_cover_a_region_once_in_the_shortest_encoding_and_redraw_it(
        mutations in vec(mutation(), 1..7), limit in prop_oneof![1..9_usize, 9..257_usize], low in -25..0, high in 0..26,
    ) {
        let (mut workspace, mut copy) = (Workspace::held(), Workspace::held());
        play(&mut workspace, mutations);
        let mut expected = pixels(&workspace);
        expected.retain(|(x, y, _)| (low..=25).contains(x) && (-25..=high).contains(y));
        let region = json!({"xMin": low, "yMin": -25, "xMax": 25, "yMax": high});
        let pages = pages(&mut workspace, json!({"includePixels": true, "limit": limit, "region": region}));
        assert_eq!(pages.len(), expected.len().div_ceil(limit).max(1));
        for (page, pixels) in pages.into_iter().zip(expected.chunks(limit)) {
            assert_eq!(decode(&page), pixels);
            let shortest = lengths(pixels).map(|(_, length)| length).into_iter().min().unwrap();
            assert!(lengths(pixels).contains(&(page["encoding"].as_str().unwrap(), shortest)), "{page}");
            assert_eq!(copy.mutate(GENERATE, page)["affectedPixels"], pixels.len());
        }
        assert_eq!(pixels(&copy), expected);
    }

    #[test]
    fn a_delta_turns_the_old_canvas_into_the_new(early in vec(mutation(), 0..8), late in vec(mutation(), 1..8), limit in 1..60) {
        let mut workspace = Workspace::held();
        play(&mut workspace, early);
        let (size, since) = (workspace.generator.bounds().width(), workspace.generator.editor.revision());
        let mut canvas = canvas_of(&workspace);
        play(&mut workspace, late);
        let (pages, mut changed) = (pages(&mut workspace, json!({"sinceRevision": since, "limit": limit})), 0);
        for page in &pages {
            let before = changed;
            for (x, y, color) in decode(page) {
                assert_ne!(canvas.insert((x, y), color.clone()), Some(color));
                changed += 1;
            }
            for [y, start, end] in list::<[i32; 3]>(page, "clearedRuns") {
                assert!((start..=end).all(|x| canvas.remove(&(x, y)).is_some()));
                changed += end - start + 1;
            }
            assert!(changed - before <= limit);
        }
        let new_size = Some(workspace.generator.bounds().width()).filter(|new| *new != size);
        assert_eq!(json!([pages[0]["changedPixelCount"], pages[0]["canvasSize"]]), json!([changed, new_size]));
        assert_eq!(canvas, canvas_of(&workspace));
    }
}

proptest! {
    #![proptest_config(cases(2000))]

    #[test]
    fn no_json_value_panics((tool, choice, values) in any_input()) {
        let (definition, _) = TOOLS[tool % TOOLS.len()];
        let input = input_for(&definition.listing(&[pixel_duet_core::agent::Capability::Screen]), choice, values);
        match definition.name {
            INSPECT => Workspace::held().call(INSPECT, input),
            GENERATE => Workspace::held().mutate(GENERATE, with(json!({"runPalette": ["#000"], "runs": []}), input)),
            tool => Workspace::held().mutate(tool, input),
        };
    }
}
