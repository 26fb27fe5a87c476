//! The numbers that decide how deeply each move is searched, and which moves are skipped.
//!
//! Their values are in `constants.txt`, which `benches/tune` writes.

/// Depth is counted in 32nds of a ply, so that moves can cost more or less than one.
pub const PLY: i32 = 32;

/// The constants with which the server searches.
pub const TUNED: Constants = include!("constants.txt");

/// The constants of one search. The tuner plays games between different sets of them.
///
/// A *cost* is the depth that a move uses up. A *reduction* is depth that a move loses only until
/// it proves better than expected. A move's *gap* is how much less it promises than the best move.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Constants {
    /// The cost of a reply to an open three. It is less than a ply, so that forcing lines are
    /// followed further.
    pub reply_to_three_cost: i32,
    /// The cost of making an open three, which is less than a ply too.
    pub three_cost: i32,
    /// What making a four costs beyond that of any other move. The forced reply to it is free.
    pub four_extra_cost: i32,
    /// The extra cost of a position that no earlier round came to, as it is seldom important.
    pub unseen_cost: i32,

    /// A move's reduction for each time that the number of moves tried before it doubles.
    pub lateness_reduction: i32,
    /// A move's reduction for each logit of its gap.
    pub gap_reduction: i32,
    /// By how many thousandths those reductions grow for each ply of depth that is left.
    pub reduction_growth: i32,
    /// The percentage of those reductions that applies to a reply to an open three.
    pub threatened_percent: i32,
    /// The percentage of those reductions that applies at the root.
    pub root_percent: i32,
    /// A further reduction for each logit by which the evaluation falls short of the score to beat.
    pub shortfall_reduction: i32,

    /// How many moves are tried in one position at most, in tenths.
    pub most_moves: ByDepth,
    /// A move with a wider gap than this is not tried.
    pub widest_gap: ByDepth,

    /// The most by which a search is expected to lower the evaluation, for futility pruning.
    pub fall_margin: ByDepth,
    /// The most by which a search is expected to raise the evaluation.
    pub rise_margin: ByDepth,
    /// How much wider both margins are while there is an open three to answer.
    pub three_margin: i32,
    /// How much wider they are while the opponent can make two threats at once.
    pub fork_margin: i32,

    /// The most that a move's history adds to its promise, or takes from it. `ordering.rs`
    /// defines the history and the countermove.
    pub history_bonus: i32,
    /// What being the countermove adds to a move's promise.
    pub countermove_bonus: i32,

    /// How far from its last score the best move's next one is sought first.
    pub aspiration_margin: i32,
}

/// A limit that grows with the depth that is left to search.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ByDepth {
    /// The limit at a leaf.
    pub base: i32,
    /// What each ply of depth adds to it.
    pub per_ply: i32,
}

impl ByDepth {
    pub(super) fn at(self, depth: i32) -> i32 {
        self.base + self.per_ply * depth.max(0) / PLY
    }
}
