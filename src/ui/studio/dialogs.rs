//! The one modal dialog, and the smaller things that it shows.

use super::{App, export_dialog, import_dialog, library};
use crate::document::{MAX_SIDE, unused_name};
use crate::edit::Arrangement;
use crate::geometry::{Rect, point};
use crate::gesture::SHORTCUTS;
use crate::platform::browser::{page, window};
use crate::platform::webmcp::Registration;
use crate::store::put;
use crate::store::studio::Dialog;
use crate::ui::widgets::{
    Button, choice_for, each, focus_soon, group, link, live, name_field, names, note, number_for, text, toast,
};
use icondata_lu::{LuTrash2, LuX};
use leptos::prelude::*;
use wasm_bindgen::JsCast;

pub fn dialog(app: App) -> AnyView {
    let element = NodeRef::<leptos::html::Dialog>::new();
    // Counts openings, so that a dialog that is opened again starts afresh.
    let opening = Memo::new(move |count: Option<&u64>| {
        app.dialog.track();
        count.map_or(0, |count| count + 1)
    });
    Effect::new(move |_| {
        let (element, dialog) = (element.get()?, app.dialog.get());
        if dialog != Some(Dialog::Import) {
            app.forget_import();
        }
        match dialog {
            Some(_) if !element.open() => element.show_modal().ok()?,
            None => element.close(),
            Some(_) => {}
        }
        Some(())
    });
    let content = each(
        move || Vec::from_iter(app.dialog.get().map(|_| opening.get())),
        move |_| {
            let (title, body) = match app.dialog.get() {
                Some(Dialog::Library) => ("Library", library::library(app)),
                Some(Dialog::NewDocument) => ("New document", library::new_document(app)),
                Some(Dialog::Import) => ("Import", import_dialog::import(app)),
                Some(Dialog::Export) => ("Export", export_dialog::export(app)),
                Some(Dialog::Resize) => ("Canvas size", resize(app)),
                Some(Dialog::Tags) => ("Tags", tags(app)),
                Some(Dialog::Agent) => ("Draw with an agent", agent(app)),
                Some(Dialog::Help) | None => ("Keys", help()),
            };
            let first = match app.dialog.get() {
                Some(Dialog::NewDocument | Dialog::Resize) => "dialog input",
                Some(Dialog::Import | Dialog::Export) => "dialog .primary:enabled",
                _ => "dialog .heading button",
            };
            focus_soon(first.into());
            view! {
            <div class="heading"><h2 id="dialog-title">{title}</h2>{Button::icon(LuX, "Close").key("Escape").on(|| app.dialog.set(None))}</div>
            <div class="body" role="group" aria-labelledby="dialog-title" tabindex="0" on:keydown=|event| submit_on_enter(&event).unwrap_or_default()>{body}</div>
            {toast(app.notices)}
        }
        .into_any()
        },
    );
    let closed = move |_| {
        element
            .get_untracked()
            .filter(|element| !element.open())
            .into_iter()
            .for_each(|_| put(app.dialog, None))
    };
    // `close` comes a frame after Escape, and a key pressed in between would be lost.
    let cancelled = move |_: web_sys::Event| put(app.dialog, None);
    view! { <dialog node_ref=element aria-labelledby="dialog-title" on:cancel=cancelled on:close=closed>{content}</dialog> }
        .into_any()
}

fn submit_on_enter(event: &web_sys::KeyboardEvent) -> Option<()> {
    let field = event_target::<web_sys::HtmlElement>(event);
    field.closest(".fields input").ok()?.filter(|_| event.key() == "Enter" && !event.is_composing())?;
    event.prevent_default();
    // Leaving the field commits it.
    field.blur().and(field.focus()).ok()?;
    page().query_selector("dialog .primary").ok()??.unchecked_into::<web_sys::HtmlElement>().click();
    Some(())
}

fn resize(app: App) -> Vec<AnyView> {
    let old = app.document().bounds;
    let (width, height, anchor) = (RwSignal::new(old.width()), RwSignal::new(old.height()), RwSignal::new(4));
    let anchors = names(&[
        "Top left",
        "Top",
        "Top right",
        "Left",
        "Centre",
        "Right",
        "Bottom left",
        "Bottom",
        "Bottom right",
    ]);
    let apply = move || {
        let (width, height, anchor) =
            (width.get_untracked(), height.get_untracked(), anchor.get_untracked() as i32);
        let shift =
            point((old.width() - width) * (anchor % 3) / 2, (old.height() - height) * (anchor / 3) / 2);
        app.dialog.set(None);
        app.arrange(Arrangement::Resize(Rect::sized(old.origin() + shift, width, height)));
    };
    vec![
        group(
            "fields",
            vec![
                number_for("Width", 1..=MAX_SIDE, width),
                number_for("Height", 1..=MAX_SIDE, height),
                choice_for("Anchor", anchors, anchor),
            ],
        ),
        note("The art is not scaled. Undo brings back whatever is cropped."),
        group("actions", vec![Button::text("Resize").class("primary").on(apply)]),
    ]
}

fn tags(app: App) -> Vec<AnyView> {
    let document = app.document();
    let count = document.frames.len() as i32;
    let name = RwSignal::new(unused_name("Loop", |name| document.tags.iter().any(|tag| tag.name == name)));
    let (first, last) = (
        RwSignal::new(document.frame_index(app.place.get().frame).unwrap_or(0) as i32 + 1),
        RwSignal::new(count),
    );
    let list = live(move || {
        let row = |tag: &crate::document::Tag| {
            let (name, label, range) =
                (tag.name.clone(), tag.name.clone(), format!("frames {}–{}", tag.first + 1, tag.last + 1));
            let removal = format!("Remove {name}");
            let remove = Button::icon(LuTrash2, "")
                .named(move || removal.clone())
                .on(move || app.arrange(Arrangement::Tag(name.clone(), None)));
            group(
                "row",
                vec![text("grow", move || label.clone()), text("quiet", move || range.clone()), remove],
            )
        };
        group("tag-list", app.structure.get().tags.iter().map(row).collect())
    });
    let add = move || {
        let [first, last] = [first, last].map(|end| end.get_untracked() as usize - 1);
        app.arrange(Arrangement::Tag(name.get_untracked(), Some((first.min(last), first.max(last)))));
    };
    vec![
        note(
            "A tag names a run of frames. The preview loops the tag that you are in, and an export can take one tag.",
        ),
        list,
        group(
            "fields",
            vec![
                named("Tag name", name),
                number_for("From", 1..=count, first),
                number_for("To", 1..=count, last),
            ],
        ),
        group("actions", vec![Button::text("Set tag").class("primary").on(add)]),
    ]
}

pub fn named(label: &'static str, name: RwSignal<String>) -> AnyView {
    group(
        "field wide",
        vec![
            text("", move || label.into()),
            name_field(label, move || name.get(), move |typed| name.set(typed)),
        ],
    )
}

fn agent(app: App) -> Vec<AnyView> {
    let status = match app.registration.get() {
        Registration::Ready => {
            "This page has registered its tools. Any agent that can reach this tab can draw.".into()
        }
        Registration::Unsupported => "This browser has no WebMCP. Everything else works without it.".into(),
        Registration::Failed(cause) => format!("The tools could not be registered ({cause})."),
    };
    let address = window().location().href().unwrap_or_default();
    let steps = view! {
        <h3>"From Claude Code, Codex or any MCP client"</h3>
        <p>"Add this server. It starts a Chrome with WebMCP on."</p>
        <code>"npx chrome-devtools-mcp@1.13 --categoryExperimentalWebmcp --chromeArg=--enable-features=WebMCP"</code>
        <p>"Then tell the agent, and draw in the window that opens:"</p>
        <code>{format!("Open {address} and use its WebMCP tools.")}</code>
        <h3>"From an agent in your own Chrome"</h3>
        <p>"Start Chrome with this flag, then open this page."</p>
        <code>"--enable-features=WebMCP"</code>
        <h3>"Things to ask"</h3>
        <ul>
            <li>"Draw a 32×32 knight, mirrored, with a dark outline."</li>
            <li>"Make a four-frame walk cycle from my sprite and export a GIF."</li>
            <li>"I fixed the face in frame 1. Apply that to the other frames."</li>
        </ul>
        <p>"For a small canvas that an agent fills in strict turns, try the "{link("", "./?mode=generator".into(), "Generator".into(), false)}"."</p>
    };
    vec![note(status), steps.into_any()]
}

fn help() -> Vec<AnyView> {
    let gestures = [
        ("Pan the view", "Space+drag"),
        ("Zoom at the pointer", "Wheel"),
        ("Pick a colour", "Alt+click"),
        ("Second colour", "Right button"),
        ("Line from the last point", "Shift+click"),
        ("Move selection or cursor", "Arrows"),
        ("Draw by keyboard", "Hold Enter"),
    ];
    let rows = SHORTCUTS
        .iter()
        .map(|(_, keys, name)| (*name, keys.to_vec()))
        .chain(gestures.map(|(name, keys)| (name, vec![keys])));
    let row = |(name, keys): (&'static str, Vec<&'static str>)| view! { <div><dt>{name}</dt><dd>{keys.into_iter().map(|key| view! { <kbd>{key}</kbd> }).collect_view()}</dd></div> };
    let generator = link("", "./?mode=generator".into(), "Open the Generator workspace".into(), false);
    vec![
        view! { <dl class="keys">{rows.map(row).collect_view()}</dl> }.into_any(),
        note("On a Mac, Cmd works for Ctrl. Two fingers pan and zoom."),
        generator,
    ]
}
