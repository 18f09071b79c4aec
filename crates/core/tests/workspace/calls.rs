//! The queue of tool calls, what each shell's tools can do, and how effects reach a screen.

use crate::memory::held_bytes;
use crate::shells::{Simulation, call_of};
use futures::FutureExt;
use pixel_duet_core::workspace::{Effect, ToolCall};
use serde_json::json;

#[test]
fn calls_run_in_the_order_in_which_they_were_made_whichever_is_awaited_first() {
    let simulation = Simulation::new();
    let page = simulation.page(&simulation.device());
    page.new_document("One").new_document("Two");
    let open = page.workspace.call(call_of("document", json!({"op": "open", "name": "One"})));
    let draw = page.workspace.call(call_of("draw_pixel_art", json!({"ops": "px 0 0"})));
    let mut draw = simulation.begin(draw);
    simulation.settle();
    assert!((&mut draw).now_or_never().is_none());
    simulation.run(open);
    assert_eq!((page.workspace.document().name.as_str(), page.shows().as_str()), ("One", "k..."));
}

#[test]
fn a_cancelled_call_changes_nothing_and_what_it_would_have_told_comes_with_the_next() {
    let simulation = Simulation::new();
    let page = simulation.page(&simulation.device());
    page.new_document("Art").person_clicks(1);
    let cancelled =
        ToolCall { is_cancelled: Box::new(|| true), ..call_of("draw_pixel_art", json!({"ops": "px 0 0"})) };
    assert_eq!(page.reply(cancelled).result["error"]["code"], "aborted");
    assert_eq!(page.ok("read_canvas", json!({}))["meanwhile"]["bounds"], json!([1, 0, 1, 0]));
    assert_eq!(page.shows(), ".k..");
}

#[test]
fn a_tool_has_the_fields_and_ops_of_its_own_shell_alone() {
    let simulation = Simulation::new();
    let (page, program) = (simulation.page(&simulation.device()), simulation.program(&simulation.device()));
    for (tool, input) in [
        ("document", json!({"op": "new", "path": "a.png", "size": [4, 1]})),
        ("document", json!({"op": "wait", "seconds": 0})),
        ("draw_pixel_art", json!({"ops": "px 0 0", "look": true})),
        ("view", json!({"grid": 2})),
        ("export_pixel_art", json!({"path": "b.gif"})),
    ] {
        assert_eq!(page.call(tool, input.clone())["error"]["code"], "invalid_input", "{input}");
        program.ok(tool, input);
    }
    page.new_document("Art").agent_draws("r");
    assert_eq!(
        [&page, &program].map(|shell| shell.reply(call_of("view", json!({}))).picture.is_some()),
        [false, true]
    );
    assert_eq!(page.ok("export_pixel_art", json!({}))["file"], "Art.png");
    assert!(page.screen.downloads.borrow()[0].note.is_some());
    assert_eq!(program.call("export_pixel_art", json!({}))["error"]["code"], "invalid_input");
}

#[test]
fn a_screen_may_answer_an_effect_with_input_and_still_gets_one_effect_at_a_time() {
    let simulation = Simulation::new();
    let page = simulation.page(&simulation.device());
    let workspace = page.workspace.clone();
    page.screen.reaction.replace(Some(Box::new(move |effect| {
        if matches!(effect, Effect::Notice(notice) if notice.text == "First.") {
            workspace.update_ui(|ui| ui.say("Third."));
        }
    })));
    page.workspace.update_ui(|ui| ["First.", "Second."].map(|text| ui.say(text)));
    assert_eq!(page.told(), "First. Second. Third.");
}

#[test]
fn memory_stops_growing_once_history_and_activity_are_full() {
    let simulation = Simulation::new();
    let device = simulation.device();
    let page = simulation.page(&device);
    let held_after = |steps: std::ops::Range<i32>| {
        for step in steps {
            let (x, y) = (step % 1000 * 37 % 40 - 20, step % 1000 * 101 % 37 - 20);
            page.ok(
                "draw_pixel_art",
                json!({"ops": format!("c #{:x};line {x} {y} {} {}", step + 0x100000, x + 9, y + 5)}),
            );
            simulation.pass(100);
        }
        // The simulated storage is in this process too, and a copy of it says how much that is.
        let disk = &mut *device.storage.disk.borrow_mut();
        disk.audit = vec![Vec::new(); disk.audit.len()];
        let before = held_bytes();
        let _copy = disk.documents.clone();
        let stored = held_bytes() - before + (disk.audit.capacity() * size_of::<Vec<u8>>()) as isize;
        before - stored
    };
    let full = held_after(0..2040);
    let growth = held_after(2040..3040) - full;
    assert!(growth < 64 << 10, "1,000 edits added {growth} bytes");
}
