//! A person at an editor UI without a page, with an agent beside them.

use crate::studio::{Studio, grid};
use pixel_duet_core::document::{Cel, Document, tile_keys};
use pixel_duet_core::geometry::{Mask, Point, Position, Rect, point};
use pixel_duet_core::gesture::actions::ACTIONS;
use pixel_duet_core::gesture::{
    Contact, EditorUi, Focus, KeyPress, Offer, PointerKind, Preferences, Press, Settings, UiRequest,
};

pub struct Person {
    pub ui: EditorUi,
    studio: Studio,
}

impl Person {
    pub fn at(mut studio: Studio) -> Self {
        let session = std::mem::replace(&mut studio.session, Studio::first().session);
        let mut ui = EditorUi::new(session, Settings::default(), Preferences::default());
        ui.resize_view([800.0, 600.0], 1.0, [0.0; 2]);
        Self { ui, studio }
    }

    /// They go to another document. Returns the one that they left.
    pub fn opens(&mut self, editor: pixel_duet_core::edit::Editor) -> pixel_duet_core::edit::Editor {
        let mut next = EditorUi::new(
            pixel_duet_core::edit::Session::new(editor),
            self.ui.settings(),
            self.ui.preferences,
        );
        next.take_over(&mut self.ui);
        std::mem::replace(&mut self.ui, next).session.editor
    }

    pub fn showing(grid: &str) -> Self {
        Self::at(Studio::showing(grid))
    }

    pub fn sized(width: i32, height: i32) -> Self {
        Self::at(Studio::sized(width, height))
    }

    pub fn agent<T>(&mut self, calls: impl FnOnce(&mut Studio) -> T) -> T {
        std::mem::swap(&mut self.ui.session, &mut self.studio.session);
        let result = calls(&mut self.studio);
        std::mem::swap(&mut self.ui.session, &mut self.studio.session);
        result
    }

    /// Clicks the button with this name.
    #[track_caller]
    pub fn choose(&mut self, name: &str) -> &mut Self {
        ACTIONS.iter().find(|action| action.name == name).unwrap().perform(&mut self.ui);
        self
    }

    /// Words such as `Shift+R` or `ArrowUp` are pressed and released; `Enter↓` and `Enter↑` are the halves.
    pub fn keys(&mut self, words: &str) -> &mut Self {
        for word in words.split(' ') {
            let chord = word.trim_end_matches(['↓', '↑']);
            let key = chord.rsplit_once('+').map_or(chord, |(_, key)| key);
            let [command, shift, alt] = ["Ctrl+", "Shift+", "Alt+"].map(|name| chord.contains(name));
            if !word.ends_with('↑') {
                self.ui.key_down(
                    KeyPress { key, command, shift, alt, ..KeyPress::default() },
                    Focus::Canvas,
                    1,
                );
            }
            if !word.ends_with('↓') {
                self.ui.key_up(key);
            }
        }
        self
    }

    fn mouse(&self, at: Point) -> Contact {
        self.contact(at.centre())
    }

    pub fn contact(&self, at: Position) -> Contact {
        let view = self.ui.viewport;
        Contact {
            id: 1,
            device: PointerKind::Mouse,
            at: [0, 1].map(|axis| view.origin()[axis] + at[axis] * view.scale()),
            pressure: 1.0,
        }
    }

    /// A drag between two places that need not be the middles of pixels, as a handle is not.
    pub fn pull(&mut self, from: Position, to: Position) -> &mut Self {
        self.ui.pointer_down(self.contact(from), 0, Press::default());
        self.ui.pointer_move(self.contact(to), false);
        self.release()
    }

    /// What is on screen, with any gesture or preview.
    pub fn shown(&mut self) -> String {
        let (scene, bounds) = (self.ui.scene(), self.document().bounds);
        let tiles: Cel = tile_keys(bounds).filter_map(|key| Some((key, scene.tile(key)?))).collect();
        grid(&tiles.image(bounds))
    }

    pub fn steps(&self) -> usize {
        self.ui.session.editor.history().undoable().len()
    }

    /// Presses at the first point and moves through the rest.
    pub fn hold(&mut self, press: Press, path: &[[i32; 2]]) -> &mut Self {
        self.ui.pointer_down(self.mouse(point(path[0][0], path[0][1])), 0, press);
        for [x, y] in &path[1..] {
            self.ui.pointer_move(self.mouse(point(*x, *y)), press.shift);
        }
        self
    }

    pub fn release(&mut self) -> &mut Self {
        self.ui.pointer_up(1, None, false);
        self
    }

    pub fn drag(&mut self, path: &[[i32; 2]]) -> &mut Self {
        self.hold(Press::default(), path).release()
    }

    pub fn select(&mut self, region: [i32; 4]) -> &mut Self {
        let mask = self.ui.session.on_canvas(&Mask::from(Rect::from(region)));
        self.ui.select(&mask).unwrap();
        self
    }

    /// All that they have been told or asked since the last look.
    pub fn told(&mut self) -> String {
        let said = self.ui.ui_requests.drain(..).filter_map(|ui_request| match ui_request {
            UiRequest::Say(text) | UiRequest::Offer(text, _) => Some(text),
            UiRequest::Refuse(error) => Some(error.in_persons_words()),
            _ => None,
        });
        let said: Vec<String> = said.collect();
        said.into_iter().chain(self.ui.question().map(String::from)).collect::<Vec<_>>().join(" ")
    }

    /// The button beside the latest notice that has one.
    pub fn offer(&self) -> Option<Offer> {
        self.ui.ui_requests.iter().rev().find_map(|ui_request| {
            if let UiRequest::Offer(_, offer) = ui_request { Some(offer.clone()) } else { None }
        })
    }

    /// Reverts the step that made a revision.
    pub fn reverts(&mut self, revision: u64) -> &mut Self {
        let step = self.ui.session.editor.history().step_of(revision).unwrap().change.id;
        self.ui.perform(move |ui| ui.revert(step));
        self
    }

    pub fn document(&self) -> &Document {
        self.ui.document()
    }

    pub fn grid(&self) -> String {
        grid(&self.document().stack(self.ui.session.place.frame).image(self.document().bounds))
    }

    pub fn painted(&self) -> Mask {
        self.document().cel(self.ui.session.place).painted(self.document().bounds)
    }
}
