//! Who gets a place in a tournament, who gets it back, and what the organiser is told of it.

use super::script::Script;
use crate::core::{ClientId, Core};
use crate::protocol::TournamentProgress;
use crate::server::backend::Backend;
use crate::server::tournament_files::rows;

/// A tournament that has just started, with these entrants at 127.0.0.1.
fn started<const N: usize>(flags: &str, names: [&str; N]) -> (Script, [ClientId; N]) {
    let mut script = Script::new(&format!("--tournament {N} {flags}"));
    let bots = names.map(|name| script.bot(&format!("name {name}")));
    script.wait(2);
    for bot in bots {
        script.shown(bot);
    }
    (script, bots)
}

/// Connects from 127.0.0.`host` and sends `line`. Returns all that the client is shown, too.
fn arrive(script: &mut Script, host: u8, line: &str) -> (ClientId, String) {
    let id = script.network.connect(host);
    (id, script.ask(id, line))
}

#[test]
fn everyone_who_was_told_to_wait_and_has_sent_a_line_plays() {
    let mut script = Script::new("--tournament 2");
    let _twice = [script.bot("name ann"), script.bot("name ann")];
    script.wait_millis(1900);
    let bob = script.bot_at(7, "name bob");
    script.wait_millis(100);
    assert!(script.ask(bob, "standings").contains("standings count=3\n"));
    assert!(script.console().contains("bob has entered (3 so far), from 127.0.0.7.\n"));

    let (cy, shown) = arrive(&mut script, 8, "name cy");
    assert!(shown.starts_with("protocol 1\nlate\nstandings "), "{shown}");
    assert!(script.ask(cy, "view bot").starts_with("protocol 1\nlate\n"));
    script.bot_at(9, "watch");
    script.wait(3);
    assert!(script.console().contains("cy, from 127.0.0.8, came too late"));
    assert!(!script.console().contains("127.0.0.9"));
}

#[test]
fn only_the_same_name_from_the_same_address_takes_a_dropped_entrants_place() {
    let (mut script, [ann, bob]) = started("--games 3", ["ann", "bob"]);
    script.reset(ann);
    assert!(script.console().ends_with("Waiting for ann (60 seconds more) to come back.\n"));
    script.wait(30);
    assert!(script.console().contains("Waiting for ann (30 seconds more)"));
    for (host, line) in [(2, "name ann"), (1, "name anna")] {
        assert!(arrive(&mut script, host, line).1.contains("late\n"));
    }
    let (_, shown) = arrive(&mut script, 1, "name ANN");
    assert!(
        shown.contains("name name=ann\nstart game=2 you=2") && !shown.contains("late"),
        "{shown}"
    );
    assert_eq!(script.shown(bob).matches("end winner").count(), 1);
}

#[test]
fn the_grace_is_for_all_of_an_entrants_drops_together() {
    let (mut script, [ann, bob]) = started("--grace 10", ["ann", "bob"]);
    script.reset(ann);
    script.wait(7);
    let ann = script.bot("name ann");
    script.reset(ann);
    script.wait_millis(2999);
    assert!(!script.console().contains("withdrawn"));
    script.wait_millis(1);
    assert!(script.console().contains("ann has left, and is withdrawn with 8 games unplayed."));
    script.wait(5);
    assert!(script.shown(bob).ends_with("bye reason=finished\n"));
}

#[test]
fn nobody_waits_for_one_that_has_quit_or_never_had_a_name() {
    let (mut script, [ann, _]) = started("", ["ann", "bob"]);
    script.ask(ann, "quit");
    assert!(script.console().contains("ann has left, and is withdrawn"));
    let (mut script, [nameless, _]) = started("", ["a/b", "bob"]);
    script.reset(nameless);
    assert!(script.console().contains("entrant-1 has left, and is withdrawn"));
}

#[test]
fn bots_that_crash_in_different_rounds_are_waited_for_together() {
    let (mut script, bots) = started("--games 1 --with basic,basic,basic", ["ann", "bob", "cy"]);
    for bot in bots {
        script.reset(bot);
        script.wait(1);
    }
    script.wait(60);
    let progress = script.network.core.standings().unwrap().progress;
    assert_eq!(progress, TournamentProgress::Finished { games: 15 });
}

#[test]
fn a_second_connection_takes_over_only_when_the_first_runs_out_of_time() {
    let (mut script, [ann, bob]) = started("", ["ann", "bob"]);
    let again = script.bot("name ann");
    for (player, square) in [(ann, "5"), (bob, "1"), (ann, "2"), (bob, "8")] {
        script.wait(4);
        assert!(script.ask(player, square).contains(&format!("square={square}")));
    }
    assert!(!script.shown(again).contains("name name"));
    script.wait(5);
    assert!(script.shown(ann).ends_with("bye reason=replaced\n"));
    assert!(script.shown(again).contains("name name=ann\nstart game=2 you=2"));
}

#[test]
fn a_stand_in_takes_over_even_at_the_timeout_that_would_withdraw_its_entrant() {
    let (mut script, [_silent]) = started("--with basic", ["ann"]);
    script.wait(17);
    assert_eq!(script.network.results.len(), 2);
    let again = script.bot("name ann");
    script.wait(9);
    assert!(script.shown(again).contains("name name=ann\n"));
    assert!(!script.console().contains("withdrawn"), "{}", script.console());
}

#[test]
fn whoever_is_on_the_roster_may_watch_and_then_enter_again() {
    let mut script = Script::with_roster("--tournament 1 --with basic", CLASS);
    let ann = script.bot("name s3cret\nwatch");
    script.ask(ann, "play human");
    script.wait(2);
    assert!(script.shown(ann).contains("start game=1 "));
}

const CLASS: &str = "name,key\nAnn,s3cret\nBob\nCy\n";

#[test]
fn a_roster_admits_its_rows_and_starts_when_all_are_there() {
    let mut script = Script::with_roster("--tournament", CLASS);
    let (impostor, shown) = arrive(&mut script, 2, "name ann");
    assert!(shown.contains("error code=not_listed"), "{shown}");
    assert!(arrive(&mut script, 3, "name S3cret").1.ends_with("waiting\nname name=Ann\n"));
    script.bot("name bob");
    script.wait(10);
    assert!(script.console().ends_with("Missing: Cy.\n"), "{}", script.console());
    script.bot("name cy");
    script.wait(2);
    assert!(script.console().contains("has started: 3 entrants"));
    assert!(script.shown(impostor).starts_with("late\n"));
    assert!(script.ask(impostor, "name a\nname b\nname c\nname d").ends_with("too_many_tokens\n"));
}

#[test]
fn a_key_replaces_the_older_connection_from_anywhere_and_is_never_shown() {
    let mut script = Script::with_roster("--tournament 2", CLASS);
    let first = script.bot("name s3cret");
    let [second, bob] =
        [(2, "name s3cret"), (3, "name bob")].map(|(host, line)| script.bot_at(host, line));
    assert_eq!(script.shown(first), "bye reason=replaced\n");
    script.bot("name s3cre");
    script.wait(2);
    script.ask(second, "name s3cret\nnmae s3cret");
    let (_, shown) = arrive(&mut script, 4, "name s3cret");
    assert!(shown.contains("name name=Ann\nstart game=2"), "{shown}");
    assert!(script.shown(second).ends_with("bye reason=replaced\n"));

    script.network.with_core(Core::drain);
    script.wait(10);
    let seen = script.shown(bob);
    assert!(
        seen.contains("name=Cy points=0 won=0 drawn=0 lost=0 forfeits=0 withdrawn=yes"),
        "{seen}"
    );
    let results: String = script.network.results.iter().flat_map(rows::result_row).collect();
    assert!(results.contains("(hidden)"), "{results}");
    assert!(![seen, shown, results, script.console()].concat().contains("s3cre"));
}

#[test]
fn without_a_key_the_first_connection_keeps_its_row_until_it_goes() {
    let mut script = Script::with_roster("--tournament 2", CLASS);
    let [first, second] = [script.bot("name bob"), script.bot("name bob")];
    assert!(arrive(&mut script, 2, "name bob").1.contains("error code=in_tournament"));
    script.reset(first);
    script.bot("name cy");
    script.wait(2);
    assert!(script.shown(second).contains("start game=1 you=1"));
}
