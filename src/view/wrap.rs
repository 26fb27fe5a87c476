//! Measures text as a terminal would, and breaks it into lines.

use unicode_width::UnicodeWidthChar;

/// Returns the most columns that `c` may take. Terminals disagree about joiners and combining
/// marks, and a terminal must never wrap chat itself, so each counts as a column.
pub fn columns(c: char) -> usize {
    c.width().unwrap_or(1).max(1)
}

/// Returns the longest start of `text` that fits in `width` columns.
pub fn clip(text: &str, width: usize) -> &str {
    let mut used = 0;
    let end = text.find(|c| {
        used += columns(c);
        used > width
    });
    &text[..end.unwrap_or(text.len())]
}

/// Returns lines of at most `width` columns, broken at blanks where there are any.
pub fn wrap(mut text: &str, width: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        // Any character fits in three columns, so every line makes progress.
        let mut line = clip(text, width.max(3));
        if text[line.len()..].starts_with(|next| next != ' ') {
            // A list of moves has commas and no blanks.
            let end = line.rfind([' ', ',']).filter(|&at| at > 0);
            line = end.map_or(line, |at| &line[..=at]);
        }
        text = text[line.len()..].trim_start();
        (!line.is_empty()).then(|| line.trim_end())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_break_at_blanks_and_within_words_that_are_too_long() {
        assert!(wrap("one two three", 7).eq(["one two", "three"]));
        assert!(wrap("a abcdefghi", 4).eq(["a", "abcd", "efgh", "i"]));
        assert!(wrap("世界世界世", 5).eq(["世界", "世界", "世"]));
    }
}
