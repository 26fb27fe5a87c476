//! A tournament's class list: who may enter, and the keys that prove who they are.

use std::collections::HashMap;
use std::fmt;

use crate::protocol::{Command, Name};

/// What a header row may call the two columns, without blanks or capitals.
const NAME_HEADERS: [&str; 12] = [
    "name",
    "names",
    "fullname",
    "student",
    "students",
    "studentname",
    "entrant",
    "entrants",
    "player",
    "username",
    "bot",
    "botname",
];
const KEY_HEADERS: [&str; 5] = ["key", "keys", "password", "secret", "token"];
/// A header may have a title and blank rows above it, but not many.
const MAX_ROWS_ABOVE_HEADER: usize = 4;

/// The rows of `--roster`. The tournament's configuration holds it.
#[derive(Clone, PartialEq, Eq)]
pub struct Roster {
    rows: Vec<Listed>,
    /// The index of each row, by its key in lower case, or by its name if it has no key.
    by_word: HashMap<String, usize>,
}

/// One entrant on the roster.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    pub name: Name,
    pub has_key: bool,
}

/// A row of the file that is not blank: its number, and its cells.
type Row = (u64, Vec<String>);

impl Roster {
    /// Reads a roster as a spreadsheet or an editor saves it. An error names the row and the cause,
    /// and never holds a key.
    pub fn parse(text: &str) -> Result<Roster, String> {
        let rows = split_rows(text)?;
        let (skipped, name_column, key_column) = find_header(&rows);
        let mut roster = Roster { rows: Vec::new(), by_word: HashMap::new() };
        // Each name and each key so far, with the number of its row.
        let mut names = HashMap::new();
        let mut keys = Vec::new();
        for (number, cells) in &rows[skipped..] {
            let failed = |cause: &str| format!("row {number}: {cause}");
            let cell = |column: usize| cells.get(column).map_or("", String::as_str);
            let (name, key) = (cell(name_column), Command::tidy(cell(key_column)).to_lowercase());
            if name.contains('\u{fffd}') || key.contains('\u{fffd}') {
                return Err(failed("it is not UTF-8; save the file as \"CSV UTF-8\""));
            }
            let name = Name::parse(&Command::tidy(name))
                .map_err(|refusal| failed(&refusal.to_string()))?;
            if let Some(earlier) = names.insert(name.folded(), *number) {
                return Err(failed(&format!("its name, {name}, is also that of row {earlier}")));
            }
            let has_key = !key.is_empty();
            if has_key {
                keys.push((key.clone(), *number));
            }
            roster.by_word.insert(if has_key { key } else { name.folded() }, roster.rows.len());
            roster.rows.push(Listed { name, has_key });
        }
        check_keys(&keys, &names)?;
        if roster.rows.is_empty() { Err("there is nobody in it".into()) } else { Ok(roster) }
    }

    pub fn rows(&self) -> &[Listed] {
        &self.rows
    }

    /// Returns the row that the text after `name` stands for.
    pub fn identify(&self, text: &str) -> Option<&Listed> {
        let by_name = || {
            let row = &self.rows[*self.by_word.get(&Name::parse(text).ok()?.folded())?];
            (!row.has_key).then_some(row)
        };
        self.by_word.get(&text.to_lowercase()).map(|&index| &self.rows[index]).or_else(by_name)
    }

    /// Whether a line may give away a key: it holds one, or is a `name` that may be one mistyped.
    pub fn may_reveal_a_key(&self, line: &str) -> bool {
        let line = line.to_lowercase();
        let mut keys = self.by_word.iter().filter(|&(_, &index)| self.rows[index].has_key);
        keys.any(|(key, _)| line.starts_with("name") || line.contains(key))
    }
}

impl fmt::Debug for Roster {
    /// Leaves out the keys.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.rows.fmt(f)
    }
}

/// Returns the rows that are neither blank nor comments.
fn split_rows(text: &str) -> Result<Vec<Row>, String> {
    let is_content = |line: &str| !line.trim_start().starts_with('#') && !line.starts_with("sep=");
    let lines: Vec<&str> = text.lines().flat_map(|line| line.split('\r')).collect();
    // No name holds a separator, so the first one that is not quoted ends a name.
    let unquoted =
        lines.iter().filter(|line| is_content(line)).flat_map(|line| line.split('"').step_by(2));
    let separator = unquoted.flat_map(str::bytes).find(|byte| b",;\t".contains(byte));
    let mut format = csv::ReaderBuilder::new();
    format.has_headers(false).delimiter(separator.unwrap_or(b',')).buffer_capacity(256);
    let mut rows = Vec::new();
    for (number, line) in (1..).zip(lines).filter(|(_, line)| is_content(line)) {
        let Some(record) = format.from_reader(line.as_bytes()).into_records().next() else {
            continue;
        };
        let record = record.map_err(|error| format!("row {number}: {error}"))?;
        // A quote that follows a blank is not taken for one by the CSV reader.
        let cells: Vec<String> =
            record.iter().map(|cell| cell.trim().trim_matches('"').trim().into()).collect();
        if cells.iter().any(|cell| !cell.is_empty()) {
            rows.push((number, cells));
        }
    }
    Ok(rows)
}

/// Returns how many rows to skip, and the columns of the names and of the keys.
fn find_header(rows: &[Row]) -> (usize, usize, usize) {
    for (index, (_, cells)) in rows.iter().enumerate().take(MAX_ROWS_ABOVE_HEADER + 1) {
        let find = |headers: &[&str]| {
            cells
                .iter()
                .position(|cell| headers.contains(&&*cell.to_lowercase().replace([' ', '_'], "")))
        };
        match (find(&NAME_HEADERS), find(&KEY_HEADERS)) {
            (Some(name), Some(key)) => return (index + 1, name, key),
            // Below the first row, one such word alone may be an entrant's name or key.
            (Some(name), None) if index == 0 || cells[name].eq_ignore_ascii_case("name") => {
                return (index + 1, name, name + 1);
            }
            (None, Some(1)) if index == 0 && cells[1].eq_ignore_ascii_case("key") => {
                return (1, 0, 1);
            }
            _ => {}
        }
    }
    (0, 0, 1)
}

/// No key may be another row's, or anyone's name, which everyone can see.
fn check_keys(keys: &[(String, u64)], names: &HashMap<String, u64>) -> Result<(), String> {
    let mut seen = HashMap::new();
    for (key, number) in keys {
        if let Some(other) = Name::parse(key).ok().and_then(|name| names.get(&name.folded())) {
            return Err(format!("row {number}: its key is also the name in row {other}"));
        }
        if let Some(other) = seen.insert(key, number) {
            return Err(format!("row {number}: its key is also that of row {other}"));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_read_however_it_was_saved() {
        for text in [
            "Ann O'Neil,k3y!\nJosé",
            "Name,Key\r\n\"Ann O'Neil\",k3y!\r\nJosé,\r\n,\r\n",
            "sep=;\nStudent;Password;E-mail\nAnn O'Neil;k3y!;a@example.org\nJosé;;",
            "Class 7b\t\n\t\nkey\tname\nk3y!\tAnn O'Neil\n\tJosé\n",
            "# Monday, at two\r Ann O\u{2019}Neil , \"k3y!\"\r\rJosé\r",
        ] {
            let roster = Roster::parse(text).unwrap();
            let who = |sent| roster.identify(sent).map(|row| row.name.as_str());
            assert_eq!(roster.rows().len(), 2, "{text:?}");
            assert_eq!(
                ["K3Y!", "jose", "José"].map(who),
                [Some("Ann_ONeil"), Some("Jose"), Some("Jose")]
            );
            assert_eq!(["Ann_ONeil", "k3y", "name"].map(who), [None; 3]);
            assert!(!format!("{roster:?}").contains("k3y"));
        }
    }

    #[test]
    fn a_bad_roster_is_told_its_row_and_the_cause() {
        for (text, cause) in [
            ("José\n\nbob\njose", "row 4: its name, jose, is also that of row 1"),
            ("ann,Bob\nbob", "row 1: its key is also the name in row 2"),
            ("ann,k1\nbob,K1", "row 2: its key is also that of row 1"),
            ("name,key\n,\n", "there is nobody in it"),
            ("ann\n,k1", "row 2: a name is 1 to 16 letters, digits, '_' or '-'."),
            ("Jos\u{fffd}", "row 1: it is not UTF-8; save the file as \"CSV UTF-8\""),
        ] {
            assert_eq!(Roster::parse(text).unwrap_err(), cause);
        }
    }
}
