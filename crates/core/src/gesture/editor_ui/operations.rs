//! Running what the person does. An operation may stop to ask them, or to show that it takes a while.

use super::{EditorUi, UiRequest};
use crate::edit::{Dialog, DocumentEpoch, InputOwner, TimeSlicer};
use crate::error::{Code, Error, Result};
use std::rc::Rc;

/// It is run again after its question, and for each slice of long work.
pub(super) type Operation = Rc<dyn Fn(&mut EditorUi) -> Result<()>>;

pub(super) struct RunningOperation {
    operation: Operation,
    slicer: Rc<TimeSlicer>,
    consented: bool,
    /// The dialog that it came from, or else the canvas.
    input_owner: InputOwner,
}

impl EditorUi {
    /// Does something for the person. They are told if it is refused, and asked if it needs their consent.
    pub fn perform(&mut self, operation: impl Fn(&mut EditorUi) -> Result<()> + 'static) {
        self.end_peek();
        self.trial = None;
        self.start(Rc::new(operation), self.session.consented);
    }

    /// Likewise for what a dialog does, or anything else that was begun earlier, in that document alone.
    pub fn perform_in(
        &mut self,
        epoch: DocumentEpoch,
        operation: impl Fn(&mut EditorUi) -> Result<()> + 'static,
    ) {
        self.perform(move |ui| ui.session.ensure_still_open(epoch).and_then(|()| operation(ui)));
    }

    pub(super) fn start(&mut self, operation: Operation, consented: bool) {
        let input_owner =
            Some(self.input_owner()).filter(|input_owner| input_owner.dialog().is_some()).unwrap_or_default();
        self.run(RunningOperation { operation, slicer: Rc::default(), consented, input_owner });
    }

    fn run(&mut self, task: RunningOperation) {
        let had_consented = std::mem::replace(&mut self.session.consented, task.consented);
        self.session.start_slice(&task.slicer);
        let result = (task.operation)(self);
        self.session.stop_slicer();
        self.session.consented = had_consented;
        match result {
            Err(Error { code: Code::NeedsConsent, message, .. }) => {
                self.question = Some((message, task.operation));
                self.hand_to(InputOwner::Dialog(Dialog::Question, self.session.epoch));
            }
            Err(Error { code: Code::NeedsTime, .. }) => {
                self.task = Some(task);
                self.session.warnings.clear();
                self.session.hand_to(InputOwner::Dialog(Dialog::Working, self.session.epoch));
                self.ui_requests.push(UiRequest::GoOn);
            }
            result => self.report(result),
        }
    }

    pub(super) fn report(&mut self, result: Result<()>) {
        self.ui_requests.extend(self.session.warnings.drain(..).map(UiRequest::Say));
        self.ui_requests.extend(result.err().map(UiRequest::Refuse));
    }

    /// What the person is being asked.
    pub fn question(&self) -> Option<&str> {
        self.question.as_ref().map(|(question, _)| question.as_str())
    }

    pub fn consent(&mut self) {
        let Some((_, operation)) = self.question.take() else { return };
        self.hand_back();
        self.start(operation, true);
    }

    /// How much of a long operation is done, from 0 to 1.
    pub fn progress(&self) -> Option<f64> {
        self.task.as_ref().map(|task| task.slicer.share())
    }

    /// Runs the next slice of a long operation, unless its dialog has been closed.
    pub fn go_on(&mut self) {
        if let Some(task) = self.task.take().filter(|_| self.input_owner().dialog() == Some(Dialog::Working))
        {
            self.session.hand_to(task.input_owner);
            self.run(task);
        }
    }
}
