//! Pages and programs on one simulated clock. Each verb runs everything until there is nothing left to do.

use crate::dice::Dice;
use crate::host::{Connection, Fate, World};
use crate::ports::{DefaultCodecs, Folder, OneSite, RecordingScreen, Settings};
use crate::relay::Relay;
use futures::FutureExt;
use futures::executor::{LocalPool, LocalSpawner};
use futures::task::LocalSpawnExt;
use pixel_duet_core::agent::Capability;
use pixel_duet_core::color::Color;
use pixel_duet_core::document::Document;
use pixel_duet_core::gesture::{Contact, PointerKind, Press};
use pixel_duet_core::sharing::Network;
use pixel_duet_core::workspace::{Event, LazyFeatures, Ports, ToolCall, ToolReply, Workspace};
use serde_json::{Value, json};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

const KEYS: [(char, Color); 4] =
    [('.', Color::EMPTY), ('k', Color::BLACK), ('r', Color::rgb(0xff0000)), ('b', Color::rgb(0x0000ff))];

/// The first frame's top row.
pub fn row_of(document: &Document) -> String {
    let image = document.stack(document.frames[0].id).image(document.bounds);
    let key = |color: &Color| KEYS.iter().find(|(_, own)| own == color).map_or('?', |(key, _)| *key);
    image.rows().next().unwrap().iter().map(key).collect()
}

/// What outlasts a shell.
#[derive(Clone)]
pub struct Device {
    pub storage: Rc<World>,
    pub folder: Folder,
    settings: Rc<Settings>,
    number: u64,
}

struct Running {
    workspace: Workspace,
    storage: Rc<Connection>,
    has_screen: bool,
    announcements: usize,
}

pub struct Simulation {
    pool: RefCell<LocalPool>,
    spawner: LocalSpawner,
    relay: Rc<Relay>,
    connections: RefCell<Vec<Rc<Connection>>>,
    running: RefCell<Vec<Running>>,
    devices: Cell<u64>,
}

impl Simulation {
    pub fn new() -> Rc<Self> {
        let pool = LocalPool::new();
        let spawner = pool.spawner();
        Rc::new(Self {
            pool: RefCell::new(pool),
            spawner,
            relay: Rc::default(),
            connections: RefCell::default(),
            running: RefCell::default(),
            devices: Cell::new(0),
        })
    }

    pub fn device(&self) -> Device {
        let number = self.devices.replace(self.devices.get() + 1) + 1;
        Device {
            storage: World::new(Dice::new(number)),
            folder: Folder::default(),
            settings: Rc::default(),
            number,
        }
    }

    pub fn page(self: &Rc<Self>, device: &Device) -> Shell {
        self.page_with(device, None)
    }

    /// A page that is opened on the folder which this line leads to.
    pub fn page_with(self: &Rc<Self>, device: &Device, folder: Option<Rc<dyn Network>>) -> Shell {
        let shell = self.starting_page(device, folder);
        shell.does(|workspace| workspace.send(Event::Shown));
        shell
    }

    /// It has its document, but not yet the history.
    pub fn starting_page(self: &Rc<Self>, device: &Device, folder: Option<Rc<dyn Network>>) -> Shell {
        let shell = self.start(device, &[Capability::Screen, Capability::Folder], folder);
        shell.workspace.attach(shell.screen.clone());
        shell.workspace.update_view(|ui| ui.resize_view([800.0, 600.0], 1.0, [0.0; 2]));
        shell
    }

    pub fn program(self: &Rc<Self>, device: &Device) -> Shell {
        let capabilities = &[Capability::Pictures, Capability::Folder, Capability::Files, Capability::Links];
        let shell = self.start(device, capabilities, None);
        self.settle();
        shell
    }

    /// As `pixel-duet open`.
    pub fn server(self: &Rc<Self>, device: &Device) -> Shell {
        let shell = self.start(device, &[], None);
        shell.notices_disk();
        shell
    }

    fn start(
        self: &Rc<Self>,
        device: &Device,
        capabilities: &'static [Capability],
        folder: Option<Rc<dyn Network>>,
    ) -> Shell {
        let has_screen = capabilities.contains(&Capability::Screen);
        let storage = Connection::to(&device.storage);
        self.connections.borrow_mut().push(storage.clone());
        let spawner = self.spawner.clone();
        let ports = Ports {
            capabilities,
            spawn: Box::new(move |task| spawner.spawn_local(task).unwrap()),
            host: storage.clone(),
            settings: device.settings.clone(),
            codecs: Box::new(DefaultCodecs),
            lazy_features: Box::new(LazyFeatures::at_once),
            relay: Some((storage.clone(), self.relay.clone())),
            files: (!has_screen).then(|| Box::new(device.folder.clone()) as _),
            sites: (!has_screen).then(|| Box::new(OneSite(self.relay.clone())) as _),
            folder,
        };
        let client_id =
            if capabilities.is_empty() { Workspace::SERVER_CLIENT_ID } else { device.number << 32 };
        let workspace =
            self.run_no_further_than(Workspace::start(ports, async move { client_id }, Default::default()));
        let connection = storage.clone();
        self.running.borrow_mut().push(Running {
            workspace: workspace.clone(),
            storage,
            has_screen,
            announcements: 0,
        });
        Shell { simulation: self.clone(), storage: connection, workspace, screen: Rc::default() }
    }

    pub fn begin<T: 'static>(
        &self,
        task: impl Future<Output = T> + 'static,
    ) -> impl Future<Output = T> + Unpin + 'static {
        self.spawner.spawn_local_with_handle(task).unwrap()
    }

    pub fn run<T: 'static>(&self, task: impl Future<Output = T> + 'static) -> T {
        let result = self.begin(task);
        self.settle();
        result.now_or_never().expect("it waits for something that never comes")
    }

    /// What the task has set going is left under way.
    fn run_no_further_than<T: 'static>(&self, task: impl Future<Output = T> + 'static) -> T {
        let mut result = self.begin(task);
        loop {
            self.pool.borrow_mut().run_until_stalled();
            match (&mut result).now_or_never() {
                Some(result) => return result,
                None => assert!(self.serve(), "it waits for something that never comes"),
            }
        }
    }

    pub fn settle(&self) {
        loop {
            self.pool.borrow_mut().run_until_stalled();
            if !self.serve() {
                return;
            }
        }
    }

    /// The relay and storage answer one request each. Returns whether anything happened.
    fn serve(&self) -> bool {
        let mut was_busy = self.relay.serve();
        for connection in self.connections.borrow().iter() {
            was_busy |= connection.serve(0, Fate::Done);
        }
        was_busy || self.announce()
    }

    /// Tells each shell whose storage has been written to. Returns whether there was one.
    fn announce(&self) -> bool {
        let mut is_news = false;
        for running in self.running.borrow_mut().iter_mut() {
            let count = running.storage.world.announcements.get();
            if std::mem::replace(&mut running.announcements, count) != count {
                is_news = true;
                self.look(running);
            }
        }
        is_news
    }

    fn look(&self, Running { workspace, has_screen, .. }: &Running) {
        if *has_screen {
            workspace.send(Event::WrittenElsewhere(None));
            workspace.send(Event::Written(None));
        } else {
            let workspace = workspace.clone();
            self.spawner.spawn_local(async move { workspace.poll().await }).unwrap();
        }
    }

    /// Timers that come due fire, and programs poll.
    pub fn pass(&self, milliseconds: u64) {
        let connections = self.connections.borrow().clone();
        let times =
            Vec::from_iter(connections.iter().map(|connection| connection.world.now.get() + milliseconds));
        for (connection, now) in connections.iter().zip(times) {
            connection.world.now.set(now);
            connection.timers.borrow_mut().retain(|(due, _)| *due > now);
        }
        self.running
            .borrow()
            .iter()
            .filter(|running| !running.has_screen)
            .for_each(|running| self.look(running));
        self.settle();
    }
}

pub struct Shell {
    simulation: Rc<Simulation>,
    storage: Rc<Connection>,
    pub workspace: Workspace,
    pub screen: Rc<RecordingScreen>,
}

pub fn call_of(tool: &str, input: Value) -> ToolCall {
    ToolCall { tool: tool.into(), input: Ok(input), is_cancelled: Box::new(|| false) }
}

impl Shell {
    pub fn does(&self, action: impl FnOnce(&Workspace)) -> &Self {
        action(&self.workspace);
        self.simulation.settle();
        self
    }

    pub fn reply(&self, call: ToolCall) -> ToolReply {
        self.simulation.run(self.workspace.call(call))
    }

    pub fn call(&self, tool: &str, input: Value) -> Value {
        self.reply(call_of(tool, input)).result
    }

    #[track_caller]
    pub fn ok(&self, tool: &str, input: Value) -> Value {
        let result = self.call(tool, input);
        assert_eq!(result["ok"], true, "{result}");
        result
    }

    #[track_caller]
    pub fn document(&self, input: Value) -> Value {
        self.ok("document", input)
    }

    /// The agent makes a canvas of four pixels in a row.
    #[track_caller]
    pub fn new_document(&self, name: &str) -> &Self {
        self.document(json!({"op": "new", "name": name, "size": [4, 1]}));
        self
    }

    #[track_caller]
    pub fn agent_draws(&self, row: &str) -> Value {
        self.ok("draw_pixel_art", json!({"palette": {"r": "#f00", "b": "#00f"}, "rows": [row]}))
    }

    /// With the black pencil.
    pub fn person_clicks(&self, x: i32) -> &Self {
        self.does(|workspace| {
            workspace.update_ui(|ui| {
                let (origin, scale) = (ui.viewport.origin(), ui.viewport.scale());
                let at = [origin[0] + (f64::from(x) + 0.5) * scale, origin[1] + 0.5 * scale];
                ui.pointer_down(
                    Contact { id: 1, device: PointerKind::Mouse, at, pressure: 1.0 },
                    0,
                    Press::default(),
                );
                ui.pointer_up(1, None, false);
            });
        })
    }

    pub fn shows(&self) -> String {
        row_of(&self.workspace.document())
    }

    /// The library's, in alphabetical order.
    pub fn names(&self) -> Vec<String> {
        let workspace = self.workspace.clone();
        self.simulation.run(async move { workspace.refresh_library().await });
        let mut names = self
            .workspace
            .read(|state| Vec::from_iter(state.library.entries.iter().map(|entry| entry.name().to_owned())));
        names.sort();
        names
    }

    pub fn id(&self) -> String {
        self.workspace.read(|state| state.document_id().into())
    }

    /// All that the person has been told since the last look.
    pub fn told(&self) -> String {
        self.screen.notices.take().join(" ")
    }

    /// For a server, whose watcher has heard of a change.
    pub fn notices_disk(&self) {
        let workspace = self.workspace.clone();
        self.simulation.run(async move { workspace.refresh_folder().await });
        self.simulation.pass(1);
    }

    /// It runs no more, and what it had asked of storage is never done.
    pub fn kill(&self) {
        self.simulation.running.borrow_mut().retain(|running| !Rc::ptr_eq(&running.storage, &self.storage));
        self.simulation.connections.borrow_mut().retain(|connection| !Rc::ptr_eq(connection, &self.storage));
    }

    /// The tabs' names, with the active one in brackets.
    pub fn tabs(&self) -> String {
        self.workspace.read(|state| {
            let name = |tab: &pixel_duet_core::workspace::Tab| {
                if tab.id == state.document_id() { format!("[{}]", tab.name) } else { tab.name.clone() }
            };
            Vec::from_iter(state.tabs.list.iter().map(name)).join(" ")
        })
    }

    /// What a program says at its end.
    pub fn close(self) -> Vec<String> {
        let workspace = self.workspace.clone();
        let unsaved = self.simulation.run(async move { workspace.close().await });
        self.simulation.running.borrow_mut().retain(|running| running.has_screen);
        unsaved
    }
}
