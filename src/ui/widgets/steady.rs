//! Holds a list still under the pointer. When someone else adds, removes or moves rows, the list scrolls by as
//! much, so that the row that the person is about to click stays where it is.

use super::closest;
use crate::platform::browser::listen;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event, HtmlElement, MutationObserver, MutationObserverInit, ResizeObserver};

#[derive(Clone, Copy, PartialEq)]
pub enum Axis {
    Across,
    Down,
}

struct ScrollAnchor {
    list: HtmlElement,
    axis: Axis,
    /// The row under the pointer, and where it is on screen.
    anchor: Option<(Element, f64)>,
    /// Room that was put before the rows, so that the list can scroll back past its start.
    lead: f64,
    /// Where the list was scrolled to before it was first held.
    scrolled_from: Option<i32>,
}

impl ScrollAnchor {
    fn place_of(&self, row: &Element) -> f64 {
        let rect = row.get_bounding_client_rect();
        if self.axis == Axis::Down { rect.top() } else { rect.left() }
    }

    fn scroll(&self) -> i32 {
        if self.axis == Axis::Down { self.list.scroll_top() } else { self.list.scroll_left() }
    }

    fn scroll_to(&self, scroll: i32, trail: i32) {
        let _ = self.list.style().set_property("--lead", &format!("{}px", self.lead));
        let _ = self.list.style().set_property("--trail", &format!("{trail}px"));
        if self.axis == Axis::Down {
            self.list.set_scroll_top(scroll)
        } else {
            self.list.set_scroll_left(scroll)
        }
    }

    fn anchor_to(&mut self, row: Option<Element>) {
        self.anchor = row.filter(|row| row.is_connected()).map(|row| (row.clone(), self.place_of(&row)));
    }

    fn settle(&mut self, holds: bool) {
        let Some((row, place)) = self.anchor.take().filter(|(row, _)| row.is_connected()) else { return };
        let shift = self.place_of(&row) - place;
        if shift.abs() >= 1.0 && !holds {
            return self.anchor_to(Some(row));
        }
        // The first place is kept, so that rounding does not add up.
        self.anchor = Some((row, place));
        if shift.abs() >= 1.0 {
            self.scrolled_from.get_or_insert(self.scroll());
            let wanted = f64::from(self.scroll()) + shift;
            self.lead += (-wanted).max(0.0);
            let room =
                if self.axis == Axis::Down { self.list.client_height() } else { self.list.client_width() };
            self.scroll_to(wanted.round().max(0.0) as i32, room);
        }
    }

    fn release(&mut self) {
        self.anchor = None;
        if let Some(from) = self.scrolled_from.take() {
            // A list that showed its start shows it again, with whatever is new there.
            let scroll = if from == 0 { 0 } else { self.scroll() - self.lead as i32 };
            self.lead = 0.0;
            self.scroll_to(scroll, 0);
        }
    }
}

/// `list` scrolls, and has one child that holds the rows. `holds` says whether the latest change was someone else's.
/// It must live as long as the page.
pub fn hold_still(
    list: &HtmlElement,
    axis: Axis,
    rows: &'static str,
    holds: impl Fn() -> bool + 'static,
) -> Option<()> {
    let shared = Rc::new(RefCell::new(ScrollAnchor {
        list: list.clone(),
        axis,
        anchor: None,
        lead: 0.0,
        scrolled_from: None,
    }));
    let steady = Rc::clone(&shared);
    let changed = Closure::<dyn Fn()>::new(move || steady.borrow_mut().settle(holds())).into_js_value();
    let mutations = MutationObserver::new(changed.unchecked_ref()).ok()?;
    let sizes = ResizeObserver::new(changed.unchecked_ref()).ok()?;
    let content = list.first_element_child()?;
    let observers = (mutations.clone(), sizes.clone());
    listen(list, "pointerenter", move |_: Event| {
        let everything = MutationObserverInit::new();
        everything.set_child_list(true);
        everything.set_attributes(true);
        everything.set_subtree(true);
        let _ = observers.0.observe_with_options(&content, &everything);
        observers.1.observe(&content);
    });
    let steady = Rc::clone(&shared);
    listen(list, "pointermove", move |event: Event| {
        let row = event.target().and_then(|target| closest(target.unchecked_ref(), rows));
        steady.borrow_mut().anchor_to(row);
    });
    let steady = Rc::clone(&shared);
    listen(list, "scroll", move |_: Event| steady.borrow_mut().settle(false));
    listen(list, "pointerleave", move |_: Event| {
        mutations.disconnect();
        sizes.disconnect();
        shared.borrow_mut().release();
    });
    Some(())
}

/// Keeps two lists scrolled equally far down. One that cannot follow does not pull the other back.
pub fn scroll_together(lists: [&HtmlElement; 2]) {
    let known = Rc::new([Cell::new(0), Cell::new(0)]);
    for (own, other) in [(0, 1), (1, 0)] {
        let (known, lists) = (Rc::clone(&known), lists.map(HtmlElement::clone));
        listen(&lists[own].clone(), "scroll", move |_: Event| {
            let top = lists[own].scroll_top();
            if known[own].replace(top) != top {
                lists[other].set_scroll_top(top);
                known[other].set(lists[other].scroll_top());
            }
        });
    }
}
