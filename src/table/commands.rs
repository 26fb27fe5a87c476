//! Carries out what a guest sends, or says why not.

use super::guest::Slot;
use super::{Destination, Phase, Table};
use crate::computer::{Effort, Question};
use crate::connection::Incoming;
use crate::protocol::{Bye, Cause, Command, Event, Name, Occasion, Place, Prompt, Refusal, Viewer};
use crate::rules::{Mark, Player};

impl Table {
    pub(super) fn receive(&mut self, slot: Slot, incoming: Incoming) {
        match incoming {
            Incoming::Line(line) => {
                self.guests[slot].heard = self.now;
                if let Err(refusal) = self.read(slot, Command::trim(&line)) {
                    self.refuse(slot, &refusal);
                }
            }
            Incoming::Refused(refusal) => {
                self.guests[slot].heard = self.now;
                self.refuse(slot, &refusal);
            }
            Incoming::NewView => self.recap(slot),
            Incoming::Refresh => {}
            Incoming::Close(bye) => self.disconnect(slot, bye),
        }
    }

    fn refuse(&mut self, slot: Slot, refusal: &Refusal) {
        let on_turn = matches!(self.prompt(slot), Some(Prompt::Move(..)));
        let guest = &mut self.guests[slot];
        guest.refuse(refusal);
        if let Some(bye) = guest.conduct.note_refused(refusal) {
            self.disconnect(slot, bye);
        } else if on_turn && refusal.may_be_of_a_move() {
            guest.tell(Event::Turn(&self.game));
        }
    }

    fn read(&mut self, slot: Slot, line: &str) -> Result<(), Refusal> {
        let command = Command::parse(line, self.hall.settings.network);
        if let Phase::Menu(menu) = &mut self.phase
            && matches!(command, Ok(Command::Move(_)) | Err(Refusal::Unknown(_)))
        {
            let chosen = menu.answer(line)?;
            self.guests[slot].conduct.note_accepted();
            return chosen.map_or(Ok(()), |setup| self.go(slot, self.hall.destination(setup)));
        }
        if line.is_empty() {
            return Ok(());
        }
        if matches!(command, Err(Refusal::Unknown(_)))
            && self.prompt(slot) == Some(Prompt::PlayAgain)
        {
            return Err(Refusal::BadAnswer(line.into(), "y, n".into()));
        }
        self.obey(slot, command?)?;
        if let Some(guest) = self.guests.get_mut(slot) {
            guest.conduct.note_accepted();
        }
        Ok(())
    }

    /// A command that is refused has changed nothing.
    fn obey(&mut self, slot: Slot, command: Command) -> Result<(), Refusal> {
        let guest = &mut self.guests[slot];
        match command {
            Command::Move(place) => self.make_move(slot, place)?,
            Command::Board => self.show_board(slot)?,
            Command::Mark(mark) => self.choose_mark(slot, mark)?,
            Command::Hint => self.hint(slot)?,
            Command::Resign => self.forfeit(self.player_in_game(slot)?, Cause::Resigned),
            Command::Yes => self.accept_rematch(slot)?,
            Command::No => {
                self.player_with_offer(slot).map(|_| self.disconnect(slot, Bye::Quit))?
            }
            Command::Review => self.review(slot)?,

            Command::Menu => self.go(slot, Destination::Menu)?,
            Command::PlayHuman(shape) => self.play_human(slot, shape)?,
            Command::PlayComputer(game) => self.play_computer(slot, game)?,
            Command::Join(room, shape) => self.join(slot, room, shape)?,
            Command::Games => self.list_games(slot),
            Command::Watch(id) => self.watch(slot, id)?,
            Command::Resume(token) => self.go(slot, Destination::Resume(token))?,

            Command::Name(name) => self.rename(slot, name),
            Command::Say(text) => self.say(slot, &text)?,
            Command::Mute => {
                guest.muted = !guest.muted;
                guest.tell(Event::Muted(guest.muted));
            }
            Command::View(kind) => match guest.connection.switch_view(kind) {
                Incoming::Refused(refusal) => return Err(refusal),
                outcome => self.receive(slot, outcome),
            },
            Command::Help => guest.tell(Event::Help { network: self.hall.settings.network }),
            Command::Quit => self.disconnect(slot, Bye::Quit),
        }
        Ok(())
    }

    /// The side that this guest plays in a game that is on.
    fn player_in_game(&self, slot: Slot) -> Result<Player, Refusal> {
        match (&self.phase, self.player(slot)) {
            (Phase::Idle | Phase::Menu(_), _) => Err(Refusal::NoGame),
            (_, None) => Err(Refusal::Watching),
            (Phase::Playing(_), Some(player)) => Ok(player),
            (_, Some(player)) if self.seats[player].ready => Err(Refusal::NotStarted),
            _ => Err(Refusal::GameOver),
        }
    }

    fn make_move(&mut self, slot: Slot, place: Place) -> Result<(), Refusal> {
        if self.player_in_game(slot)? != self.game.to_move() {
            return Err(Refusal::NotYourTurn);
        }
        self.play(place.on(self.game.shape())?)
    }

    fn show_board(&mut self, slot: Slot) -> Result<(), Refusal> {
        match self.phase {
            Phase::Idle | Phase::Menu(_) => return Err(Refusal::NoGame),
            Phase::Waiting => return Err(Refusal::NotStarted),
            Phase::Playing(_) | Phase::Over { .. } => {
                self.guests[slot].tell(Event::Board(&self.game))
            }
        }
        Ok(())
    }

    fn choose_mark(&mut self, slot: Slot, mark: Mark) -> Result<(), Refusal> {
        if self.player_in_game(slot)? != Player::One || !self.game.moves().is_empty() {
            return Err(Refusal::MarksFixed);
        }
        if self.is_between_people() {
            self.guests[slot].conduct.allow_remark(self.now)?;
        }
        self.game.first_mark = mark;
        self.for_each_guest(|table, slot| table.show_lineup(slot, Occasion::Update));
        Ok(())
    }

    fn hint(&mut self, slot: Slot) -> Result<(), Refusal> {
        self.player_in_game(slot)?;
        if !self.has_computer() {
            return Err(Refusal::NoHint);
        }
        self.consult(slot, Question::Hint(self.game.board().clone()));
        Ok(())
    }

    fn review(&mut self, slot: Slot) -> Result<(), Refusal> {
        self.keep_for_review(slot);
        let game = self.guests[slot].last_game.clone().ok_or(Refusal::NoReview)?;
        self.consult(slot, Question::Review(game));
        Ok(())
    }

    fn consult(&mut self, slot: Slot, question: Question) {
        if matches!(question.effort(), Effort::Search(_)) {
            self.guests[slot].tell(Event::Thinking);
        }
        self.ask(slot, question);
    }

    fn rename(&mut self, slot: Slot, name: Name) {
        let guest = &mut self.guests[slot];
        guest.tell(Event::Named(&name));
        guest.name = Some(name);
        if let Viewer::Player(player) = guest.viewer {
            self.seats[player].name.clone_from(&guest.name);
            self.publish();
        }
    }

    fn say(&mut self, slot: Slot, text: &str) -> Result<(), Refusal> {
        if matches!(self.phase, Phase::Idle | Phase::Menu(_)) {
            return Err(Refusal::NoGame);
        }
        self.guests[slot].conduct.allow_remark(self.now)?;
        let (player, name) = (self.player(slot), self.guests[slot].name.clone());
        self.for_each_guest(|table, listener| {
            let guest = &mut table.guests[listener];
            // Watchers may talk among themselves, but not coach or heckle the players.
            let reaches = !guest.muted && (player.is_some() || guest.viewer == Viewer::Onlooker);
            if reaches || listener == slot {
                guest.tell(Event::Chat { player, name: name.as_ref(), text });
            }
        });
        Ok(())
    }
}
