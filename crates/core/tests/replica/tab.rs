//! A replica with its editor and its tasks, as a page runs one.

use crate::dice::{Dice, filling};
use crate::host::{Connection, Fate, World};
use pixel_duet_core::color::Color;
use pixel_duet_core::document::{Document, Place};
use pixel_duet_core::edit::{
    Actor, Command, Editor, HistoryBudget, Outcome, Request, Session, StructureEdit,
};
use pixel_duet_core::replica::{
    Host, Replica, ReplicaEffect, ReplicaEvent, SaveStatus, Task, carry_out, library, load,
};
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

pub const ID: &str = "art";
const KEYS: [(char, Color); 4] =
    [('.', Color::EMPTY), ('k', Color::BLACK), ('r', Color::rgb(0xff0000)), ('b', Color::rgb(0x0000ff))];

pub struct Tab {
    pub connection: Rc<Connection>,
    pub replica: Replica,
    pub editor: Editor,
    pub told: Vec<String>,
    tasks: Vec<Task<Option<ReplicaEvent>>>,
}

impl Tab {
    pub fn running(world: &Rc<World>, (replica, editor): (Replica, Editor)) -> Self {
        let mut tab =
            Self { connection: Connection::to(world), replica, editor, told: Vec::new(), tasks: Vec::new() };
        tab.handle(ReplicaEvent::Opened);
        tab
    }

    /// On the stored document, or else on `blank`. Its history has not loaded yet.
    pub fn opening(world: &Rc<World>, client_id: u64, blank: &Document, budget: HistoryBudget) -> Self {
        let opened = world.run(async |host| {
            let author = library::author(host, client_id);
            match load(host, ID).await.unwrap() {
                Some(loaded) => Replica::stored(ID.into(), loaded, author, budget),
                None => Replica::unstored(ID.into(), blank.clone(), false, author, budget),
            }
        });
        Self::running(world, opened)
    }

    /// On one row of four pixels.
    pub fn open(world: &Rc<World>, client_id: u64) -> Self {
        let mut tab = Self::opening(
            world,
            client_id,
            &Document::new("Art", [0, 0, 3, 0].into()),
            HistoryBudget::default(),
        );
        tab.settle();
        tab
    }

    pub fn first() -> (Rc<World>, Self) {
        let world = World::new(Dice::new(1));
        let tab = Self::open(&world, 0);
        (world, tab)
    }

    pub fn handle(&mut self, event: ReplicaEvent) {
        let mut events = vec![event];
        while let Some(event) = events.pop() {
            self.editor.now = self.connection.now();
            let host: Rc<dyn Host> = self.connection.clone();
            for effect in self.replica.handle(&mut self.editor, event) {
                match effect {
                    ReplicaEffect::Tell(text) => self.told.push(text),
                    ReplicaEffect::CannotRecall(error) => self.told.push(error.message),
                    effect => self.tasks.push(carry_out(&host, self.replica.id(), effect)),
                }
            }
            events.extend(self.poll());
        }
    }

    fn poll(&mut self) -> Vec<ReplicaEvent> {
        let mut events = Vec::new();
        self.tasks.retain_mut(|task| match task.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(event) => {
                events.extend(event);
                false
            }
            Poll::Pending => true,
        });
        events
    }

    pub fn run_tasks(&mut self) {
        for event in self.poll() {
            self.handle(event);
        }
    }

    pub fn serve(&mut self, index: usize, fate: Fate) -> bool {
        let served = self.connection.serve(index, fate);
        self.run_tasks();
        served
    }

    pub fn wake(&mut self) {
        self.connection.timers.take();
        self.run_tasks();
    }

    pub fn settle(&mut self) -> &mut Self {
        let rounds = (0..100_000).take_while(|_| self.serve(0, Fate::Done)).count();
        assert!(rounds < 100_000, "it never comes to rest");
        self
    }

    /// Looks at storage again, as when another tab announces something.
    pub fn sync(&mut self) -> &mut Self {
        self.handle(ReplicaEvent::Poked);
        self.settle()
    }

    pub fn request(&mut self, request: &Request) -> pixel_duet_core::error::Result<Outcome> {
        self.editor.now = self.connection.now();
        let outcome = self.editor.apply(request);
        self.handle(ReplicaEvent::Edited);
        outcome
    }

    /// For what takes a selection.
    pub fn in_session<T>(&mut self, work: impl FnOnce(&mut Session) -> T) -> T {
        let spare = Editor::alone(self.document().clone(), 0, HistoryBudget::default());
        let mut session = Session::new(std::mem::replace(&mut self.editor, spare));
        let result = work(&mut session);
        self.editor = session.editor;
        self.handle(ReplicaEvent::Edited);
        result
    }

    #[track_caller]
    pub fn does(&mut self, command: Command) -> &mut Self {
        let outcome = self.request(&Request::new(command, Actor::Person, "step")).unwrap();
        self.told.extend(outcome.caveats);
        self
    }

    #[track_caller]
    pub fn arranges(&mut self, structure_edit: StructureEdit) -> &mut Self {
        self.does(Command::Arrange(structure_edit))
    }

    pub fn place(&self, layer: usize, frame: usize) -> Place {
        Place { layer: self.document().layers[layer].id, frame: self.document().frames[frame].id }
    }

    pub fn filling(&self, place: Place, [left, right]: [i32; 2], key: char) -> Command {
        filling(place, [left, 0, right, 0].into(), KEYS.iter().find(|(own, _)| *own == key).unwrap().1)
    }

    /// On the top layer of the first frame.
    #[track_caller]
    pub fn fills(&mut self, columns: [i32; 2], key: char) -> &mut Self {
        self.does(self.filling(self.document().first_place(), columns, key))
    }

    pub fn agent_fills(&mut self, columns: [i32; 2], key: char) -> &mut Self {
        self.request(&Request::new(
            self.filling(self.document().first_place(), columns, key),
            Actor::Agent,
            "drawing",
        ))
        .unwrap();
        self
    }

    /// The change that is this far into history.
    pub fn reverts(&mut self, index: usize) -> &mut Self {
        self.does(Command::Revert(self.editor.history().changes()[index].change.id))
    }

    pub fn document(&self) -> &Document {
        self.editor.document()
    }

    pub fn status(&self) -> SaveStatus {
        self.replica.status(&self.editor)
    }

    pub fn shows(&self) -> String {
        shown(self.document())
    }
}

/// The first row of each frame.
pub fn shown(document: &Document) -> String {
    let key = |color: &Color| KEYS.iter().find(|(_, own)| own == color).map_or('?', |(key, _)| *key);
    let row =
        |frame| document.stack(frame).image(document.bounds).rows().next().unwrap().iter().map(key).collect();
    document.frame_ids().map(row).collect::<Vec<String>>().join(" ")
}

pub fn adding_layer(name: &str) -> StructureEdit {
    let settings = pixel_duet_core::edit::LayerSettings { name: Some(name.into()), ..Default::default() };
    StructureEdit::AddLayer { settings, content: Default::default(), parent: None, to: usize::MAX }
}

pub fn adding_frame(document: &Document) -> StructureEdit {
    StructureEdit::AddFrames {
        like: vec![document.frames[0].id],
        copy: false,
        count: 1,
        to: usize::MAX,
        duration: None,
        joins_tags: false,
    }
}
