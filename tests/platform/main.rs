//! The platform layer against a real browser: IndexedDB, the canvas element and native WebMCP.
#![cfg(target_arch = "wasm32")]

use futures::FutureExt;
use pixel_duet_core::agent::generator::{Lease, LeaseHolder};
use pixel_duet_core::agent::studio::TOOLS;
use pixel_duet_core::color::Color;
use pixel_duet_core::document::{Cel, Document, Image};
use pixel_duet_core::geometry::Rect;
use pixel_duet_core::gesture::{Scene, Viewport};
use pixel_duet_core::replica::{Host, Records, StoredHead, Swap};
use pixel_duet_web::platform::browser::{call, get, page, settle, token};
use pixel_duet_web::platform::database::IndexedDb;
use pixel_duet_web::platform::host::BrowserHost;
use pixel_duet_web::platform::surface::{CanvasStyle, Surface};
use pixel_duet_web::platform::{turns, webmcp};
use serde_json::json;
use std::future::poll_fn;
use std::task::Poll;
use wasm_bindgen::JsCast;
use wasm_bindgen_test::*;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

wasm_bindgen_test_configure!(run_in_browser);

const RED: Color = Color::rgb(0xff0000);

fn painted(region: [i32; 4]) -> Document {
    let (mut document, mut cel) = (Document::new("Test", [0, 0, 127, 127].into()), Cel::default());
    cel.fill(&Rect::from(region).into(), RED);
    document.set_cel(document.first_place(), cel);
    document
}

fn swap(previous: Option<&str>, token: &str, key: &str) -> Swap {
    Swap {
        previous: previous.map(String::from),
        head: StoredHead { document: "art".into(), token: token.into(), json: Some("{}".into()) },
        summary: Some(token.into()),
        puts: Records::from([(key.into(), vec![1])]),
        deletes: vec!["first".into()],
        forget_until: 0,
    }
}

async fn log(host: &BrowserHost, document: &str, after: u64) -> Vec<(u64, Vec<u8>)> {
    host.read_log(document, Some(after + 1..=u64::MAX)).await.unwrap().entries
}

#[wasm_bindgen_test]
async fn appends_from_two_connections_get_one_order_and_each_document_reads_its_own() {
    let name = token();
    let (one, other) = (BrowserHost::named(&name), BrowserHost::named(&name));
    for (host, document, byte) in
        [(&one, "art", 1), (&other, "else", 2), (&other, "art", 3), (&one, "art", 4)]
    {
        host.append(document, vec![[byte].into()], Some("card".into())).await.unwrap();
    }
    assert_eq!(log(&one, "art", 0).await, [(1, vec![1]), (3, vec![3]), (4, vec![4])]);
    assert_eq!((log(&other, "art", 1).await.len(), log(&other, "art", 4).await.len()), (2, 0));
    assert!(one.swap(Swap { forget_until: 3, ..swap(None, "1", "first") }).await.unwrap());
    assert_eq!((log(&one, "art", 0).await.len(), log(&one, "else", 0).await.len()), (1, 1));
}

#[wasm_bindgen_test]
async fn a_swap_with_a_stale_token_writes_nothing() {
    let host = BrowserHost::named(&token());
    let mut taken = Vec::new();
    for (previous, token, key) in [
        (Some("0"), "x", "early"),
        (None, "1", "first"),
        (Some("1"), "2", "second"),
        (Some("1"), "y", "stale"),
        (None, "z", "again"),
    ] {
        taken.push(host.swap(swap(previous, token, key)).await.unwrap());
    }
    assert_eq!(taken, [false, true, true, false, false]);
    assert_eq!(Vec::from_iter(host.read("art", None).await.unwrap().into_keys()), ["second"]);
    assert_eq!(host.list().await.unwrap()[0].1.as_deref(), Some("2"));
}

fn large(token: &str) -> Swap {
    Swap {
        puts: (0..1000).map(|number| (format!("{token}-{number}"), vec![1])).collect(),
        ..swap(Some("1"), token, "")
    }
}

#[wasm_bindgen_test]
async fn a_swap_that_is_dropped_at_any_point_is_written_whole_or_not_at_all() {
    for polls in 1.. {
        let host = BrowserHost::named(&token());
        host.swap(swap(None, "1", "first")).await.unwrap();
        let (mut swapping, mut polled) = (host.swap(large("2")), 0);
        let has_ended = poll_fn(move |context| {
            polled += 1;
            match swapping.poll_unpin(context) {
                Poll::Pending if polled < polls => Poll::Pending,
                poll => Poll::Ready(poll.is_ready()),
            }
        })
        .await;
        let is_new = host.list().await.unwrap()[0].0.token == "2";
        let expected = if is_new { large("2") } else { swap(None, "1", "first") };
        assert!(host.read("art", None).await.unwrap() == expected.puts, "after {polls} polls");
        if has_ended {
            return assert!(is_new && polls > 5);
        }
    }
}

#[wasm_bindgen_test]
async fn a_swap_that_takes_several_tasks_shuts_out_another() {
    let name = token();
    let (host, other) = (BrowserHost::named(&name), BrowserHost::named(&name));
    host.swap(swap(None, "1", "first")).await.unwrap();
    let (one, two) = futures::future::join(host.swap(large("one")), other.swap(large("two"))).await;
    assert_ne!(one.as_ref().unwrap(), two.as_ref().unwrap());
    let winner = if one.unwrap() { "one" } else { "two" };
    assert!(host.read("art", None).await.unwrap() == large(winner).puts);
}

#[wasm_bindgen_test]
async fn a_deleted_document_keeps_only_an_empty_head() {
    let host = BrowserHost::named(&token());
    host.swap(swap(None, "1", "first")).await.unwrap();
    host.append("art", vec![[1].into()], Some("card".into())).await.unwrap();
    host.delete("art").await.unwrap();
    assert!(!host.swap(swap(None, "2", "again")).await.unwrap());
    let (head, summary) = host.list().await.unwrap().remove(0);
    assert_eq!(
        (head.json, summary, host.read("art", None).await.unwrap().len(), log(&host, "art", 0).await.len()),
        (None, None, 0, 0)
    );
}

#[wasm_bindgen_test]
async fn turns_taken_at_once_each_see_the_one_before() {
    let database = IndexedDb::open(&token()).await.unwrap();
    let take = |name: &'static str| async {
        let (held, mut shared) = turns::hold(&database).await.unwrap();
        shared.revision += 1;
        shared.lease.get_or_insert(Lease { holder: LeaseHolder::Agent, token: name.into(), expires_at: 1 });
        held.write(&shared).await.unwrap();
    };
    futures::future::join_all(["first", "second", "third"].map(take)).await;
    let (_, shared) = turns::hold(&database).await.unwrap();
    assert_eq!((shared.revision, shared.lease.unwrap().token.as_str()), (3, "first"));
}

fn new_surface() -> (Surface, CanvasRenderingContext2d) {
    let canvas: HtmlCanvasElement = page().create_element("canvas").unwrap().unchecked_into();
    canvas.set_width(256);
    canvas.set_height(256);
    (Surface::new(canvas.clone()).unwrap(), canvas.get_context("2d").unwrap().unwrap().unchecked_into())
}

#[wasm_bindgen_test]
fn every_pixel_shows_on_empty_plain_and_mixed_grounds() {
    let (mut surface, context) = new_surface();
    let viewport =
        Viewport { centre: [0.0, 0.0], zoom: 1.0, size: [256.0, 256.0], ratio: 1.0, stretch: [0.0; 2] };
    let whole = Rect::from([-128, -128, 127, 127]);
    let (mut document, mut cel) = (Document::new("Test", whole), Cel::default());
    let (blue, white) = (Color::rgb(0x0000ff), Color::rgb(0xffffff));
    for (region, color) in [
        (Rect::from([60, -3, 70, 2]), RED),
        (whole, blue),
        ([-128, -128, -100, -70].into(), RED),
        ([64, 64, 127, 127].into(), RED),
        ([-1, -1, 0, 0].into(), Color::EMPTY),
        (whole, Color::EMPTY),
    ] {
        cel.fill(&region.into(), color);
        document.set_cel(document.first_place(), cel.clone());
        surface
            .paint(&Scene::new(&document, document.frames[0].id), &viewport, CanvasStyle::default())
            .unwrap();
        let on_paper = |at| Some(cel.pixel(at)).filter(|color| !color.is_empty()).unwrap_or(white);
        let shown = context.get_image_data(0.0, 0.0, 256.0, 256.0).unwrap().data();
        assert!(*shown == Image::from_fn(whole, on_paper).bytes(), "after {color} over {region:?}");
    }
}

#[wasm_bindgen_test]
fn a_tiled_picture_has_no_seam_at_any_zoom() {
    for (last, zoom) in [(127, 0.502), (127, 0.31), (127, 0.07), (99, 0.777)] {
        let (mut surface, context) = new_surface();
        let whole = Rect::from([0, 0, last, last]);
        let (mut document, mut cel) = (Document::new("Test", whole), Cel::default());
        // Two near reds, so that no tile is plain.
        cel.fill(&whole.into(), RED);
        cel.fill(&Rect::from([60, 60, 70, 70]).into(), Color::rgb(0xfe0000));
        document.set_cel(document.first_place(), cel);
        let viewport =
            Viewport { centre: [50.0, 50.0], zoom, size: [256.0, 256.0], ratio: 1.0, stretch: [0.0; 2] };
        let look = CanvasStyle { tiled: true, ..CanvasStyle::default() };
        surface.paint(&Scene::new(&document, document.frames[0].id), &viewport, look).unwrap();
        // A row of the copies above the canvas, which no outline crosses.
        let [left, top, width, height] = viewport.box_of(whole);
        let row = context.get_image_data(
            (left - width / 2.0).round(),
            (top - height / 2.0).round(),
            (width * 2.0).round(),
            1.0,
        );
        assert!(row.unwrap().data().chunks(4).all(|pixel| pixel[0] >= 0xfd && pixel[1] == 0), "at {zoom}");
    }
}

#[wasm_bindgen_test]
fn the_surface_shows_a_scene_and_rewrites_only_changed_tiles() {
    let (mut surface, context) = new_surface();
    let viewport =
        Viewport { centre: [64.0, 64.0], zoom: 2.0, size: [256.0, 256.0], ratio: 1.0, stretch: [0.0; 2] };
    let mut paint = |region| {
        let document = painted(region);
        surface
            .paint(&Scene::new(&document, document.frames[0].id), &viewport, CanvasStyle::default())
            .unwrap()
    };
    let shown = |x: f64| context.get_image_data(x, 21.0, 1.0, 1.0).unwrap().data().to_vec();
    assert_eq!([paint([10, 10, 69, 10]), paint([10, 10, 69, 10]), paint([10, 10, 70, 10])], [2, 0, 1]);
    assert_eq!([19.0, 20.0, 141.0, 142.0].map(shown), [[255; 4], RED.channels(), RED.channels(), [255; 4]]);
}

#[wasm_bindgen_test]
async fn a_registered_tool_answers_through_native_webmcp_and_a_second_registration_fails() {
    let echo = |call: webmcp::WebMcpCall| {
        async move { json!({"name": call.name, "input": call.live_input().unwrap()}) }.boxed_local()
    };
    assert_eq!(webmcp::register(&[TOOLS[0].0], &[], echo).await, webmcp::Registration::Ready);
    let context = get(&page(), "modelContext");
    let tools = settle(call(&context, "getTools", &[]).unwrap()).await.unwrap();
    let input = js_sys::JSON::parse(r#"{"rows":["k"]}"#).unwrap();
    let result = settle(call(&context, "executeTool", &[&get(&tools, "0"), &input]).unwrap()).await.unwrap();
    assert_eq!(result.as_string().unwrap(), r#"{"name":"draw_pixel_art","input":{"rows":["k"]}}"#);
    assert!(matches!(webmcp::register(&[TOOLS[0].0], &[], echo).await, webmcp::Registration::Failed(_)));
}

#[wasm_bindgen_test]
async fn the_next_upgrade_of_the_database_keeps_what_it_has() {
    let name = token();
    assert_eq!(BrowserHost::named(&name).swap(swap(None, "one", "first")).await, Ok(true));
    assert!(IndexedDb::open_as(&name, 3).await.unwrap().works());
    assert!(IndexedDb::dump(&name).await.unwrap().contains("art/first"));
}
