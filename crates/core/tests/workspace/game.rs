//! A game's folder, with an agent in it and perhaps a person.

use crate::ports::Folder;
use crate::shells::{Device, Shell, Simulation, row_of};
use futures::channel::mpsc::{UnboundedSender, unbounded};
use pixel_duet_core::color::Color;
use pixel_duet_core::document::{Document, Image};
use pixel_duet_core::edit::{Session, StructureEdit};
use pixel_duet_core::format::paths::kind_at;
use pixel_duet_core::format::{self, in_place};
use pixel_duet_core::geometry::{Rect, point};
use pixel_duet_core::sharing::{Network, Socket};
use pixel_duet_core::workspace::Workspace;
use serde_json::{Value, json};
use std::cell::RefCell;
use std::rc::Rc;

/// The bytes of a file of one row of pixels.
pub fn art(path: &str, row: &str) -> Vec<u8> {
    let bounds = Rect::sized(point(0, 0), row.len() as i32, 1);
    let color = |x: i32| match row.as_bytes()[x as usize] {
        b'r' => Color::rgb(0xff0000),
        b'b' => Color::rgb(0x0000ff),
        b'k' => Color::BLACK,
        _ => Color::EMPTY,
    };
    let png = format::picture_as_png(Image::from_fn(bounds, |at| color(at.x))).unwrap();
    let mut session = Session::alone(decode(&png));
    session.arrange(StructureEdit::SetMode(Default::default())).unwrap();
    in_place::new_file(session.document(), kind_at(path.as_ref()).unwrap()).unwrap()
}

pub fn decode(bytes: &[u8]) -> Document {
    format::import(bytes, &Default::default(), &|_| ()).unwrap().document
}

/// The way from pages to a server, which can be cut.
#[derive(Default)]
pub struct Line {
    server: RefCell<Option<Workspace>>,
    sockets: RefCell<Vec<UnboundedSender<Vec<u8>>>>,
}

impl Network for Line {
    fn connect(&self) -> Socket {
        let socket = self.server.borrow().as_ref().map(Network::connect);
        let socket = socket.unwrap_or_else(|| Socket { outgoing: unbounded().0, incoming: unbounded().1 });
        self.sockets.borrow_mut().push(socket.outgoing.clone());
        socket
    }
}

pub struct Game {
    pub simulation: Rc<Simulation>,
    pub computer: Device,
    pub browser: Device,
    pub folder: Folder,
    line: Rc<Line>,
}

impl Game {
    /// With these files, each a path and its row of pixels.
    pub fn of(files: &[(&str, &str)]) -> Self {
        let simulation = Simulation::new();
        let computer = simulation.device();
        for (path, row) in files {
            computer.folder.put(path, &art(path, row));
        }
        Self {
            folder: computer.folder.clone(),
            browser: simulation.device(),
            computer,
            simulation,
            line: Rc::default(),
        }
    }

    pub fn with_rules(self, text: &str) -> Self {
        self.folder.put("pixel-duet.toml", text.as_bytes());
        self
    }

    pub fn agent(&self) -> Shell {
        self.simulation.program(&self.computer)
    }

    pub fn server(&self) -> Shell {
        let server = self.simulation.server(&self.computer);
        self.line.server.replace(Some(server.workspace.clone()));
        server
    }

    pub fn kill(&self, server: &Shell) {
        server.kill();
        self.line.server.take();
        self.line.sockets.take().iter().for_each(UnboundedSender::close_channel);
        self.simulation.settle();
    }

    pub fn person(&self) -> Shell {
        self.simulation.page_with(&self.browser, Some(self.line.clone()))
    }

    pub fn has(&self, path: &str) -> String {
        row_of(&decode(&self.folder.bytes(path).unwrap_or_else(|| panic!("there is no {path}"))))
    }

    pub fn text(&self, path: &str) -> String {
        String::from_utf8(self.folder.bytes(path).unwrap()).unwrap()
    }
}

pub fn drawing(file: &str, row: &str) -> Value {
    json!({"file": file, "palette": {"r": "#f00", "b": "#00f"}, "rows": [row]})
}

impl Shell {
    #[track_caller]
    pub fn draws_in(&self, file: &str, row: &str) -> Value {
        self.ok("draw_pixel_art", drawing(file, row))
    }

    /// Returns the error's code and message.
    #[track_caller]
    pub fn is_refused(&self, tool: &str, input: Value) -> String {
        let result = self.call(tool, input);
        assert_eq!(result["ok"], false, "{result}");
        format!(
            "{} {}",
            result["error"]["code"].as_str().unwrap(),
            result["error"]["message"].as_str().unwrap()
        )
    }

    pub fn opens(&self, path: &str) -> &Self {
        self.does(|workspace| workspace.open_file(path.into()))
    }
}

#[track_caller]
pub fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is not in {text}");
}
