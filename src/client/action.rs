//! What each line comes to, for a client in a given position.

use crate::computer::Question;
use crate::config::Config;
use crate::lobby::Destination;
use crate::protocol::{
    self, Command, ComputerGame, Event, GameKind, Name, Place, Prompt, Refusal, Room, Status,
    Topic, ViewKind, advise,
};
use crate::rules::Shape;
use crate::table::Request;

#[derive(Debug)]
pub enum Action {
    Show(Event),
    /// For its table.
    Ask(Request),
    Go(Destination),
    /// To the newest public game but its own.
    WatchNewest,
    ListGames,
    Count,
    Standings,
    LastMoves,
    Consult(Question),
    Review,
    Rename(Name),
    Say(String),
    Mute,
    Switch(ViewKind),
    Quit,
}

impl Action {
    /// Reads a tidy line, which at the menu may be its answer. A blank one is no action.
    pub fn read(
        line: &str,
        status: &mut Status,
        config: &Config,
    ) -> Result<Option<Action>, Refusal> {
        let is_offered = status.prompt() == Some(Prompt::PlayAgain);
        match (protocol::parse(line, config.network), &mut status.place) {
            (Ok(Command::Move(_)) | Err(Refusal::Unknown(_)), Place::Menu(menu)) => {
                Ok(Some(match menu.answer(line)? {
                    Some(setup) => Action::Go(Destination::game(setup, Vec::new(), config)),
                    None => Action::Show(Event::Question(*menu)),
                }))
            }
            _ if line.is_empty() => Ok(None),
            (Ok(command), _) => Action::of(command, status, config).map(Some),
            (Err(Refusal::Unknown(_)), _) if is_offered => Err(advise(
                Refusal::BadAnswer(line.into(), "y, n".into()),
                line,
                status,
                config.chat,
            )),
            (Err(refusal), _) => Err(advise(refusal, line, status, config.chat)),
        }
    }

    fn of(command: Command, status: &Status, config: &Config) -> Result<Action, Refusal> {
        let at_one_keyboard = status.contest() == Some(GameKind::OneKeyboard);
        if config.tournament.is_some()
            && let Some(action) = Action::in_tournament(&command, status, config)
        {
            return action;
        }
        Ok(match command {
            Command::Move(position) => {
                Action::Ask(Request::Move(position.on(status.on_turn()?.shape())?))
            }
            Command::Board => Action::Show(Event::Board(status.game()?.clone())),
            Command::Moves => status
                .game()
                .cloned()
                .map_or(Action::LastMoves, |game| Action::Show(Event::Moves(game))),
            Command::Mark(mark) => Action::Ask(Request::Mark(mark)),
            Command::Hint if status.is_playing_a_person() => return Err(Refusal::NoHint),
            Command::Hint => Action::Consult(Question::Hint(status.playing()?.0.clone())),
            Command::Undo => Action::Ask(Request::Undo),
            Command::Draw => Action::Ask(Request::Draw),
            Command::Swap => Action::Ask(Request::Swap),
            Command::Resign => Action::Ask(Request::Resign),
            Command::Yes | Command::No if status.is_playing_a_person() => {
                return Err(advise(Refusal::NoOffer, "", status, config.chat));
            }
            Command::Yes => Action::Ask(Request::Rematch),
            Command::No => status.check_offer().map(|()| Action::Quit)?,
            Command::Review => Action::Review,

            Command::Menu => Action::Go(Destination::Menu),
            Command::PlayHuman(shape) => Action::Go(Destination::human(shape, config)),
            Command::PlayComputer(game) => Action::Go(Destination::computer(game, config)?),
            Command::PlayBoard(shape) => Action::same_opponent(shape, status, config)?,
            Command::Join(room, shape) => Action::join(room, shape, status, config),
            Command::Games => Action::ListGames,
            Command::Who => Action::Count,
            Command::Standings => Action::Standings,
            Command::Watch(Some(id)) => Action::Go(Destination::Watch(id)),
            Command::Watch(None) => Action::WatchNewest,
            Command::WatchRoom(room) => Action::Go(Destination::WatchRoom(room)),
            Command::Resume(token) => Action::Go(Destination::Resume(token)),

            Command::Name(player, name) if at_one_keyboard => {
                Action::Ask(Request::Rename(Some(player.unwrap_or(status.game()?.to_move())), name))
            }
            Command::Name(Some(_), _) => return Err(Refusal::NumberedName),
            Command::Name(None, name) => Action::Rename(name),
            Command::Say(_) if !config.chat => return Err(Refusal::NoChat),
            Command::Say(_) if status.is_nowhere() => return Err(Refusal::NoGame),
            Command::Say(text) => Action::Say(text),
            Command::Mute => Action::Mute,
            Command::View(kind) => Action::Switch(kind),
            Command::Help(index) => Action::Show(Event::Help(
                index.map_or(Topic::Commands { network: config.network }, Topic::Command),
            )),
            Command::Rules => Action::Show(Event::Help(Topic::Rules(
                status.game().map_or(config.board, |game| game.shape()),
            ))),
            Command::QuitUnlessPlaying if status.is_committed() => {
                return Err(Refusal::ShortQuit);
            }
            Command::Quit | Command::QuitUnlessPlaying => Action::Quit,
        })
    }

    /// What the commands that differ in a tournament come to.
    fn in_tournament(
        command: &Command,
        status: &Status,
        config: &Config,
    ) -> Option<Result<Action, Refusal>> {
        Some(match command {
            Command::Hint => Err(Refusal::TournamentHint),
            Command::Undo => Err(Refusal::TournamentUndo),
            Command::Draw => Err(Refusal::TournamentDraw),
            Command::Yes | Command::No => Err(Refusal::NoOffer),
            Command::Games => Err(Refusal::OnlyTournament),
            Command::PlayHuman(_) if matches!(status.place, Place::Entrant) => {
                Ok(Action::Show(Event::Entrant(config.move_time)))
            }
            Command::Watch(_) if status.is_in_audience() => Ok(Action::Standings),
            Command::Watch(_) => Ok(Action::Go(Destination::Audience)),
            _ => return None,
        })
    }

    /// Between games in one's own room, this offers the board.
    fn join(room: Option<Room>, shape: Option<Shape>, status: &Status, config: &Config) -> Action {
        let is_own = room.is_some() && room == status.room && !status.is_watching();
        match shape {
            Some(shape) if is_own && status.playing().is_err() => {
                Action::Ask(Request::Board(shape))
            }
            _ => Action::Go(Destination::room(room, shape, config)),
        }
    }

    fn same_opponent(shape: Shape, status: &Status, config: &Config) -> Result<Action, Refusal> {
        let is_seated = !status.is_nowhere() && !status.is_watching();
        let level = match status.contest() {
            _ if is_seated && status.room.is_some() => {
                return Ok(Action::join(status.room.clone(), Some(shape), status, config));
            }
            // At the same table, they keep their names and their score.
            Some(GameKind::OneKeyboard)
                if status.check_offer().is_ok() && status.game()?.shape() != shape =>
            {
                return Ok(Action::Ask(Request::Board(shape)));
            }
            Some(GameKind::AgainstComputer(level)) => level,
            _ if !is_seated && config.setup().against_computer => config.level,
            _ => return Ok(Action::Go(Destination::human(Some(shape), config))),
        };
        let game =
            ComputerGame { level: Some(level), shape: Some(shape), ..ComputerGame::default() };
        Destination::computer(game, config).map(Action::Go)
    }
}
