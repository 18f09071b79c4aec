//! The small picture that plays.

use super::App;
use crate::platform::browser::{after, now};
use crate::store::put;
use crate::ui::widgets::picture;
use leptos::prelude::*;
use pixel_duet_core::document::Playback;
use pixel_duet_core::geometry::Rect;

const PREVIEW_SIDE: i32 = 128;
/// No screen shows frames faster.
const SHORTEST_TICK_MS: u64 = 12;
/// A tag that has played its repeats rests this long on its last frame, and then shows again.
const REST_MS: u64 = 1000;

/// Each tick goes by the clock, so a late one does not put the rest behind.
fn tick(
    app: App,
    playback: Memo<Playback>,
    shown: RwSignal<Option<usize>>,
    began: StoredValue<u64>,
    run: u64,
) {
    if began.get_value() == run {
        let structure = app.signals.structure.get_untracked();
        let (index, left) = playback.with_untracked(|playback| {
            let length: u64 =
                playback.frames.iter().map(|index| u64::from(structure.frames[*index].duration)).sum();
            let elapsed =
                now().saturating_sub(run) % if playback.loops { u64::MAX } else { length + REST_MS };
            let (index, left) = structure.due(playback, elapsed);
            (index, if playback.loops { left } else { left.min(length + REST_MS - elapsed) })
        });
        put(shown, Some(index));
        after(left.clamp(SHORTEST_TICK_MS, 1000) as i32, move || tick(app, playback, shown, began, run));
    }
}

pub fn preview(app: App, current: Memo<usize>, stage: Memo<Rect>) -> AnyView {
    let (shown, began) = (RwSignal::new(None), StoredValue::new(0));
    let playback = Memo::new(move |_| {
        let structure = app.signals.structure.get();
        let tag = structure.tag_at(current.get()).filter(|_| app.signals.preferences.get().loop_tag);
        structure.playback(tag.map_or(0..=structure.frames.len() - 1, |tag| tag.frames()), tag)
    });
    Effect::new(move |_| {
        let playing = app.signals.playing.get();
        began.set_value(if playing { now() } else { 0 });
        if playing { tick(app, playback, shown, began, began.get_value()) } else { put(shown, None) }
    });
    let index = move || shown.get().unwrap_or(current.get());
    let image = picture("", move || {
        app.settled.track();
        let document = app.document();
        Some(document.stack(document.frames.get(index())?.id).thumbnail(stage.get(), PREVIEW_SIDE))
    });
    view! { <div class="preview" role="img" aria-label="Preview" data-frame=move || index() + 1>{image}</div> }.into_any()
}
