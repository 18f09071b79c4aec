//! Running what the person does. A deed may stop to ask them, or to show that it takes a while.

use super::{Desk, Errand};
use crate::edit::{Dialog, Holder, Opening, Pacing};
use crate::error::{Code, Error, Result};
use std::rc::Rc;

/// It is run again after its question, and for each slice of long work.
pub(super) type Deed = Rc<dyn Fn(&mut Desk) -> Result<()>>;

pub(super) struct Task {
    deed: Deed,
    pacing: Rc<Pacing>,
    consented: bool,
    /// The dialog that it came from, or else the canvas.
    holder: Holder,
}

impl Desk {
    /// Does something for the person. They are told if it is refused, and asked if it needs their consent.
    pub fn perform(&mut self, deed: impl Fn(&mut Desk) -> Result<()> + 'static) {
        self.end_peek();
        self.trial = None;
        self.start(Rc::new(deed), self.session.consented);
    }

    /// Likewise for what a dialog does, or anything else that was begun earlier, in that document alone.
    pub fn perform_in(&mut self, opening: Opening, deed: impl Fn(&mut Desk) -> Result<()> + 'static) {
        self.perform(move |desk| desk.session.ensure_still_open(opening).and_then(|()| deed(desk)));
    }

    pub(super) fn start(&mut self, deed: Deed, consented: bool) {
        let holder = Some(self.holder()).filter(|holder| holder.dialog().is_some()).unwrap_or_default();
        self.run(Task { deed, pacing: Rc::default(), consented, holder });
    }

    fn run(&mut self, task: Task) {
        let had_consented = std::mem::replace(&mut self.session.consented, task.consented);
        self.session.start_slice(&task.pacing);
        let result = (task.deed)(self);
        self.session.stop_pacing();
        self.session.consented = had_consented;
        match result {
            Err(Error { code: Code::NeedsConsent, message, .. }) => {
                self.question = Some((message, task.deed));
                self.hand_to(Holder::Dialog(Dialog::Question, self.session.opening));
            }
            Err(Error { code: Code::NeedsTime, .. }) => {
                self.task = Some(task);
                self.session.warnings.clear();
                self.session.hand_to(Holder::Dialog(Dialog::Working, self.session.opening));
                self.errands.push(Errand::GoOn);
            }
            result => self.report(result),
        }
    }

    pub(super) fn report(&mut self, result: Result<()>) {
        self.errands.extend(self.session.warnings.drain(..).map(Errand::Say));
        self.errands.extend(result.err().map(Errand::Refuse));
    }

    /// What the person is being asked.
    pub fn question(&self) -> Option<&str> {
        self.question.as_ref().map(|(question, _)| question.as_str())
    }

    pub fn consent(&mut self) {
        let Some((_, deed)) = self.question.take() else { return };
        self.hand_back();
        self.start(deed, true);
    }

    /// How much of a long deed is done, from 0 to 1.
    pub fn progress(&self) -> Option<f64> {
        self.task.as_ref().map(|task| task.pacing.share())
    }

    /// Runs the next slice of a long deed, unless its dialog has been closed.
    pub fn go_on(&mut self) {
        if let Some(task) = self.task.take().filter(|_| self.holder().dialog() == Some(Dialog::Working)) {
            self.session.hand_to(task.holder);
            self.run(task);
        }
    }
}
