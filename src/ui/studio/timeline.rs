//! Frames, tags and the preview. Only the frames in sight exist as elements.

use super::{App, reorderable};
use crate::document::{FrameId, Structure};
use crate::edit::Arrangement;
use crate::geometry::Rect;
use crate::platform::browser::{after, now, watch_size};
use crate::store::put;
use crate::store::studio::Dialog;
use crate::ui::widgets::{Button, each, group, number, picture, release_focus, text};
use icondata_lu::*;
use leptos::html::Div;
use leptos::prelude::*;

/// CSS pixels from one frame to the next.
const PITCH: usize = 64;
const THUMBNAIL_SIDE: i32 = 64;
const PREVIEW_SIDE: i32 = 128;
/// No screen shows frames faster.
const SHORTEST_TICK_MS: u64 = 12;

pub fn timeline(app: App) -> AnyView {
    let index = Memo::new(move |_| app.structure.get().frame_index(app.place.get().frame).unwrap_or(0));
    let count = move || app.structure.get().frames.len();
    let stage = Memo::new(move |_| {
        app.settled.track();
        let document = app.document();
        document.stage(document.frame_ids()).unwrap_or(document.bounds)
    });
    let arranging = move |button: Button, arrangement: fn(Vec<FrameId>, usize) -> Arrangement| {
        button.on(move || {
            app.arrange(arrangement(vec![app.place.get_untracked().frame], index.get_untracked()))
        })
    };
    let duration = move || app.structure.get().frames.get(index.get()).map_or(0, |frame| frame.duration);
    let play = Button::icon(LuPlay, "")
        .named(|| if app.playing.get() { "Stop" } else { "Play" }.into())
        .showing(|| if app.playing.get() { LuPause } else { LuPlay });
    let controls = vec![
        play.on(|| app.playing.update(|playing| *playing ^= true)),
        Button::icon(LuPlus, "Add frame").on(|| app.add_frame(false)),
        Button::icon(LuCopy, "Duplicate frame").on(|| app.add_frame(true)),
        arranging(
            Button::icon(LuChevronLeft, "Move frame earlier").disabled(move || index.get() == 0),
            |ids, index| Arrangement::MoveFrames(ids, index.saturating_sub(1)),
        ),
        arranging(
            Button::icon(LuChevronRight, "Move frame later").disabled(move || index.get() + 1 == count()),
            |ids, index| Arrangement::MoveFrames(ids, index + 1),
        ),
        arranging(Button::icon(LuTrash2, "Delete frame").disabled(move || count() == 1), |ids, _| {
            Arrangement::RemoveFrames(ids)
        }),
        Button::icon(LuLayers2, "Onion skin")
            .pressed(|| app.preferences.get().onion_skin)
            .on(|| app.toggle(|preferences| &mut preferences.onion_skin)),
        Button::icon(LuTag, "Tags").on(|| app.dialog.set(Some(Dialog::Tags))),
        number(
            "Duration, ms",
            "number",
            1..=u16::MAX.into(),
            move || duration().into(),
            move |duration, is_final| {
                if is_final {
                    app.arrange(Arrangement::SetDuration(
                        vec![app.place.get_untracked().frame],
                        duration as u16,
                    ));
                }
            },
        ),
        Button::text("Apply to all")
            .disabled(move || app.structure.get().frames.iter().all(|frame| frame.duration == duration()))
            .on(move || {
                app.arrange(Arrangement::SetDuration(
                    app.document().frame_ids().collect(),
                    untrack(duration),
                ));
            }),
        text("quiet count", move || format!("Frame {} of {}", index.get() + 1, count())),
    ];
    view! { <section class="timeline" aria-label="Timeline">{group("row controls", controls)}{strip(app, index, stage)}{preview(app, index, stage)}</section> }.into_any()
}

fn strip(app: App, current: Memo<usize>, stage: Memo<Rect>) -> AnyView {
    let (holder, in_sight) = (NodeRef::<Div>::new(), RwSignal::new(0..1));
    let measure = move || {
        if let Some(holder) = holder.get_untracked() {
            let first = holder.scroll_left().max(0) as usize / PITCH;
            put(in_sight, first.saturating_sub(2)..first + holder.client_width() as usize / PITCH + 3);
        }
    };
    Effect::new(move |_| holder.get().map(|holder| watch_size(&holder, measure)));
    Effect::new(move |_| {
        app.sheet.track();
        let (holder, left) = (holder.get()?, (current.get() * PITCH) as i32);
        // After the strip has grown to hold a frame that was just added.
        after(0, move || {
            holder.set_scroll_left(
                holder.scroll_left().max(left + PITCH as i32 - holder.client_width()).min(left),
            )
        });
        Some(())
    });
    let frames = each(
        move || {
            app.structure
                .get()
                .frames
                .iter()
                .take(in_sight.get().end)
                .skip(in_sight.get().start)
                .map(|frame| frame.id.0.into())
                .collect()
        },
        move |id| frame(app, FrameId(id as u32), stage),
    );
    let tags = move || {
        let label = |tag: &crate::document::Tag| {
            let (left, width) =
                (format!("{}px", tag.first * PITCH), format!("{}px", (tag.last - tag.first + 1) * PITCH - 8));
            view! { <span class="tag" style:left=left style:width=width><span>{tag.name.clone()}</span></span> }
        };
        app.structure.get().tags.iter().map(label).collect_view()
    };
    view! {
        <div class="strip" node_ref=holder on:scroll=move |_| measure()>
            <div class="track" style:width=move || format!("{}px", app.structure.get().frames.len() * PITCH)>{tags}{frames}</div>
        </div>
    }
    .into_any()
}

fn frame(app: App, id: FrameId, stage: Memo<Rect>) -> AnyView {
    let index = Memo::new(move |_| app.structure.get().frame_index(id).unwrap_or(0));
    let drawn = StoredValue::new(None);
    let thumbnail = picture("", move || {
        app.settled.track();
        let stack = app.document().stack(id);
        let signature = Some((
            stage.get(),
            stack.0.iter().map(|(cel, blend, opacity)| (cel.id(), *blend, *opacity)).collect::<Vec<_>>(),
        ));
        (drawn.try_update_value(|drawn| std::mem::replace(drawn, signature.clone()))? != signature)
            .then(|| stack.thumbnail(stage.get(), THUMBNAIL_SIDE))
    });
    let button = view! {
        <button
            type="button"
            class="choose"
            aria-label=move || format!("Frame {}", index.get() + 1)
            title=move || app.structure.get().frames.get(index.get()).map(|frame| format!("Frame {}, {} ms", index.get() + 1, frame.duration))
            aria-current=move || (app.place.get().frame == id).to_string()
            on:click=move |event| {
                release_focus(&event);
                app.go_to(Some(id), None);
            }
        >
            {thumbnail}
            <small>{move || index.get() + 1}</small>
        </button>
    };
    let moved = move |from: usize, to: usize| {
        app.document()
            .frames
            .get(from)
            .into_iter()
            .for_each(|frame| app.arrange(Arrangement::MoveFrames(vec![frame.id], to)))
    };
    let item = reorderable("frame", move || index.get_untracked(), moved, vec![button.into_any()]);
    view! { <div class="place" style:left=move || format!("{}px", index.get() * PITCH)>{item}</div> }
        .into_any()
}

/// The frame due at a time since play began, and how long it still lasts. Like Aseprite, it loops the tag that the person is in.
fn due(structure: &Structure, current: usize, elapsed: u64) -> (usize, u64) {
    let tag = structure
        .tags
        .iter()
        .filter(|tag| (tag.first..=tag.last).contains(&current))
        .min_by_key(|tag| tag.last - tag.first);
    let looped = tag.map_or(0..=structure.frames.len() - 1, |tag| tag.first..=tag.last);
    let length = |index: usize| u64::from(structure.frames[index].duration);
    let mut rest = elapsed % looped.clone().map(length).sum::<u64>().max(1);
    for index in looped {
        match rest.checked_sub(length(index)) {
            Some(later) => rest = later,
            None => return (index, length(index) - rest),
        }
    }
    (current, SHORTEST_TICK_MS)
}

/// Each tick goes by the clock, so a late one does not put the rest behind.
fn tick(app: App, current: Memo<usize>, shown: RwSignal<Option<usize>>, began: StoredValue<u64>, run: u64) {
    if began.get_value() == run {
        let (index, left) =
            due(&app.structure.get_untracked(), current.get_untracked(), now().saturating_sub(run));
        put(shown, Some(index));
        after(left.clamp(SHORTEST_TICK_MS, 1000) as i32, move || tick(app, current, shown, began, run));
    }
}

fn preview(app: App, current: Memo<usize>, stage: Memo<Rect>) -> AnyView {
    let (shown, began) = (RwSignal::new(None), StoredValue::new(0));
    Effect::new(move |_| {
        let playing = app.playing.get();
        began.set_value(if playing { now() } else { 0 });
        if playing { tick(app, current, shown, began, began.get_value()) } else { put(shown, None) }
    });
    let index = move || shown.get().unwrap_or(current.get());
    let image = picture("", move || {
        app.settled.track();
        let document = app.document();
        Some(document.stack(document.frames.get(index())?.id).thumbnail(stage.get(), PREVIEW_SIDE))
    });
    view! { <div class="preview" role="img" aria-label="Preview" data-frame=move || index() + 1>{image}</div> }.into_any()
}
