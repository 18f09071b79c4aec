//! A Studio without a page. Every call through it is held to the rules that all tools share.

use pixel_duet_core::agent::studio::{Agent, LibraryEntry, ToolEffect};
use pixel_duet_core::color::Color;
use pixel_duet_core::document::{Cel, Document, Image, Place};
use pixel_duet_core::edit::{Actor, Command, Editor, Ink, PaintOp, Request, Session, Stencil};
use pixel_duet_core::geometry::{Mask, Rect, point};
use serde_json::{Value, json};

pub const DRAW: &str = "draw_pixel_art";
pub const READ: &str = "read_canvas";
pub const SELECTION: &str = "selection";
pub const EDIT: &str = "edit";
pub const DOCUMENT: &str = "document";
pub const EXPORT: &str = "export_pixel_art";
pub const IMPORT: &str = "import_image";

const KEYS: [(char, Color); 5] = [
    ('.', Color::EMPTY),
    ('k', Color::BLACK),
    ('r', Color::rgb(0xff0000)),
    ('g', Color::rgb(0x00ff00)),
    ('b', Color::rgb(0x0000ff)),
];

pub fn color(key: char) -> Color {
    KEYS.iter().find(|(own, _)| *own == key).unwrap().1
}

/// Rows of keys, with a space between rows.
pub fn grid(image: &Image) -> String {
    let key = |color: &Color| KEYS.iter().find(|(_, own)| own == color).map_or('?', |(key, _)| *key);
    image.rows().map(|row| row.iter().map(key).collect()).collect::<Vec<String>>().join(" ")
}

/// `base`, with the fields of `extra`.
pub fn with(mut base: Value, extra: Value) -> Value {
    base.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    base
}

pub struct Studio {
    pub agent: Agent,
    pub session: Session,
    pub library: Vec<LibraryEntry>,
    /// What the last call left for the page to do.
    pub effect: Option<ToolEffect>,
}

impl Studio {
    pub fn of(document: Document) -> Self {
        Self { agent: Agent::default(), session: Session::alone(document), library: Vec::new(), effect: None }
    }

    /// The person goes to another document. Returns the one that they left.
    pub fn opens(&mut self, editor: Editor) -> Editor {
        let mut next = Session::new(editor);
        next.take_over(&mut self.session);
        std::mem::replace(&mut self.session, next).editor
    }

    pub fn first() -> Self {
        Self::of(Document::open_canvas("Art"))
    }

    pub fn sized(width: i32, height: i32) -> Self {
        Self::of(Document::new("Art", Rect::sized(point(0, 0), width, height)))
    }

    /// A canvas that holds this grid, at revision 1.
    pub fn showing(grid: &str) -> Self {
        let rows: Vec<&str> = grid.split(' ').collect();
        let mut studio = Self::sized(rows[0].len() as i32, rows.len() as i32);
        studio.draw(json!({"rows": rows}));
        studio
    }

    pub fn holding(image: &Image) -> Self {
        let mut document = Document::new("Art", image.bounds);
        document.set_cel(document.first_place(), image.into());
        Self::of(document)
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, input: Value) -> Value {
        let (before, revision) = (self.document().clone(), self.session.revision());
        let answer = self.agent.call(&mut self.session, &self.library, tool, &input);
        self.effect = None;
        let fields = answer.map(|answer| {
            self.effect = answer.effect;
            answer.fields
        });
        let result = Value::from(self.agent.reply(&self.session, fields));
        assert!(result.to_string().chars().count() <= 8000, "too long: {result}");
        assert!(self.session.revision() <= revision + 1, "more than one step: {result}");
        if result["ok"] == false {
            assert!(*self.document() == before && self.session.revision() == revision, "changed by {result}");
        }
        result
    }

    #[track_caller]
    pub fn ok(&mut self, tool: &str, input: Value) -> Value {
        let result = self.call(tool, input);
        assert_eq!(result["ok"], true, "{result}");
        result
    }

    #[track_caller]
    pub fn refuses(&mut self, tool: &str, input: Value, code: &str, mention: &str) {
        let shown: String = input.to_string().chars().take(200).collect();
        let result = self.call(tool, input);
        let message = result["error"]["message"].as_str().unwrap_or_default();
        assert!(result["error"]["code"] == code && message.contains(mention), "{shown} gave {result}");
    }

    /// Draws with the keys of [`grid`].
    #[track_caller]
    pub fn draw(&mut self, input: Value) -> Value {
        self.ok(DRAW, with(json!({"palette": {"k": "#000", "r": "#f00", "g": "#0f0", "b": "#00f"}}), input))
    }

    #[track_caller]
    pub fn ops(&mut self, ops: &str) -> Value {
        self.draw(json!({"ops": ops}))
    }

    #[track_caller]
    pub fn arrange(&mut self, op: &str, fields: Value) -> Value {
        self.ok(DOCUMENT, with(json!({"op": op}), fields))
    }

    #[track_caller]
    pub fn select(&mut self, op: &str, fields: Value) -> Value {
        self.ok(SELECTION, with(json!({"op": op}), fields))
    }

    #[track_caller]
    pub fn edit(&mut self, op: &str) -> Value {
        self.ok(EDIT, json!({"op": op}))
    }

    /// Every page of a read.
    #[track_caller]
    pub fn pages(&mut self, input: Value) -> Vec<Value> {
        let mut pages = vec![self.ok(READ, input)];
        while let Some(cursor) = pages[pages.len() - 1].get("cursor").cloned() {
            pages.push(self.ok(READ, json!({"cursor": cursor})));
        }
        pages
    }

    /// Draws a read's pages as they are, but for the place that they name.
    #[track_caller]
    pub fn redraw(&mut self, pages: &[Value]) {
        for page in pages {
            self.ok(DRAW, with(page.clone(), json!({"layer": null, "frame": null})));
        }
    }

    pub fn person_does(&mut self, command: Command) -> pixel_duet_core::error::Result<()> {
        self.session.apply(Request::new(command, Actor::Person, "pencil stroke")).map(|_| ())
    }

    pub fn filling(&self, region: [i32; 4], key: char) -> Command {
        let mark = PaintOp::Draw(Mask::from(Rect::from(region)).into(), Ink::Solid(color(key)));
        Command::paint(&[self.session.place], vec![mark], Stencil::default())
    }

    pub fn person_fills(&mut self, region: [i32; 4], key: char) {
        self.person_does(self.filling(region, key)).unwrap();
    }

    pub fn document(&self) -> &Document {
        self.session.document()
    }

    /// Where the person is.
    pub fn cel(&self) -> Cel {
        self.document().cel(self.session.place)
    }

    /// The person's frame, composited.
    pub fn grid(&self) -> String {
        grid(&self.document().stack(self.session.place.frame).image(self.document().bounds))
    }

    /// One layer, counted from the bottom and from 0, in each frame.
    pub fn frames(&self, layer: usize) -> Vec<String> {
        let (document, layer) = (self.document(), self.document().layers[layer].id);
        document
            .frame_ids()
            .map(|frame| grid(&document.cel(Place { frame, layer }).image(document.bounds)))
            .collect()
    }

    pub fn marquee(&self) -> Option<[i32; 4]> {
        Some(self.session.selection_mask()?.bounds()?.into())
    }
}
