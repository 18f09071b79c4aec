//! Layers by frames, with tags and the preview. Only what is in sight exists as elements.

mod cels;
mod preview;

use preview::preview;

use super::bars::{buttons, menu_button};
use super::{App, layers, peers};
use crate::platform::browser::{after, listen, watch_size};
use crate::store::put;
use crate::ui::widgets::{
    Axis, closest, each, group, hold_still, number_in_place, picture, release_focus, reorderable,
    scroll_together, text,
};
use leptos::html::Div;
use leptos::prelude::*;
use pixel_duet_core::document::{FrameId, Tag};
use pixel_duet_core::edit::{Dialog, Menu, StructureEdit};
use pixel_duet_core::error::plain;
use pixel_duet_core::geometry::Rect;
use pixel_duet_core::gesture::actions::Bar;

/// CSS pixels from one frame to the next.
const PITCH: usize = 48;
const THUMBNAIL_SIDE: i32 = 48;
/// Tags that are nested deeper share the last lane.
const LANES: usize = 3;

pub fn timeline(app: App) -> AnyView {
    let index = Memo::new(move |_| {
        app.signals.structure.get().frame_index(app.signals.place.get().frame).unwrap_or(0)
    });
    let count = move || app.signals.structure.get().frames.len();
    let stage = Memo::new(move |_| {
        app.settled.track();
        let document = app.document();
        document.stage(document.frame_ids()).unwrap_or(document.bounds)
    });
    let duration =
        move || app.signals.structure.get().frames.get(index.get()).map_or(0, |frame| frame.duration.into());
    let set_duration = move |duration: i32| {
        app.perform(move |ui| ui.arrange(StructureEdit::SetDuration(ui.frames_in_range(), duration as u16)))
    };
    let mut controls = buttons(app, Bar::Frames);
    controls.push(menu_button(app, Menu::Range, "", icondata_lu::LuEllipsisVertical, false));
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
    let scroller = NodeRef::<Div>::new();
    let in_sight = RwSignal::new(0..1);
    let (scrolled, height) = (RwSignal::new(0), RwSignal::new(0));
    let measure = move || {
        if let Some(scroller) = scroller.get_untracked() {
            put(scrolled, scroller.scroll_top().max(0) as usize);
            put(height, scroller.client_height() as usize);
            let first = scroller.scroll_left().max(0) as usize / PITCH;
            put(in_sight, first.saturating_sub(2)..first + scroller.client_width() as usize / PITCH + 3);
        }
    };
    Effect::new(move |_| {
        let scroller = scroller.get()?;
        watch_size(&scroller, measure);
        let strip = scroller.clone();
        listen(&scroller, "wheel", move |event: web_sys::WheelEvent| {
            // Over rows that do not all fit, the wheel scrolls them.
            let is_for_rows = strip.scroll_height() > strip.client_height()
                && closest(&event_target(&event), ".heads").is_none();
            if event.delta_y().abs() > event.delta_x().abs() && !event.ctrl_key() && !is_for_rows {
                event.prevent_default();
                let unit = if event.delta_mode() == web_sys::WheelEvent::DOM_DELTA_PIXEL {
                    1.0
                } else {
                    PITCH as f64 / 3.0
                };
                strip.set_scroll_left(strip.scroll_left() + (event.delta_y() * unit) as i32);
            }
        });
        hold_still(&scroller, Axis::Across, ".frame", || app.others_changed_last())
    });
    Effect::new(move |_| {
        app.signals.sheet.track();
        let scroller = scroller.get()?;
        let left = (current.get() * PITCH) as i32;
        if app.others_changed_last() && scroller.matches(":hover").unwrap_or(false) {
            return None;
        }
        // After the strip has grown to hold a frame that was just added.
        after(0, move || {
            scroller.set_scroll_left(
                scroller.scroll_left().max(left + PITCH as i32 - scroller.client_width()).min(left),
            )
        });
        Some(())
    });
    let frames = each(
        move || {
            app.signals
                .structure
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
    let lanes = Memo::new(move |_| {
        Vec::from_iter(app.signals.structure.get().tag_lanes().into_iter().map(|lane| lane.min(LANES - 1)))
    });
    let tags = move || {
        app.signals
            .structure
            .get()
            .tags
            .iter()
            .zip(lanes.get())
            .map(|(tag, lane)| label(app, tag, lane))
            .collect_view()
    };
    let rows = cels::TimelineRows::new(app, scrolled, height);
    let list = NodeRef::<Div>::new();
    Effect::new(move |_| {
        list.get().zip(scroller.get()).map(|(list, strip)| scroll_together([&list, &strip]))
    });
    view! {
        <div class="grid" style=("--lanes", move || (lanes.get().into_iter().max().unwrap_or(0) + 1).to_string())>
            {layers::layers(app, list)}
            <div class="strip scrolls" node_ref=scroller on:scroll=move |_| measure()>
                <div class="track" style:width=move || format!("{}px", app.signals.structure.get().frames.len() * PITCH)>
                    <div class="heads">{tags}{frames}</div>
                    {rows.cels(in_sight)}
                </div>
            </div>
        </div>
    }
    .into_any()
}

/// A click makes its frames the range.
fn label(app: App, tag: &Tag, lane: usize) -> AnyView {
    let left = format!("{}px", tag.first * PITCH);
    let width = format!("{}px", (tag.last - tag.first + 1) * PITCH - 4);
    let repeats = if tag.repeat == 0 { String::new() } else { format!(" ×{}", tag.repeat) };
    let words = format!("{}{}{repeats}", plain(&tag.name), ["", " ←", " ⇄", " ⇆"][tag.direction as usize]);
    let ends = [tag.last, tag.first];
    let choose = move |_| {
        app.perform(move |ui| {
            let [last, first] = ends.map(|index| ui.document().frames.get(index).map(|frame| frame.id));
            ui.go_to(last, None).and_then(|()| ui.extend_to(first, None))
        })
    };
    view! {
        <span class="tag" style:left=left style:width=width style=("--lane", lane.to_string()) style=("--mark", tag.color.unwrap_or_default().to_string()) title=words.clone()
            on:click=choose on:dblclick=move |_| app.open_dialog(Dialog::Tags)>
            <span>{words.clone()}</span>
        </span>
    }
    .into_any()
}

fn frame(app: App, id: FrameId, stage: Memo<Rect>) -> AnyView {
    let index = Memo::new(move |_| app.signals.structure.get().frame_index(id).unwrap_or(0));
    let drawn = StoredValue::new(None);
    let thumbnail = picture("", move || {
        app.settled.track();
        let stack = app.document().stack(id);
        let signature = Some((stage.get(), stack.id()));
        (drawn.try_update_value(|drawn| std::mem::replace(drawn, signature))? != signature)
            .then(|| stack.thumbnail(stage.get(), THUMBNAIL_SIDE))
    });
    let is_marked = move || app.signals.marked.with(|marked| marked.contains(&id));
    let button = view! {
        <button
            type="button"
            class="choose"
            class:marked=is_marked
            class:in-range=move || app.signals.range.with(|(_, (first, last))| (*first..=*last).contains(&index.get()))
            aria-label=move || format!("Frame {}", index.get() + 1)
            aria-description=move || is_marked().then_some("Changed by the agent")
            title=move || app.signals.structure.get().frames.get(index.get()).map(|frame| format!("Frame {}, {} ms", index.get() + 1, frame.duration))
            aria-current=move || (app.signals.place.get().frame == id).to_string()
            on:click=move |event| {
                release_focus(&event);
                let extends = event.shift_key();
                app.perform(move |ui| if extends { ui.extend_to(Some(id), None) } else { ui.go_to(Some(id), None) });
            }
        >
            {thumbnail}
            <small>{move || index.get() + 1}</small>
            {peers::marks(app, move |place| place.frame == id)}
        </button>
    };
    let moved = move |to| {
        app.perform(move |ui| {
            let range = Some(ui.frames_in_range()).filter(|range| range.contains(&id));
            ui.arrange(StructureEdit::MoveFrames(range.unwrap_or(vec![id]), to))
        })
    };
    let item = reorderable("frame", move || index.get(), moved, vec![button.into_any()]);
    view! { <div class="place" style:left=move || format!("{}px", index.get() * PITCH)>{item}</div> }
        .into_any()
}
