//! The others in a shared document: in the top bar, on the canvas, and on their layers and frames.

use super::App;
use crate::platform::browser::window;
use crate::store::studio::MaskOutline;
use crate::ui::widgets::{each, group, release_focus};
use leptos::prelude::*;
use pixel_duet_core::document::Place;
use pixel_duet_core::geometry::Mask;
use pixel_duet_core::workspace::Member;

/// The rest are in the Share dialog.
const MAX_AVATARS: usize = 4;

fn member(app: App, client_id: u64) -> Memo<Member> {
    Memo::new(move |_| {
        app.signals.members.with(|members| members.get(&client_id).cloned()).unwrap_or_default()
    })
}

fn clients(app: App, wanted: impl Fn(&Member) -> bool) -> Vec<u64> {
    app.signals.members.with(|members| {
        members.iter().filter(|(_, member)| wanted(member)).map(|(client_id, _)| *client_id).collect()
    })
}

fn tint(member: Memo<Member>) -> impl Fn() -> String + Copy {
    move || member.with(|member| member.identity.tint().to_string())
}

pub fn avatar(app: App, client_id: u64) -> AnyView {
    let member = member(app, client_id);
    let label = move || format!("Follow {}", member.get().identity.name);
    view! {
        <button
            type="button"
            class="avatar"
            style=("--peer", tint(member))
            aria-label=label
            title=label
            aria-pressed=move || (app.signals.followed.get() == Some(client_id)).to_string()
            on:click=move |event| {
                release_focus(&event);
                app.update_ui(|ui| ui.follow_peer(client_id));
            }
        >
            <span aria-hidden="true" data-initials=move || member.get().identity.initials()></span>
        </button>
    }
    .into_any()
}

pub fn avatars(app: App) -> AnyView {
    let more = move || {
        Some(app.signals.members.with(|members| members.len().saturating_sub(MAX_AVATARS)))
            .filter(|more| *more > 0)
    };
    let shown = each(
        move || clients(app, |_| true).into_iter().take(MAX_AVATARS).collect(),
        move |client_id| avatar(app, client_id),
    );
    group(
        "row avatars",
        vec![
            shown,
            (move || more().map(|more| view! { <span class="quiet">{format!("+{more}")}</span> })).into_any(),
        ],
    )
}

/// A dot for each who is there.
pub fn marks(app: App, is_there: impl Fn(Place) -> bool + Copy + Send + Sync + 'static) -> AnyView {
    let dot = move |client_id| {
        let member = member(app, client_id);
        view! { <i style=("--peer", tint(member)) title=move || member.get().identity.name></i> }.into_any()
    };
    let there = Memo::new(move |_| clients(app, |member| is_there(member.place)));
    view! { <span class="peer-marks" aria-hidden="true">{each(move || there.get().into_iter().take(MAX_AVATARS).collect(), dot)}</span> }.into_any()
}

fn in_this_frame(app: App, show: fn(App, u64) -> AnyView) -> AnyView {
    let here = Memo::new(move |_| clients(app, |member| member.place.frame == app.signals.place.get().frame));
    each(move || here.get(), move |client_id| show(app, client_id))
}

/// In the document's coordinates.
pub fn selections(app: App) -> AnyView {
    in_this_frame(app, |app, client_id| {
        let member = member(app, client_id);
        let path = Memo::new(move |_| {
            let mask: Mask = member
                .get()
                .selection
                .into_iter()
                .flat_map(|rect| Mask::from(rect).spans().to_vec())
                .collect();
            MaskOutline::of(&mask).map(|outline| outline.path)
        });
        let path = move || path.get();
        view! { <path class="light wide" d=path /><path class="peer dashed" style=("--peer", tint(member)) d=path /> }.into_any()
    })
}

pub fn cursors(app: App) -> AnyView {
    let followed = move || {
        let member =
            app.signals.members.with(|members| members.get(&app.signals.followed.get()?).cloned())?;
        let words = format!("Following {}", member.identity.name);
        Some(
            view! { <div class="following" style=("--peer", member.identity.tint().to_string())><p role="status">{words}</p></div> },
        )
    };
    let cursors = in_this_frame(app, |app, client_id| {
        let member = member(app, client_id);
        let at = Memo::new(move |_| app.signals.cursors.with(|cursors| cursors.get(&client_id).copied()));
        let position = move || {
            let view = app.signals.viewport.get();
            let corner = view.corner_of(at.get()?);
            let [left, top] =
                [0, 1].map(|axis| (corner[axis] + view.scales()[axis] / 2.0) / window().device_pixel_ratio());
            Some(format!("translate({left}px, {top}px)"))
        };
        view! {
            <div class="guides peer-cursor" aria-hidden="true" hidden=move || at.get().is_none() style=("--peer", tint(member)) style:transform=position>
                <span>{move || member.get().identity.name}</span>
            </div>
        }
        .into_any()
    });
    vec![cursors, followed.into_any()].into_any()
}
