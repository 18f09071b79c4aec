//! The list of keys, and how to connect an agent.

use super::App;
use super::share_dialog::refusal;
use crate::platform::browser::window;
use crate::platform::network::{BrowserNetwork, FolderNetwork};
use crate::platform::webmcp::Registration;
use crate::ui::widgets::{Button, choice_for, group, link, link_field, live, note};
use crate::ui::{CONNECT_COMMAND, WEBMCP_FLAG};
use leptos::prelude::*;
use pixel_duet_core::edit::Dialog;
use pixel_duet_core::gesture::actions::ACTIONS;
use pixel_duet_core::project::clients::CLIENTS;
use pixel_duet_core::replica::Link;
use pixel_duet_core::sharing::Invitation;
use pixel_duet_core::workspace::ConnectionState;

const GESTURES: [(&str, &[&str]); 10] = [
    ("Pan the view", &["Space+drag"]),
    ("Zoom at the pointer", &["Wheel"]),
    ("Pick a colour", &["Alt+click"]),
    ("Second colour", &["Right button"]),
    ("Line from the last point", &["Shift+click"]),
    ("Aim, or with Move, move", &["Arrows"]),
    ("Draw or select by keyboard", &["Hold Enter"]),
    ("Add to or cut from a selection", &["Shift", "Alt"]),
    ("A ramp up to a swatch", &["Shift+click"]),
    ("Reorder a swatch", &["Shift+arrows"]),
];

pub fn keys(app: App) -> Vec<AnyView> {
    let keymap = app.signals.keymap.get_untracked();
    let actions = ACTIONS
        .iter()
        .map(|action| (action.name, keymap.keys_of(action)))
        .filter(|(_, keys)| !keys.is_empty());
    let gestures = GESTURES.map(|(name, keys)| (name, keys.to_vec()));
    let row = |(name, keys): (&'static str, Vec<&str>)| {
        view! { <div><dt>{name}</dt><dd>{keys.iter().map(|key| view! { <kbd>{key.to_string()}</kbd> }).collect_view()}</dd></div> }
    };
    vec![
        view! { <dl class="keys">{actions.chain(gestures).map(row).collect_view()}</dl> }.into_any(),
        note(
            "On a Mac, Cmd works for Ctrl. Two fingers pan and zoom. A tap with two fingers undoes, and one with three redoes. A long press picks a colour. Hold a layer, a frame or a swatch to drag it.",
        ),
        group(
            "actions",
            vec![
                link("grow", "./?mode=generator", "Open the Generator workspace"),
                Button::text("Change keys…").class("outlined").on(|| app.open_dialog(Dialog::Keymap)),
            ],
        ),
    ]
}

/// The link names the relay and not this site, since that is where the agent connects.
fn invitation(app: App) -> AnyView {
    if FolderNetwork::of_page().is_some() {
        return note("You then see the agent's steps here as it makes them, with no link.");
    }
    let Some(site) = BrowserNetwork::of_page().map(|sockets| sockets.site()) else {
        return note(
            "Then ask the agent for a link, and open that. This site has no relay through which it could join you here.",
        );
    };
    let link = Memo::new(move |shown: Option<&Option<Link>>| {
        let is_ready =
            app.signals.connection.get() != ConnectionState::Connecting || shown.is_some_and(Option::is_some);
        app.signals.sharing.with(|sharing| sharing.link.filter(|_| sharing.is_handed_out && is_ready))
    });
    let body = live(move || match link.get() {
        Some(link) => {
            let address = format!("{site}{}", Invitation::Document(link).fragment());
            group(
                "links",
                vec![
                    link_field(app.notices, "Agent link", address, || ()),
                    note("Paste it into the chat, and the agent joins this document."),
                ],
            )
        }
        None => group(
            "row",
            vec![
                Button::text("Make a link for an agent")
                    .class("outlined")
                    .disabled(|| app.signals.is_changing_links.get())
                    .on(|| app.make_links()),
            ],
        ),
    });
    vec![refusal(app, app.signals.share_refusal, move || app.make_links()), body].into_any()
}

fn client_setup(app: App) -> AnyView {
    let chosen = RwSignal::new(0);
    let line = move || {
        let (line, advice) = CLIENTS[chosen.get()].instructions();
        group("links", vec![link_field(app.notices, "Line to paste", line, || ()), note(advice)])
    };
    let clients = CLIENTS.iter().map(|client| client.name.into()).collect();
    vec![choice_for("Client", clients, chosen), live(line)].into_any()
}

pub fn agent(app: App) -> Vec<AnyView> {
    let status = match app.agent.registration.get() {
        Registration::Ready if app.signals.paused.get() => {
            "You have paused the agent. Resume it with Pause, in Activity.".into()
        }
        Registration::Ready => {
            "This page has registered its tools. Any agent that can reach this tab can draw.".into()
        }
        Registration::Unsupported => "This browser has no WebMCP. Everything else works without it.".into(),
        Registration::Failed(cause) => format!("The tools could not be registered ({cause})."),
    };
    let address = window().location().href().unwrap_or_default();
    let steps = view! {
        <h3>"From Claude Code, Codex or any MCP client"</h3>
        <p>"With the pixel-duet program installed, the agent sees its art and works on your files, in any browser:"</p>
        {client_setup(app)}
        {invitation(app)}
        <h3>"From an MCP client, through this tab"</h3>
        <p>"Start Chrome with "<kbd>{WEBMCP_FLAG}</kbd>", switch on remote debugging at "<kbd>"chrome://inspect/#remote-debugging"</kbd>", and add this server:"</p>
        {link_field(app.notices, "Server command", CONNECT_COMMAND.into(), || ())}
        <p>"Then tell the agent:"</p>
        <code>{format!("Open {address} and use its WebMCP tools.")}</code>
        <h3>"From an agent in your own Chrome"</h3>
        <p>"The flag is all that it needs."</p>
        <h3>"Things to ask"</h3>
        <ul>
            <li>"Draw a 32×32 knight, mirrored, with a dark outline."</li>
            <li>"Make a four-frame walk cycle from my sprite and export a GIF."</li>
            <li>"I fixed the face in frame 1. Apply that to the other frames."</li>
        </ul>
        <p>"For a small canvas that an agent fills in strict turns, try the "{link("", "./?mode=generator", "Generator")}"."</p>
    };
    vec![note(status), steps.into_any()]
}
