//! Several replicas give random commands of every kind over a host that delays, drops, repeats, disconnects,
//! refuses and crashes. `SEEDS=100000 cargo test --release --test replica simulation` runs more of them.

use crate::dice::{Dice, assert_sound, for_seeds, seeds};
use crate::host::{Fate, World};
use crate::tab::{ID, Tab};
use pixel_duet_core::document::Document;
use pixel_duet_core::edit::change::{Change, ChangeId, State};
use pixel_duet_core::edit::{Actor, Command, HistoryBudget, Request, StructureEdit};
use pixel_duet_core::replica::encoding::{decode_change, tiles_named};
use pixel_duet_core::replica::{ReplicaEvent, SaveStatus, load_version, versions};
use std::collections::BTreeSet;
use std::rc::Rc;

const MOVES: usize = 150;

struct SimulatedClient {
    tab: Tab,
    /// Moves for which storage refuses it everything.
    cut_off: usize,
    /// Its changes, until it says that they are saved.
    unacknowledged: Vec<ChangeId>,
    revision: u64,
}

pub struct Simulation {
    world: Rc<World>,
    blank: Document,
    earlier: Document,
    budget: HistoryBudget,
    clients: Vec<SimulatedClient>,
    acknowledged: Vec<ChangeId>,
}

impl Simulation {
    pub fn new(dice: Dice, blank: Document, budget: HistoryBudget) -> Self {
        let (count, world) = (2 + dice.below(3), World::new(dice));
        let mut simulation = Self {
            world,
            earlier: blank.clone(),
            blank,
            budget,
            clients: Vec::new(),
            acknowledged: Vec::new(),
        };
        simulation.clients = (0..count).map(|index| simulation.open_client(index)).collect();
        simulation
    }

    fn open_client(&self, index: usize) -> SimulatedClient {
        let tab = Tab::opening(&self.world, index as u64, &self.blank, self.budget);
        SimulatedClient { revision: tab.editor.revision(), tab, cut_off: 0, unacknowledged: Vec::new() }
    }

    /// Plays to the end, checks that the replicas agree, and returns the log and the document that it leads to. `act`
    /// gives a tab its commands, and is told of a document that a tab once had.
    pub fn run(mut self, mut act: impl FnMut(&mut Tab, &Dice, &Document)) -> (Vec<Change>, Document) {
        for _ in 0..MOVES {
            self.make_a_move(&mut act);
        }
        self.heal();
        // A tab that is opened anew may know more of the past than the others, and repair what they could not.
        for index in (0..self.clients.len()).take_while(|_| self.budget.steps < 1000) {
            self.open_client(index).tab.settle();
        }
        self.heal();
        let (state, log) = self.audit();
        self.check(&state, &log.iter().map(|change| change.id).collect());
        (log, state.document().clone())
    }

    fn make_a_move(&mut self, act: &mut impl FnMut(&mut Tab, &Dice, &Document)) {
        let world = Rc::clone(&self.world);
        let (dice, index) = (&world.dice, world.dice.below(self.clients.len()));
        let SimulatedClient { tab, cut_off, unacknowledged, .. } = &mut self.clients[index];
        *cut_off = cut_off.saturating_sub(1);
        match dice.below(40) {
            0..14 => {
                act(tab, dice, &self.earlier);
                unacknowledged.extend(tab.editor.unsaved().next_back().map(|change| change.id));
            }
            14..30 => {
                for _ in 0..1 + dice.below(12) {
                    let fate = *dice.pick(&[Fate::Refused, Fate::AnswerLost, Fate::Repeated]);
                    let fate = if *cut_off > 0 {
                        Fate::Refused
                    } else if dice.one_in(12) {
                        fate
                    } else {
                        Fate::Done
                    };
                    tab.serve(
                        if dice.one_in(5) { dice.below(tab.connection.waiting() + 1) } else { 0 },
                        fate,
                    );
                }
            }
            30..34 => tab.handle(ReplicaEvent::Poked),
            34 => tab.wake(),
            35 => *cut_off = dice.below(6),
            36 => {
                tab.replica.gesture_at = dice.one_in(2).then(|| dice.place(tab.document()));
                tab.handle(ReplicaEvent::Edited);
            }
            37 => {
                self.earlier = tab.document().clone();
                world.now.update(|now| now + dice.below(30) as u64 * 60_000);
            }
            38 => tab.handle(ReplicaEvent::Left),
            _ => self.crash(index),
        }
        self.observe(index);
    }

    /// Some of what it had asked for still happens.
    fn crash(&mut self, index: usize) {
        let SimulatedClient { tab, .. } = &self.clients[index];
        for _ in 0..tab.connection.waiting() {
            tab.connection.serve(0, *self.world.dice.pick(&[Fate::Done, Fate::Refused]));
        }
        let saved_revision = (tab.status() == SaveStatus::Saved).then(|| tab.editor.revision());
        self.clients[index] = self.open_client(index);
        assert!(saved_revision <= Some(self.clients[index].revision), "the revision went back on a reload");
    }

    fn observe(&mut self, index: usize) {
        let SimulatedClient { tab, unacknowledged, revision, .. } = &mut self.clients[index];
        assert_sound(tab.document());
        assert!(std::mem::replace(revision, tab.editor.revision()) <= *revision, "the revision went back");
        if tab.status() == SaveStatus::Saved {
            self.acknowledged.append(unacknowledged);
        }
    }

    fn heal(&mut self) {
        for _ in 0..4 {
            for index in 0..self.clients.len() {
                let tab = &mut self.clients[index].tab;
                tab.replica.gesture_at = None;
                tab.settle().sync();
                self.observe(index);
            }
        }
    }

    /// Every entry that was ever appended, each run's in their order and once, applied to the blank document.
    fn audit(&self) -> (State, Vec<Change>) {
        let (mut state, mut counted, mut log) = (State::of(self.blank.clone()), BTreeSet::new(), Vec::new());
        for change in self.world.disk.borrow().audit.iter().map(|bytes| decode_change(bytes).unwrap()) {
            let ChangeId(run, number) = change.id;
            if (number == 1 || counted.contains(&ChangeId(run, number - 1))) && counted.insert(change.id) {
                state.apply(&change.ops);
                log.push(change);
            }
        }
        (state, log)
    }

    fn check(&self, state: &State, counted: &BTreeSet<ChangeId>) {
        assert!(
            self.acknowledged.iter().all(|id| counted.contains(id)),
            "an acknowledged change is not in the log"
        );
        for (index, SimulatedClient { tab, unacknowledged, .. }) in self.clients.iter().enumerate() {
            assert_eq!((tab.status(), unacknowledged.len()), (SaveStatus::Saved, 0));
            assert!(tab.editor.state() == state, "replica {index} differs from the log");
            let mut reopened = self.open_client(index).tab;
            reopened.settle();
            assert!(reopened.editor.state() == state, "the stored form differs");
            assert_eq!(reopened.editor.revision(), counted.len() as u64);
            let [live, stored] = [tab, &reopened]
                .map(|tab| Vec::from_iter(tab.editor.history().undoable().iter().map(|step| step.change.id)));
            assert!(self.budget.steps < 1000 || live == stored, "the undo stack differs after a reload");
        }
        self.check_storage();
    }

    fn check_storage(&self) {
        let stored = self.world.stored(ID);
        let head = stored.head.and_then(|head| head.json).unwrap_or_default();
        let roots = stored.records.iter().filter(|(key, _)| head.contains(*key));
        let tiles = roots
            .clone()
            .flat_map(|(_, root)| tiles_named(root).unwrap())
            .map(|id| format!("pixels/{id:032x}"));
        let used: BTreeSet<String> = roots.map(|(key, _)| key.clone()).chain(tiles).collect();
        assert_eq!(used, stored.records.keys().cloned().collect(), "storage holds just what is used");
        self.world.run(async |host| {
            for version in versions(host, ID).await.unwrap() {
                load_version(host, ID, version.id).await.unwrap();
            }
        });
    }
}

#[test]
fn replicas_end_equal_and_lose_nothing_that_was_acknowledged() {
    for_seeds(300, |dice| {
        // A short history makes snapshots, forgetting and replicas that fall behind the log common.
        let budget = HistoryBudget { steps: *dice.pick(&[4, 12, 30, 1000]), ..HistoryBudget::default() };
        Simulation::new(dice, Document::new("Art", [-3, -3, 3, 3].into()), budget).run(
            |tab, dice, earlier| {
                tab.request(&dice.request(&tab.editor, earlier)).ok();
            },
        );
    });
}

#[test]
fn replicas_end_equal_with_terrains_variants_and_in_betweens() {
    let with_terrain = std::sync::atomic::AtomicUsize::new(0);
    for_seeds(150, |dice| {
        let budget = HistoryBudget { steps: *dice.pick(&[12, 1000]), ..HistoryBudget::default() };
        Simulation::new(dice, Document::new("Art", [-5, -3, 4, 2].into()), budget).run(
            |tab, dice, earlier| {
                let request = dice.request(&tab.editor, earlier);
                let command = if dice.one_in(3) { request.command } else { dice.craft(tab.document()) };
                let makes_terrain = matches!(command, Command::Arrange(StructureEdit::MakeTerrain(_)));
                if tab.request(&Request::new(command, Actor::Person, "step")).is_ok() && makes_terrain {
                    with_terrain.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
                }
            },
        );
    });
    assert!(with_terrain.into_inner() as u64 >= seeds(150).count() as u64 / 2);
}
