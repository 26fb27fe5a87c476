//! What a link has to ask the core for its own sake, beside the lines that its client sends.

use crate::core::{Presence, Request};

/// The reasons that one link has to call the core. Its `Link` holds it.
pub struct Agenda {
    /// A request of the link's own, as after a change of view. No input is taken until it is made.
    request: Option<Request>,
    /// Whether the core may have updates waiting.
    should_poll: bool,
    /// What the core was last told about this connection.
    reported: Presence,
}

impl Agenda {
    /// The first thing to ask is where the core has put the client.
    pub fn new() -> Agenda {
        Agenda { request: Some(Request::Poll), should_poll: false, reported: Presence::default() }
    }

    pub fn add(&mut self, request: Option<Request>) {
        if request.is_some() {
            self.request = request;
        }
    }

    pub fn has_request(&self) -> bool {
        self.request.is_some()
    }

    pub fn had_dialog_open(&self) -> bool {
        self.reported.has_dialog_open
    }

    pub fn poll_soon(&mut self) {
        self.should_poll = true;
    }

    /// Chooses the request to make: the client's `line`, the link's own, or a poll. Any of them
    /// takes the waiting updates and reports the `presence`, so a poll is needed only by itself.
    pub fn choose(&mut self, line: Option<Request>, presence: Presence) -> Option<Request> {
        let request = match line.or_else(|| self.request.take()) {
            Some(request) => request,
            None if self.should_poll || presence != self.reported => Request::Poll,
            None => return None,
        };
        self.should_poll = false;
        self.reported = presence;
        Some(request)
    }
}
