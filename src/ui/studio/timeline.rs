//! Frames, tags and the preview. Only the frames in sight exist as elements.

use super::App;
use super::bars::buttons;
use crate::document::{FrameId, Tag};
use crate::edit::Arrangement;
use crate::error::plain;
use crate::geometry::Rect;
use crate::gesture::actions::Bar;
use crate::platform::browser::{after, listen, now, watch_size};
use crate::store::put;
use crate::ui::widgets::{
    Axis, each, group, hold_still, number_in_place, picture, release_focus, reorderable, text,
};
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
    let duration =
        move || app.structure.get().frames.get(index.get()).map_or(0, |frame| frame.duration.into());
    let set_duration = move |duration: i32| {
        app.arrange(Arrangement::SetDuration(vec![app.place.get_untracked().frame], duration as u16))
    };
    let mut controls = buttons(app, Bar::Frames);
    controls.push(number_in_place(
        app.notices,
        "Duration, ms",
        1..=u16::MAX.into(),
        true,
        duration,
        set_duration,
    ));
    controls.extend(buttons(app, Bar::Durations));
    controls.push(text("quiet count", move || format!("Frame {} of {}", index.get() + 1, count())));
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
    Effect::new(move |_| {
        let holder = holder.get()?;
        watch_size(&holder, measure);
        let strip = holder.clone();
        listen(&holder, "wheel", move |event: web_sys::WheelEvent| {
            if event.delta_y().abs() > event.delta_x().abs() && !event.ctrl_key() {
                event.prevent_default();
                let unit = if event.delta_mode() == web_sys::WheelEvent::DOM_DELTA_PIXEL {
                    1.0
                } else {
                    PITCH as f64 / 3.0
                };
                strip.set_scroll_left(strip.scroll_left() + (event.delta_y() * unit) as i32);
            }
        });
        hold_still(&holder, Axis::Across, ".frame", || app.others_changed_last())
    });
    Effect::new(move |_| {
        app.sheet.track();
        let (holder, left) = (holder.get()?, (current.get() * PITCH) as i32);
        if app.others_changed_last() && holder.matches(":hover").unwrap_or(false) {
            return None;
        }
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
                .map(|frame| frame.id.0)
                .collect()
        },
        move |id| frame(app, FrameId(id), stage),
    );
    let tags = move || {
        let label = |tag: &Tag| {
            let (left, width) =
                (format!("{}px", tag.first * PITCH), format!("{}px", (tag.last - tag.first + 1) * PITCH - 8));
            view! { <span class="tag" style:left=left style:width=width><span>{plain(&tag.name)}</span></span> }
        };
        app.structure.get().tags.iter().map(label).collect_view()
    };
    view! {
        <div class="strip scrolls" node_ref=holder on:scroll=move |_| measure()>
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
    let is_marked = move || app.marked.with(|marked| marked.contains(&id));
    let button = view! {
        <button
            type="button"
            class="choose"
            class:marked=is_marked
            aria-label=move || format!("Frame {}", index.get() + 1)
            aria-description=move || is_marked().then_some("Changed by the agent")
            title=move || app.structure.get().frames.get(index.get()).map(|frame| format!("Frame {}, {} ms", index.get() + 1, frame.duration))
            aria-current=move || (app.place.get().frame == id).to_string()
            on:click=move |event| {
                release_focus(&event);
                app.perform(move |desk| desk.go_to(Some(id), None));
            }
        >
            {thumbnail}
            <small>{move || index.get() + 1}</small>
        </button>
    };
    let moved = move |to| app.arrange(Arrangement::MoveFrames(vec![id], to));
    let item = reorderable("frame", move || index.get(), moved, vec![button.into_any()]);
    view! { <div class="place" style:left=move || format!("{}px", index.get() * PITCH)>{item}</div> }
        .into_any()
}

/// Each tick goes by the clock, so a late one does not put the rest behind.
fn tick(app: App, current: Memo<usize>, shown: RwSignal<Option<usize>>, began: StoredValue<u64>, run: u64) {
    if began.get_value() == run {
        let structure = app.structure.get_untracked();
        let tag =
            structure.tag_at(current.get_untracked()).filter(|_| app.preferences.get_untracked().loop_tag);
        let looped = tag.map_or(0..=structure.frames.len() - 1, |tag| tag.first..=tag.last);
        let (index, left) = structure.due(looped, now().saturating_sub(run));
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
