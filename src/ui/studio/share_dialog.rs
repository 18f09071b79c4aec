//! Sharing the open document, and what the page says of that above the canvas.

use super::App;
use super::peers::avatar;

use crate::platform::network::site_address;
use crate::ui::widgets::{
    Button, banner, each, focus_soon, group, link_field, live, name_in_place, note, qr_code, reload_banner,
    text, when,
};
use leptos::prelude::*;
use pixel_duet_core::gesture::peers::{COLORS, FileState};
use pixel_duet_core::replica::{Link, LinkRole};
use pixel_duet_core::sharing::links::Destination;
use pixel_duet_core::sharing::{Invitation, RoomKeys, SyncError};
use pixel_duet_core::workspace::{ConnectionState, KeptFile};

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    NoRelay,
    Preparing,
    Unshared,
    Shared(Link),
}

pub fn no_relay() -> AnyView {
    view! {
        <p>"This site has no relay, which sharing and sync need. Everything else works without one."</p>
        <p class="note">"A relay passes encrypted changes between devices. This command serves the editor with one:"</p>
        <code>"pixel-duet serve"</code>
        <p class="note">"To take your documents there, use Back up in the Library, and then Import."</p>
    }
    .into_any()
}

/// Why the relay refused, and a field for its token if that is the cause.
pub fn refusal(
    app: App,
    cause: RwSignal<Option<String>>,
    again: impl Fn() + Copy + Send + Sync + 'static,
) -> AnyView {
    let token = move || {
        let typed = RwSignal::new(String::new());
        let submit = Button::text("Use this token").class("primary").on(move || {
            app.set_token(&typed.get_untracked());
            again();
        });
        let field = view! { <label class="field wide"><span>"Token"</span><input type="text" spellcheck="false" autocomplete="off" bind:value=typed /></label> };
        group("fields", vec![field.into_any(), submit])
    };
    vec![
        live(move || {
            cause.get().map(|cause| view! { <p class="trouble" role="alert">{cause}</p> }).into_any()
        }),
        when(move || app.signals.wants_token.get(), token),
    ]
    .into_any()
}

pub fn share(app: App) -> Vec<AnyView> {
    let stage = Memo::new(move |shown: Option<&Stage>| {
        let link = app.signals.sharing.with(|sharing| sharing.link.filter(|_| sharing.is_handed_out));
        // A new link is shown once the room has the art.
        let is_ready = app.signals.connection.get() != ConnectionState::Connecting;
        match link {
            _ if !app.has_relay() => Stage::NoRelay,
            Some(link) if is_ready || shown == Some(&Stage::Shared(link)) => Stage::Shared(link),
            None if !app.signals.is_changing_links.get() => Stage::Unshared,
            _ => Stage::Preparing,
        }
    });
    let body = live(move || match stage.get() {
        Stage::NoRelay => no_relay(),
        Stage::Preparing => {
            view! { <p class="note preparing" role="status">"Making the links…"</p> }.into_any()
        }
        Stage::Unshared => {
            let share = Button::text("Share it").class("outlined").on(|| app.share());
            vec![
                note("This document is not shared. Anyone who had it keeps their copy."),
                group("actions", vec![share]),
            ]
            .into_any()
        }
        Stage::Shared(link) => untrack(|| shared(app, link)),
    });
    vec![refusal(app, app.signals.share_refusal, move || app.share()), body]
}

fn shared(app: App, link: Link) -> AnyView {
    let address = move |role| {
        RoomKeys::of(link).link_for(role).map(|link| site_address() + &Invitation::Document(link).fragment())
    };
    let kinds =
        [(LinkRole::Editor, "Edit link", "Scan to edit"), (LinkRole::Viewer, "View link", "Scan to view")];
    let chosen = RwSignal::new(usize::from(link.role == LinkRole::Viewer));
    let field = |(index, (role, label, _)): (usize, (LinkRole, &'static str, _))| {
        Some(link_field(app.notices, label, address(role)?, move || chosen.set(index)))
    };
    let mut fields: Vec<AnyView> = kinds.into_iter().enumerate().filter_map(field).collect();
    fields.push(note("Anyone with a link gets in, with no sign-up. The relay cannot read the art."));
    let code =
        live(move || qr_code(kinds[chosen.get()].2, &address(kinds[chosen.get()].0).unwrap_or_default()));
    let failure = live(move || match app.signals.connection.get() {
        ConnectionState::Failed(failure) => {
            view! { <p class="trouble">{failure.words().to_owned()}</p> }.into_any()
        }
        _ => ().into_any(),
    });
    let last = if link.role == LinkRole::Owner {
        owners_actions(app)
    } else {
        note("The owner can stop sharing or reset the links. You would keep your copy.")
    };
    vec![failure, group("handing", vec![group("links", fields), code]), identity(app), members(app), last]
        .into_any()
}

fn identity(app: App) -> AnyView {
    let own = app.signals.identity;
    let name = name_in_place(
        app.notices,
        "Your name",
        move || own.get().name,
        move |name| app.change_identity(|own| own.name = name),
    );
    let colors = COLORS.into_iter().zip(0..).map(|((label, color), index)| {
        view! {
            <button
                type="button"
                class="tint"
                style=("--peer", color.to_string())
                aria-label=label
                title=label
                aria-pressed=move || (own.get().color == index).to_string()
                on:click=move |_| app.change_identity(|own| own.color = index)
            ></button>
        }
    });
    view! {
        <div class="row wrap identity">
            <label class="field wide"><span>"Your name"</span>{name}</label>
            <div class="row" role="group" aria-label="Your colour">{colors.collect_view()}</div>
        </div>
    }
    .into_any()
}

fn members(app: App) -> AnyView {
    let members = app.signals.members;
    let row = move |client_id: u64| {
        let words = move || {
            members.with(|members| {
                members.get(&client_id).map(|member| {
                    format!("{}{}", member.identity.name, if member.may_edit { "" } else { " (viewing)" })
                })
            })
        };
        group("row member", vec![avatar(app, client_id), text("", move || words().unwrap_or_default())])
    };
    let rows = each(move || members.with(|members| members.keys().copied().collect()), row);
    group(
        "row wrap members",
        vec![
            rows,
            when(move || members.with(|members| members.is_empty()), || note("Nobody else is here now.")),
        ],
    )
}

fn owners_actions(app: App) -> AnyView {
    let resets = RwSignal::new(None);
    let ask = move |question: Option<bool>| {
        resets.set(question);
        focus_soon("dialog .actions > :last-child".into());
    };
    live(move || match resets.get() {
        None => {
            let button = |name, resets| {
                Button::text(name)
                    .class("outlined")
                    .disabled(|| app.signals.is_changing_links.get())
                    .on(move || ask(Some(resets)))
            };
            group("actions", vec![button("Reset links", true), button("Stop sharing", false)])
        }
        Some(resets) => {
            let outcome = if resets {
                "These links stop working, and you get new ones."
            } else {
                "These links stop working, and the relay deletes the document."
            };
            let confirm = Button::text(if resets { "Reset links" } else { "Stop sharing" })
                .class("danger")
                .on(move || {
                    if resets {
                        app.reset_links()
                    } else {
                        app.stop_sharing()
                    }
                    ask(None);
                    focus_soon("dialog .body".into());
                });
            let words = text("grow", move || format!("{outcome} Everyone keeps their copy."));
            group("actions", vec![words, confirm, Button::text("Cancel").on(move || ask(None))])
        }
    })
}

pub fn banners(app: App) -> AnyView {
    let of_link = live(move || {
        let actions = || {
            vec![
                Button::text("Try again").class("outlined").on(|| app.open_address()),
                Button::text("Dismiss").on(|| app.dismiss_link()),
            ]
        };
        app.signals
            .link_failure
            .get()
            .map(|cause| {
                banner(format!("The link did not open. {cause} Your own documents are untouched."), actions())
            })
            .into_any()
    });
    let lasting = Memo::new(move |_| match app.signals.connection.get() {
        ConnectionState::Failed(failure) if !failure.is_passing() => Some(failure),
        _ => None,
    });
    let of_room = live(move || match lasting.get() {
        Some(SyncError::Newer) => reload_banner(SyncError::NEWER),
        Some(failure) => banner(format!("{} Your work is saved here.", failure.words()), Vec::new()),
        None => ().into_any(),
    });
    let of_file = live(move || match app.signals.kept_file.get() {
        Some(KeptFile::Attended(FileState { failure: Some(cause), .. })) => {
            banner(format!("Not saved to {cause} Your work is saved here."), Vec::new())
        }
        _ => ().into_any(),
    });
    let shut_out = move || {
        let dismiss = Button::text("Turn sync off").class("outlined").on(|| app.turn_off_sync());
        banner(super::sync_dialog::SHUT_OUT.into(), vec![dismiss])
    };
    let binned = move || {
        let restore = Button::text("Restore")
            .class("outlined")
            .on(|| app.move_document(app.read(|state| state.document_id().to_owned()), Destination::Library));
        banner("This document has been moved to the bin.".into(), vec![restore])
    };
    let viewing = move || {
        let copy = Button::text("Make a copy").class("outlined").on(|| app.add_document(app.document()));
        view! { <div class="banner calm"><span>"You can watch, play and export this document."</span>{copy}</div> }.into_any()
    };
    let sharing = app.signals.sharing;
    vec![
        of_link,
        of_room,
        of_file,
        when(move || app.signals.is_shut_out.get(), shut_out),
        when(move || sharing.with(|sharing| sharing.location.binned.is_some()), binned),
        when(move || sharing.with(|sharing| sharing.role() == Some(LinkRole::Viewer)), viewing),
    ]
    .into_any()
}
