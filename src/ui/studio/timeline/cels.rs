//! The rows of cels. They are a few paths and not an element each, so scrolling costs the same at any size.
//! By keyboard, the layers and the frames reach the same places.

use super::{App, PITCH};
use crate::platform::browser::{client_position, device_of};
use leptos::prelude::*;
use pixel_duet_core::document::{Document, LayerId, Place};
use pixel_duet_core::edit::Dialog;
use pixel_duet_core::gesture::PointerKind;
use std::fmt::Write;
use std::ops::Range;
use web_sys::{Element, MouseEvent, PointerEvent};

/// CSS pixels, as in the stylesheet.
const ROW: usize = 26;

#[derive(Clone, Copy)]
pub struct TimelineRows {
    app: App,
    /// Top first.
    layers: Memo<Vec<LayerId>>,
    in_sight: Memo<Range<usize>>,
    /// The person's row, or that of the folded group that they are in.
    current: Memo<usize>,
}

/// SVG paths.
#[derive(Clone, Default, PartialEq)]
struct CelMarkers {
    empty: String,
    painted: String,
    of_groups: String,
    links: String,
}

fn marks(document: &Document, layers: &[LayerId], rows: Range<usize>, columns: Range<usize>) -> CelMarkers {
    let mut marks = CelMarkers::default();
    for (row, layer) in layers.iter().enumerate().take(rows.end).skip(rows.start) {
        let inside = &document.layers[document.subtree(*layer).unwrap_or_default()];
        let home = |column: usize| {
            Some(document.home(Place { frame: document.frames.get(column)?.id, layer: *layer }))
        };
        for (column, frame) in document.frame_ids().enumerate().take(columns.end).skip(columns.start) {
            let (x, y) = (column * PITCH + PITCH / 2, row * ROW + ROW / 2);
            let is_painted =
                inside.iter().any(|layer| !document.cel(Place { frame, layer: layer.id }).is_empty());
            let path = match (is_painted, inside.first().is_some_and(|layer| layer.is_group())) {
                (true, false) => &mut marks.painted,
                (true, true) => &mut marks.of_groups,
                (false, _) => &mut marks.empty,
            };
            let _ = write!(path, "M{x} {y}h0");
            // A link reaches to the next cel of it, and is a stub towards one that is further off.
            if home(column).is_some_and(|home| home.frame != frame) {
                let reach = |neighbour: usize| if home(neighbour) == home(column) { PITCH / 2 } else { 0 };
                let (back, on) = Some((reach(column.wrapping_sub(1)), reach(column + 1)))
                    .filter(|reach| *reach != (0, 0))
                    .unwrap_or((PITCH / 4, PITCH / 4));
                let _ = write!(marks.links, "M{} {y}h{}", x - back, back + on);
            }
        }
    }
    marks
}

impl TimelineRows {
    pub fn new(app: App, scrolled: RwSignal<usize>, height: RwSignal<usize>) -> Self {
        let layers = Memo::new(move |_| {
            Vec::from_iter(app.signals.structure.get().listed(None).iter().map(|layer| layer.id))
        });
        let in_sight = Memo::new(move |_| scrolled.get() / ROW..(scrolled.get() + height.get()) / ROW + 1);
        let current = Memo::new(move |_| {
            let structure = app.signals.structure.get();
            let mut lineage = structure.lineage(app.signals.place.get().layer);
            layers
                .with(|layers| lineage.find_map(|layer| layers.iter().position(|id| *id == layer.id)))
                .unwrap_or(0)
        });
        Self { app, layers, in_sight, current }
    }

    fn row_of(self, id: LayerId) -> Option<usize> {
        self.layers.with(|layers| layers.iter().position(|other| *other == id))
    }

    fn go(self, column: Option<usize>, layer: Option<LayerId>, extends: bool) {
        self.app.perform(move |ui| {
            let frame =
                column.map(|column| ui.document().frames[column.min(ui.document().frames.len() - 1)].id);
            if extends { ui.extend_to(frame, layer) } else { ui.go_to(frame, layer) }
        });
    }

    fn go_under(self, event: &MouseEvent, extends: bool) {
        let corner = event_target::<Element>(event).get_bounding_client_rect();
        let [x, y] = client_position(event);
        let layer = self.layers.with_untracked(|layers| {
            layers.get((y - corner.top()) as usize / ROW).or(layers.last()).copied()
        });
        self.go(Some((x - corner.left()) as usize / PITCH), layer, extends);
    }

    pub fn cels(self, columns: RwSignal<Range<usize>>) -> AnyView {
        let Self { app, layers, in_sight, current } = self;
        let drawn = Memo::new(move |_| {
            app.settled.track();
            app.signals.structure.track();
            layers.with(|layers| marks(&app.document(), layers, in_sight.get(), columns.get()))
        });
        let boxed = |rows: (usize, usize), (first, last): (usize, usize)| {
            format!("M{} {}H{}V{}H{0}z", first * PITCH, rows.0 * ROW, (last + 1) * PITCH, (rows.1 + 1) * ROW)
        };
        let range = move || {
            let (chosen, frames) = app.signals.range.get();
            let row = |id: Option<&LayerId>| id.and_then(|id| self.row_of(*id)).unwrap_or(current.get());
            boxed((row(chosen.first()), row(chosen.last())), frames)
        };
        let changed = move || {
            app.signals.comparison.track();
            let structure = app.signals.structure.get();
            let cell = |place: &Place| {
                let row = structure.lineage(place.layer).find_map(|layer| self.row_of(layer.id))?;
                let column = structure.frame_index(place.frame).ok()?;
                Some(boxed((row, row), (column, column)))
            };
            app.read(|state| String::from_iter(state.comparison.changed_places.iter().filter_map(cell)))
        };
        let own = move || {
            let column = app.signals.structure.get().frame_index(app.signals.place.get().frame).unwrap_or(0);
            boxed((current.get(), current.get()), (column, column))
        };
        // A finger scrolls, so only its tap chooses.
        let by_touch = StoredValue::new(false);
        let press = move |event: PointerEvent| {
            by_touch.set_value(device_of(&event) == PointerKind::Touch);
            if !by_touch.get_value() && event.button() == 0 {
                let _ = event_target::<Element>(&event).set_pointer_capture(event.pointer_id());
                self.go_under(&event, event.shift_key());
            }
        };
        let drag = move |event: PointerEvent| {
            if !by_touch.get_value()
                && event_target::<Element>(&event).has_pointer_capture(event.pointer_id())
            {
                self.go_under(&event, true);
            }
        };
        view! {
            <div
                class="cels"
                aria-hidden="true"
                style:height=move || format!("{}px", layers.with(Vec::len) * ROW)
                on:pointerdown=press
                on:pointermove=drag
                on:click=move |event| if by_touch.get_value() { self.go_under(&event, false) }
                on:dblclick=move |_| app.open_dialog(Dialog::Cels)
            >
                <svg>
                    <path class="range" d=range /><path class="changed" d=changed /><path class="own" d=own />
                    <path class="links" d=move || drawn.get().links /><path class="empty-cels" d=move || drawn.get().empty />
                    <path class="of-groups" d=move || drawn.get().of_groups /><path class="painted" d=move || drawn.get().painted />
                </svg>
            </div>
        }
        .into_any()
    }
}
