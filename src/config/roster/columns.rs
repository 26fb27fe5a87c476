//! Which columns of a class list hold the names and the keys. Only its header can say.

use super::RosterError;
use super::sheet::{Row, Sheet};

// The headings, in lower case and without blanks. Of two in one list, the earlier is taken.
#[rustfmt::skip]
const WHOLE_NAME: &[&str] = &[
    "name", "names", "fullname", "studentname", "student", "students", "entrant", "entrants",
    "player", "botname", "bot",
];
const FIRST_NAME: &[&str] = &["firstname", "givenname", "forename", "first"];
const LAST_NAME: &[&str] = &["lastname", "surname", "familyname", "last"];
const USER_NAME: &[&str] = &["username", "githubusername"];
const IDENTIFIER: &[&str] = &["identifier"];
const KEY: &[&str] = &["key", "keys", "password", "secret", "token"];

/// The ways to a name, best first. The cells under each way's headings are joined.
const NAME_SOURCES: [&[&[&str]]; 4] =
    [&[WHOLE_NAME], &[FIRST_NAME, LAST_NAME], &[USER_NAME], &[IDENTIFIER]];

/// The columns that are read. No cell of any other is used.
pub struct Columns<'a> {
    header: Option<&'a Row>,
    /// The columns of each of the [`NAME_SOURCES`] that the file has.
    names: Vec<Vec<usize>>,
    key: Option<usize>,
}

impl<'a> Columns<'a> {
    /// Returns the columns, and the rows that are under the header.
    pub fn find(sheet: &'a Sheet) -> Result<(Columns<'a>, &'a [Row]), RosterError> {
        let Some(index) = find_header(sheet) else {
            return Ok((Columns::without_header(sheet)?, &sheet.rows));
        };
        let header = &sheet.rows[index];
        if let Some(row) = sheet.rows[..index].iter().find(|row| row.filled() >= header.filled()) {
            return Err(RosterError::AboveHeader { row: row.number, header: header.number });
        }
        let columns = Columns {
            header: Some(header),
            names: name_columns(header),
            key: column_of(KEY, header),
        };
        for &column in columns.names.iter().flatten().chain(&columns.key) {
            let heading = simplify(header.cell(column));
            if header.cells.iter().filter(|cell| simplify(cell) == heading).count() > 1 {
                return Err(RosterError::HeadingTwice { row: header.number, heading });
            }
        }
        Ok((columns, &sheet.rows[index + 1..]))
    }

    /// A file needs no header if only one of its columns holds anything.
    fn without_header(sheet: &Sheet) -> Result<Columns<'a>, RosterError> {
        let first = sheet.rows.first().ok_or(RosterError::Empty)?;
        let column = first.cells.iter().position(|cell| !cell.is_empty()).unwrap_or(0);
        let is_only_column = |row: &Row| row.filled() == 1 && !row.cell(column).is_empty();
        if !sheet.rows.iter().all(is_only_column) || column_of(KEY, first).is_some() {
            return Err(RosterError::NoHeader { separator: sheet.separator });
        }
        Ok(Columns { header: None, names: vec![vec![column]], key: None })
    }

    /// Refuses a row whose cells may not be under the right headings.
    pub fn check(&self, row: &Row) -> Result<(), RosterError> {
        let Some(header) = self.header else { return Ok(()) };
        if row.cells.iter().skip(header.cells.len()).any(|cell| !cell.is_empty()) {
            return Err(RosterError::TooManyCells(row.number));
        }
        if self.names[0].iter().all(|&column| row.cell(column) == header.cell(column)) {
            return Err(RosterError::SecondHeader(row.number));
        }
        Ok(())
    }

    /// The parts of the row's name, from the best columns in which it has one.
    pub fn name<'r>(&self, row: &'r Row) -> Option<Vec<&'r str>> {
        for source in &self.names {
            let parts = source.iter().map(|&column| row.cell(column));
            let parts: Vec<&str> = parts.filter(|part| !part.is_empty()).collect();
            if !parts.is_empty() {
                return Some(parts);
            }
        }
        None
    }

    /// The row's key, which is empty if it has none.
    pub fn key<'r>(&self, row: &'r Row) -> &'r str {
        self.key.map_or("", |column| row.cell(column))
    }

    /// Says which columns these are, for the organiser.
    pub fn describe(&self) -> String {
        let Some(header) = self.header else {
            return "It has no header, so each row is a name, and there are no keys.".into();
        };
        let heading = |&column: &usize| format!("{:?}", header.cell(column));
        let joined =
            |source: &Vec<usize>| source.iter().map(heading).collect::<Vec<_>>().join(" and ");
        let names: Vec<String> = self.names.iter().map(joined).collect();
        let keys = match &self.key {
            Some(column) => format!("Keys are from {}.", heading(column)),
            None => "No column is headed \"key\", so there are no keys.".into(),
        };
        format!(
            "Its header is row {}. Names are from {}.\n{keys}",
            header.number,
            names.join(", or else ")
        )
    }
}

/// Returns the index of the first row that has a heading for names.
pub fn find_header(sheet: &Sheet) -> Option<usize> {
    let gives_names = |row: &Row| !name_columns(row).is_empty();
    let index = sheet.rows.iter().position(gives_names)?;
    // A title may be such a word too, like "Students".
    let is_title = sheet.rows[index].filled() == 1
        && sheet.rows.get(index + 1).is_some_and(|next| next.filled() > 1 && gives_names(next));
    Some(if is_title { index + 1 } else { index })
}

fn name_columns(header: &Row) -> Vec<Vec<usize>> {
    let columns = |source: &[&[&str]]| -> Vec<usize> {
        source.iter().filter_map(|headings| column_of(headings, header)).collect()
    };
    NAME_SOURCES.into_iter().map(columns).filter(|columns| !columns.is_empty()).collect()
}

fn column_of(headings: &[&str], header: &Row) -> Option<usize> {
    let cells: Vec<String> = header.cells.iter().map(|cell| simplify(cell)).collect();
    headings.iter().find_map(|heading| cells.iter().position(|cell| cell == heading))
}

/// Other punctuation is kept: "Student #" heads a column of numbers, and "Name:" is in a title.
fn simplify(heading: &str) -> String {
    heading.to_lowercase().replace(|c: char| c.is_whitespace() || "_-".contains(c), "")
}
