//! The Generator's rules.

use crate::studio::{color, with};
use pixel_duet_core::agent::generator::{Generator, LeaseHolder, Turn};
use pixel_duet_core::edit::{Actor, Ink, PaintOp};
use pixel_duet_core::geometry::{Mask, point};
use serde_json::{Value, json};

pub const INSPECT: &str = "inspect_pixels";
pub const SESSION: &str = "manage_edit_session";
pub const GENERATE: &str = "generate_pixels";
pub const CLEAR: &str = "clear_pixels";
pub const GROW: &str = "increase_canvas_size";
pub const UNDO: &str = "undo_last_change";
const FIVE_MINUTES: u64 = 300_000;

/// A Generator without a page. Any refusal through it must leave pixels, revision and snapshot alone.
pub struct Workspace {
    pub generator: Generator,
    turn: Turn,
}

impl Workspace {
    fn free() -> Self {
        Self {
            generator: Generator::default(),
            turn: Turn { now: 1000, fresh_token: "first".into(), ..Turn::default() },
        }
    }

    pub fn held() -> Self {
        let mut workspace = Self::free();
        workspace.call(SESSION, json!({"action": "acquire", "expectedRevision": 0}));
        workspace.turn.fresh_token = "second".into();
        workspace
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, input: Value) -> Value {
        let state =
            |own: &Generator| (own.editor.document().clone(), own.editor.revision(), own.snapshot.clone());
        let before = state(&self.generator);
        let result = self.generator.call(&mut self.turn, tool, &input);
        assert!(result["ok"] == true || state(&self.generator) == before, "changed by {result}");
        assert_eq!(
            json!([result["tool"], result["revision"]]),
            json!([tool, self.generator.editor.revision()])
        );
        result
    }

    /// With the token and the latest revision, unless `input` has its own.
    #[track_caller]
    pub fn mutate(&mut self, tool: &str, input: Value) -> Value {
        self.call(
            tool,
            with(
                json!({"sessionToken": "first", "expectedRevision": self.generator.editor.revision()}),
                input,
            ),
        )
    }

    fn dot(&mut self, x: i32, y: i32) -> Value {
        self.mutate(GENERATE, json!({"groups": [{"color": "#f00", "coordinates": [[x, y]]}]}))
    }
}

#[track_caller]
fn refused(result: Value, code: &str, mention: &str) {
    let message = result["error"]["message"].as_str().unwrap_or_default();
    assert!(
        result["ok"] == false && result["error"]["code"] == code && message.contains(mention),
        "{result}"
    );
}

#[test]
fn a_new_canvas_is_51_a_side_and_says_nothing_empty() {
    assert_eq!(
        Workspace::free().call(INSPECT, json!({"includePalette": true})),
        json!({"ok": true, "tool": INSPECT, "revision": 0, "canvasSize": 51,
            "bounds": {"xMin": -25, "yMin": -25, "xMax": 25, "yMax": 25},
            "pixelCount": 0, "colorCount": 0, "undoAvailable": false})
    );
}

#[test]
fn y_grows_up_and_colours_go_out_in_upper_case() {
    let mut workspace = Workspace::held();
    assert_eq!(
        workspace.dot(2, 3),
        json!({"ok": true, "tool": GENERATE, "revision": 1, "canvasSize": 51, "affectedPixels": 1, "undoAvailable": true})
    );
    assert_eq!(workspace.generator.cel().pixel(point(2, -3)), color('r'));
    workspace.dot(5, -1);
    let result = workspace.call(INSPECT, json!({"includePalette": true}));
    assert_eq!(result["occupiedBounds"], json!({"xMin": 2, "yMin": -1, "xMax": 5, "yMax": 3}));
    assert_eq!(result["palette"], json!([{"color": "#FF0000", "count": 2}]));
}

#[test]
fn runs_indexed_rows_and_rectangles_mix() {
    let mut workspace = Workspace::held();
    workspace.mutate(
        GENERATE,
        json!({"runPalette": ["#F00", "#0000ff"], "runs": [[0, 0, 2, 0]],
        "indexedRows": [[-1, 1, [1, 0]]], "rectangles": [[0, -3, 1, -2, 1]]}),
    );
    assert_eq!(crate::studio::grid(&workspace.generator.cel().image([0, 0, 2, 3].into())), "rrr .br bb. bb.");
    assert_eq!(workspace.mutate(CLEAR, json!({"coordinates": [[0, 0], [9, 9]]}))["affectedPixels"], 1);
    assert_eq!(workspace.mutate(CLEAR, json!({"all": true}))["affectedPixels"], 8);
}

#[test]
fn a_lease_lasts_five_minutes_from_its_last_refresh() {
    let mut workspace = Workspace::held();
    workspace.turn.now += FIVE_MINUTES - 1;
    let refreshed = workspace.call(SESSION, json!({"action": "refresh", "sessionToken": "first"}));
    assert_eq!(
        json!([refreshed["sessionToken"], refreshed["expiresAt"]]),
        json!(["first", 999 + 2 * FIVE_MINUTES])
    );
    assert_eq!(
        workspace.call(INSPECT, json!({}))["editSession"],
        json!({"holder": "agent", "expiresAt": 999 + 2 * FIVE_MINUTES})
    );
    workspace.turn.now += FIVE_MINUTES;
    refused(workspace.dot(0, 0), "session_expired", "acquire");
    refused(
        workspace.call(SESSION, json!({"action": "refresh", "sessionToken": "first"})),
        "session_expired",
        "acquire",
    );
    assert_eq!(workspace.call(INSPECT, json!({}))["editSession"], Value::Null);
    assert_eq!(
        workspace.call(SESSION, json!({"action": "acquire", "expectedRevision": 0}))["sessionToken"],
        "second"
    );
    refused(workspace.dot(0, 0), "locked", "300 more seconds");
}

#[test]
fn there_is_one_holder_until_it_releases() {
    let mut workspace = Workspace::held();
    refused(
        workspace.call(SESSION, json!({"action": "acquire", "expectedRevision": 0})),
        "locked",
        "Another session",
    );
    refused(
        workspace.call(SESSION, json!({"action": "release", "sessionToken": "guess"})),
        "locked",
        "Another session",
    );
    refused(
        workspace.mutate(CLEAR, json!({"all": true, "sessionToken": null})),
        "session_required",
        "sessionToken",
    );
    assert_eq!(workspace.call(SESSION, json!({"action": "release", "sessionToken": "first"}))["ok"], true);
    refused(workspace.dot(0, 0), "session_required", "acquire");
    refused(
        workspace.call(SESSION, json!({"action": "acquire", "expectedRevision": 4})),
        "stale_revision",
        "revision 0",
    );
    assert_eq!(workspace.turn.lease, None);
}

#[test]
fn a_stroke_and_an_agent_exclude_each_other() {
    let mut workspace = Workspace::held();
    assert!(workspace.turn.hold(LeaseHolder::Person, "stroke").is_err());
    workspace.turn.now += 5 * 60 * 1000;
    workspace.turn.hold(LeaseHolder::Person, "stroke").unwrap();
    let acquire = json!({"action": "acquire", "expectedRevision": 0});
    refused(workspace.call(SESSION, acquire.clone()), "locked", "person is drawing");
    workspace.turn.now += 5000;
    assert_eq!(workspace.call(SESSION, acquire)["ok"], true);
}

#[test]
fn after_taking_over_the_person_has_a_turn_until_they_stop_drawing_or_hand_back() {
    for hands_back in [false, true] {
        let mut workspace = Workspace::held();
        let acquire = json!({"action": "acquire", "expectedRevision": 0});
        workspace.turn.take_over();
        refused(workspace.dot(0, 0), "session_expired", "took over");
        workspace.turn.now += 20_000;
        workspace.turn.hold(LeaseHolder::Person, "stroke").unwrap();
        workspace.turn.now += 20_000;
        refused(workspace.call(SESSION, acquire.clone()), "locked", "10 more seconds");
        if hands_back {
            workspace.turn.hand_back();
        } else {
            workspace.turn.now += 10_000;
        }
        assert_eq!(workspace.call(SESSION, acquire)["ok"], true);
    }
}

#[test]
fn each_faulty_mutation_gets_its_code() {
    let indexed = |fields| with(json!({"runPalette": ["#000"]}), fields);
    let group = |color: &str, coordinates| json!({"groups": [{"color": color, "coordinates": coordinates}]});
    for (tool, input, code, mention) in [
        (GENERATE, json!({}), "invalid_input", "Give groups"),
        (GENERATE, group("#00000080", json!([[1, 1]])), "invalid_input", "groups[0]: expected a colour"),
        (GENERATE, group("#000", json!([[1, 1], [26, 0]])), "out_of_bounds", "coordinates[1]: (26,0)"),
        (GENERATE, group("#000", json!([[1, 2], [1, 2]])), "overlap", "(1,2)"),
        (GENERATE, indexed(group("#000", json!([]))), "invalid_input", "cannot be mixed"),
        (GENERATE, indexed(json!({"runs": [[0, 0, 1, 1]]})), "invalid_input", "no index 1"),
        (GENERATE, indexed(json!({"runs": [[0, 2, 1, 0]]})), "invalid_input", "runs[0]"),
        (GENERATE, indexed(json!({"runs": [[i64::MIN, 0, 1, 0]]})), "out_of_bounds", "runs[0]"),
        (GENERATE, indexed(json!({"indexedRows": [[0, 25, [0, 0]]]})), "out_of_bounds", "indexedRows[0]"),
        (
            GENERATE,
            indexed(json!({"runs": [[1, 0, 3, 0]], "rectangles": [[3, 0, 4, 1, 0]]})),
            "overlap",
            "rectangles[0]: (3,1)",
        ),
        (CLEAR, json!({}), "invalid_input", "either"),
        (CLEAR, json!({"all": true, "coordinates": []}), "invalid_input", "either"),
        (CLEAR, json!({"coordinates": [[0, 0], [0, -26]]}), "out_of_bounds", "coordinates[1]"),
        (CLEAR, json!({"all": true, "expectedRevision": 0}), "stale_revision", "revision 1"),
        (CLEAR, json!({"all": true, "expectedRevision": null}), "invalid_input", "expectedRevision"),
        (GROW, json!({"size": 52}), "invalid_input", "size:"),
        (GROW, json!({"size": 51}), "invalid_input", "size:"),
        (GROW, json!({"size": 113}), "invalid_input", "size:"),
        (UNDO, json!({"steps": 2}), "invalid_input", "\"steps\""),
    ] {
        let mut workspace = Workspace::held();
        workspace.dot(0, 0);
        refused(workspace.mutate(tool, input), code, mention);
    }
}

#[test]
fn a_call_sets_at_most_4096_pixels() {
    let mut workspace = Workspace::held();
    workspace.mutate(GROW, json!({"size": 111}));
    let square = json!({"runPalette": ["#000"], "rectangles": [[-55, -55, 8, 8, 0]]});
    refused(
        workspace.mutate(GENERATE, with(square.clone(), json!({"runs": [[55, 55, 55, 0]]}))),
        "limit_exceeded",
        "4096",
    );
    assert_eq!(workspace.mutate(GENERATE, square)["affectedPixels"], 4096);
}

#[test]
fn a_call_that_changes_nothing_keeps_the_revision_and_the_snapshot() {
    let mut workspace = Workspace::held();
    workspace.dot(0, 0);
    let again = workspace.dot(0, 0);
    assert_eq!(json!([again["revision"], again["affectedPixels"]]), json!([1, 0]));
    assert_eq!(workspace.mutate(UNDO, json!({}))["affectedPixels"], 1);
}

#[test]
fn undo_takes_back_one_change_the_persons_or_a_growth_too() {
    let mut workspace = Workspace::held();
    refused(workspace.mutate(UNDO, json!({})), "nothing_to_undo", "nothing to undo");
    workspace.dot(25, 25);
    assert_eq!(workspace.mutate(GROW, json!({"size": 53}))["revision"], 2);
    assert_eq!(
        workspace.mutate(UNDO, json!({})),
        json!({"ok": true, "tool": UNDO, "revision": 3, "canvasSize": 51, "affectedPixels": 0, "undoAvailable": false})
    );
    refused(workspace.mutate(UNDO, json!({})), "nothing_to_undo", "one change");
    let stroke = PaintOp::Draw(Mask::of_points([point(0, 0), point(1, 0)]).into(), Ink::Scattered(1));
    workspace.generator.change(workspace.generator.marks(vec![stroke]), Actor::Person).unwrap();
    assert_eq!(workspace.mutate(UNDO, json!({}))["affectedPixels"], 2);
    assert_eq!(workspace.generator.cel().bounds(), Some([25, -25, 25, -25].into()));
}

#[test]
fn later_pages_carry_only_pixels_and_go_stale_on_any_change() {
    let mut workspace = Workspace::held();
    workspace.mutate(GENERATE, json!({"runPalette": ["#000"], "rectangles": [[0, 0, 15, 8, 0]]}));
    let next = json!({"cursor": workspace.call(INSPECT, json!({"includePixels": true}))["nextCursor"]});
    assert_eq!(
        workspace.call(INSPECT, next.clone()),
        json!({"ok": true, "tool": INSPECT, "revision": 1, "encoding": "palette_row_runs_v1", "runPalette": ["#000000"],
            "runs": [[0, 0, 15, 0]]})
    );
    refused(
        workspace.call(INSPECT, with(next.clone(), json!({"sinceRevision": 0}))),
        "invalid_input",
        "same region",
    );
    workspace.dot(-9, -9);
    refused(workspace.call(INSPECT, next), "stale_cursor", "Inspect again");
}

#[test]
fn a_delta_has_the_growth_the_set_pixels_and_the_cleared_runs() {
    let mut workspace = Workspace::held();
    workspace.mutate(GENERATE, json!({"runPalette": ["#000"], "runs": [[4, 0, 2, 0]]}));
    workspace.mutate(CLEAR, json!({"all": true}));
    workspace.mutate(GROW, json!({"size": 61}));
    workspace.dot(30, 0);
    assert_eq!(
        workspace.call(INSPECT, json!({"sinceRevision": 1})),
        json!({"ok": true, "tool": INSPECT, "revision": 4, "sinceRevision": 1, "changedPixelCount": 4, "canvasSize": 61,
            "encoding": "palette_row_runs_v1", "runPalette": ["#FF0000"], "runs": [[0, 30, 30, 0]],
            "clearedRuns": [[4, 0, 2]]})
    );
}

#[test]
fn the_journal_holds_64_mutations_and_none_after_a_reload() {
    let mut workspace = Workspace::held();
    (0..65).for_each(|index| drop(workspace.dot(index % 20, index / 20)));
    assert_eq!(workspace.call(INSPECT, json!({"sinceRevision": 1}))["changedPixelCount"], 64);
    refused(workspace.call(INSPECT, json!({"sinceRevision": 0})), "history_unavailable", "Inspect in full");
    workspace.generator = Generator::new(
        workspace.generator.editor.document().clone(),
        65,
        workspace.generator.snapshot.take(),
    );
    refused(workspace.call(INSPECT, json!({"sinceRevision": 64})), "history_unavailable", "Inspect in full");
    assert_eq!(workspace.mutate(UNDO, json!({}))["affectedPixels"], 1);
}

#[test]
fn each_faulty_inspection_gets_its_code() {
    let region = |reach| json!({"xMin": 0, "yMin": 0, "xMax": reach, "yMax": 0});
    for (input, code, mention) in [
        (json!({"limit": 257}), "limit_exceeded", "limit:"),
        (json!({"limit": 0}), "invalid_input", "limit:"),
        (json!({"region": region(26)}), "out_of_bounds", "region:"),
        (json!({"region": [0, 0, 1, 1]}), "invalid_input", "region:"),
        (json!({"region": region(1), "sinceRevision": 0}), "invalid_input", "takes no region"),
        (json!({"includePalette": true, "sinceRevision": 0}), "invalid_input", "includePalette"),
        (json!({"includePalette": true, "cursor": "0.0.0"}), "invalid_input", "includePalette"),
        (json!({"sinceRevision": 1}), "invalid_input", "future"),
        (json!({"cursor": "next"}), "invalid_input", "cursor:"),
    ] {
        refused(Workspace::free().call(INSPECT, input), code, mention);
    }
}

#[test]
fn pause_refuses_changes_and_lets_reads_through() {
    use pixel_duet_core::agent::generator::{Generator, TOOLS, Turn};
    let (mut generator, mut turn) =
        (Generator::default(), Turn { lease: None, persons_until: 0, now: 1, fresh_token: "t".into() });
    generator.is_paused = true;
    let refused =
        TOOLS.map(|(tool, _)| generator.call(&mut turn, tool.name, &json!({}))["error"]["code"] == "locked");
    assert_eq!(refused, [false, false, true, true, true, true]);
}
