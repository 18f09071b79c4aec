//! Dragging an item onto another of its kind, by mouse, pen or finger.

use super::{closest, reveal};
use crate::platform::browser::{client_position, device_of, listen, page};
use leptos::ev;
use leptos::prelude::*;
use pixel_duet_core::gesture::{PointerKind, Position};
use std::cell::RefCell;
use std::rc::Rc;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, PointerEvent};

/// CSS pixels that a press may wander and still be a click.
const SLOP: f64 = 6.0;
/// In a list that scrolls, a finger has to rest this long before it drags.
const HOLD_MS: f64 = 300.0;

struct ReorderDrag {
    class: &'static str,
    item: Element,
    from: Position,
    /// From when on a move drags the item, and not the list.
    armed_at: f64,
    is_moving: bool,
    target: Option<Element>,
    listeners: Vec<WindowListenerHandle>,
}

thread_local! {
    static DRAG: RefCell<Option<ReorderDrag>> = const { RefCell::new(None) };
}

/// `moved` gets the `index` of the item that this one was dropped on. The list is the nearest `.scrolls`.
pub fn reorderable(
    class: &'static str,
    index: impl Fn() -> usize + Send + Sync + 'static,
    moved: impl Fn(usize) + 'static,
    content: Vec<AnyView>,
) -> AnyView {
    let moved: Rc<dyn Fn(usize)> = Rc::new(moved);
    let press = move |event: PointerEvent| {
        let pressed = event_target::<Element>(&event);
        if let Some(item) = closest(&pressed, &format!(".{class}"))
            .filter(|_| event.button() == 0 && pressed.local_name() != "input")
        {
            begin(class, item, &event, Rc::clone(&moved));
        }
    };
    view! { <div class=class data-index=index on:pointerdown=press>{content}</div> }.into_any()
}

fn begin(class: &'static str, item: Element, event: &PointerEvent, moved: Rc<dyn Fn(usize)>) {
    end();
    let list = closest(&item, ".scrolls");
    let scrolls = list.as_ref().is_some_and(|list| {
        list.scroll_height() > list.client_height() + 1 || list.scroll_width() > list.client_width() + 1
    });
    if let Some(list) = list.filter(|list| !list.has_attribute("data-holds-touch")) {
        let _ = list.set_attribute("data-holds-touch", "");
        // Once the browser scrolls, it takes the pointer away.
        listen(&list, "touchmove", |event: Event| {
            if DRAG.with_borrow(|drag| drag.as_ref().is_some_and(|drag| event.time_stamp() >= drag.armed_at))
            {
                event.prevent_default();
            }
        });
    }
    let listeners = vec![
        window_event_listener(ev::pointermove, |event| follow(&event)),
        window_event_listener(ev::pointercancel, |_| {
            end();
        }),
        window_event_listener(ev::pointerup, move |_| {
            if let Some(to) = end().and_then(|target| target.get_attribute("data-index")?.parse().ok()) {
                moved(to);
            }
        }),
    ];
    let armed_at =
        event.time_stamp() + if device_of(event) != PointerKind::Mouse && scrolls { HOLD_MS } else { 0.0 };
    DRAG.set(Some(ReorderDrag {
        class,
        item,
        from: client_position(event),
        armed_at,
        is_moving: false,
        target: None,
        listeners,
    }));
}

fn follow(event: &PointerEvent) {
    DRAG.with_borrow_mut(|drag| {
        let (Some(drag), [x, y]) = (drag, client_position(event)) else { return };
        drag.is_moving |=
            event.time_stamp() >= drag.armed_at && (x - drag.from[0]).hypot(y - drag.from[1]) > SLOP;
        let under = page().element_from_point(x as f32, y as f32).filter(|_| drag.is_moving);
        let target = under
            .and_then(|under| closest(&under, &format!(".{}[data-index]", drag.class)))
            .filter(|target| *target != drag.item);
        let _ = drag.item.class_list().toggle_with_force("dragged", drag.is_moving);
        mark(drag.target.as_ref(), false);
        mark(target.as_ref(), true);
        if let Some(target) = &target {
            reveal(target.unchecked_ref());
        }
        drag.target = target;
    });
}

fn mark(target: Option<&Element>, is_target: bool) {
    if let Some(target) = target {
        let _ = target.class_list().toggle_with_force("drop-target", is_target);
    }
}

/// Returns the item that the drag was over.
fn end() -> Option<Element> {
    let drag = DRAG.take()?;
    for listener in drag.listeners {
        listener.remove();
    }
    let _ = drag.item.class_list().remove_1("dragged");
    mark(drag.target.as_ref(), false);
    drag.target
}
