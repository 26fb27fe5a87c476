//! A game in progress: its turns, the computer's moves, and the clock.

use std::sync::Arc;
use std::time::Instant;

use super::clock::{Alarm, Clock, Signal, Timing};
use super::members::Members;
use super::messages::{Played, Report};
use super::offers::Offers;
use super::seats::Occupant;
use crate::computer::{Answer, Question};
use crate::protocol::{Ending, Event, GameKind, Occasion, Place, Proposal, Refusal, Viewer};
use crate::rules::{Game, Mark, Outcome, Player, Square};

#[derive(Debug)]
pub struct ActiveGame {
    /// Events share it, so it is copied on write.
    game: Arc<Game>,
    contest: GameKind,
    /// Only a game that is timed or paced has one.
    clock: Option<Box<Clock>>,
    is_searching: bool,
    offers: Offers,
}

impl ActiveGame {
    pub fn start(
        game: Game,
        contest: GameKind,
        timing: Option<Timing>,
        members: &mut Members,
        now: Instant,
    ) -> ActiveGame {
        let game = Arc::new(game);
        members.tell_all(Event::Start(Arc::new(members.lineup(&game)), Occasion::NewGame));
        for player in Player::BOTH {
            if let Some(token) = members.seats().token(player).cloned() {
                members.tell_those(|viewer| viewer.is(player), Event::Token(token));
            }
        }
        members.tell_all(Event::Board(game.clone()));
        let mut round = ActiveGame::new(game, contest, timing, now);
        round.next_turn(members, now);
        round
    }

    /// It tells nobody.
    pub fn new(
        game: Arc<Game>,
        contest: GameKind,
        timing: Option<Timing>,
        now: Instant,
    ) -> ActiveGame {
        let clock = timing.map(|timing| Box::new(Clock::new(timing, now)));
        ActiveGame { game, contest, clock, is_searching: false, offers: Offers::default() }
    }

    pub fn game(&self) -> &Arc<Game> {
        &self.game
    }

    pub fn contest(&self) -> GameKind {
        self.contest
    }

    pub fn place(&self) -> Place {
        match self.contest {
            GameKind::Tournament if self.is_paused() => Place::Paused(self.game.clone()),
            contest => Place::Playing(self.game.clone(), contest),
        }
    }

    /// What a tournament needs to know of this game, as it ends.
    pub fn played(&self, ending: Ending) -> Played {
        let is_awaited = self.ending().is_none() && !self.is_paused() && !self.is_searching;
        Played { game: self.game.clone(), ending, awaited: is_awaited.then(|| self.game.to_move()) }
    }

    /// How the game has ended on the board, if it has.
    pub fn ending(&self) -> Option<Ending> {
        self.game.outcome().map(|outcome| match outcome {
            Outcome::Win(winner) => Ending::Line(winner),
            Outcome::Draw => Ending::Draw,
        })
    }

    /// Plays `square` for the side to move. Every move, by anyone, goes through here.
    pub fn play(
        &mut self,
        square: Square,
        members: &mut Members,
        now: Instant,
    ) -> Result<(), Refusal> {
        Arc::make_mut(&mut self.game).play(square)?;
        if self.contest == GameKind::Provisional && self.game.moves().len() >= 2 {
            self.contest = GameKind::Binding;
        }
        members.tell_all(Event::Moved(self.game.clone()));
        if self.ending().is_none() {
            self.next_turn(members, now);
        }
        Ok(())
    }

    /// Takes back `player`'s last move, or asks the other for it. Says whether it did. At one
    /// keyboard it is the last move of either. The first `opening` moves always stay.
    pub fn undo(
        &mut self,
        player: Player,
        opening: usize,
        members: &mut Members,
        now: Instant,
    ) -> Result<bool, Refusal> {
        let is_agreed = self.offers.would_agree(player, Proposal::Undo)?;
        let asker = if is_agreed { !player } else { player };
        let is_theirs = |&index: &usize| {
            self.contest == GameKind::OneKeyboard || Player::BOTH[index % 2] == asker
        };
        let count = (opening..self.game.moves().len()).rfind(is_theirs).ok_or(Refusal::NoUndo)?;
        if self.contest.is_between_people() && !is_agreed {
            members.tell_all(self.offers.add(player, Proposal::Undo));
            return Ok(false);
        }
        self.game = Arc::new(self.game.rewound(count));
        members.tell_all(Event::Undone(self.game.clone()));
        self.reset_turn(members, now);
        Ok(true)
    }

    /// Offers a draw, or agrees to one. Says whether the game is drawn.
    pub fn draw(&mut self, player: Player, members: &mut Members) -> Result<bool, Refusal> {
        let is_agreed = match self.contest {
            GameKind::Provisional => return Err(Refusal::EarlyDraw),
            GameKind::Binding => self.offers.would_agree(player, Proposal::Draw)?,
            GameKind::OneKeyboard => true,
            GameKind::Tournament => return Err(Refusal::TournamentDraw),
            GameKind::AgainstComputer(_) | GameKind::Exhibition => return Err(Refusal::NoDraw),
        };
        if !is_agreed {
            members.tell_all(self.offers.add(player, Proposal::Draw));
        }
        Ok(is_agreed)
    }

    fn reset_turn(&mut self, members: &mut Members, now: Instant) {
        self.offers.clear();
        if let Some(clock) = &mut self.clock {
            clock.start_turn(self.contest == GameKind::Provisional, now);
            self.note_presence(members);
        }
    }

    fn next_turn(&mut self, members: &mut Members, now: Instant) {
        let is_paced = self.contest == GameKind::Tournament
            || matches!(members.seats().occupant(self.game.to_move()), Occupant::Computer(_));
        if !(is_paced && self.clock.as_mut().is_some_and(|clock| clock.pause(now))) {
            self.start_turn(members, now);
        }
    }

    fn is_paused(&self) -> bool {
        self.clock.as_ref().is_some_and(|clock| clock.is_paused())
    }

    fn start_turn(&mut self, members: &mut Members, now: Instant) {
        self.reset_turn(members, now);
        members.tell_all(Event::Turn(self.game.clone()));
        if self.contest != GameKind::Exhibition {
            self.move_computer(members, now);
        }
    }

    /// If it is the computer's turn, it moves now or starts to search.
    pub fn move_computer(&mut self, members: &mut Members, now: Instant) {
        if let Occupant::Computer(level) = members.seats().occupant(self.game.to_move())
            && !self.is_searching
        {
            self.is_searching = true;
            let question = Question::Move(
                level,
                self.game.clone(),
                members.seats_mut().random(level, self.game.shape()),
            );
            match question.answer_at_once() {
                Some(Answer::Move(squares)) => self.searched(&squares, members, now),
                _ => members.ask_for_search(question),
            }
        }
    }

    pub fn is_searching(&self) -> bool {
        self.is_searching
    }

    pub fn searched(&mut self, squares: &[Square], members: &mut Members, now: Instant) {
        if std::mem::take(&mut self.is_searching) {
            let square = members.seats_mut().draw_one(squares);
            self.play(square, members, now).expect("the computer only chooses free squares");
        }
    }

    pub fn choose_mark(
        &mut self,
        player: Player,
        mark: Mark,
        members: &mut Members,
        now: Instant,
    ) -> Result<(), Refusal> {
        if player != Player::One || !self.game.moves().is_empty() {
            return Err(Refusal::MarksFixed);
        }
        if self.contest.is_between_people() {
            members.seats_mut().allow_remark(player, now)?;
        }
        Arc::make_mut(&mut self.game).first_mark = mark;
        members.tell_all(Event::Start(Arc::new(members.lineup(&self.game)), Occasion::Update));
        Ok(())
    }

    /// Shows the others where the game stands, now that `player` is back.
    pub fn show_after_return(&self, player: Player, members: &mut Members) {
        let is_other = |viewer: Viewer| !viewer.is(player);
        members.tell_those(is_other, Event::Board(self.game.clone()));
        // A bot that heard of its own turn twice would move twice.
        let hears = |viewer: Viewer| is_other(viewer) && !viewer.is(self.game.to_move());
        members.tell_those(hears, Event::Turn(self.game.clone()));
    }

    /// The computer keeps its own time.
    pub fn deadline(&self) -> Option<Instant> {
        self.clock.as_ref().filter(|_| !self.is_searching)?.deadline()
    }

    /// This turn as it stands: its offers, any warning that has been given, and whose it is.
    pub fn turn(&self, now: Instant) -> impl Iterator<Item = Event> {
        let seconds = self.clock.as_ref().and_then(|clock| clock.warned_of(now));
        let hurry = seconds.map(|seconds| Event::Hurry { player: self.game.to_move(), seconds });
        let turn = (!self.is_paused()).then(|| Event::Turn(self.game.clone()));
        self.offers.events().chain(hurry).chain(turn)
    }

    /// Meets the deadline. Gives the player who is out of time, if that is what it was.
    pub fn ring(&mut self, members: &mut Members, now: Instant) -> Option<Player> {
        match self.clock.as_mut()?.ring() {
            Alarm::PauseIsOver => self.start_turn(members, now),
            Alarm::Signal(signal) => self.pass_on(signal, members),
            Alarm::TimeIsUp => return Some(self.game.to_move()),
        }
        None
    }

    pub fn someone_waits(&mut self, waits: bool, members: &mut Members, now: Instant) {
        let signals = self.clock.as_mut().map(|clock| clock.someone_waits(waits, now));
        signals.into_iter().flatten().for_each(|signal| self.pass_on(signal, members));
    }

    /// A first move gets longer once its player has sent something.
    pub fn note_presence(&mut self, members: &mut Members) {
        if members.presence(self.game.to_move()).has_spoken
            && let Some(signal) = self.clock.as_mut().and_then(|clock| clock.note_spoken())
        {
            self.pass_on(signal, members);
        }
    }

    /// Tells the lobby, if `player` is giving up a start between strangers.
    pub fn report_abandoned(&self, player: Player, members: &mut Members, now: Instant) {
        if let Some(clock) = self.clock.as_ref().filter(|_| self.contest == GameKind::Provisional) {
            let [by, against] = [player, !player].map(|player| members.seats().subnet(player));
            members.report(Report::Abandoned {
                by,
                against,
                after: clock.time_taken(player, self.game.to_move(), now),
            });
        }
    }

    fn pass_on(&self, signal: Signal, members: &mut Members) {
        let player = self.game.to_move();
        match signal {
            Signal::Warn { seconds } => members.tell_all(Event::Hurry { player, seconds }),
            Signal::Reprieve => members.tell_all(Event::Reprieved(player)),
            Signal::TellWhen { someone_waits } => {
                members.report(Report::TellWhen { someone_waits })
            }
        }
    }
}
